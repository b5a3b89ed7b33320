//! An enabled driver as a template for the pool.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use tenon_runtime::{Driver, Footprint, Holding, Host, Hosts};
use tenon_sandbox::{Settings, Site, Template};
use tenon_store::BindingRecord;
use tenon_types::limits::{LONGEST_CALL_TIME, SANDBOX_TIME};
use tenon_types::text::{excerpt, quoted};
use tenon_types::{Actor, Code, DriverTraits, Error, Grant, Place, Result};

use crate::Kernel;
use crate::admission::take_place;
use crate::binding::{Binding, Listings};
use crate::call::Caller;
use crate::component_tool::{RunningCall, Surroundings};
use crate::plugin::Plugin;
use crate::secrets::{CallSecrets, Placeholders};
use crate::snapshot::{Snapshot, Workspace};

/// What a binding holds of its driver.
pub(crate) struct Fitted {
    pub(crate) traits: DriverTraits,
    pub(crate) settings: Arc<Settings>,
    pub(crate) exports: Driver,
    pub(crate) surroundings: Arc<Surroundings>,
}

/// What sets a driver's call apart from a tool's.
pub(crate) struct Driving {
    pub(crate) site: Arc<Site>,
    pub(crate) folder: Option<PathBuf>,
    /// The call's own, and that of the tool's call that it serves.
    footprints: Option<[Arc<Footprint>; 2]>,
    _place: Holding,
}

/// On whose behalf a script runs inside a driver's instance, where it may call tools.
#[derive(Clone)]
pub(super) struct Behalf {
    pub(super) tool: Arc<str>,
    pub(super) caller: Caller,
    pub(super) folder: PathBuf,
}

impl Fitted {
    /// The part of `grant` that the driver's own code gets. Only a script has a caller and a folder.
    pub(crate) fn narrow(grant: &Grant, place: Place) -> Grant {
        let timeout_ms = Some(LONGEST_CALL_TIME.as_millis() as u64);
        let own = Grant { timeout_ms, sandboxes: Vec::new(), ..grant.clone() };
        match place {
            Place::Wasm => own,
            _ => Grant { tools: Vec::new(), models: Vec::new(), files: None, folder: None, ..own },
        }
    }
}

impl Snapshot {
    /// From the plugin's record, since its code may not have been loaded.
    pub(super) fn traits_of(&self, binding: &Binding) -> Option<&DriverTraits> {
        let plugin = self.plugins.get(&binding.record.plugin)?;
        plugin.version(binding.record.pin.unwrap_or(plugin.record.current)).ok()?.driver.as_ref()
    }
}

