//! Charges a guest's memories and tables, as they grow, to its call and to the whole host.

use std::sync::Arc;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use wasmtime::ResourceLimiter;

use crate::engine::{CORE_INSTANCES_PER_CALL, MEMORIES_PER_CALL, TABLE_ELEMENTS, TABLES_PER_CALL};
use crate::ledger::Ledger;
use crate::{Holding, Pool};

#[derive(Debug, thiserror::Error)]
pub(crate) enum OutOfMemory {
    #[error("the call's memory limit is reached")]
    Call { wanted: u64 },
    #[error("the host's memory limit is reached")]
    Host,
}

/// `None` is half of the machine's.
pub(crate) fn guest_memory(total: Option<u64>) -> Pool {
    Pool::new(total.unwrap_or_else(|| machine_memory() / 2))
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
    held: Holding,
    ledger: Arc<Ledger>,
}

impl MemoryAccount {
    pub(crate) fn new(pool: &Pool, ledger: Arc<Ledger>) -> Self {
        Self { held: pool.holding(&ledger.bounds.tenant.memory), ledger }
    }

    fn charge(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        let wanted = self.held.amount().saturating_add(bytes as u64);
        if wanted > self.ledger.bounds.grant.memory() {
            return Err(OutOfMemory::Call { wanted }.into());
        }
        if !self.held.grow(bytes as u64) {
            return Err(OutOfMemory::Host.into());
        }
        self.ledger.footprint.grew_to(wanted);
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
