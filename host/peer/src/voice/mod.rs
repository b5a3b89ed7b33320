//! Talking to an agent aloud.
//!
//! The [`ear`] cuts what comes in into utterances. Each begins a [`turn`]: its text goes to the thread,
//! the reply is cut into [`sentences`], and the [`mouth`] plays the [`speech`] of each while that of
//! the next is being made.

mod ear;
mod fallback;
mod hearing;
mod mouth;
mod sentences;
mod speech;
mod turn;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tenon_kernel::{Action, Consent, Errand, Principal, Remote};
use tenon_link::Link;
use tenon_types::agent::{self, NewThread, Thread};
use tenon_types::peer::{Codec, PeerTool, VoiceStart, VoiceState};
use tenon_types::{Code, Error, ModelName, Output, Result};
use tokio::sync::{Mutex, OnceCell, mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::ear::{Ear, Heard};
pub(crate) use self::fallback::Fallbacks;
use self::mouth::Mouth;
use self::turn::Floor;
use crate::Peers;
use crate::audio::{FRAME, samples_in};
use crate::session::Session;

const USUAL_RATE: u32 = 16_000;
const USUAL_PAUSE: u32 = 700;
const PAUSES: std::ops::RangeInclusive<u32> = 100..=5000;
/// Those that run or wait for the floor.
const MOST_TURNS: usize = 8;
/// With its wait for the floor.
const ANNOUNCEMENT_TIME: Duration = Duration::from_secs(4 * 60);
const LONGEST_ANNOUNCEMENT: usize = 2000;

/// Dropping it stops the hearing and the speaking. A run goes on, as it does when any client leaves.
pub(crate) struct Voice {
    inputs: mpsc::Sender<Input>,
    _task: AbortOnDropHandle<()>,
}

pub(crate) enum Input {
    Sound(u32, Bytes),
    Press,
    Release,
    Interrupt,
    /// The answer tells whether it was heard to its end.
    Say(String, oneshot::Sender<Result<bool>>),
}

/// What the turns of one conversation share.
struct Talk {
    peers: Arc<Peers>,
    link: Link,
    who: Principal,
    workspace: String,
    thread: String,
    settings: agent::Voice,
    rate: u32,
    /// Whoever may talk to the agent may thereby ask the models of its voice.
    errand: Errand,
    /// Turns take it in the order in which they began.
    floor: Mutex<Floor>,
    /// The last to stop a turn was an interruption, and no further speech.
    is_withdrawn: AtomicBool,
    fallback: Arc<OnceCell<Bytes>>,
}

struct Announcer(mpsc::WeakSender<Input>);

impl Voice {
    /// Gives the id of its thread too.
    pub(crate) async fn start(session: &Session, start: VoiceStart) -> Result<(Self, String)> {
        let VoiceStart { thread, agent, codec, rate, detect, pause } = start;
        let (rate, pause) = (rate.unwrap_or(USUAL_RATE), pause.unwrap_or(USUAL_PAUSE));
        if !PAUSES.contains(&pause) {
            return Err(Error::invalid(format!(
                "`pause` is from {} to {}",
                PAUSES.start(),
                PAUSES.end()
            )));
        }
        let ear = Ear::new(codec, rate, detect.then_some(Duration::from_millis(pause.into())))?;
        if codec == Codec::Pcm && session.has_track {
            return Err(Error::invalid("a track carries only Opus").hint("for PCM, offer no audio"));
        }
        let needed = 2 * samples_in(FRAME, rate) + 6;
        if codec == Codec::Pcm && needed > session.link.their_room().frame {
            return Err(Error::invalid(format!(
                "PCM at this rate needs a `frame` of {needed} or more"
            )));
        }
        let (Session { peers, workspace, link, .. }, who) = (session, session.who());
        let place = peers.kernel.enter(who, workspace, Action::Chat)?;
        let known = match thread {
            Some(id) => Some(peers.agents.thread(who, workspace, &id).await?),
            None => None,
        };
        let agent = known
            .as_ref()
            .map(|it| it.agent.clone())
            .or(agent)
            .or(session.presence.welcome().agent);
        let agent = agent.ok_or_else(|| {
            Error::invalid("there is no agent to talk to")
                .hint("name an `agent`, or give the device one")
        })?;
        place.check_agent(who, &agent)?;
        let settings = place.playbook(&agent)?.definition.voice.clone().ok_or_else(|| {
            Error::conflict(format!("the agent `{agent}` has no voice"))
                .hint(format!("run `tenon agent edit {agent} --transcriber MODEL --speaker MODEL`"))
        })?;
        [&settings.transcriber, &settings.speaker]
            .iter()
            .try_for_each(|model| place.check_model(model))?;
        let new = NewThread { agent, project: None, title: None, model: None, message: None };
        let Thread { id, agent, project, .. } = match known {
            Some(thread) => thread,
            None => peers.agents.create_thread(who, workspace, new, None).await?,
        };
        let errand = Errand {
            workspace: place.id,
            project: project.into(),
            thread: id.as_str().into(),
            agent,
            model: settings.speaker.clone(),
            depth: 0,
            consent: Consent::None,
        };
        let talk = Talk {
            peers: peers.clone(),
            link: link.clone(),
            who: who.clone(),
            workspace: workspace.clone(),
            thread: id.clone(),
            is_withdrawn: AtomicBool::new(false),
            fallback: peers.fallbacks.of(&errand.workspace, &settings),
            settings,
            rate,
            errand,
            floor: Mutex::new(Floor::new(Mouth::new(link.clone(), codec, rate)?)),
        };
        let (inputs, received) = mpsc::channel(64);
        let _task = AbortOnDropHandle::new(tokio::spawn(Arc::new(talk).listen(ear, received)));
        Ok((Self { inputs, _task }, id))
    }

    pub(crate) fn inputs(&self) -> mpsc::Sender<Input> {
        self.inputs.clone()
    }

    pub(crate) fn as_tool(&self) -> (PeerTool, Arc<dyn Remote>) {
        let text = json!({ "type": "string", "minLength": 1, "maxLength": LONGEST_ANNOUNCEMENT });
        let schema = json!({ "properties": { "text": text }, "required": ["text"], "additionalProperties": false });
        let tool = PeerTool {
            name: "say".into(),
            description:
                "Says a text aloud on the device, and tells whether it was heard to its end.".into(),
            input_schema: schema.as_object().cloned(),
            read_only: false,
            idempotent: false,
        };
        (tool, Arc::new(Announcer(self.inputs.downgrade())))
    }
}

impl Remote for Announcer {
    fn call(&self, _: &str, arguments: Value) -> BoxFuture<'static, Result<Output>> {
        let (inputs, (answer, answered)) = (self.0.upgrade(), oneshot::channel());
        let say = Input::Say(arguments["text"].as_str().unwrap_or_default().into(), answer);
        let gone = || {
            Error::new(
                Code::Unavailable,
                "the device is no longer listening, or has too much to say",
            )
        };
        let said = async move {
            inputs.ok_or_else(gone)?.send(say).await.map_err(|_| gone())?;
            let is_heard = timeout(ANNOUNCEMENT_TIME, answered)
                .await
                .ok()
                .and_then(Result::ok)
                .ok_or_else(gone)??;
            Ok(Output { value: json!({ "heard": is_heard }), parts: Vec::new() })
        };
        said.boxed()
    }
}

