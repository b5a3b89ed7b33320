//! From an utterance to the agent's reply, which is spoken from its first sentence on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use tenon_agent::{Follower, Update};
use tenon_types::agent::{Author, Happening, NewMessage, RunStatus, SendMode};
use tenon_types::model::ModelError;
use tenon_types::peer::Caption;
use tenon_types::text::truncate;
use tenon_types::{Code, Error, Result};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Talk;
use super::mouth::Mouth;
use super::sentences::{Cutter, Sentence};
use super::speech::Recital;

const LONGEST_ERROR: usize = 200;

/// What one turn at a time has.
pub(super) struct Floor {
    mouth: Mouth,
    /// The words of someone who has gone on speaking, which wait for the rest.
    unsent: String,
    /// The run waits for the answer to its question.
    has_asked: bool,
}

/// Why there is no answer.
pub(super) struct Failure {
    code: String,
    message: String,
}

impl Floor {
    pub(super) fn new(mouth: Mouth) -> Self {
        Self { mouth, unsent: String::new(), has_asked: false }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self { code: error.code(), message: error.message() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        ModelError::from(error).into()
    }
}

impl Talk {
    pub(super) async fn answer(self: Arc<Self>, utterance: Vec<f32>, barge_in: CancellationToken) {
        let mut floor = self.floor.lock().await;
        let Err(Failure { code, message }) = self.converse(&mut floor, utterance, &barge_in).await
        else {
            return;
        };
        let error = json!({ "code": code, "message": truncate(&message, LONGEST_ERROR) });
        let _ = self.link.tell("voice.failed", &json!({ "error": error }));
        let _ = self.apologise(&mut floor.mouth, &barge_in).await;
    }

    /// Gives whether it was heard to its end.
    pub(super) async fn announce(
        self: Arc<Self>,
        text: String,
        barge_in: CancellationToken,
    ) -> Result<bool> {
        let (mut floor, (sentences, script)) = (self.floor.lock().await, mpsc::unbounded_channel());
        Cutter::default().finish(&text).into_iter().for_each(|it| drop(sentences.send(it)));
        drop(sentences);
        let mut recital = Recital::default();
        match barge_in
            .run_until_cancelled(self.recite(&mut floor.mouth, script, &mut recital))
            .await
        {
            Some(Err(Failure { message, .. })) => Err(Error::new(Code::Unavailable, message)),
            Some(Ok(())) => Ok(true),
            None => floor.mouth.hush().map(|()| false),
        }
    }

    async fn converse(
        &self,
        floor: &mut Floor,
        utterance: Vec<f32>,
        barge_in: &CancellationToken,
    ) -> Result<(), Failure> {
        let earlier = std::mem::take(&mut floor.unsent);
        let said = self.make_out(utterance).await?;
        for Sentence { text, .. } in Cutter::default().finish(&said.words) {
            let (speaker, text) = (said.speaker.clone(), text.trim().into());
            let _ = self.link.tell("voice.caption", &Caption { role: Author::User, speaker, text });
        }
        floor.unsent = format!("{earlier} {said}").trim().into();
        if barge_in.is_cancelled() && self.is_withdrawn.load(Relaxed) {
            floor.unsent.clear();
        }
        if barge_in.is_cancelled() || floor.unsent.is_empty() {
            return Ok(());
        }
        let mode = (!floor.has_asked).then_some(SendMode::Interrupt);
        let message =
            NewMessage { text: std::mem::take(&mut floor.unsent), attachments: Vec::new(), mode };
        let (agents, Self { who, workspace, thread, .. }) = (&self.peers.agents, self);
        let after = agents.send(who, workspace, thread, message, None).await?.id;
        floor.has_asked = false;
        let follower = agents.follow(who, workspace, thread, after).await?;

        let ((sentences, script), mut recital) = (mpsc::unbounded_channel(), Recital::default());
        let Floor { mouth, has_asked, .. } = floor;
        let speak = async {
            // What a run has said before it failed is still spoken.
            let follow = async { Ok(follow(follower, sentences, has_asked).await) };
            tokio::try_join!(follow, self.recite(mouth, script, &mut recital))
                .map(|(ended, ())| ended)
        };
        let failure = match barge_in.run_until_cancelled(speak).await {
            Some(Ok(ended)) => return ended,
            Some(Err(failure)) => Some(failure),
            None => None,
        };
        let heard = recital.heard_by(mouth.played());
        mouth.hush()?;
        agents.keep_only_heard(who, workspace, thread, after, heard).await?;
        failure.map_or(Ok(()), Err)
    }
}

/// Until the run ends, or asks its person something.
async fn follow(
    mut follower: Follower,
    sentences: mpsc::UnboundedSender<Sentence>,
    has_asked: &mut bool,
) -> Result<(), Failure> {
    // The length of the messages that are whole, and what has come of the next.
    let (mut cutter, mut whole, mut partial) = (Cutter::default(), 0, String::new());
    let pass_on = |cut: Vec<Sentence>| cut.into_iter().for_each(|it| drop(sentences.send(it)));
    loop {
        for update in follower.next().await? {
            let happening = match update {
                Update::Event(event) => event.what,
                Update::Reset if partial.is_empty() => continue,
                Update::Reset => Happening::Reset,
                Update::Delta(delta) => {
                    partial += &delta.text;
                    pass_on(cutter.push(&delta.text));
                    continue;
                }
            };
            match happening {
                Happening::Message { message } if message.role == Author::Assistant => {
                    let (text, streamed) = (message.text(), std::mem::take(&mut partial));
                    pass_on(cutter.finish(text.strip_prefix(&streamed).unwrap_or_default()));
                    whole += text.len();
                    cutter = Cutter::at(whole);
                }
                Happening::Reset => (cutter, partial) = (Cutter::at(whole), String::new()),
                Happening::Question { text, .. } => {
                    pass_on(cutter.finish(&text));
                    *has_asked = true;
                    return Ok(());
                }
                Happening::RunEnded { run } => {
                    let error = run.error.filter(|_| run.status == RunStatus::Failed);
                    return error
                        .map_or(Ok(()), |it| Err(Failure { code: it.code, message: it.message }));
                }
                _ => {}
            }
        }
    }
}
