//! One call: a fresh store under its limits, and what comes of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures::FutureExt;
use tenon_types::limits::{LIST_ELEMENTS, MIB};
use tenon_types::{Error, LogLevel, LogLine, Outcome, Result};
use wasmtime::component::{ResourceTable, Val};
use wasmtime::{Engine, Store};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi_http::WasiHttpCtx;

use crate::capability::{Host, Kept, Outbound, Temporaries};
use crate::executable::{Executable, Linked};
use crate::failure::{self, Failure};
use crate::ledger::Ledger;
use crate::memory::MemoryAccount;
use crate::{Bounds, Runtime, backtrace};

/// Open files, streams, requests and buckets. It also bounds a call's file descriptors and sockets.
pub(crate) const HOST_HANDLES: usize = 1024;
/// Those, and the handles that the parts of a composed component pass between them.
const ALL_HANDLES: usize = 65_536;

/// What the capabilities see of the running call.
pub(crate) struct State {
    pub(crate) ledger: Arc<Ledger>,
    /// Absent while a plugin lists its tools from its settings alone.
    pub(crate) host: Option<Box<dyn Host>>,
    pub(crate) table: ResourceTable,
    /// Built on first use: a pure function never needs it.
    pub(crate) wasi: Option<WasiCtx>,
    pub(crate) http: WasiHttpCtx,
    pub(crate) outbound: Outbound,
    pub(crate) temporaries: Temporaries,
    /// The blobs that it may give a name.
    pub(crate) blobs: Vec<Kept>,
    memory: MemoryAccount,
}

/// Whether a tool's last call was long. If so, the next skips the server's own threads.
#[derive(Default)]
pub(crate) struct Habit {
    runs_long: AtomicBool,
}

impl Executable {
    /// Gives `call` a fresh store, and runs it to its end or its deadline.
    pub(crate) async fn run<T, F>(
        self: &Arc<Self>,
        bounds: Arc<Bounds>,
        host: Option<Box<dyn Host>>,
        habit: &Habit,
        call: impl FnOnce(Store<State>, Arc<Linked>) -> F,
    ) -> Outcome<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Failure>> + Send + 'static,
    {
        let linked = match self.linked().await {
            Ok(linked) => linked,
            Err(error) => return Outcome { result: Err(error), logs: Vec::new() },
        };
        let (ledger, machine) = (Ledger::new(bounds, host.as_deref()), &linked.machine);
        let store = self.runtime.store(machine.linker.engine(), &ledger, host);
        let call = tokio::time::timeout(ledger.bounds.grant.timeout(), call(store, linked.clone()));
        let expected_long = habit.runs_long.load(Relaxed);
        let finished = machine.scheduler.run(call.boxed(), ledger.clone(), expected_long).await;
        if ledger.pace.is_long() != expected_long {
            habit.runs_long.store(!expected_long, Relaxed);
        }

        let result = match finished {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(Failure::Timeout),
            Err(panic) => Err(Error::internal("finish the call", panic).into()),
        };
        let (mut logs, hint) = ledger.close();
        if let Err(Failure::Stopped(trap)) = &result {
            logs.extend(
                backtrace::symbolised(trap)
                    .map(|message| LogLine { level: LogLevel::Backtrace, message }),
            );
        }
        let result = result.map_err(|failure| {
            let mut error = failure::explain(failure, &self.runtime, &ledger.bounds, &logs, hint);
            error.hint = error.hint.or_else(|| ledger.guess(&error.message));
            error
        });
        Outcome { result, logs }
    }
}

impl Runtime {
    fn store(
        &self,
        engine: &Engine,
        ledger: &Arc<Ledger>,
        host: Option<Box<dyn Host>>,
    ) -> Store<State> {
        let mut table = ResourceTable::new();
        table.set_max_capacity(HOST_HANDLES);
        let secrets = host.as_ref().and_then(|host| host.secrets());
        let outbound = Outbound { ledger: ledger.clone(), secrets };
        let state = State {
            ledger: ledger.clone(),
            host,
            table,
            wasi: None,
            http: WasiHttpCtx::new(),
            outbound,
            temporaries: Temporaries::default(),
            blobs: Vec::new(),
            memory: MemoryAccount::new(&self.memory, ledger.clone()),
        };
        let mut store = Store::new(engine, state);
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(ALL_HANDLES);
        // Stops a guest from making the host copy far more than the largest result allowed.
        store.set_hostcall_fuel(
            (self.limits.payload + MIB) as usize + LIST_ELEMENTS * size_of::<Val>(),
        );
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            let ledger = &store.data().ledger;
            Ok(ledger.pace.on_tick(&ledger.bounds.tenant.cpu))
        });
        store
    }
}
