//! The spinner and the progress bar of long work.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tenon_egress::Progress;
use tokio_util::task::AbortOnDropHandle;

use super::{remark, tame};

/// Work that ends sooner needs no announcement.
const PATIENCE: Duration = Duration::from_millis(300);

/// Shows that work is going on, until it is dropped. In a log it is one plain line.
pub(crate) struct Spinner {
    bar: ProgressBar,
    _reveal: AbortOnDropHandle<()>,
}

impl Spinner {
    pub(crate) fn start(message: String) -> Self {
        let look = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
        let bar = ProgressBar::new_spinner()
            .with_style(look.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        let shown = bar.clone();
        let reveal = tokio::spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            if shown.is_hidden() {
                return remark(format_args!("{message}…"));
            }
            shown.set_message(tame(&message));
            shown.enable_steady_tick(Duration::from_millis(100));
        });
        Self { bar, _reveal: AbortOnDropHandle::new(reveal) }
    }

    /// Replaces its words, where it is drawn.
    pub(crate) fn say(&self, message: &str) {
        self.bar.set_message(tame(message));
    }

    /// Makes a bar of it, once it is told the size of a transfer.
    pub(crate) fn progress(&self) -> Progress {
        const LOOK: &str = "{msg} {wide_bar} {binary_bytes}/{binary_total_bytes}";
        let bar = self.bar.clone();
        Arc::new(move |done, whole| {
            // Not before it has been revealed.
            let Some(whole) = whole.filter(|_| bar.elapsed() > PATIENCE) else { return };
            if let (None, Ok(look)) = (bar.length(), ProgressStyle::with_template(LOOK)) {
                bar.set_style(look);
            }
            bar.update(|state| {
                state.set_len(whole);
                state.set_pos(done);
            });
        })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
