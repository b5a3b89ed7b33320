//! Keeps busy guests away from the server's I/O, and shares the CPU between workspaces.
//!
//! Most calls end within microseconds, and handing one to another thread would cost more than the
//! call. So a call starts on the thread that received it. Once it has computed for a whole tick, it
//! moves to threads of a lower priority, where each workspace gets an equal number of turns.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::runtime;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use wasmtime::{Engine, EngineWeak, UpdateDeadline};

use crate::ledger::Ledger;

const TICK: Duration = Duration::from_millis(1);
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
    // Asking reads files, and each workspace asks.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// How long one call has computed. Its waits, as for a server's answer, do not count.
pub(crate) struct Pace {
    began: Instant,
    /// The nanoseconds since then in which it was not being polled.
    waited: AtomicU64,
    is_long: AtomicBool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { began: Instant::now(), waited: 0.into(), is_long: false.into() }
    }
}

impl Pace {
    pub(crate) fn is_long(&self) -> bool {
        self.is_long.load(Relaxed)
    }

    /// What a guest does when a tick interrupts it.
    pub(crate) fn on_tick(&self, share: &CpuShare) -> UpdateDeadline {
        let waited = Duration::from_nanos(self.waited.load(Relaxed));
        if !self.is_long() && self.began.elapsed() < waited + TICK {
            return UpdateDeadline::Continue(1);
        }
        self.is_long.store(true, Relaxed);
        let places = share.0.clone();
        let wait_for_turn = async move {
            let _place = places.acquire().await;
            tokio::task::yield_now().await;
        };
        UpdateDeadline::YieldCustom(TICKS_PER_TURN, Box::pin(wait_for_turn))
    }
}

/// Tells a call's [`Pace`] of its waits.
struct Paced<T> {
    call: BoxFuture<'static, T>,
    ledger: Arc<Ledger>,
    waits_since: Option<Instant>,
}

impl<T> Future for Paced<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        if let Some(since) = self.waits_since {
            self.ledger.pace.waited.fetch_add(since.elapsed().as_nanos() as u64, Relaxed);
        }
        let polled = self.call.poll_unpin(cx);
        self.waits_since = polled.is_pending().then(Instant::now);
        polled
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

    /// Those on the threads for long calls.
    pub(crate) fn tasks(&self) -> u64 {
        self.long_calls.metrics().num_alive_tasks() as u64
    }

    /// Drives `call` here until it is long, then on the threads for long calls. Dropping the future
    /// cancels the call in either place.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        call: BoxFuture<'static, T>,
        ledger: Arc<Ledger>,
        is_expected_long: bool,
    ) -> Result<T, tokio::task::JoinError> {
        let _ticking = self.keep_ticking();
        let mut call = Paced { call, ledger, waits_since: None };
        let finished_here = poll_fn(|cx| {
            if is_expected_long {
                return Poll::Ready(None);
            }
            match call.poll_unpin(cx) {
                Poll::Pending if call.ledger.pace.is_long() => Poll::Ready(None),
                polled => polled.map(Some),
            }
        });
        match finished_here.await {
            Some(outcome) => Ok(outcome),
            None => {
                call.waits_since = Some(Instant::now());
                AbortOnDropHandle::new(self.long_calls.spawn(call.in_current_span())).await
            }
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
