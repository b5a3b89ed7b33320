//! What clients do with threads.

mod create;
mod delete;
mod export;
mod follow;
mod heard;
mod links;
mod listing;
mod send;

use tenon_kernel::{Action, Place, Principal};
use tenon_types::agent::{Author, Happening, Messages, Piece, RunStatus, Thread};
use tenon_types::limits::MIB;
use tenon_types::text::truncate;
use tenon_types::{Code, Digest, Error, Result};

pub use self::export::Export;
pub use self::follow::{Follower, Update};
pub use self::links::Shared;
use crate::cluster::Wish;
use crate::draft::Draft;
use crate::head::Head;
use crate::log::Log;
use crate::slot::no_thread;
use crate::{Agents, is_id, projects};

/// Of its log, without its blobs.
pub(crate) const LARGEST_THREAD: u64 = 256 * MIB;
const LONGEST_TITLE: usize = 200;
const LONGEST_STAND_IN: usize = 60;

pub(crate) fn title_from(text: &str) -> String {
    let words =
        text.trim().lines().next().unwrap_or_default().split_whitespace().take(LONGEST_STAND_IN);
    truncate(&Vec::from_iter(words).join(" ").replace(char::is_control, ""), LONGEST_STAND_IN)
        .into()
}

fn checked_title(title: &str) -> Result<String> {
    let title = title.trim();
    match (1..=LONGEST_TITLE).contains(&title.len()) && !title.contains(char::is_control) {
        true => Ok(title.into()),
        false => Err(Error::invalid(format!("a title is one line of 1 to {LONGEST_TITLE} bytes"))),
    }
}

/// Whoever may see a project may see its threads, with a token that is for their agent.
async fn check_access(
    place: &Place,
    who: &Principal,
    thread: &str,
    project: &str,
    agent: &str,
) -> Result<()> {
    let hide = |error: Error| if error.code == Code::NotFound { no_thread(thread) } else { error };
    projects::open(place, who, project).await.map_err(hide)?;
    place.check_agent(who, agent)
}

impl Agents {
    async fn read(&self, who: &Principal, workspace: &str, id: &str) -> Result<(Place, Head)> {
        let place = self.0.kernel.enter(who, workspace, Action::ReadThreads)?;
        let head: Option<Head> = if is_id(id) { place.documents.get(id).await? } else { None };
        let head = head.filter(|head| !head.is_deleted).ok_or_else(|| no_thread(id))?;
        check_access(&place, who, id, &head.project, &head.origin.agent).await?;
        Ok((place, head))
    }

    async fn edit(&self, who: &Principal, workspace: &str, id: &str) -> Result<Draft> {
        let place = self.0.kernel.enter(who, workspace, Action::Chat)?;
        let draft = self.0.slot(&place, id).draft().await?;
        check_access(&place, who, id, &draft.head.project, &draft.head.origin.agent).await?;
        Ok(draft)
    }

    /// For what only its creator may do, and its project's.
    async fn edit_own(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        to: &str,
    ) -> Result<Draft> {
        let (draft, owner) = (self.edit(who, workspace, id).await?, who.owner());
        let project = projects::open(draft.place(), who, &draft.head.project).await?;
        match [&draft.head.origin.owner, &project.owner].contains(&&owner) {
            true => Ok(draft),
            false => Err(Error::forbidden(format!(
                "only its creator and its project's may {to} a thread"
            ))),
        }
    }

    pub async fn thread(&self, who: &Principal, workspace: &str, id: &str) -> Result<Thread> {
        Ok(self.read(who, workspace, id).await?.1.view())
    }

    /// The last `most` before the message `before`.
    pub async fn messages(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        before: Option<u64>,
        most: usize,
    ) -> Result<Messages> {
        let (place, _) = self.read(who, workspace, id).await?;
        latest_messages(Log { place: &place, thread: id }, before.unwrap_or(u64::MAX), most).await
    }

    pub async fn blob(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        blob: &str,
    ) -> Result<bytes::Bytes> {
        let (place, head) = self.read(who, workspace, id).await?;
        let digest: Digest = blob.parse()?;
        place
            .blobs(&head.project, id)
            .get(digest)
            .await
            .map_err(|_| Error::not_found("the thread has no such file"))
    }

    pub async fn rename(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        title: &str,
    ) -> Result<Thread> {
        self.wish(who, workspace, id, Wish::Rename(title.into())).await
    }

    pub(crate) async fn rename_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        title: &str,
    ) -> Result<Thread> {
        let (mut draft, title) = (self.edit(who, workspace, id).await?, checked_title(title)?);
        draft.check_room()?;
        (draft.head.title, draft.head.wants_title) = (title.clone(), false);
        draft.emit(Happening::Title { title });
        Ok(draft.commit().await?.view())
    }

    /// Stops the model, the tools and the sub-agents. With no run under way, it does nothing.
    pub async fn cancel(&self, who: &Principal, workspace: &str, id: &str) -> Result<Thread> {
        self.wish(who, workspace, id, Wish::Cancel).await
    }

    pub(crate) async fn cancel_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<Thread> {
        let mut draft = self.edit(who, workspace, id).await?;
        if draft.head.work.is_none() {
            return Ok(draft.head.view());
        }
        draft.cancel().await?;
        Ok(draft.commit().await?.view())
    }

    /// Begins a run on the thread as it stands, after one that did not complete.
    pub async fn retry(&self, who: &Principal, workspace: &str, id: &str) -> Result<Thread> {
        self.wish(who, workspace, id, Wish::Retry).await
    }

    pub(crate) async fn retry_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<Thread> {
        let mut draft = self.edit(who, workspace, id).await?;
        if !matches!(draft.head.status(), Some(RunStatus::Failed | RunStatus::Cancelled)) {
            return Err(Error::conflict(
                "only a run that has failed or was cancelled can be tried again",
            ));
        }
        draft.check_may_run().await?;
        // Some vendors refuse a conversation that ends in the model's own words.
        let last = draft.entry(draft.head.last_message).await?;
        if last.message().is_some_and(|it| it.role == Author::Assistant) {
            let message = draft.message(
                Author::User,
                Some(who.actor().who.to_string()),
                vec![Piece::Text { text: "Go on.".into() }],
            );
            draft.say(message, Vec::new());
        }
        draft.begin_run(self.sender(who)?).await?;
        Ok(draft.commit().await?.view())
    }
}

async fn latest_messages(log: Log<'_>, mut before: u64, most: usize) -> Result<Messages> {
    let (mut messages, mut heard) = (Vec::new(), Vec::new());
    // What has cut the page's last messages comes soon after them.
    if before < u64::MAX {
        heard = log.after(before).await?;
    }
    while messages.len() <= most {
        let entries = log.before(before).await?;
        let Some(oldest) = entries.last() else { break };
        before = oldest.event.id;
        messages.extend(entries.iter().filter_map(|entry| entry.message().cloned()));
        heard.extend(entries);
    }
    heard::apply(&heard, &mut messages);
    let has_more = messages.len() > most;
    messages.truncate(most);
    messages.reverse();
    Ok(Messages { next: messages.first().map(|oldest| oldest.id).filter(|_| has_more), messages })
}
