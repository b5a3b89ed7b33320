//! Its key, and the way from a request to the welcome.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use reqwest::{Method, header};
use serde_json::json;
use tenon_link::websocket::{Carrier, generate_key};
use tenon_link::{End, Incoming, Link, Room};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::peer::{Challenge, Hello, OVER_WEBSOCKET, PairingCode, Welcome, signed_text};
use tenon_types::{Error, Result, json, random};
use tokio::sync::{mpsc, watch};

use super::{Connection, Gadget};
use crate::{input, keys};

const KEY_FILE: SizeLimit = SizeLimit { what: "a device's key", bytes: KIB, flag: None };
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Identity {
    key: Ed25519KeyPair,
    name: String,
    registration: Option<String>,
}

impl Identity {
    /// The file holds the key's seed, in hex.
    pub(super) fn at(path: &Path, name: String, registration: Option<String>) -> Result<Self> {
        let shown = path.to_string_lossy();
        match keys::write_new(path, &format!("{}\n", hex::encode(random::<32>()?)), 0o600) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                return Err(Error::invalid(format!("cannot write {shown}: {cause}")));
            }
            _ => {}
        }
        let seed =
            hex::decode(input::text(&shown, KEY_FILE)?.trim()).ok().filter(|it| it.len() == 32);
        let key = seed.and_then(|seed| Ed25519KeyPair::from_seed_unchecked(&seed).ok());
        let key = key.ok_or_else(|| {
            Error::invalid(format!("{shown} is not a device's key, which is 64 hex digits"))
        })?;
        Ok(Self { key, name, registration })
    }

    fn hello(&self, workspace: &str, nonce: &str) -> Result<Hello> {
        let signature = self.key.sign(signed_text(workspace, nonce, OVER_WEBSOCKET).as_bytes());
        Ok(Hello {
            key: Some(hex::encode(self.key.public_key()).parse()?),
            signature: Some(hex::encode(signature)),
            registration: self.registration.clone().map(Into::into),
            pair: true,
            name: Some(self.name.clone()),
            ..Hello::default()
        })
    }
}

impl Gadget {
    pub(super) async fn join(&self) -> Result<(Connection, Welcome)> {
        let (mut connection, workspace) = (self.open().await?, &self.client.workspace);
        loop {
            let Incoming::Event(head, body) = connection.next().await? else { continue };
            let data = json::parse_arguments(&body)?;
            match &*head.line {
                "challenge" => {
                    let Challenge { nonce } = json::typed(data, "the challenge")?;
                    connection.link.tell("hello", &self.identity.hello(workspace, &nonce)?)?;
                }
                "pairing" => {
                    let PairingCode { code, .. } = json::typed(data, "the code")?;
                    let words =
                        || format!("Waiting for `tenon device pair {code}{}`", workspace.flag());
                    self.tell("pairing", json!({ "code": code }), words);
                }
                "welcome" => return Ok((connection, json::typed(data, "the welcome")?)),
                _ => {}
            }
        }
    }

    async fn open(&self) -> Result<Connection> {
        let request = (self.client.in_workspace(Method::GET, &["peers", "websocket"]))
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, 13)
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let upgraded = self.client.send(request).await?.upgrade().await;
        let upgraded = upgraded.map_err(|cause| self.client.unreachable(&cause))?;
        let ((link, outbox), (arrivals, incoming)) =
            (Link::new(End::Peer, Room::USUAL), mpsc::channel(256));
        let patience = watch::channel(PATIENCE).1;
        let carrier =
            Carrier { end: End::Peer, link: link.clone(), outbox, incoming: arrivals, patience };
        tokio::spawn(carrier.carry(upgraded));
        Ok(Connection { link, incoming })
    }
}
