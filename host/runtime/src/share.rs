//! Something that all workspaces draw on, and that no busy one can use up.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The last eighth is kept for the workspaces that hold less than a sixteenth.
#[derive(Clone)]
pub struct Pool {
    capacity: u64,
    used: Share,
}

/// How much of a pool one workspace holds.
#[derive(Clone, Default)]
pub struct Share(Arc<AtomicU64>);

/// What one call holds. Dropping it gives it back.
pub struct Holding {
    pool: Pool,
    share: Share,
    amount: u64,
}

impl Pool {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, used: Share::default() }
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    pub fn used(&self) -> u64 {
        self.used.held()
    }

    /// It holds nothing yet.
    pub fn holding(&self, share: &Share) -> Holding {
        Holding { pool: self.clone(), share: share.clone(), amount: 0 }
    }
}

impl Share {
    pub fn held(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Holding {
    pub fn amount(&self) -> u64 {
        self.amount
    }

    #[must_use]
    pub fn grow(&mut self, more: u64) -> bool {
        let capacity = self.pool.capacity;
        let is_modest = self.share.held() + more <= capacity / 16;
        let limit = if is_modest { capacity } else { capacity - capacity / 8 };
        let within = |used| Some(used + more).filter(|used| *used <= limit);
        let fits = self.pool.used.0.fetch_update(Relaxed, Relaxed, within).is_ok();
        if fits {
            self.share.0.fetch_add(more, Relaxed);
            self.amount += more;
        }
        fits
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        self.pool.used.0.fetch_sub(self.amount, Relaxed);
        self.share.0.fetch_sub(self.amount, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(pool: &Pool) -> Holding {
        let mut holding = pool.holding(&Share::default());
        while holding.grow(1) {}
        holding
    }

    #[test]
    fn a_greedy_workspace_leaves_room_for_others() {
        let pool = Pool::new(160);
        let held = [(); 4].map(|()| take_all(&pool));
        assert_eq!(held.each_ref().map(Holding::amount), [140, 10, 10, 0]);
        drop(held);
        assert_eq!(pool.used(), 0);
    }
}
