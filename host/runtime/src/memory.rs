//! Charges a guest's memories and tables, as they grow, to its call and to the whole host.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use wasmtime::ResourceLimiter;

use crate::engine::{CORE_INSTANCES_PER_CALL, MEMORIES_PER_CALL, TABLE_ELEMENTS, TABLES_PER_CALL};

#[derive(Debug, thiserror::Error)]
pub(crate) enum OutOfMemory {
    #[error("the call's memory limit is reached")]
    Call { wanted: u64 },
    #[error("the host's memory limit is reached")]
    Host,
}

pub(crate) struct MemoryBudget {
    pub(crate) total: u64,
    used: Arc<AtomicU64>,
}

impl MemoryBudget {
    pub(crate) fn new(total: Option<u64>) -> Self {
        Self { total: total.unwrap_or_else(|| machine_memory() / 2), used: Arc::default() }
    }

    pub(crate) fn account(&self, limit: u64) -> MemoryAccount {
        MemoryAccount { limit, charged: 0, host_limit: self.total, host_used: self.used.clone() }
    }
}

fn machine_memory() -> u64 {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    system.cgroup_limits().map_or(system.total_memory(), |container| container.total_memory)
}

/// One call's share. Growth past a limit traps: a guest that merely saw `memory.grow` fail would
/// abort without saying why.
pub(crate) struct MemoryAccount {
    limit: u64,
    charged: u64,
    host_limit: u64,
    host_used: Arc<AtomicU64>,
}

impl MemoryAccount {
    fn charge(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        let bytes = bytes as u64;
        let wanted = self.charged.saturating_add(bytes);
        if wanted > self.limit {
            return Err(OutOfMemory::Call { wanted }.into());
        }
        self.host_used
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |used| {
                Some(used + bytes).filter(|used| *used <= self.host_limit)
            })
            .map_err(|_| OutOfMemory::Host)?;
        self.charged = wanted;
        Ok(true)
    }
}

impl ResourceLimiter for MemoryAccount {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|own_maximum| desired > own_maximum) {
            return Ok(false);
        }
        self.charge(desired - current)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > maximum.unwrap_or(usize::MAX).min(TABLE_ELEMENTS) {
            return Ok(false);
        }
        self.charge((desired - current) * size_of::<usize>())
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES_PER_CALL as usize
    }

    fn tables(&self) -> usize {
        TABLES_PER_CALL as usize
    }

    fn memories(&self) -> usize {
        MEMORIES_PER_CALL as usize
    }
}

impl Drop for MemoryAccount {
    fn drop(&mut self) {
        self.host_used.fetch_sub(self.charged, Ordering::Relaxed);
    }
}
