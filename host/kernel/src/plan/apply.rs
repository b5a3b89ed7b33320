//! A plan goes through the same steps as the single commands, all in one change. What those steps
//! would write to the audit log is the difference that a dry run shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use tenon_registry::Package;
use tenon_runtime::{Build, Effort};
use tenon_types::view::{
    Applied, Enable, NewSecret, Plan, PlannedBinding, PlannedPlugin, PlannedWorkspace, UserChange,
};
use tenon_types::{Error, Member, PluginName, Result, SecretName, WorkspaceName};

use crate::binding::Listings;
use crate::change::Change;
use crate::plugin::Plugin;
use crate::trust::pin_signer;
use crate::{Action, Kernel, Principal, blocking};

#[derive(Clone, Copy)]
pub struct Applying {
    pub dry_run: bool,
    /// Also removes, from the workspaces that the plan names, what it does not name in them.
    pub prune: bool,
}

type Compiled = BTreeMap<PluginName, (Package, Arc<Build>)>;

impl Kernel {
    pub async fn apply(
        self: &Arc<Self>,
        principal: &Principal,
        mut plan: Plan,
        how: Applying,
    ) -> Result<Applied> {
        self.authorise_host(principal, Action::ApplyPlans)?;
        let digests: Vec<_> = plan.plugins.values().map(|planned| planned.digest).collect();
        let applied = async {
            // Compiling takes long, so it comes before this change's turn.
            let mut compiled = Compiled::new();
            for (name, planned) in &mut plan.plugins {
                let built =
                    self.compile(name, planned).await.map_err(|it| it.at(&["plugins", name]))?;
                compiled.extend(built.map(|built| (name.clone(), built)));
            }
            for (package, _) in compiled.values().filter(|_| !how.dry_run) {
                self.hand_out(package).await?;
            }
            let mut change = self.begin(principal.actor()).await?;
            let applied =
                self.carry_out(&mut change, principal, &plan, &compiled, how.prune).await?;
            if !how.dry_run {
                for (package, _) in compiled.into_values() {
                    self.store.blobs().put(package.digest, package.bytes).await?;
                }
                self.commit_plugins(change).await?;
            }
            Ok(applied)
        };
        let applied = applied.await;
        self.discard_if_unused(digests).await;
        applied
    }

    async fn compile(
        &self,
        name: &PluginName,
        planned: &mut PlannedPlugin,
    ) -> Result<Option<(Package, Arc<Build>)>> {
        let Some(encoded) = planned.component.take() else { return Ok(None) };
        let limit = self.limits.component_limit();
        let package = blocking(move || {
            let bytes = BASE64_STANDARD.decode(encoded);
            let bytes = bytes.map_err(|_| Error::invalid("the component is not in base64"))?;
            limit.check(bytes.len() as u64).and_then(|()| Package::parse(bytes.into()))
        });
        let package = package.await?;
        if package.digest != planned.digest {
            return Err(Error::invalid(format!("the component's digest is {}", package.digest))
                .at(&["digest"]));
        }
        // Nothing of a wrong signer's is compiled or run.
        let mut draft = self.snapshot.load().with_version(name, &package, false);
        pin_signer(&mut draft.record, package.signer(), planned.signer)?;
        let build = self.build(&package, planned.allow_missing_imports, Effort::Full).await?;
        Ok(Some((package, build)))
    }

