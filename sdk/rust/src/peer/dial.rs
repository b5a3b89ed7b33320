//! From a request to the welcome.

use std::time::Duration;

use reqwest::{Method, header};
use tenon_link::websocket::generate_key;
use tenon_link::{Carrier, End, Incoming, Link, Room};
use tenon_types::peer::{Challenge, Hello, OVER_WEBSOCKET, Welcome, signed_text};
use tenon_types::{Code, json};
use tokio::sync::{mpsc, watch};

use super::{Builder, Transport, of_host};
use crate::{Error, Request, Result};

const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it ends it.
pub(super) struct Connection {
    pub(super) link: Link,
    incoming: mpsc::Receiver<Incoming>,
}

impl Builder {
    /// A token that is refused is replaced, once.
    pub(super) async fn dial(&self) -> Result<(Connection, Welcome)> {
        if self.device.is_some() {
            return self.greet().await;
        }
        let token = &self.workspace.tenon.0.settings.token;
        let used = token.header().await?;
        match self.greet().await {
            Err(error)
                if error.code() == Some(Code::Unauthorized)
                    && token.discard(used.as_ref()).await =>
            {
                self.greet().await
            }
            outcome => outcome,
        }
    }

    async fn greet(&self) -> Result<(Connection, Welcome)> {
        let ((link, outbox), (arrivals, incoming)) =
            (Link::new(End::Peer, Room::USUAL), mpsc::channel(256));
        let patience = watch::channel(PATIENCE).1;
        let carrier =
            Carrier { end: End::Peer, link: link.clone(), outbox, incoming: arrivals, patience };
        let mut connection = Connection { link, incoming };
        let binding = match self.transport {
            Transport::WebSocket => self.open_websocket(carrier).await?,
            #[cfg(feature = "webrtc")]
            transport => self.open_webrtc(carrier, transport == Transport::WebRtcWithTrack).await?,
        };
        let exchange = async {
            loop {
                let Incoming::Event(head, body) = connection.next().await? else { continue };
                let data = json::parse_arguments(&body)?;
                match &*head.line {
                    "challenge" => {
                        let Challenge { nonce } = json::typed(data, "the challenge")?;
                        connection.link.tell("hello", &self.hello(&nonce, &binding))?;
                    }
                    "pairing" => (self.on_code)(json::typed(data, "the code")?),
                    "welcome" => return json::typed(data, "the welcome"),
                    _ => {}
                }
            }
        };
        let welcome = exchange.await.map_err(of_host)?;
        Ok((connection, welcome))
    }

    fn request(&self, method: Method, transport: &str) -> Request {
        self.workspace.request(method, &["peers", transport]).with_token(self.device.is_none())
    }

    /// A token has gone with the request.
    fn hello(&self, nonce: &str, binding: &str) -> Hello {
        let Some(device) = &self.device else { return Hello::default() };
        let signature = (device.sign)(signed_text(&self.workspace.name, nonce, binding).as_bytes());
        Hello {
            key: Some(device.key),
            signature: Some(hex::encode(signature)),
            registration: device.registration.clone().map(Into::into),
            pair: true,
            name: device.name.clone(),
            ..Hello::default()
        }
    }

    /// Here and in the next, it gives what a device's signature is bound to.
    async fn open_websocket(&self, carrier: Carrier) -> Result<String> {
        let request = (self.request(Method::GET, "websocket"))
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, 13)
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let upgraded = request.send().await?.upgrade().await;
        let broken = |error| Error::of_transport(self.workspace.tenon.url(), &error);
        tokio::spawn(carrier.on_websocket(upgraded.map_err(broken)?));
        Ok(OVER_WEBSOCKET.into())
    }

    #[cfg(feature = "webrtc")]
    async fn open_webrtc(&self, carrier: Carrier, has_track: bool) -> Result<String> {
        let (mut connection, offer) =
            tenon_link::webrtc::Connection::offer(has_track).map_err(of_host)?;
        let request = self.request(Method::POST, "webrtc");
        let answer = request
            .header(header::CONTENT_TYPE, "application/sdp")
            .body(offer.clone())
            .bytes()
            .await?;
        let unreachable = |cause| Error::Unreachable {
            origin: self.workspace.tenon.url().origin().ascii_serialization(),
            cause: format!("it has answered the offer, but UDP does not get through: {cause}"),
        };
        let socket =
            connection.accept(&String::from_utf8_lossy(&answer)).await.map_err(unreachable)?;
        tokio::spawn(carrier.on_webrtc(connection.open(socket).await.map_err(unreachable)?));
        Ok(tenon_types::peer::over_webrtc(offer.as_bytes(), &answer))
    }
}

impl Connection {
    pub(super) async fn next(&mut self) -> tenon_types::Result<Incoming> {
        match self.incoming.recv().await {
            Some(news) => Ok(news),
            None => Err(self.link.closed().await),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.link.close(tenon_types::Error::new(
            Code::Unavailable,
            "this end has closed the connection",
        ));
    }
}
