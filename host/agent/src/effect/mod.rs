//! What a run does outside its thread. An effect begins once it is stored, and ends in a draft.

mod lookup;
mod model;
mod sub_agent;
mod summary;
mod title;
mod tool;

use std::sync::Arc;

use futures::FutureExt;
use tenon_types::Error;
use tokio_util::sync::CancellationToken;

use crate::draft::Draft;
use crate::head::Sender;
use crate::run::Halt;
use crate::slot::Slot;

pub(crate) enum Effect {
    Model {
        run: u64,
    },
    Tool {
        run: u64,
        call: String,
    },
    SubAgent {
        run: u64,
        call: String,
    },
    /// It replaces `stand_in`, unless a person has by then.
    Title {
        sender: Sender,
        stand_in: String,
    },
}

/// One effect of one run.
struct Job {
    slot: Arc<Slot>,
    run: u64,
    stop: CancellationToken,
}

impl Effect {
    pub(crate) fn call(&self) -> Option<&String> {
        match self {
            Self::Tool { call, .. } | Self::SubAgent { call, .. } => Some(call),
            Self::Model { .. } | Self::Title { .. } => None,
        }
    }

    pub(crate) fn begin(self, slot: &Arc<Slot>, stop: &CancellationToken) {
        let (engine, job) =
            (&slot.engine, |run| Job { slot: slot.clone(), run, stop: stop.clone() });
        // A call has been stored as begun by now, so only the model's turn can be put off.
        let held = (!matches!(self, Self::Model { .. })).then(|| engine.kernel.hold_drain());
        let (work, stop) = match self {
            Self::Model { run } => (job(run).attend(|it| model::ask(it).boxed()).boxed(), stop),
            Self::Tool { run, call } => {
                (job(run).attend(|it| tool::call(it, call).boxed()).boxed(), stop)
            }
            Self::SubAgent { run, call } => {
                (job(run).attend(|it| sub_agent::start(it, call).boxed()).boxed(), stop)
            }
            Self::Title { sender, stand_in } => {
                (title::generate(slot.clone(), sender, stand_in).boxed(), &engine.stopping)
            }
        };
        let slot = slot.clone();
        engine.tasks.spawn(stop.clone().run_until_cancelled_owned(async move {
            if held.is_none() {
                slot.until_unparked().await;
            }
            let _held = held.unwrap_or_else(|| slot.engine.kernel.hold_drain());
            work.await
        }));
    }
}

type Working<'a> = futures::future::BoxFuture<'a, Result<(), Halt>>;

impl Job {
    async fn attend(self, work: impl FnOnce(&Self) -> Working<'_>) {
        let Err(halt) = work(&self).await else { return };
        let end = async {
            let mut draft = self.draft().await?;
            draft.halt(halt)?;
            Ok(draft.commit().await?)
        };
        if let Err::<_, Halt>(Halt::Store(error)) = end.await {
            tracing::warn!("the thread {} starts over from what is stored: {error}", self.slot.id);
            self.slot.start_over().await;
        }
    }

    /// The draft that it waited for may have ended the run.
    async fn draft(&self) -> Result<Draft, Halt> {
        let draft = self.slot.draft().await?;
        match draft.head.is_on_run(self.run) && !self.stop.is_cancelled() {
            true => Ok(draft),
            false => Err(Error::conflict("the run has ended").into()),
        }
    }
}