    async fn carry_out(
        self: &Arc<Self>,
        change: &mut Change,
        principal: &Principal,
        plan: &Plan,
        compiled: &Compiled,
        prune: bool,
    ) -> Result<Applied> {
        let mut warnings = Vec::new();
        let unlisted = match prune {
            true => self.prune(change, plan).map(|()| Vec::new())?,
            false => change.rehearse(|change| self.prune(change, plan))?,
        };
        for (name, planned) in &plan.plugins {
            // A new version may need a setting that comes in the same plan.
            let is_planned = |workspace: &WorkspaceName, binding: &PluginName| {
                plan.workspaces.get(workspace).is_some_and(|it| it.plugins.contains_key(binding))
            };
            let moved = async {
                match self.planned_version(change, name, planned, compiled.get(name)).await? {
                    Some(plugin) => self.follow(change, "plugin.install", plugin, is_planned).await,
                    None => Ok(()),
                }
            };
            moved.await.map_err(|error| error.at(&["plugins", name]))?;
        }
        for (name, wanted) in &plan.users {
            // An older file must not let back in someone who has been disabled since.
            let (host_admin, disabled) = (wanted.host_admin.or(Some(false)), wanted.disabled);
            let changed = change.change_user(name, &UserChange { host_admin, disabled });
            changed.map_err(|error| error.at(&["users", name]))?;
        }
        for (name, planned) in &plan.workspaces {
            let set_up = self.set_up(change, principal, name, planned).await;
            let more = set_up.map_err(|error| error.at(&["workspaces", name]))?;
            warnings.extend(more.iter().map(|warning| format!("workspace `{name}`: {warning}")));
        }
        let changes = change.notes.iter().map(|note| note.event.clone()).collect();
        Ok(Applied { changes, unlisted, warnings })
    }

    /// `None` where the plugin is at that version already.
    async fn planned_version(
        &self,
        change: &Change,
        name: &PluginName,
        planned: &PlannedPlugin,
        compiled: Option<&(Package, Arc<Build>)>,
    ) -> Result<Option<Plugin>> {
        let known = change.next.plugins.get(name).filter(|it| it.version(planned.digest).is_ok());
        if known.is_some_and(|it| {
            it.record.current == planned.digest
                && it.record.canary.is_none()
                && it.build(planned.digest).is_ok()
                && (planned.origin.is_none()
                    || it.version(planned.digest).is_ok_and(|it| it.origin == planned.origin))
                && planned.signer.is_none_or(|signer| signer == it.record.signer)
        }) {
            return Ok(None);
        }
        if let Some((package, build)) = compiled {
            let mut plugin = change.next.with_version(name, package, planned.allow_missing_imports);
            pin_signer(&mut plugin.record, package.signer(), planned.signer)?;
            plugin.note_origin(planned.digest, planned.origin.as_ref());
            plugin.builds.insert(package.digest, Ok(build.clone()));
            return Ok(Some(plugin));
        }
        let mut plugin = Plugin::clone(known.ok_or_else(|| {
            Error::not_found(format!(
                "this host lacks version {} of `{name}`",
                planned.digest.short()
            ))
            .hint("give its file as `source`; `tenon export --components DIR` saves the files")
        })?);
        // Like a rollback, going back to a kept version leaves the pin alone.
        if planned.signer.is_some() {
            let signer = plugin.version(planned.digest)?.signer;
            pin_signer(&mut plugin.record, signer, planned.signer)?;
        }
        plugin.note_origin(planned.digest, planned.origin.as_ref());
        self.ensure_built(&mut plugin, planned.digest).await?;
        plugin.make_current(planned.digest);
        Ok(Some(plugin))
    }

