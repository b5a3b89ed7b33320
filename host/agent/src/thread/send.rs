//! A person's message: it begins a run, waits for one, steers it, ends it, or answers its question.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use serde::{Deserialize, Serialize};
use tenon_kernel::{Action, Place, Principal};
use tenon_store::{Document, Write, under};
use tenon_types::agent::{
    Attachment, Author, BUILDER, CallStatus, Delivery, Happening, NewMessage, Piece, Receipt,
    RunStatus, SendMode,
};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::model::Media;
use tenon_types::text::{excerpt, size};
use tenon_types::{Code, Digest, Error, Result};

use super::{LARGEST_THREAD, title_from};
use crate::Agents;
use crate::cluster::Wish;
use crate::draft::Draft;
use crate::head::{Queued, Sender, Stage};
use crate::run::{DEEPEST, Outcome};

const TEXT: SizeLimit = SizeLimit { what: "a message's text", bytes: MIB, flag: None };
const MOST_ATTACHMENTS: usize = 16;
const LONGEST_NAME: usize = 255;
const MOST_QUEUED: usize = 32;
/// In one workspace. Those that wait for a person do not count.
const MOST_RUNS: usize = 2048;

/// What a request with an idempotency key was answered. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Answered {
    request: Digest,
    receipt: Option<Receipt>,
}

impl Document for Answered {
    const KIND: &'static str = "receipt";
}

/// One person's key, and the request that it has come with.
pub(super) struct Receipts {
    key: Digest,
    request: Digest,
}

pub(super) fn check_key(key: &str) -> Result<()> {
    match (1..=LONGEST_NAME).contains(&key.len()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("an idempotency key has 1 to {LONGEST_NAME} bytes"))),
    }
}

impl Receipts {
    pub(super) fn of(who: &Principal, key: &str, request: &impl Serialize) -> Self {
        let request = Digest::of(serde_json::json!(request).to_string());
        Self { key: Digest::of(format!("{:?} {key}", who.owner())), request }
    }

    pub(super) async fn find(&self, place: &Place, thread: &str) -> Result<Option<Receipt>> {
        match place.documents.get::<Answered>(&format!("{thread}/{}", self.key.hex())).await? {
            Some(first) if first.request != self.request => {
                Err(Error::conflict("this idempotency key has been used for another request"))
            }
            first => Ok(first.and_then(|first| first.receipt)),
        }
    }

    pub(super) fn keep(
        self,
        place: &Place,
        thread: &str,
        receipt: Option<Receipt>,
    ) -> Result<Write> {
        place.documents.put(
            &format!("{thread}/{}", self.key.hex()),
            &Answered { request: self.request, receipt },
        )
    }

    pub(super) async fn clear(place: &Place, thread: &str) -> Result<()> {
        place.documents.clear::<Answered>(under(&format!("{thread}/"))).await
    }
}

impl Agents {
    pub async fn send(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        message: NewMessage,
        key: Option<&str>,
    ) -> Result<Receipt> {
        self.wish(who, workspace, id, Wish::Send { message, key: key.map(Into::into) }).await
    }

    pub(crate) async fn send_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        message: NewMessage,
        key: Option<&str>,
    ) -> Result<Receipt> {
        let mut draft = self.edit(who, workspace, id).await?;
        key.map(check_key).transpose()?;
        if *draft.head.origin.agent == *BUILDER {
            draft.place().allows(who, Action::EditAgents)?;
        }
        let receipts = key.map(|key| Receipts::of(who, key, &message));
        if let Some(receipts) = &receipts
            && let Some(first) = receipts.find(draft.place(), id).await?
        {
            return Ok(first);
        }
        let receipt = draft.receive(self.sender(who)?, message).await?;
        let kept =
            receipts.map(|it| it.keep(draft.place(), id, Some(receipt.clone()))).transpose()?;
        draft.writes.extend(kept);
        draft.commit().await.map(|_| receipt)
    }

    pub(crate) fn sender(&self, who: &Principal) -> Result<Sender> {
        let depth = who.errand().map_or(0, |errand| errand.depth + 1);
        if depth > DEEPEST {
            return Err(Error::new(
                Code::TooManyCalls,
                format!("agents may call each other {DEEPEST} deep"),
            ));
        }
        let trace = tenon_observe::spans::current_context();
        Ok(Sender { mandate: self.0.kernel.mandate(who), owner: who.owner(), depth, trace })
    }
}

impl Draft {
    pub(super) fn check_room(&self) -> Result<()> {
        if self.head.bytes <= LARGEST_THREAD {
            return Ok(());
        }
        let message = format!("the thread has reached its limit of {}", size(LARGEST_THREAD));
        Err(Error::new(Code::TooLarge, message).hint("start another"))
    }

