//! A reply that was spoken aloud and cut off stays only as far as it was heard.

use std::sync::Arc;

use tenon_kernel::Principal;
use tenon_types::Result;
use tenon_types::agent::{Author, Happening, ThreadMessage};

use crate::Agents;
use crate::cluster::Wish;
use crate::head::Stage;
use crate::log::Entry;

impl Agents {
    /// Stops the run that has followed the event `after`, unless it has ended or asked a question. Of all that the agent
    /// has said in that run, the first `heard` bytes stay.
    pub async fn keep_only_heard(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        after: u64,
        heard: usize,
    ) -> Result<()> {
        self.wish(who, workspace, id, Wish::KeepOnlyHeard { after, heard }).await
    }

    pub(crate) async fn keep_heard_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        after: u64,
        mut heard: usize,
    ) -> Result<()> {
        let mut draft = self.edit(who, workspace, id).await?;
        let mut events = Vec::new();
        for id in after + 1..=draft.head.last_event {
            events.push(draft.entry(id).await?);
        }
        let end = events.iter().position(|it| matches!(it.event.what, Happening::RunEnded { .. }));
        let has_asked =
            draft.head.open_calls().iter().any(|it| matches!(it.stage, Stage::Question));
        if end.is_none() && !has_asked {
            let stored = draft.head.last_event;
            draft.cancel().await?;
            for id in stored + 1..=draft.head.last_event {
                events.push(draft.entry(id).await?);
            }
        }
        events.truncate(end.unwrap_or(usize::MAX));
        let (replies, mut is_cut) = (events.iter().filter_map(|entry| entry.message()), false);
        for reply in replies.filter(|message| message.role == Author::Assistant) {
            let text = reply.text();
            let (kept, lost) = text.split_at(text.floor_char_boundary(heard));
            (heard, is_cut) = (heard.saturating_sub(text.len()), is_cut || !lost.trim().is_empty());
            if is_cut {
                draft.emit(Happening::Heard { message: reply.id, text: kept.trim_end().into() });
            }
        }
        draft.commit().await.map(drop)
    }
}

/// Cuts those of `messages` of which `entries` tell.
pub(super) fn apply(entries: &[Arc<Entry>], messages: &mut [ThreadMessage]) {
    for entry in entries {
        if let Happening::Heard { message, text } = &entry.event.what {
            messages.iter_mut().filter(|it| it.id == *message).for_each(|it| it.cut_to(text));
        }
    }
}
