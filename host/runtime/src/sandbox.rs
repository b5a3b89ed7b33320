use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tenon_types::Grant;

use crate::CpuShare;

/// Tells an operator how to add the given part to this grant, as in ``run `tenon enable …` ``.
pub type Remedy = Box<dyn Fn(&Grant) -> String + Send + Sync>;

/// All that the calls of one plugin in one workspace may touch.
pub struct Sandbox {
    pub(crate) grant: Grant,
    pub(crate) config: BTreeMap<String, String>,
    pub(crate) workspace_folder: PathBuf,
    pub(crate) egress: tenon_egress::Client,
    pub(crate) cpu: CpuShare,
    pub(crate) remedy: Remedy,
}

impl Sandbox {
    /// `defaults` are the manifest's settings, which those of the grant override.
    pub fn new(
        grant: Grant,
        mut defaults: BTreeMap<String, String>,
        workspace_folder: PathBuf,
        cpu: CpuShare,
        remedy: Remedy,
    ) -> Arc<Self> {
        defaults.extend(grant.config.clone());
        let egress = tenon_egress::Client::new(grant.hosts.clone());
        Arc::new(Self { grant, config: defaults, workspace_folder, egress, cpu, remedy })
    }

    /// The settings alone, under the default limits.
    pub(crate) fn with_config_only(config: BTreeMap<String, String>) -> Arc<Self> {
        let remedy = Box::new(|_: &Grant| {
            "change the plugin: no grant applies while it lists its tools".into()
        });
        Self::new(Grant::default(), config, PathBuf::new(), CpuShare::default(), remedy)
    }
}
