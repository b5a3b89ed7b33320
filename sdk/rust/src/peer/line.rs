//! Keeps a peer connected.

use std::time::Duration;

use serde_json::{Value, json};
use tenon_link::{Incoming, Link};
use tenon_types::Code;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::dial::Connection;
use super::{Builder, News, call, of_host, tool};
use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A whole fleet may be coming back at once.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// Whichever connection there is now.
pub(crate) struct Line {
    pub(super) url: Url,
    pub(super) state: watch::Receiver<Result<Link>>,
    pub(super) _keeper: AbortOnDropHandle<()>,
}

pub(super) struct Keeper {
    settings: Builder,
    news: mpsc::Sender<News>,
    state: watch::Sender<Result<Link>>,
}

impl Line {
    pub(super) fn link(&self) -> Result<Link> {
        self.state.borrow().clone()
    }
}

impl Keeper {
    pub(super) fn new(
        settings: Builder,
        news: mpsc::Sender<News>,
    ) -> (Self, watch::Receiver<Result<Link>>) {
        let (state, watched) = watch::channel(Err(Error::Invalid("it has yet to connect".into())));
        (Self { settings, news, state }, watched)
    }

    pub(super) async fn connect(&self) -> Result<Connection> {
        let (connection, welcome) = self.settings.dial().await?;
        let tools = Vec::from_iter(self.settings.tools.iter().map(|tool| &tool.declared));
        if !tools.is_empty() {
            let declared =
                call::<Value>(&connection.link, "tools.declare", json!({ "tools": tools }));
            declared.await.map_err(of_host)?;
        }
        let _ = self.state.send(Ok(connection.link.clone()));
        self.tell(News::Connected(welcome));
        Ok(connection)
    }

    pub(super) async fn keep(self, mut connection: Connection) {
        loop {
            let mut cause = of_host(self.attend(connection).await);
            self.tell(News::Left(cause.clone()));
            let mut pause = FIRST_PAUSE;
            // The host ends the connection of a token that expires, and there may be another.
            let mut may_renew = self.settings.device.is_none();
            connection = loop {
                let is_stale =
                    std::mem::take(&mut may_renew) && cause.code() == Some(Code::Unauthorized);
                if !may_pass(&cause) && !is_stale {
                    return drop(self.state.send(Err(cause)));
                }
                let origin = self.settings.workspace.tenon.url().origin().ascii_serialization();
                let _ =
                    self.state.send(Err(Error::Unreachable { origin, cause: cause.to_string() }));
                tokio::time::sleep(pause.mul_f32(0.5 + fastrand::f32())).await;
                pause = LONGEST_PAUSE.min(2 * pause);
                match self.connect().await {
                    Ok(connection) => break connection,
                    Err(error) => cause = error,
                }
                if !may_pass(&cause) {
                    self.tell(News::Left(cause.clone()));
                }
            };
        }
    }

    /// Gives why it has ended.
    async fn attend(&self, mut connection: Connection) -> tenon_types::Error {
        let mut calls = JoinSet::new();
        loop {
            while calls.try_join_next().is_some() {}
            match connection.next().await {
                Ok(Incoming::Call(head, call)) => {
                    drop(calls.spawn(tool::serve(&self.settings.tools, &head, call)))
                }
                Ok(Incoming::Audio { sequence, sound }) => {
                    self.tell(News::Audio { sequence, sound })
                }
                Ok(Incoming::Event(head, body)) if head.line != "ping" => self.tell(News::Event {
                    name: head.line,
                    data: serde_json::from_slice(&body).unwrap_or_default(),
                }),
                Ok(_) => {}
                Err(cause) => return cause,
            }
        }
    }

    fn tell(&self, news: News) {
        let _ = self.news.try_send(news);
    }
}

/// Whether connecting again could help.
fn may_pass(error: &Error) -> bool {
    matches!(error.code(), Some(Code::Unavailable | Code::TooManyCalls | Code::Conflict))
        || matches!(
            error,
            Error::Unreachable { .. } | Error::Broken { .. } | Error::Unexpected { .. }
        )
}
