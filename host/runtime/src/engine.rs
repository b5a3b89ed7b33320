//! wasmtime's settings, and the reason for each number.

use std::num::NonZeroUsize;

use tenon_types::limits::{
    KIB, LARGEST_CALL_MEMORY, MIB, MODEL_STREAMS, NESTED_RESERVE, ROOT_CALLS,
};
use wasmtime::{
    Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, RegallocAlgorithm, Strategy,
};

/// Every call that the kernel admits, and a few `list`s beside them.
const INSTANCES: u32 = ROOT_CALLS + NESTED_RESERVE + 16;

/// componentize-py links each native library as a core instance of its own.
pub(crate) const CORE_INSTANCES_PER_CALL: u32 = 256;
pub(crate) const MEMORIES_PER_CALL: u32 = 16;
pub(crate) const TABLES_PER_CALL: u32 = 32;
/// An interpreter's function table has about 10,000.
pub(crate) const TABLE_ELEMENTS: usize = 200_000;

/// How guest memory is laid out. Machine code is compiled for one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// 4 GiB of address space for each memory, so that the code needs no bounds checks.
    Pooled,
    /// For machines that cannot reserve the pool's terabytes of address space.
    Compact,
    /// Compact, and from Winch, which compiles several times sooner, into slower code.
    Quick,
    /// Compact, for the few components with `async` functions, streams or futures in their types.
    /// The bookkeeping for those would slow every other call.
    Concurrent,
}

impl Layout {
    pub(crate) const ALL: [Self; 4] = [Self::Pooled, Self::Compact, Self::Quick, Self::Concurrent];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pooled => "pooled",
            Self::Compact => "compact",
            Self::Quick => "quick",
            Self::Concurrent => "concurrent",
        }
    }

    /// The settings that the compiler and the host must agree on.
    pub(crate) fn config(self) -> Config {
        let mut config = Config::new();
        config.epoch_interruption(true).concurrency_support(self == Self::Concurrent);
        // A panic takes a dozen for itself.
        config.wasm_backtrace_max_frames(NonZeroUsize::new(32));
        if self == Self::Quick {
            config.strategy(Strategy::Winch);
            // Cranelift still compiles its trampolines.
            config.cranelift_opt_level(OptLevel::None);
            config.cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
        }
        if self != Self::Pooled {
            config
                .memory_reservation(0)
                .memory_reservation_for_growth(16 * MIB)
                .memory_guard_size(64 * KIB);
        }
        config
    }
}

pub(crate) fn start() -> wasmtime::Result<(Engine, Layout)> {
    match Engine::new(Layout::Pooled.config().allocation_strategy(pool())) {
        Ok(engine) => Ok((engine, Layout::Pooled)),
        Err(cause) => {
            tracing::warn!(
                "cannot reserve the instance pool, so calls allocate on demand and are slower: {cause:#}"
            );
            Ok((Engine::new(&Layout::Compact.config())?, Layout::Compact))
        }
    }
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(INSTANCES + MODEL_STREAMS)
        // Totals are what a usual guest needs, with room to spare, and not the most that one may have.
        .total_stacks(2 * INSTANCES + MODEL_STREAMS)
        .total_memories(2 * INSTANCES + MODEL_STREAMS)
        .total_tables(4 * INSTANCES + 2 * MODEL_STREAMS)
        .total_core_instances(64 * (INSTANCES + MODEL_STREAMS))
        .max_core_instances_per_component(CORE_INSTANCES_PER_CALL)
        .max_memories_per_component(MEMORIES_PER_CALL)
        .max_memories_per_module(MEMORIES_PER_CALL)
        .max_tables_per_component(TABLES_PER_CALL)
        .max_tables_per_module(TABLES_PER_CALL)
        .table_elements(TABLE_ELEMENTS)
        .max_memory_size(LARGEST_CALL_MEMORY as usize)
        // These two only bound wasmtime's bookkeeping, which grows with a guest's functions.
        .max_core_instance_size(16 * MIB as usize)
        .max_component_instance_size(64 * MIB as usize)
        // Rewriting the pages that a call dirtied is cheaper than faulting them in again.
        .linear_memory_keep_resident(2 * MIB as usize)
        .table_keep_resident(64 * KIB as usize)
        .pagemap_scan(Enabled::Auto)
        // Bounds what stays resident after a burst.
        .max_unused_warm_slots(64);
    pool
}
