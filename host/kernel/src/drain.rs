//! A host that is told to stop begins no more work of its own, and waits for what it has begun.

use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::Kernel;

impl Kernel {
    pub fn begin_drain(&self) {
        self.work.close();
    }

    pub fn is_draining(&self) -> bool {
        self.work.is_closed()
    }

    /// For work that no connection stands for. A drain waits until this is dropped.
    pub fn hold_drain(&self) -> TaskTrackerToken {
        self.work.token()
    }

    /// It returns at once where no drain has begun.
    pub async fn until_drained(&self) {
        if self.is_draining() {
            self.work.wait().await;
        }
    }
}
