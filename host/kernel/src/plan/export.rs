use bytes::Bytes;
use tenon_store::BindingRecord;
use tenon_types::view::{
    NewSecret, Plan, PlannedBinding, PlannedPlugin, PlannedWorkspace, UserChange,
};
use tenon_types::{Quota, Result, Signer};

use crate::plugin::Plugin;
use crate::snapshot::Workspace;
use crate::stored_file::file_in;
use crate::{Action, Kernel, Principal};

impl Kernel {
    /// It holds no secret's value, no token and no password.
    pub fn export(&self, principal: &Principal) -> Result<Plan> {
        let snapshot = self.snapshot.load();
        snapshot.authorise_host(principal, Action::ApplyPlans)?;
        let plugins = snapshot.plugins.iter();
        let users = snapshot.users.iter().map(|(name, user)| {
            let (host_admin, disabled) =
                (user.host_admin.then_some(true), user.disabled.then_some(true));
            (name.clone(), UserChange { host_admin, disabled })
        });
        Ok(Plan {
            plugins: plugins
                .filter_map(|(name, it)| Some((name.clone(), installed(it)?)))
                .collect(),
            users: users.collect(),
            workspaces: snapshot
                .workspaces
                .iter()
                .map(|(name, it)| (name.clone(), set_up(it)))
                .collect(),
        })
    }

    /// The file of a plugin's current version.
    pub async fn component(&self, principal: &Principal, name: &str) -> Result<Bytes> {
        self.authorise_host(principal, Action::ApplyPlans)?;
        let digest = self.snapshot.load().plugin(name)?.record.current;
        file_in(&self.store.blobs(), digest).await
    }
}

/// `None` for a built-in, which every host has.
fn installed(plugin: &Plugin) -> Option<PlannedPlugin> {
    let version = plugin.version(plugin.record.current).ok().filter(|version| !version.built_in)?;
    // After a rollback, the pin may name another signer than this version's.
    let signer =
        Some(plugin.record.signer).filter(|it| *it == version.signer && *it != Signer::Nobody);
    Some(PlannedPlugin {
        digest: version.digest,
        component: None,
        allow_missing_imports: version.allow_missing_imports,
        signer,
        origin: version.origin.clone(),
    })
}

fn set_up(
    Workspace { record, secrets, bindings, agents, triggers, .. }: &Workspace,
) -> PlannedWorkspace {
    let secrets = secrets.iter().map(|(name, secret)| {
        (name.clone(), NewSecret { terms: secret.record.terms.clone(), value: None })
    });
    let plugins = bindings.values().map(|binding| {
        let BindingRecord { name, plugin, grant, pin, .. } = binding.record.clone();
        let (plugin, pin) = ((plugin != name).then_some(plugin), pin.map(|pin| pin.to_string()));
        (name, PlannedBinding { plugin, grant, pin })
    });
    PlannedWorkspace {
        mount: record.mount.clone(),
        quota: Some(record.quota).filter(|quota| *quota != Quota::default()),
        members: record.members.clone(),
        policy: record.policy.clone(),
        secrets: secrets.collect(),
        plugins: plugins.collect(),
        models: record.models.clone(),
        budgets: record.budgets.clone(),
        agents: agents
            .iter()
            .map(|(name, it)| (name.clone(), it.record.definition.clone()))
            .collect(),
        triggers: triggers
            .iter()
            .map(|(name, it)| (name.clone(), it.record.definition.clone()))
            .collect(),
    }
}
