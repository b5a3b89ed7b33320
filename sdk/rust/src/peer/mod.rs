//! One lasting connection, on which the host can also call this program's tools, and sound can flow.
//!
//! ```no_run
//! use serde_json::json;
//! use tenon_client::peer::Tool;
//!
//! # async fn lamp(workspace: tenon_client::Workspace) -> tenon_client::Result<()> {
//! let blink = Tool::new("blink", "Blinks the lamp.", |_| async { Ok(json!("done")) });
//! let (peer, mut news) = workspace.peer().tool(blink).connect().await?;
//! let count = peer.workspace().call("words_count", &json!({ "text": "a b" })).await?;
//! while let Some(news) = news.recv().await {
//!     println!("{news:?}");
//! }
//! # Ok(()) }
//! ```

mod dial;
mod exchange;
mod line;
mod tool;

use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_link::{Head, Link};
use tenon_types::device::DeviceKey;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::peer::{PairingCode, Welcome};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use self::line::Keeper;
pub(crate) use self::line::Line;
pub use self::tool::Tool;
use crate::{Error, Result, Tenon, Workspace};

/// Of JSON that is read whole.
const BODY: SizeLimit = SizeLimit { what: "a body", bytes: 16 * MIB, flag: None };
const UNREAD_NEWS: usize = 1024;

type Signer = Box<dyn Fn(&[u8]) -> Vec<u8> + Send + Sync>;

/// What [`Workspace::peer`] gives.
#[must_use]
pub struct Builder {
    workspace: Workspace,
    transport: Transport,
    device: Option<Device>,
    tools: Vec<Tool>,
    on_code: Box<dyn Fn(PairingCode) + Send + Sync>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Transport {
    #[default]
    WebSocket,
    /// By UDP, with no STUN or TURN. Sound is on the lossy channel, and may be PCM.
    #[cfg(feature = "webrtc")]
    WebRtc,
    /// The same, with sound as RTP: 20 ms of Opus at a time.
    #[cfg(feature = "webrtc")]
    WebRtcWithTrack,
}

/// Who a device is. With no `registration`, one that the workspace does not know waits with a code.
pub struct Device {
    key: DeviceKey,
    sign: Signer,
    pub registration: Option<String>,
    /// What it would like to be called.
    pub name: Option<String>,
}

/// Clones share the connection, which ends with the last of them and of their [`workspace`](Self::workspace)s.
#[derive(Clone)]
pub struct Peer {
    workspace: Workspace,
    line: Arc<Line>,
}

/// What is not read in time is dropped. The news end when connecting again would not help.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum News {
    /// Its tools are declared. A voice has to be started again.
    Connected(Welcome),
    Left(Error),
    Event {
        name: String,
        data: Value,
    },
    Audio {
        sequence: u32,
        sound: Bytes,
    },
}

impl Workspace {
    /// It has the client's token, unless it is given a [`device`](Builder::device).
    pub fn peer(&self) -> Builder {
        let workspace = Self::new(Tenon(self.tenon.0.clone(), None), &self.name);
        let (transport, device, tools) = Default::default();
        Builder { workspace, transport, device, tools, on_code: Box::new(drop) }
    }
}

impl Device {
    /// `sign` gives the Ed25519 signature of its argument, so the private key can stay anywhere.
    pub fn new(key: [u8; 32], sign: impl Fn(&[u8]) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self { key: DeviceKey(key), sign: Box::new(sign), registration: None, name: None }
    }
}

impl Builder {
    pub fn transport(self, transport: Transport) -> Self {
        Self { transport, ..self }
    }

    pub fn device(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }

    /// `show` gets the code that someone has to enter before a new device is let in.
    pub fn on_code(self, show: impl Fn(PairingCode) + Send + Sync + 'static) -> Self {
        Self { on_code: Box::new(show), ..self }
    }

    /// Once it has been connected, it connects again by itself for as long as that could help.
    pub async fn connect(self) -> Result<(Peer, mpsc::Receiver<News>)> {
        let (Workspace { tenon, name }, (news, unread)) =
            (self.workspace.clone(), mpsc::channel(UNREAD_NEWS));
        let (keeper, state) = Keeper::new(self, news);
        let first = keeper.connect().await?;
        let _keeper = AbortOnDropHandle::new(tokio::spawn(keeper.keep(first)));
        let line = Arc::new(Line { url: tenon.url().clone(), state, _keeper });
        let workspace = Workspace::new(Tenon(tenon.0, Some(line.clone())), &name);
        Ok((Peer { workspace, line }, unread))
    }
}

impl Peer {
    /// Its requests are calls on this connection. They are repeated, and its streams resume, as on HTTP.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// For the methods that are no routes, such as `voice.start`.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        self.on_link(async |link| call(&link, method, json!(body)).await).await
    }

    /// Sends an event, such as `voice.press`.
    pub async fn tell(&self, event: &str, data: &impl Serialize) -> Result<()> {
        self.on_link(async |link| link.tell(event, data)).await
    }

    /// A call of `VERB path` that gets no reply. Here and in the next, `false` means that it is lost already.
    pub async fn note(&self, method: &str, body: &impl Serialize) -> Result<bool> {
        self.on_link(async |link| link.note(Head::new(method), json!(body).to_string().into()))
            .await
    }

    pub async fn play(&self, sequence: u32, sound: Bytes) -> Result<bool> {
        self.on_link(async |link| link.play(sequence, sound)).await
    }

    async fn on_link<T, F>(&self, act: impl FnOnce(Link) -> F) -> Result<T>
    where
        F: Future<Output = tenon_types::Result<T>>,
    {
        act(self.line.link()?).await.map_err(of_host)
    }
}

async fn call<T: DeserializeOwned>(
    link: &Link,
    method: &str,
    body: Value,
) -> tenon_types::Result<T> {
    link.call(Head::new(method), body.to_string().into(), true).await?.read_json(BODY).await
}

fn of_host(error: tenon_types::Error) -> Error {
    Error::Host { status: error.code.status(), error: error.into() }
}