impl Kernel {
    /// The bindings that `names` mean, in their order. Each is a driver's name or a kind, and of
    /// one kind the local drivers come first.
    pub(super) fn drivers_named<'a>(
        &self,
        workspace: &'a Workspace,
        names: &[String],
        kind: Option<&str>,
    ) -> Vec<&'a Arc<Binding>> {
        let snapshot = self.snapshot.load();
        let traits = |binding: &Binding| match &binding.driver {
            Some(fitted) => Some(fitted.traits.clone()),
            None => snapshot.traits_of(binding).cloned(),
        };
        let all = workspace.bindings.values().filter_map(|it| Some((it, traits(it)?)));
        let mut all: Vec<_> =
            all.filter(|(_, it)| kind.is_none_or(|kind| it.kind == kind)).collect();
        all.sort_by_key(|(binding, traits)| {
            (traits.place, binding.record.name != binding.record.plugin)
        });
        let mut found = Vec::new();
        for name in names {
            let is_meant = |(binding, traits): &mut (&Arc<Binding>, DriverTraits)| {
                *binding.record.name == **name || traits.kind == *name
            };
            found.extend(all.extract_if(.., is_meant).map(|(binding, _)| binding));
        }
        found
    }

    /// `workspace`, with code for the drivers that `names` mean. A built-in interpreter is
    /// compiled at its first use, or it would add seconds to every first start.
    pub(super) fn awake(
        self: &Arc<Self>,
        workspace: Arc<Workspace>,
        names: &[String],
        kind: Option<&str>,
    ) -> BoxFuture<'static, Result<Arc<Workspace>>> {
        let found = self.drivers_named(&workspace, names, kind).into_iter();
        let dormant = found.filter(|it| it.is_dormant()).map(|it| it.record.clone());
        let (dormant, kernel) = (Vec::from_iter(dormant), self.clone());
        Box::pin(async move {
            if dormant.is_empty() {
                return Ok(workspace);
            }
            for record in dormant {
                crate::detached(kernel.clone().wake_driver(record)).await?;
            }
            kernel.snapshot.load().still(&workspace.record.id).cloned()
        })
    }

    fn wake_driver(self: Arc<Self>, record: BindingRecord) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let _one_compilation = self.waking.lock().await;
            // Before the change's turn, so that no other change waits for the compiler.
            let mut compiled = Plugin::clone(self.snapshot.load().plugin(&record.plugin)?);
            self.wake(&mut compiled).await;
            let mut change = self.begin(&Actor::host()).await?;
            let workspace = change.next.still(&record.workspace)?.clone();
            let binding = workspace.bindings.get(&record.name);
            if !binding.is_some_and(|it| it.is_dormant() && it.record == record) {
                return Ok(());
            }
            let mut plugin = Plugin::clone(change.next.plugin(&record.plugin)?);
            if plugin.record.current == compiled.record.current {
                plugin.builds.extend(compiled.builds);
            }
            let binding = self.bind(&workspace, &plugin, record, &mut Listings::default()).await?;
            change.bind(&workspace.record.name, binding)?;
            change.next.plugins.insert(plugin.record.name.clone(), Arc::new(plugin));
            change.commit().await.map(drop)
        })
    }

    pub(super) fn templates(
        self: &Arc<Self>,
        workspace: &Workspace,
        (names, kind): (&[String], Option<&str>),
        behalf: Option<&Behalf>,
    ) -> Result<Vec<Arc<Template>>> {
        let drivers = self.drivers_named(workspace, names, kind);
        let usable = drivers.iter().filter_map(|binding| self.template(workspace, binding, behalf));
        let usable: Vec<_> = usable.collect();
        match drivers.iter().find_map(|binding| binding.problem.clone()) {
            _ if !usable.is_empty() => Ok(usable),
            Some(problem) => Err(problem),
            None => Err(self.no_driver(workspace, names)),
        }
    }

    fn no_driver(&self, workspace: &Workspace, names: &[String]) -> Error {
        let snapshot = self.snapshot.load();
        let would_do = snapshot.plugins.values().filter_map(|plugin| {
            let traits = plugin.version(plugin.record.current).ok()?.driver.as_ref()?;
            let is_meant = |name: &String| traits.kind == *name || *plugin.record.name == **name;
            names.iter().any(is_meant).then_some((traits.place, &plugin.record.name))
        });
        let hint = match would_do.min() {
            Some((_, plugin)) => {
                format!("run `tenon enable {plugin} --yes{}`", workspace.record.name.flag())
            }
            None => "install one, and enable it; `tenon sandbox list` shows those that are".into(),
        };
        let names = quoted(names.iter().map(|name| excerpt(name)));
        let message =
            format!("no driver for {names} is enabled, and nothing runs outside a sandbox");
        Error::new(Code::Conflict, message).hint(hint)
    }

    /// Without `behalf`, the driver can call no tool.
    pub(super) fn template(
        self: &Arc<Self>,
        workspace: &Workspace,
        binding: &Binding,
        behalf: Option<&Behalf>,
    ) -> Option<Arc<Template>> {
        let (Fitted { traits, settings, exports, surroundings }, record) =
            (binding.driver.as_ref()?, &binding.record);
        let behalf = behalf.filter(|_| traits.place == Place::Wasm).cloned();
        let time = record.grant.timeout_ms.map_or(SANDBOX_TIME, std::time::Duration::from_millis);
        let hosts = self.hosts(workspace, binding, surroundings.clone(), behalf);
        let driver = exports.bind(surroundings.bounds.clone(), time, hosts);
        Some(Arc::new(Template {
            workspace: record.workspace.clone(),
            name: record.name.clone(),
            plugin: record.plugin.clone(),
            traits: traits.clone(),
            settings: settings.clone(),
            permit: self.permit(workspace, record, false),
            driver: Box::new(driver),
        }))
    }

    fn hosts(
        self: &Arc<Self>,
        workspace: &Workspace,
        binding: &Binding,
        surroundings: Arc<Surroundings>,
        behalf: Option<Behalf>,
    ) -> Hosts {
        let (kernel, record, live) = (self.clone(), binding.record.clone(), workspace.live.clone());
        // Its key still has to destroy its sandboxes once the driver or the workspace is gone.
        let at_first = (!record.grant.secrets.is_empty()).then(|| Arc::new(workspace.clone()));
        Box::new(move |site| {
            let Behalf { tool, caller, folder } = behalf.clone().unwrap_or_else(|| Behalf {
                tool: (*record.name).into(),
                caller: Caller::of(&kernel, kernel.administrator().as_member()),
                folder: PathBuf::new(),
            });
            let secrets = at_first.as_ref().map(|at_first| {
                let gather = |workspace: &Workspace| {
                    let placeholders = Placeholders::of_draft(&record, workspace);
                    CallSecrets::gather(&kernel, workspace, &caller.principal, &placeholders)
                };
                let now = kernel.snapshot.load().still(&record.workspace).cloned();
                now.and_then(|now| gather(&now))
                    .or_else(|it| if behalf.is_some() { Err(it) } else { gather(at_first) })
            });
            let own = Arc::<Footprint>::default();
            let driving = Driving {
                site: site.clone(),
                folder: behalf.is_some().then_some(folder),
                footprints: behalf.is_some().then(|| [own.clone(), caller.footprint.clone()]),
                _place: take_place(&kernel.model_streams, &live.model_streams, "calls of drivers")?,
            };
            let caller = Caller {
                secrets: secrets.transpose()?.flatten(),
                footprint: own,
                progress: None,
                ..caller
            };
            Ok(Box::new(RunningCall::new(
                tool,
                caller,
                surroundings.clone(),
                Some(Box::new(driving)),
            )) as Box<dyn Host>)
        })
    }
}

impl Drop for Driving {
    /// What the driver lacks is no remedy for the tool, so only the rest is passed on.
    fn drop(&mut self) {
        if let Some([own, served]) = &self.footprints {
            served.absorb(own.take());
        }
    }
}
