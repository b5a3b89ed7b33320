//! A connection's first events: the challenge, the hello, perhaps a code, and the welcome.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use tenon_kernel::{Admission, Kernel, Presence};
use tenon_link::{Incoming, LARGEST_FRAME, Link, Room};
use tenon_types::peer::{Challenge, Hello};
use tenon_types::{Error, Result, json, random};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use crate::Arrival;

const HELLO_TIME: Duration = Duration::from_secs(10);
const FRAMES: RangeInclusive<usize> = 512..=LARGEST_FRAME;
const WINDOWS: RangeInclusive<usize> = 512..=16 << 20;
const PATIENCE: RangeInclusive<usize> = 1..=3600;

pub(crate) struct Greeting<'a> {
    pub(crate) link: &'a Link,
    pub(crate) incoming: &'a mut mpsc::Receiver<Incoming>,
    pub(crate) patience: &'a watch::Sender<Duration>,
}

impl Greeting<'_> {
    /// `binding` stands for the channel in what a device signs.
    pub(crate) async fn exchange(
        self,
        kernel: &Arc<Kernel>,
        Arrival { workspace, from, routes, .. }: &Arrival,
        binding: &str,
    ) -> Result<Presence> {
        let (Self { link, incoming, patience }, nonce) = (self, hex::encode(random::<16>()?));
        link.tell("challenge", &Challenge { nonce: nonce.clone() })?;
        let mut hello: Hello = match timeout(HELLO_TIME, next_frame(incoming)).await {
            Ok(Some(Incoming::Event(head, body))) if head.line == "hello" => {
                json::typed(json::parse_arguments(&body)?, "the hello")?
            }
            Ok(_) => return Err(Error::unauthorized("a peer begins with the event `hello`")),
            Err(_) => {
                return Err(Error::unauthorized(format!("no hello has come in {HELLO_TIME:?}")));
            }
        };
        let frame = within("frame", hello.frame, FRAMES)?.unwrap_or(Room::USUAL.frame);
        let window = within("window", hello.window, WINDOWS)?.unwrap_or(Room::USUAL.window);
        link.set_their_room(Room { frame, window });
        if let Some(seconds) = within("patience", hello.patience.map(|it| it as usize), PATIENCE)? {
            patience.send_replace(Duration::from_secs(seconds as u64));
        }

        if hello.key.is_none() && hello.token.is_none() {
            hello.token = routes.token(hello.session.as_ref());
        }

        let admit = async {
            match kernel.admit(workspace, &hello, [&nonce, binding], *from).await? {
                Admission::Admitted(principal) => Ok(principal),
                Admission::Waiting(waiting) => {
                    link.tell("pairing", &waiting.code())?;
                    waiting.approved().await
                }
            }
        };
        let principal = tokio::select! {
            principal = admit => principal?,
            _ = next_frame(incoming) => return Err(Error::unauthorized("a peer waits for the event `welcome`")),
        };
        let presence = kernel.attend(&principal, workspace)?;
        link.tell("welcome", &presence.welcome()).map(|()| presence)
    }
}

/// A track's sound may flow from the start, and a ping may come at any time.
async fn next_frame(incoming: &mut mpsc::Receiver<Incoming>) -> Option<Incoming> {
    loop {
        match incoming.recv().await? {
            Incoming::Audio { .. } => {}
            Incoming::Event(head, _) if head.line == "ping" => {}
            news => return Some(news),
        }
    }
}

fn within(
    field: &str,
    given: Option<usize>,
    range: RangeInclusive<usize>,
) -> Result<Option<usize>> {
    match given.is_none_or(|given| range.contains(&given)) {
        true => Ok(given),
        false => {
            Err(Error::invalid(format!("`{field}` is from {} to {}", range.start(), range.end())))
        }
    }
}
