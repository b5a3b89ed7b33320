//! Plugins that keep state. Their methods are offers like any tool's, and their hooks take the same
//! call path. What is theirs alone is here: who may call, their data, and what they hear.

mod access;
mod callers;
mod clients;
mod deliver;
mod migrate;
mod premises;
mod removals;
mod runs;
mod shut;
mod site;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use globset::GlobSet;
use parking_lot::Mutex;
use serde_json::Value;
use tenon_runtime::{Build, Hook, Hooks, Tool};
use tenon_store::DepotRecord;
use tenon_types::service::{Callers, ServiceTraits};
use tenon_types::text::{excerpt, quoted};
use tenon_types::{
    Code, Digest, Error, Outcome, PluginName, Result, ToolSpec, WorkspaceName, tool_name,
};
use tokio::sync::Notify;

pub(crate) use self::access::Access;
pub(crate) use self::callers::{HOST, kind_of};
pub use self::clients::Following;
pub(crate) use self::premises::Premises;
use self::premises::Storage;
pub use self::runs::FinishedRun;
pub use self::site::ServiceSite;
use crate::call::{Caller, Offer, ToolSource, Via};
use crate::component_tool::{RunningCall, Surroundings};
use crate::patterns::globs;
use crate::secrets::Placeholders;
use crate::snapshot::Workspace;
use crate::{Call, Kernel, Principal};

/// What the services of a host share.
#[derive(Default)]
pub(crate) struct Services {
    /// By the address of the depot, which each keeps alive.
    premises: Mutex<HashMap<usize, Weak<Premises>>>,
    changed: Notify,
    /// With a `*` for a site's code.
    origin: OnceLock<String>,
    sites: Mutex<HashMap<String, (WorkspaceName, PluginName)>>,
}

/// A binding's part that only a service has.
pub(crate) struct Service {
    traits: ServiceTraits,
    digest: Digest,
    /// By the tool's full name, with its own.
    methods: BTreeMap<String, (String, BTreeSet<Callers>)>,
    hooks: Hooks,
    surroundings: Arc<Surroundings>,
    pub(crate) premises: Arc<Premises>,
    /// What the store said of its data when it was bound.
    stored: Option<DepotRecord>,
    own_topics: GlobSet,
    granted_events: GlobSet,
}

/// Stands behind one call of a hook.
struct HookSource {
    service: Arc<Service>,
    hook: Mutex<Option<Hook>>,
}

impl Services {
    pub(crate) fn may_have_changed(&self) {
        self.changed.notify_one();
    }

    pub(crate) fn serve_at(&self, origin: String) {
        let _ = self.origin.set(origin);
    }
}

impl Service {
    pub(crate) fn new(
        build: &Build,
        digest: Digest,
        Storage { traits, premises, stored }: Storage,
        tools: &[Tool],
        surroundings: Arc<Surroundings>,
    ) -> Result<Arc<Self>> {
        check_methods(&traits, tools)?;
        let method = |(name, callers): (&String, &BTreeSet<Callers>)| {
            (tool_name(&surroundings.record.name, name), (name.clone(), callers.clone()))
        };
        Ok(Arc::new(Self {
            digest,
            methods: traits.methods.iter().map(method).collect(),
            hooks: build.component.hooks().clone(),
            own_topics: globs(&traits.subscribes)?,
            granted_events: globs(&surroundings.record.grant.events)?,
            traits,
            surroundings,
            premises,
            stored,
        }))
    }

    pub(crate) fn name(&self) -> &PluginName {
        &self.surroundings.record.name
    }

    /// What is stored, where that is not what this version declares.
    pub(crate) fn data_to_migrate(&self) -> Option<&DepotRecord> {
        self.stored.as_ref().filter(|stored| **stored != self.premises.depot.record)
    }

    pub(crate) fn is_tool(&self, name: &str) -> bool {
        self.methods.get(name).is_some_and(|(_, callers)| callers.contains(&Callers::Agent))
    }

    /// Whether its grant lets it hear `event`, and it can.
    fn hears(&self, event: &str) -> bool {
        self.hooks.listens() && self.granted_events.is_match(event)
    }

    pub(crate) fn offer_of(self: &Arc<Self>, hook: Hook) -> Offer {
        let spec = ToolSpec {
            name: hook_name(self.name(), &hook),
            description: String::new(),
            input_schema: Arc::default(),
            output_schema: None,
            read_only: false,
            idempotent: false,
        };
        let source = Arc::new(HookSource { service: self.clone(), hook: Mutex::new(Some(hook)) });
        let placeholders = Placeholders::of(&self.surroundings.record);
        Offer { spec, digest: self.digest, placeholders, source, rival: None }
    }
}

impl ToolSource for HookSource {
    fn prepare(&self, _: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>> {
        let hook =
            self.hook.lock().take().ok_or_else(|| Error::internal("run a hook", "it has run"))?;
        let Service { hooks, surroundings, .. } = &*self.service;
        let name = hook_name(self.service.name(), &hook).into();
        let host = RunningCall::new(name, caller, surroundings.clone(), None);
        Ok(hooks.run(hook, surroundings.bounds.clone(), Box::new(host)))
    }
}

/// For records and policy. No tool's name has a `.`.
fn hook_name(service: &PluginName, hook: &Hook) -> String {
    format!("{service}_hook.{}", hook.name())
}

impl Kernel {
    async fn call_hook(
        self: &Arc<Self>,
        principal: &Principal,
        (workspace, service): (&str, &PluginName),
        hook: Hook,
    ) -> Result<Value> {
        let tool = &hook_name(service, &hook);
        let call = Call { workspace, tool, arguments: Value::Null, progress: None };
        Ok(self.call_within(principal, call, Via::Hook(Box::new(hook))).boxed().await.result?.value)
    }
}

impl Workspace {
    pub(crate) fn service_of(&self, tool: &str) -> Option<&Arc<Service>> {
        self.binding_of(tool)?.service.as_ref()
    }

    pub(crate) fn services(&self) -> impl Iterator<Item = &Arc<Service>> {
        self.bindings.values().filter_map(|binding| binding.service.as_ref())
    }

    fn service(&self, name: &str) -> Result<&Arc<Service>> {
        let binding = self.bindings.get(name);
        if let Some(problem) = binding.and_then(|binding| binding.problem.clone()) {
            return Err(Error { code: Code::Unavailable, reason: None, ..problem });
        }
        binding.and_then(|binding| binding.service.as_ref()).ok_or_else(|| {
            let (place, flag, name) = (&self.record.name, self.record.name.flag(), excerpt(name));
            Error::not_found(format!("workspace `{place}` has no service `{name}`")).hint(format!(
                "`tenon service list{flag}` lists them, and `tenon enable PLUGIN{flag}` adds one"
            ))
        })
    }
}

/// An export that the manifest forgot must not be open to all, nor silently to none.
pub(crate) fn check_methods(traits: &ServiceTraits, tools: &[Tool]) -> Result<()> {
    let names = tools.iter().map(|tool| &tool.spec().name);
    let unlisted: Vec<_> = names.filter(|name| !traits.methods.contains_key(*name)).collect();
    let Some(first) = unlisted.first() else { return Ok(()) };
    let message = format!("the manifest does not say who may call {}", quoted(&unlisted));
    Err(Error::new(Code::InvalidComponent, message).hint(format!(
        "under [service.methods] in plugin.toml, add a line such as {first} = [\"member\"]"
    )))
}