    pub(super) async fn check_may_run(&self) -> Result<()> {
        if let Some(parent) = &self.head.origin.parent {
            return Err(Error::conflict("this is a sub-agent's thread")
                .hint(format!("write to its parent, {}", parent.thread)));
        }
        self.check_room()?;
        self.next_playbook().await?;
        if self.head.work.is_none() && self.slot.engine.runs_in(self.place()) >= MOST_RUNS {
            return Err(Error::new(
                Code::TooManyCalls,
                format!("this workspace is at its limit of {MOST_RUNS} runs at once"),
            ));
        }
        self.place().check_rate()
    }

    pub(super) async fn receive(
        &mut self,
        sender: Sender,
        NewMessage { text, attachments, mode }: NewMessage,
    ) -> Result<Receipt> {
        TEXT.check(text.len() as u64)?;
        if text.trim().is_empty() && attachments.is_empty() {
            return Err(Error::invalid("the message has no text and no attachment"));
        }
        let attachments = decode(attachments)?;
        self.check_may_run().await?;
        self.place().make_room(text.len() as u64).await?;
        let is_own_run =
            self.head.work.as_ref().is_some_and(|work| work.sender.owner == sender.owner);
        let question =
            self.head.open_calls().iter().find(|call| matches!(call.stage, Stage::Question));
        let question =
            question.filter(|_| is_own_run && mode.is_none()).map(|call| call.id.clone());
        let waits =
            self.head.work.is_some() && question.is_none() && mode != Some(SendMode::Interrupt);
        if waits && self.head.queue.len() >= MOST_QUEUED {
            return Err(Error::new(
                Code::TooManyCalls,
                format!("{MOST_QUEUED} messages are waiting in this thread already"),
            ));
        }
        if self.head.title.is_empty() {
            let name = attachments.first().and_then(|file| file.name.as_deref());
            self.head.title = title_from(
                Some(text.trim()).filter(|it| !it.is_empty()).or(name).unwrap_or_default(),
            );
        }
        let (after, mut files) = (self.head.last_event, Vec::new());
        for media in attachments {
            files.push(self.slot.keep_file(&self.head.project, media).await?);
        }
        if let Some(call) = question {
            let answer = self.fit(Outcome { files, ..Outcome::new(CallStatus::Ok, text) }).await;
            self.resolve(&call, answer)?;
            return Ok(Receipt { id: self.head.last_message, after, outcome: Delivery::Answered });
        }
        if self.head.work.is_some() && !waits {
            self.cut_short()?;
            self.end(RunStatus::Interrupted, None)?;
            self.admit_steering(&sender.owner).await?;
        }
        let said =
            Some(text).filter(|text| !text.trim().is_empty()).map(|text| Piece::Text { text });
        let by = Some(sender.mandate.actor.who.to_string());
        let message = self.message(Author::User, by, said.into_iter().chain(files).collect());
        if !waits {
            let id = self.say(message, Vec::new());
            return self.begin_run(sender).await.map(|()| Receipt {
                id,
                after,
                outcome: Delivery::Started,
            });
        }
        let steers = is_own_run && mode == Some(SendMode::Steer);
        let (mode, outcome) = if steers {
            (SendMode::Steer, Delivery::Steering)
        } else {
            (SendMode::Queue, Delivery::Queued)
        };
        let id = self.emit(Happening::Queued { message, mode });
        self.head.queue.push(Queued { event: id, sender, steers });
        Ok(Receipt { id, after, outcome })
    }
}

fn decode(attachments: Vec<Attachment>) -> Result<Vec<Media>> {
    if attachments.len() > MOST_ATTACHMENTS {
        return Err(Error::invalid(format!("a message may have {MOST_ATTACHMENTS} attachments")));
    }
    let one = |Attachment { name, mime_type, data }| {
        let guessed = || mime_guess::from_path(&name).first_or_octet_stream().to_string();
        let mime_type = mime_type
            .unwrap_or_else(guessed)
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase();
        if [&name, &mime_type]
            .iter()
            .any(|it| !(1..=LONGEST_NAME).contains(&it.len()) || it.contains(char::is_control))
        {
            return Err(Error::invalid(format!(
                "an attachment's name and type are each one line of 1 to {LONGEST_NAME} bytes"
            )));
        }
        let data = BASE64.decode(data.split_ascii_whitespace().collect::<String>());
        let data = data.map_err(|_| {
            Error::invalid(format!("the data of `{}` is not base64", excerpt(&name)))
        })?;
        Ok(Media { mime_type, data, name: Some(name) })
    };
    attachments.into_iter().map(one).collect()
}
