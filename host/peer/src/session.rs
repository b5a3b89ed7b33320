//! A peer that has been welcomed: what each of its calls, notes, events and sounds leads to.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::json;
use tenon_kernel::{Presence, Principal, Remote};
use tenon_link::{Call, Head, Incoming, Link};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::peer::Declaration;
use tenon_types::{Allowance, Error, Rate, Result, json};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::tools::PeerTools;
use crate::voice::{Input, Voice};
use crate::{Arrival, Peers, Routes, routes};

const ARGUMENTS: SizeLimit = SizeLimit { what: "this call's body", bytes: 64 * KIB, flag: None };
/// Further ones are dropped.
const NOTES_AT_ONCE: usize = 8;
/// For a note's route, which may be a stream.
const NOTE_TIME: Duration = Duration::from_secs(60);
/// Each compiles schemas, or makes a thread.
const SET_UPS: Rate = Rate::new(30, Duration::from_secs(60));

pub(crate) struct Session {
    pub(crate) peers: Arc<Peers>,
    pub(crate) presence: Presence,
    pub(crate) workspace: String,
    pub(crate) link: Link,
    pub(crate) has_track: bool,
    routes: Arc<dyn Routes>,
    notes: Arc<Semaphore>,
    set_ups: Mutex<Allowance>,
    voice: Mutex<Option<Voice>>,
}

impl Session {
    pub(crate) fn new(
        peers: Arc<Peers>,
        presence: Presence,
        arrival: &Arrival,
        link: Link,
        has_track: bool,
    ) -> Arc<Self> {
        let (workspace, routes) = (arrival.workspace.clone(), arrival.routes.clone());
        let (notes, (set_ups, voice)) =
            (Arc::new(Semaphore::new(NOTES_AT_ONCE)), Default::default());
        Arc::new(Self {
            peers,
            presence,
            workspace,
            link,
            has_track,
            routes,
            notes,
            set_ups,
            voice,
        })
    }

    pub(crate) fn who(&self) -> &Principal {
        self.presence.principal()
    }

    /// Dropping it ends all that the peer has begun.
    pub(crate) async fn run(
        self: Arc<Self>,
        mut incoming: mpsc::Receiver<Incoming>,
    ) -> Result<Infallible> {
        let (mut tasks, mut dismissed) = (JoinSet::new(), Box::pin(self.presence.dismissed()));
        loop {
            let news = tokio::select! {
                biased;
                refusal = &mut dismissed => return Err(refusal),
                Some(_) = tasks.join_next() => continue,
                Some(news) = incoming.recv() => news,
            };
            match news {
                Incoming::Call(head, call) => drop(tasks.spawn(self.clone().serve(head, call))),
                Incoming::Note(head, body) => {
                    if let Ok(place) = self.notes.clone().try_acquire_owned() {
                        let noted = timeout(NOTE_TIME, self.clone().take_note(head, body));
                        tasks.spawn(async { drop((noted.await, place)) });
                    }
                }
                Incoming::Audio { sequence, sound } => {
                    self.hear(Input::Sound(sequence, sound)).await
                }
                Incoming::Event(head, _) => match &*head.line {
                    "voice.press" => self.hear(Input::Press).await,
                    "voice.release" => self.hear(Input::Release).await,
                    "voice.interrupt" => self.hear(Input::Interrupt).await,
                    _ => {}
                },
            }
        }
    }

    async fn hear(&self, input: Input) {
        let inputs = self.voice.lock().as_ref().map(Voice::inputs);
        if let Some(inputs) = inputs {
            let _ = inputs.send(input).await;
        }
    }

    async fn serve(self: Arc<Self>, head: Head, call: Call) {
        let answer = async {
            match &*head.line {
                "ping" => call.answer(Ok(json!({}))).await,
                "tools.declare" => call.answer(self.declare(&call).await.map(|()| json!({}))).await,
                "voice.start" => call.answer(Box::pin(self.start_voice(&call)).await).await,
                "voice.stop" => call.answer(self.set_voice(None).map(|()| json!({}))).await,
                _ => match routes::request(&self.workspace, &head, routes::body_of(&call)) {
                    Ok(request) => {
                        routes::send(&call, self.routes.answer(self.who(), request).await).await
                    }
                    Err(refusal) => call.answer(Err::<(), _>(refusal)).await,
                },
            }
        };
        tokio::select! {
            biased;
            _ = call.cancelled() => {}
            _ = answer => {}
        }
    }

    /// Whatever becomes of it, the call's record tells.
    async fn take_note(self: Arc<Self>, head: Head, body: Bytes) {
        if let Ok(request) = routes::request(&self.workspace, &head, routes::whole(body)) {
            self.routes.answer(self.who(), request).await;
        }
    }

    async fn declare(&self, call: &Call) -> Result<()> {
        let Declaration { tools } = self.read_set_up(call).await?;
        self.presence.declare(tools, &(Arc::new(PeerTools(self.link.clone())) as Arc<dyn Remote>))
    }

    async fn start_voice(&self, call: &Call) -> Result<serde_json::Value> {
        let (voice, thread) = Voice::start(self, self.read_set_up(call).await?).await?;
        self.set_voice(Some(voice)).map(|()| json!({ "thread": thread }))
    }

    fn set_voice(&self, voice: Option<Voice>) -> Result<()> {
        self.presence.lend(voice.as_ref().map(Voice::as_tool))?;
        *self.voice.lock() = voice;
        Ok(())
    }

    async fn read_set_up<T: DeserializeOwned>(&self, call: &Call) -> Result<T> {
        let too_often = |wait| {
            Error::too_often(format!("a peer may set itself up at a rate of {SET_UPS}"), wait)
        };
        self.set_ups.lock().take(SET_UPS, 1, Instant::now()).map_err(too_often)?;
        json::typed(json::parse_arguments(&call.read_all(ARGUMENTS).await?)?, "the call's body")
    }
}