    /// Gives warnings.
    async fn set_up(
        self: &Arc<Self>,
        change: &mut Change,
        principal: &Principal,
        name: &WorkspaceName,
        planned: &PlannedWorkspace,
    ) -> Result<Vec<String>> {
        let PlannedWorkspace {
            mount,
            quota,
            members,
            policy,
            secrets,
            plugins,
            models,
            budgets,
            ..
        } = planned;
        let mount = self.checked(mount.clone()).map_err(|error| error.at(&["mount"]))?;
        match change.next.workspaces.get(name) {
            None => self.add_workspace(change, name, mount)?,
            Some(found) if mount.is_some() && found.record.mount != mount => {
                return Err(Error::conflict("a workspace's mount cannot be changed").at(&["mount"]));
            }
            Some(_) => {}
        }
        if let Some(quota) = quota {
            change.set_quota(name, *quota).map_err(|error| error.at(&["quota"]))?;
        }
        for (member, role) in members {
            let known = match member {
                Member::User(user) if !user.is_from_issuer() => {
                    change.change_user(user, &UserChange::default())
                }
                _ => Ok(()),
            };
            let set = known.and_then(|()| change.set_role(name, member.clone(), Some(*role)));
            set.map_err(|error| error.at(&["members", &member.to_string()]))?;
        }
        for (secret, wanted) in secrets {
            change
                .settle_secret(principal, name, secret, wanted)
                .map_err(|it| it.at(&["secrets", secret]))?;
        }
        for (model, wanted) in models {
            let set = self.set_model_in(change, principal, name, model, wanted.clone()).await;
            set.map_err(|error| error.at(&["models", model]))?;
        }
        change.workspace(name)?.check_fallbacks()?;
        for (budget, wanted) in budgets {
            change
                .set_budget(name, budget, Some(wanted.clone()))
                .map_err(|it| it.at(&["budgets", budget]))?;
        }
        let (mut warnings, mut listings) = (Vec::new(), Listings::by(self, principal));
        let mut plugins = Vec::from_iter(plugins);
        // One that lists its tools in a sandbox needs its driver first.
        plugins.sort_by_key(|(_, planned)| !planned.grant.sandboxes.is_empty());
        for (binding, PlannedBinding { plugin, grant, pin }) in plugins {
            let plugin = plugin.clone().or(Some(binding.clone()));
            let request = Enable {
                plugin,
                grant: grant.clone(),
                pin: pin.clone(),
                reset: true,
                ..Enable::default()
            };
            let enabled =
                self.enable_in(change, principal, name, binding, &request, &mut listings).await;
            let enabled = enabled.map_err(|error| error.at(&["plugins", binding]))?;
            warnings
                .extend(enabled.warnings.iter().map(|warning| format!("`{binding}`: {warning}")));
        }
        for (tools, wanted) in policy {
            change.set_rule(name, tools, Some(*wanted)).map_err(|it| it.at(&["policy", tools]))?;
        }
        warnings.extend(self.set_up_agents(change, principal, name, planned).await?);
        let workspace = change.workspace(name)?;
        let rules = policy.iter().map(|(tools, policy)| workspace.describe_rule(tools, *policy));
        let idle = rules.filter(|rule| rule.decides.is_empty());
        warnings.extend(idle.map(|rule| format!("the rule for `{}` decides no tool", rule.tools)));
        Ok(warnings)
    }
}

impl Kernel {
    fn prune(&self, change: &mut Change, plan: &Plan) -> Result<()> {
        self.prune_agents(change, plan).and_then(|()| change.prune(plan))
    }
}

impl Change {
    fn settle_secret(
        &mut self,
        principal: &Principal,
        workspace: &WorkspaceName,
        name: &SecretName,
        wanted: &NewSecret,
    ) -> Result<()> {
        let is_settled = self.workspace(workspace)?.secrets.get(name).is_some_and(|secret| {
            secret.record.terms == wanted.terms.clone().tidied()
                && wanted.value.iter().all(|it| secret.value() == Some(it))
        });
        if is_settled {
            Ok(())
        } else {
            self.set_secret(principal, workspace, name, wanted.clone())
        }
    }

    fn prune(&mut self, plan: &Plan) -> Result<()> {
        for (name, planned) in &plan.workspaces {
            let Some(found) = self.next.workspaces.get(name).cloned() else { continue };
            for binding in found.bindings.keys().filter(|it| !planned.plugins.contains_key(*it)) {
                self.disable(name, binding)?;
            }
            for model in found.record.models.keys().filter(|it| !planned.models.contains_key(*it)) {
                self.remove_model(name, model)?;
            }
            for budget in
                found.record.budgets.keys().filter(|it| !planned.budgets.contains_key(*it))
            {
                self.set_budget(name, budget, None)?;
            }
            for secret in found.secrets.keys().filter(|it| !planned.secrets.contains_key(*it)) {
                self.delete_secret(name, secret)?;
            }
            for member in found.record.members.keys().filter(|it| !planned.members.contains_key(it))
            {
                self.set_role(name, member.clone(), None)?;
            }
            for tools in found.record.policy.keys().filter(|it| !planned.policy.contains_key(*it)) {
                self.set_rule(name, tools, None)?;
            }
            if planned.quota.is_none() {
                self.set_quota(name, Default::default())?;
            }
        }
        Ok(())
    }
}
