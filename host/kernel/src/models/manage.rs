//! Adding, listing and removing models.

use std::sync::Arc;

use tenon_types::agent::AGENT_PREFIX;
use tenon_types::model::Model;

use tenon_types::view::ModelSummary;
use tenon_types::{Error, Grant, ModelName, Result, WorkspaceName};

use super::breaker::FAILURES_TO_OPEN;
use super::{Route, as_tool};
use crate::change::Change;
use crate::plugin::Plugin;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

const MOST_MODELS: usize = 256;

impl Kernel {
    pub async fn models(
        &self,
        principal: &Principal,
        workspace: &str,
    ) -> Result<Vec<ModelSummary>> {
        let snapshot = self.loaded().await;
        let routes = snapshot.authorise(principal, workspace, Action::View)?.routes.values();
        Ok(routes.map(|route| route.summary(&snapshot)).collect())
    }

    /// Those that `principal` may name in a request.
    pub fn model_names(&self, principal: &Principal, workspace: &str) -> Result<Vec<ModelName>> {
        let snapshot = self.snapshot.load();
        let workspace = snapshot.authorise(principal, workspace, Action::ListTools)?;
        let is_open =
            |name: &&ModelName| principal.reaches(&as_tool(name)) && !workspace.denies_model(name);
        let agents = workspace.agents.keys().map(|name| [AGENT_PREFIX, name].concat());
        let agents = agents.filter(|name| principal.reaches(name)).flat_map(|name| name.parse());
        Ok(workspace.routes.keys().filter(is_open).cloned().chain(agents).collect())
    }

    /// Adds it, or replaces the one of that name. Requests in progress finish as they began.
    pub async fn set_model(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &str,
        model: Model,
    ) -> Result<ModelSummary> {
        self.authorise(principal, workspace, Action::Manage)?;
        // Compiling takes long, so it comes before this change's turn.
        self.wake(&mut Plugin::clone(self.loaded().await.plugin(&model.provider)?)).await;
        let (mut change, name) = (self.begin(principal.actor()).await?, name.parse()?);
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        self.set_model_in(&mut change, principal, &workspace, &name, model).await?;
        change.workspace(&workspace)?.check_fallbacks()?;
        let snapshot = change.commit().await?.snapshot;
        Ok(snapshot.workspace(&workspace)?.route(&name)?.summary(&snapshot))
    }

    pub(crate) async fn set_model_in(
        &self,
        change: &mut Change,
        principal: &Principal,
        workspace: &WorkspaceName,
        name: &ModelName,
        mut model: Model,
    ) -> Result<()> {
        let mut plugin =
            change.next.plugin(&model.provider).map_err(|it| it.at(&["provider"]))?.clone();
        self.wake(Arc::make_mut(&mut plugin)).await;
        change.next.plugins.insert(model.provider.clone(), plugin.clone());
        change.next.provider(&model.provider).map_err(|it| it.at(&["provider"]))?;
        if model.base_url.is_none() {
            let manifest = plugin.build(plugin.record.current)?.manifest.as_ref();
            let usual = manifest.and_then(|it| it.services.first()).ok_or_else(|| {
                Error::invalid(format!("`{}` has no usual URL", model.provider))
                    .hint("give --base-url")
            })?;
            model.base_url = Some(usual.base_url.clone());
        }
        if name.starts_with(AGENT_PREFIX) {
            return Err(Error::invalid(format!(
                "names that begin with `{AGENT_PREFIX}` are agents'"
            )));
        }
        model.model = model.model.trim().into();
        model.validate()?;

        let found = change.workspace(workspace)?.clone();
        let before = found.record.models.get(name);
        if before.is_none() && found.record.models.len() >= MOST_MODELS {
            return Err(Error::conflict(format!("a workspace has at most {MOST_MODELS} models")));
        }
        // A private address that one provider was granted is not thereby granted to another.
        let granted = before.filter(|it| it.provider == model.provider).map(Model::grant);
        let (granted, mut more) = (granted.transpose()?.unwrap_or_default(), model.grant()?);
        more.hosts.retain(|host| !granted.hosts.contains(host));
        self.widen(&change.next, principal, &found.record, &mut Grant::default(), more)?;
        found.check_secret_of(&model).map_err(|it| it.at(&["secret"]))?;

        if before != Some(&model) {
            change
                .note_in(workspace, "model.add", name)?
                .between(before.map(in_words), Some(in_words(&model)));
            let route = Route::new(name, &model, &found.live.tenant)?;
            change.workspace_mut(workspace)?.routes.insert(name.clone(), route);
            change.edit_record(workspace, |record| record.models.insert(name.clone(), model))?;
        }
        Ok(())
    }

