//! Threads, and the runs that survive a crash.
//!
//! A thread is a log of events, and a small head that says what its run is waiting for. Whatever
//! happens to it goes through a [`Draft`](draft::Draft): one transaction stores the new events, the
//! workflow's next state and the effects that it asked for, and only then do those effects begin.
//! So after a restart the head tells what was under way, and a thread that waits holds no memory.

mod approvals;
mod builder;
mod consult;
mod context;
mod draft;
mod effect;
mod head;
mod log;
mod parking;
mod projects;
mod report;
mod run;
mod slot;
mod thread;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::Value;
use tenon_kernel::{Consultation, Kernel, Principal, Runner};
use tenon_store::{Direction, under};
use tenon_types::agent::NewThread;
use tenon_types::{Output, Result, WorkspaceId};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::head::InFlight;
use crate::slot::Slot;
pub use crate::thread::{Export, Follower, Shared, Update};

/// Clones share it.
#[derive(Clone)]
pub struct Agents(Arc<Engine>);

struct Engine {
    kernel: Arc<Kernel>,
    /// The threads that something is working on or following, by workspace and id.
    slots: Mutex<HashMap<(WorkspaceId, String), Weak<Slot>>>,
    /// Each run in flight holds a clone of its workspace's.
    running: Mutex<HashMap<WorkspaceId, Weak<()>>>,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Agents {
    /// Goes on with the runs that were in flight, once the kernel is ready.
    pub fn start(kernel: Arc<Kernel>) -> Self {
        let engine = Arc::new(Engine {
            kernel,
            slots: Mutex::default(),
            running: Mutex::default(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        });
        engine.kernel.attach(Arc::new(Self(engine.clone())));
        let resume = engine.stopping.clone().run_until_cancelled_owned(engine.clone().resume());
        engine.tasks.spawn(async {
            if let Some(Err(error)) = resume.await {
                tracing::error!("cannot go on with the runs that were in flight: {error}");
            }
        });
        Self(engine)
    }

    pub fn is_idle(&self) -> bool {
        self.0.tasks.is_empty()
    }

    /// Cuts off what is in flight, as a crash would. The next start goes on from there.
    pub async fn stop(&self) {
        self.0.stopping.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }
}

impl Engine {
    async fn resume(self: Arc<Self>) -> Result<()> {
        const PAGE: usize = 256;
        self.kernel.until_ready().await;
        let (documents, mut keys) = (self.kernel.host_documents(), under(""));
        loop {
            let page = documents.list::<InFlight>(keys.clone(), Direction::Forward, PAGE).await?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            keys.start = format!("{last}!");
            for (key, InFlight { workspace, thread }) in page {
                match self.kernel.place(&workspace) {
                    place if place.exists() => self.slot(&place, &thread).recover_soon(),
                    _ => self.kernel.write(vec![documents.delete::<InFlight>(&key)]).await?,
                }
            }
        }
    }
}

#[async_trait::async_trait]
impl Runner for Agents {
    async fn start(
        &self,
        by: &Principal,
        place: &WorkspaceId,
        new: NewThread,
        key: &str,
    ) -> Result<String> {
        Ok(self.create_thread(by, &place.name(), new, Some(key)).await?.id)
    }

    async fn consult(
        &self,
        by: &Principal,
        place: &WorkspaceId,
        asked: Consultation,
    ) -> Result<Output> {
        self.as_tool(by, &place.name(), asked).await
    }

    async fn forget(&self, place: &WorkspaceId, person: &str) -> Result<()> {
        self.forget_person(&self.0.kernel.place(place), person).await
    }

    async fn report(
        &self,
        place: &WorkspaceId,
        thread: &str,
        run: [u64; 2],
    ) -> Result<Option<Value>> {
        self.0.slot(&self.0.kernel.place(place), thread).report(run).await
    }

    fn is_running(&self, place: &WorkspaceId, thread: &str) -> bool {
        let slot = self.0.slots.lock().get(&(place.clone(), thread.into())).and_then(Weak::upgrade);
        slot.is_some_and(|slot| slot.is_running())
    }

    async fn wake(&self, place: &WorkspaceId, thread: &str) -> Result<()> {
        self.0.slot(&self.0.kernel.place(place), thread).wake().await
    }
}

fn new_id() -> Result<String> {
    Ok(hex::encode(tenon_types::random::<12>()?))
}

/// Whether [`new_id`] could have given it.
fn is_id(text: &str) -> bool {
    text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
