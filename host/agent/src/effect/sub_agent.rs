//! Makes a sub-agent's thread. Its end wakes the parent through a job.

use tenon_types::agent::{Author, Piece};

use super::Job;
use crate::head::{Head, Origin, Parent, Sender, Stage};
use crate::run::Halt;
use crate::thread::title_from;

/// The parent keeps its turn meanwhile, so that a cancellation cannot miss the new thread.
pub(super) async fn start(job: &Job, call: String) -> Result<(), Halt> {
    let mut draft = job.draft().await?;
    let Ok(Stage::Delegated { thread, task, allowance }) =
        draft.open_call(&call).map(|it| it.stage)
    else {
        return Ok(());
    };
    let (run, work) = draft.parts()?;
    let sender = Sender { depth: work.sender.depth + 1, ..work.sender.clone() };
    let parent = Parent {
        thread: job.slot.id.clone(),
        agent_id: work.agent_id.clone(),
        agent_version: run.agent_version,
        workflow: run.workflow,
        allowance,
    };
    let origin = Origin { parent: Some(parent), ..draft.head.origin.clone() };
    let head =
        Head::new(thread.clone(), draft.head.project.clone(), origin, Some(title_from(&task)));
    if let Ok(mut child) = job.slot.engine.slot(&job.slot.place, &thread).create(head).await? {
        child.slot.callers.send_replace(job.slot.is_awaited().into());
        child.list()?;
        let message = child.message(Author::User, None, vec![Piece::Text { text: task }]);
        child.say(message, Vec::new());
        child.begin_run(sender).await?;
        child.commit().await?;
    }
    Ok(())
}
