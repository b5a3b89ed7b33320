//! A title from the model. If that fails, the start of the first message stays.

use std::sync::Arc;

use tenon_kernel::{Consent, Errand};
use tenon_types::agent::Happening;
use tenon_types::model::{Chat, ModelError};
use tenon_types::text::truncate;

use super::model::request;
use crate::cluster::Order;
use crate::context;
use crate::head::Sender;
use crate::slot::Slot;
use crate::thread::title_from;

const INSTRUCTIONS: &str = "Give a title of at most six words to a conversation that begins with the \
    message below, in its language. Do not answer the message. Reply with the title alone.";
const LONGEST_MESSAGE: usize = 2000;
/// Room for a model that reasons first.
const TOKENS: u32 = 256;

pub(super) async fn generate(slot: Arc<Slot>, sender: Sender, stand_in: String) {
    if let Err(error) = ask(&slot, sender, stand_in).await {
        tracing::debug!("the thread {} gets no title: {}", slot.id, error.message());
    }
}

async fn ask(
    slot: &Arc<Slot>,
    Sender { mandate, depth, .. }: Sender,
    stand_in: String,
) -> Result<(), ModelError> {
    let draft = slot.draft().await?;
    let (agent, project) =
        (draft.next_playbook().await?.definition.clone(), draft.head.project.as_str().into());
    let name = draft.head.origin.agent.clone();
    drop(draft);
    if !agent.titles {
        return Ok(());
    }
    let (workspace, model) = (slot.place.id.clone(), agent.model.clone());
    let thread = slot.id.as_str().into();
    let errand =
        Errand { workspace, project, thread, agent: name, model, depth, consent: Consent::None };
    let principal = slot.engine.kernel.resume(&mandate)?.on(errand);
    let first =
        slot.log().entry(1).await?.message().map(|it| it.text()).filter(|it| !it.trim().is_empty());
    let text = truncate(first.as_ref().unwrap_or(&stand_in), LONGEST_MESSAGE).into();
    let chat = Chat { max_output_tokens: Some(TOKENS), ..context::brief(INSTRUCTIONS, text) };
    let written =
        request(slot, &principal, &agent.model, chat, None).await?.answer.into_chat()?.text();
    let title = title_from(written.trim().trim_matches(['"', '*', '#', '.', ' ']));
    Ok(slot.order(Order::Entitle { stand_in, title }).await?)
}

impl Slot {
    pub(crate) async fn entitle(
        self: &Arc<Self>,
        stand_in: &str,
        title: String,
    ) -> tenon_types::Result<()> {
        let mut draft = self.draft().await?;
        if draft.head.title == stand_in && !title.is_empty() {
            draft.head.title.clone_from(&title);
            draft.emit(Happening::Title { title });
            draft.commit().await?;
        }
        Ok(())
    }
}