    /// Stops its requests.
    pub async fn remove_model(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        let record = &change.workspace(&workspace)?.record;
        let models =
            record.models.iter().filter(|(_, it)| it.fallbacks.iter().any(|it| **it == *name));
        let budgets = record.budgets.iter().filter(|(_, it)| it.model.as_deref() == Some(name));
        let models = models.map(|(user, _)| format!("`{user}` falls back to it"));
        let agents = change.workspace(&workspace)?.agents.values().map(|agent| &agent.record);
        let agents = agents.filter(|it| *it.definition.model == *name);
        let agents = agents.map(|user| format!("the agent `{}` uses it", user.name));
        if let Some(need) = models
            .chain(agents)
            .chain(budgets.map(|(user, _)| format!("the budget `{user}` is for it")))
            .next()
        {
            return Err(Error::conflict(format!("cannot remove `{name}`, since {need}"))
                .hint("change or remove that first"));
        }
        change.remove_model(&workspace, name)?;
        change.commit().await.map(drop)
    }
}

impl Change {
    pub(crate) fn remove_model(&mut self, workspace: &WorkspaceName, name: &str) -> Result<()> {
        let route = self.workspace(workspace)?.route(name)?.clone();
        self.workspace_mut(workspace)?.routes.remove(name);
        let edited = self.edit_record(workspace, |record| record.models.remove(name))?;
        self.narrowed.push(Some(edited.record.id.clone()));
        self.note_in(workspace, "model.remove", name)?.from(in_words(&route.settings));
        Ok(())
    }
}

impl Workspace {
    /// Once a change is whole, since a plan may give a model before its fallback.
    pub(crate) fn check_fallbacks(&self) -> Result<()> {
        for (name, model) in &self.record.models {
            let is_unfit = |it: &&ModelName| *it == name || !self.record.models.contains_key(*it);
            if let Some(unfit) = model.fallbacks.iter().find(is_unfit) {
                return Err(Error::conflict(format!("`{name}` cannot fall back to `{unfit}`"))
                    .hint("a fallback has to be another model of the workspace")
                    .at(&["models", name, "fallbacks"]));
            }
        }
        Ok(())
    }

    /// Egress would withhold it anyway, but only the vendor's 401 would then tell.
    fn check_secret_of(&self, model: &Model) -> Result<()> {
        let (Some(name), url) = (&model.secret, model.url()?) else { return Ok(()) };
        let (Some(host), Some(port)) =
            (url.host().map(|it| it.to_owned()), url.port_or_known_default())
        else {
            return Ok(());
        };
        let is_encrypted = url.scheme() == "https";
        let set = || {
            let plain = if is_encrypted || tenon_types::network::is_loopback(&host) {
                ""
            } else {
                "http://"
            };
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            format!(
                "run `tenon secret set {name} --host {plain}{host}{port}{}`",
                self.record.name.flag()
            )
        };
        let terms = &self.secret(name).map_err(|error| error.hint(set()))?.record.terms;
        match terms.hosts.iter().any(|bound| bound.allows(&host, port, is_encrypted)) {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "the secret `{name}` is not bound to {}",
                url.origin().ascii_serialization()
            ))
            .hint(set())),
        }
    }
}

impl Route {
    fn summary(&self, snapshot: &Snapshot) -> ModelSummary {
        let provider = snapshot.provider(&self.settings.provider);
        let resting = || format!("it is resting, after {FAILURES_TO_OPEN} failures in a row");
        ModelSummary {
            name: self.name.clone(),
            settings: self.settings.clone(),
            abilities: provider.iter().flat_map(|it| it.abilities()).cloned().collect(),
            problem: provider
                .err()
                .map(|it| it.message)
                .or_else(|| self.breaker.is_open().then(resting)),
        }
    }
}

fn in_words(model: &Model) -> String {
    serde_json::json!(model).to_string()
}