impl Talk {
    async fn listen(self: Arc<Self>, mut ear: Ear, mut inputs: mpsc::Receiver<Input>) {
        let (mut turns, mut barge_in) = (JoinSet::new(), CancellationToken::new());
        // So that nothing is announced over someone who is speaking.
        let mut announcements = Vec::new();
        let _preparing = AbortOnDropHandle::new(tokio::spawn(self.clone().prepare_fallback()));
        loop {
            let heard = tokio::select! {
                Some(_) = turns.join_next() => {
                    if turns.is_empty() && !ear.is_hearing() {
                        self.tell_state(VoiceState::Idle);
                    }
                    continue;
                }
                input = timeout(ear.patience(), inputs.recv()) => match input {
                    Ok(Some(Input::Sound(sequence, sound))) => ear.take(sequence, sound),
                    Ok(Some(Input::Press)) => ear.press(),
                    Ok(Some(Input::Release)) | Err(_) => ear.release(),
                    Ok(Some(Input::Interrupt)) => {
                        self.is_withdrawn.store(true, Relaxed);
                        std::mem::take(&mut barge_in).cancel();
                        continue;
                    }
                    Ok(Some(Input::Say(text, answer))) => {
                        if turns.len() + announcements.len() < MOST_TURNS {
                            announcements.push((text, answer));
                        }
                        Vec::new()
                    }
                    Ok(None) => return,
                },
            };
            for heard in heard {
                match heard {
                    Heard::Start => {
                        self.is_withdrawn.store(false, Relaxed);
                        std::mem::take(&mut barge_in).cancel();
                        self.tell_state(VoiceState::Hearing);
                    }
                    Heard::Utterance(samples) if turns.len() < MOST_TURNS => {
                        self.tell_state(VoiceState::Thinking);
                        turns.spawn(self.clone().answer(samples, barge_in.clone()));
                    }
                    Heard::Utterance(_) => {}
                }
            }
            for (text, answer) in announcements.extract_if(.., |_| !ear.is_hearing()) {
                turns.spawn(self.clone().announce_for(answer, text, barge_in.child_token()));
            }
        }
    }

    /// It is not said, or is cut short, once its caller has left.
    async fn announce_for(
        self: Arc<Self>,
        mut caller: oneshot::Sender<Result<bool>>,
        text: String,
        stop: CancellationToken,
    ) {
        let mut announced = std::pin::pin!(self.announce(text, stop.clone()));
        tokio::select! {
            is_heard = &mut announced => drop(caller.send(is_heard)),
            () = caller.closed() => {
                stop.cancel();
                let _ = announced.await;
            }
        }
    }

    fn asking(&self, model: &ModelName) -> Principal {
        self.who.on(Errand { model: model.clone(), ..self.errand.clone() })
    }

    fn tell_state(&self, state: VoiceState) {
        let _ = self.link.tell("voice.state", &state);
    }
}
