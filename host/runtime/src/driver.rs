//! Calls the exports of `tenon:sandbox/driver`, each in a fresh instance.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tenon_sandbox::{Channel, Command, Job, Site, Stamp};
use tenon_types::text::truncate;
use tenon_types::{Code, Error, Reason, Result};
use wasmtime::Store;
use wasmtime::component::{InstancePre, Resource};

use self::bindings::exports::tenon::sandbox::driver::{self as wit, FailureKind, Guest};
use self::bindings::tenon::sandbox::{jobs, outlets};
use crate::executable::{Executable, Linked};
use crate::failure::{Failure, LONGEST_MESSAGE};
use crate::instance::{Habit, State};
use crate::{Bounds, Host, contract};

pub(crate) mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/sandbox",
        inline: "
            package tenon:runtime;

            world sandboxes {
                include tenon:sandbox/imports@0.1.0;
                export tenon:sandbox/driver@0.1.0;
            }
        ",
        world: "tenon:runtime/sandboxes",
        with: {
            "tenon:sandbox/jobs.job": crate::capability::OpenJob,
            "tenon:sandbox/leases.lease": crate::capability::OpenLease,
            "tenon:sandbox/outlets.outlet": super::Outlet,
        },
        imports: { default: async | trappable },
        exports: { default: async },
    });
}

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct Outlet(Arc<Job>);

/// A component's export of it. Clones share it.
#[derive(Clone)]
pub struct Driver(pub(crate) Arc<Executable>);

pub(crate) type Export = wit::GuestIndices;

/// Gives what the kernel offers to one call of a driver.
pub type Hosts = Box<dyn Fn(&Arc<Site>) -> Result<Box<dyn Host>> + Send + Sync>;

/// A driver under one grant.
pub struct BoundDriver {
    code: Arc<Executable>,
    /// A sandbox has to be destroyed even if its driver has been removed meanwhile, files and all.
    in_use: OnceLock<Arc<Linked>>,
    bounds: Arc<Bounds>,
    time: Duration,
    hosts: Hosts,
}

type Reply<T> = wasmtime::Result<Result<T, wit::Failure>>;

pub(crate) fn find(linked: &InstancePre<State>) -> Result<Option<Export>> {
    contract::find(linked, "tenon:sandbox/driver@", |component| Export::new(&component))
}

impl Driver {
    /// `time` is for all but `exec`, whose time the job keeps.
    pub fn bind(&self, bounds: Arc<Bounds>, time: Duration, hosts: Hosts) -> BoundDriver {
        BoundDriver { code: self.0.clone(), in_use: OnceLock::new(), bounds, time, hosts }
    }
}

impl BoundDriver {
    async fn call<T: Send + 'static>(
        &self,
        site: &Arc<Site>,
        export: impl FnOnce(Guest, Store<State>, wit::Sandbox) -> BoxFuture<'static, Reply<T>>
        + Send
        + 'static,
    ) -> Result<T> {
        let host = (self.hosts)(site)?;
        let sandbox = wit::Sandbox { id: site.id.clone(), handle: site.handle().into() };
        let call = move |mut store: Store<State>, linked: Arc<Linked>| async move {
            let instance = linked.component.instantiate_async(&mut store).await?;
            let guest = contract::had(&linked.driver)?.load(&mut store, &instance)?;
            export(guest, store, sandbox).await?.map_err(|it| Failure::Reported(it.into()))
        };
        if self.in_use.get().is_none() {
            let _ = self.in_use.set(self.code.linked().await?);
        }
        self.code.run(self.bounds.clone(), Some(host), &Habit::default(), call).await.result
    }

    async fn in_time<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let late = format!("the driver ran past its time limit of {:?}", self.time);
        let answer = tokio::time::timeout(self.time, call).await;
        answer.map_err(|_| Error::tool_failed(Reason::Timeout, late))?
    }
}

/// Calls an export that takes the sandbox first.
macro_rules! ask {
    ($driver:ident, $site:ident, $export:ident $(, $argument:expr)*) => {
        $driver.in_time($driver.call($site, move |guest, mut store, sandbox| {
            async move { guest.$export(&mut store, &sandbox $(, $argument)*).await }.boxed()
        }))
        .await
    };
}

