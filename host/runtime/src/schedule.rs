//! Keeps busy guests away from the server's I/O, and shares the CPU between workspaces.
//!
//! Most calls end within microseconds, and handing one to another thread would cost more than the
//! call. So a call starts on the thread that received it. If it is still computing two ticks later,
//! it moves to threads of a lower priority, where each workspace gets an equal number of turns.

use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::task::Poll;
use std::thread::{self, Thread};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::runtime;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use wasmtime::{Engine, EngineWeak, UpdateDeadline};

const TICK: Duration = Duration::from_millis(1);
/// The first may come at any moment, so it takes a second to show that a call is long.
const TICKS_BEFORE_MOVING: u32 = 2;
const TICKS_PER_TURN: u64 = 2;
/// A steady stream of short calls should not have to wake the ticker each time.
const IDLE_TICKS_BEFORE_PARKING: u32 = 100;

/// A workspace's places in the queue for the CPU.
#[derive(Clone)]
pub(crate) struct CpuShare(Arc<Semaphore>);

impl Default for CpuShare {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(cores())))
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// How many ticks have found one call computing.
#[derive(Default)]
pub(crate) struct Pace(AtomicU32);

impl Pace {
    pub(crate) fn is_long(&self) -> bool {
        self.0.load(Relaxed) >= TICKS_BEFORE_MOVING
    }

    /// What a guest does when a tick interrupts it.
    pub(crate) fn on_tick(&self, share: &CpuShare) -> UpdateDeadline {
        self.0.fetch_add(1, Relaxed);
        if !self.is_long() {
            return UpdateDeadline::Continue(1);
        }
        let places = share.0.clone();
        let wait_for_turn = async move {
            let _place = places.acquire().await;
            tokio::task::yield_now().await;
        };
        UpdateDeadline::YieldCustom(TICKS_PER_TURN, Box::pin(wait_for_turn))
    }
}

pub(crate) struct Scheduler {
    running: Arc<AtomicUsize>,
    ticker: Thread,
    long_calls: runtime::Handle,
    threads: Option<runtime::Runtime>,
}

impl Scheduler {
    pub(crate) fn start(engine: &Engine) -> io::Result<Self> {
        let threads = runtime::Builder::new_multi_thread()
            .worker_threads(cores())
            .thread_name("tenon-guest")
            .on_thread_start(lower_priority)
            // A turn lasts milliseconds, so look for timers and new calls after each.
            .event_interval(1)
            .global_queue_interval(2)
            .enable_all()
            .build()?;
        let running = Arc::<AtomicUsize>::default();
        let ticker = thread::Builder::new().name("tenon-ticker".into()).spawn({
            let (engine, running) = (engine.weak(), running.clone());
            move || tick(&engine, &running)
        })?;
        Ok(Self {
            running,
            ticker: ticker.thread().clone(),
            long_calls: threads.handle().clone(),
            threads: Some(threads),
        })
    }

    /// Drives `call` here until `is_long`, then on the threads for long calls. Dropping the future
    /// cancels the call in either place.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        mut call: BoxFuture<'static, T>,
        is_long: impl Fn() -> bool,
    ) -> Result<T, tokio::task::JoinError> {
        let _ticking = self.keep_ticking();
        let finished_here = poll_fn(|cx| {
            if is_long() {
                return Poll::Ready(None);
            }
            match call.as_mut().poll(cx) {
                Poll::Pending if is_long() => Poll::Ready(None),
                polled => polled.map(Some),
            }
        });
        match finished_here.await {
            Some(outcome) => Ok(outcome),
            None => AbortOnDropHandle::new(self.long_calls.spawn(call)).await,
        }
    }

    fn keep_ticking(&self) -> Ticking<'_> {
        if self.running.fetch_add(1, Relaxed) == 0 {
            self.ticker.unpark();
        }
        Ticking(&self.running)
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        if let Some(threads) = self.threads.take() {
            threads.shutdown_background();
        }
    }
}

struct Ticking<'a>(&'a AtomicUsize);

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

fn tick(engine: &EngineWeak, running: &AtomicUsize) {
    let mut idle_ticks = 0;
    while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
        thread::sleep(TICK);
        idle_ticks = if running.load(Relaxed) == 0 { idle_ticks + 1 } else { 0 };
        if idle_ticks > IDLE_TICKS_BEFORE_PARKING {
            thread::park();
            idle_ticks = 0;
        }
    }
}

/// Only Linux gives each thread a priority of its own.
pub(crate) fn lower_priority() {
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(5);
    }
}
