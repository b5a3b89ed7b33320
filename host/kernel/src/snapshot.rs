//! All that requests read, as one value that is replaced and never changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tenon_runtime::CpuShare;
use tenon_store::{PluginRecord, TokenRecord, WorkspaceRecord};
use tenon_types::text::{excerpt, nearest};
use tenon_types::view::WorkspaceSummary;
use tenon_types::{Digest, Error, PluginName, Result, WorkspaceName};
use tokio::sync::watch;

use crate::admission::Gate;
use crate::binding::Binding;
use crate::call::Offer;
use crate::plugin::Plugin;

#[derive(Clone)]
pub(crate) struct Snapshot {
    /// Until then, the plugins are known by name and have no code.
    pub(crate) ready: bool,
    pub(crate) admin_token: Digest,
    pub(crate) tokens: HashMap<Digest, Arc<TokenRecord>>,
    pub(crate) plugins: BTreeMap<PluginName, Arc<Plugin>>,
    pub(crate) workspaces: BTreeMap<WorkspaceName, Arc<Workspace>>,
}

#[derive(Clone)]
pub(crate) struct Workspace {
    pub(crate) record: WorkspaceRecord,
    pub(crate) bindings: BTreeMap<PluginName, Arc<Binding>>,
    pub(crate) live: Arc<Live>,
}

/// The part of a workspace that carries over from one snapshot to the next.
pub(crate) struct Live {
    pub(crate) gate: Gate,
    pub(crate) cpu: CpuShare,
    /// Touched when its tools, or the rights to them, have changed.
    pub(crate) changed: watch::Sender<()>,
}

impl Snapshot {
    pub(crate) fn plugin(&self, name: &str) -> Result<&Arc<Plugin>> {
        self.plugins.get(name).ok_or_else(|| {
            let hint = match nearest(name, self.plugins.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => {
                    "see `tenon plugin list`, or add it with `tenon plugin install FILE`".into()
                }
            };
            Error::not_found(format!("no plugin named `{}` is installed", excerpt(name))).hint(hint)
        })
    }

    /// The current version of `plugin`, and those that workspaces pin.
    pub(crate) fn versions_in_use(&self, plugin: &PluginRecord) -> BTreeSet<Digest> {
        let pins = self.bindings_of(&plugin.name).filter_map(|(_, binding)| binding.record.pin);
        pins.chain([plugin.current]).collect()
    }

    /// Every place where `plugin` is enabled.
    pub(crate) fn bindings_of<'a>(
        &'a self,
        plugin: &'a PluginName,
    ) -> impl Iterator<Item = (&'a Arc<Workspace>, &'a Arc<Binding>)> {
        self.workspaces.values().flat_map(move |workspace| {
            let bindings =
                workspace.bindings.values().filter(move |binding| binding.record.plugin == *plugin);
            bindings.map(move |binding| (workspace, binding))
        })
    }
}

impl Workspace {
    pub(crate) fn new(record: WorkspaceRecord, most_calls: usize) -> Self {
        let live = Live {
            gate: Gate::new(most_calls),
            cpu: CpuShare::default(),
            changed: watch::Sender::default(),
        };
        Self { record, bindings: BTreeMap::new(), live: Arc::new(live) }
    }

    /// In the order of their names.
    pub(crate) fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.bindings.values().flat_map(|binding| binding.offers.values())
    }

    pub(crate) fn offer(&self, tool: &str) -> Option<&Offer> {
        let (name, _) = tool.split_once('_')?;
        self.bindings.get(name)?.offers.get(tool)
    }

    pub(crate) fn summary(&self) -> WorkspaceSummary {
        WorkspaceSummary {
            name: self.record.name.clone(),
            created_at: self.record.created_at.clone(),
            mount: self.record.mount.clone(),
            plugins: self.bindings.keys().cloned().collect(),
            tool_count: self.offers().count(),
        }
    }
}