#[async_trait::async_trait]
impl tenon_sandbox::Driver for BoundDriver {
    async fn create(
        &self,
        site: &Arc<Site>,
        image: Option<String>,
        taken: Vec<String>,
    ) -> Result<String> {
        let created = self.call(site, |guest, mut store, wit::Sandbox { id, .. }| {
            let order = wit::Order { id, image, taken, extra: None };
            async move { guest.call_create(&mut store, &order).await }.boxed()
        });
        self.in_time(created).await
    }

    async fn attach(&self, site: &Arc<Site>) -> Result<()> {
        ask!(self, site, call_attach)
    }

    async fn exec(&self, site: &Arc<Site>, command: Command, job: Arc<Job>) -> Result<i32> {
        let exec = |guest: Guest, mut store: Store<State>, sandbox| async move {
            let outlet = store.data_mut().table.push(Outlet(job))?;
            guest.call_exec(&mut store, &sandbox, &command.into(), outlet).await
        };
        self.call(site, |guest, store, sandbox| exec(guest, store, sandbox).boxed()).await
    }

    async fn send(&self, site: &Arc<Site>, job: String, bytes: Vec<u8>) -> Result<()> {
        ask!(self, site, call_send, &job, &bytes)
    }

    async fn kill(&self, site: &Arc<Site>, job: String) -> Result<()> {
        ask!(self, site, call_kill, &job)
    }

    async fn list_files(
        &self,
        site: &Arc<Site>,
        skip: Vec<String>,
    ) -> Result<Vec<(String, Stamp)>> {
        let stamp = |wit::Stamp { path, sha256, executable }| {
            let digest = format!("sha256:{sha256}").parse()?;
            Ok((path, Stamp { digest, is_executable: executable }))
        };
        ask!(self, site, call_list_files, &skip)?.into_iter().map(stamp).collect()
    }

    async fn read_file(&self, site: &Arc<Site>, path: String) -> Result<Vec<u8>> {
        ask!(self, site, call_read_file, &path)
    }

    async fn write_file(
        &self,
        site: &Arc<Site>,
        path: String,
        bytes: Vec<u8>,
        is_executable: bool,
    ) -> Result<()> {
        ask!(self, site, call_write_file, &path, &bytes, is_executable)
    }

    async fn remove_file(&self, site: &Arc<Site>, path: String) -> Result<()> {
        ask!(self, site, call_remove_file, &path)
    }

    async fn port(&self, site: &Arc<Site>, port: u16) -> Result<String> {
        ask!(self, site, call_port, port)
    }

    async fn sleep(&self, site: &Arc<Site>) -> Result<()> {
        ask!(self, site, call_sleep)
    }

    async fn wake(&self, site: &Arc<Site>) -> Result<()> {
        ask!(self, site, call_wake)
    }

    async fn health(&self, site: &Arc<Site>) -> Result<()> {
        ask!(self, site, call_health)
    }

    async fn reset(&self, site: &Arc<Site>) -> Result<bool> {
        ask!(self, site, call_reset)
    }

    async fn destroy(&self, site: &Arc<Site>) -> Result<()> {
        ask!(self, site, call_destroy)
    }
}

impl From<wit::Failure> for Error {
    fn from(wit::Failure { kind, message }: wit::Failure) -> Self {
        let code = match kind {
            FailureKind::Unavailable => Code::Unavailable,
            FailureKind::Full => Code::TooManyCalls,
            FailureKind::Invalid => Code::InvalidArguments,
        };
        Self::new(code, truncate(&message, LONGEST_MESSAGE))
    }
}

impl outlets::Host for State {}

impl outlets::HostOutlet for State {
    async fn id(&mut self, outlet: Resource<Outlet>) -> wasmtime::Result<String> {
        Ok(self.table.get(&outlet)?.0.id.clone())
    }

    async fn begun(&mut self, outlet: Resource<Outlet>) -> wasmtime::Result<()> {
        self.table.get(&outlet)?.0.begun();
        Ok(())
    }

    async fn print(
        &mut self,
        outlet: Resource<Outlet>,
        channel: jobs::Channel,
        bytes: Vec<u8>,
    ) -> wasmtime::Result<()> {
        let channel = match channel {
            jobs::Channel::Stdout => Channel::Stdout,
            jobs::Channel::Stderr => Channel::Stderr,
        };
        self.table.get(&outlet)?.0.clone().print(channel, &bytes).await;
        Ok(())
    }

    async fn drop(&mut self, outlet: Resource<Outlet>) -> wasmtime::Result<()> {
        Ok(self.table.delete(outlet).map(drop)?)
    }
}
