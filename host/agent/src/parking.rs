//! While the host drains, a run finishes what it has begun and begins nothing else. Its head says what
//! is next, so the next start goes on from there.

use crate::slot::Slot;

impl Slot {
    /// A run that a call is waiting for is part of that call, and goes on.
    pub(crate) fn is_parked(&self) -> bool {
        self.engine.kernel.is_draining() && !self.is_awaited()
    }

    pub(crate) fn is_awaited(&self) -> bool {
        *self.callers.borrow() > 0
    }

    /// A caller may begin to wait just after its run has begun.
    pub(crate) async fn until_unparked(&self) {
        if self.is_parked() {
            let _ = self.callers.subscribe().wait_for(|callers| *callers > 0).await;
        }
    }
}
