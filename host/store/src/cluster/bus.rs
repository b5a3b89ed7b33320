//! Notices and questions between nodes, as sealed JSON over NATS. Any of them may be lost.

use std::sync::Arc;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, Event, Request, RequestErrorKind, Subject};
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenon_types::{Error, Result};
use tokio::sync::{Notify, mpsc};

use super::Server;
use super::seal::Seal;
use crate::Blobs;
use crate::blobs::Bucket;

/// Past it, notices are dropped.
const OUTBOX: usize = 8192;
/// A longer message goes through the bucket. NATS takes 1 MiB, unless it is set up otherwise.
const LONGEST: usize = 512 * 1024;
/// Ends what the seal holds, where that is the name of a parcel. JSON never ends so.
const PARCEL: u8 = 0;

pub(super) struct Connection {
    client: Client,
    broke: Arc<Notify>,
}

#[derive(Clone)]
pub struct Bus {
    line: Arc<Line>,
    outbox: mpsc::Sender<(String, Vec<u8>)>,
}

struct Line {
    client: Client,
    broke: Arc<Notify>,
    seal: Seal,
    bucket: Bucket,
}

/// A notice, or a question that waits for [`answer`](Self::answer).
pub struct Inquiry {
    line: Arc<Line>,
    /// The one that is listened to, and not the one that the server claims.
    subject: Subject,
    sealed: Bytes,
    reply: Option<Subject>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unanswered {
    /// The other node has not got it, so it can be asked again.
    NotSent,
    Lost,
}

pub(super) async fn connect(servers: &[Server]) -> Result<Connection> {
    let broke = Arc::new(Notify::new());
    let told = broke.clone();
    let note = move |event| {
        if matches!(event, Event::Disconnected) {
            tracing::warn!("the connection to NATS is lost");
            told.notify_waiters();
        }
        std::future::ready(())
    };
    let options = ConnectOptions::new()
        .name("tenon")
        .no_echo()
        .ping_interval(Duration::from_secs(10))
        .reconnect_delay_callback(|tries| Duration::from_millis(50 * tries.min(10) as u64))
        .event_callback(note);
    let options = match servers.iter().find_map(Server::credentials) {
        Some((token, password)) if password.is_empty() => options.token(token),
        Some((user, password)) => options.user_and_password(user, password),
        None => options,
    };
    let origins: Vec<String> = servers.iter().map(Server::origin).collect();
    let client = options.connect(&origins[..]).await.map_err(|cause| {
        Error::internal(format_args!("reach NATS at {}", origins.join(", ")), cause)
            .hint("check --nats, and that nats-server is running there")
    })?;
    Ok(Connection { client, broke })
}

impl Bus {
    pub(super) fn new(
        Connection { client, broke }: Connection,
        seal: Seal,
        bucket: Bucket,
    ) -> Self {
        let line = Arc::new(Line { client, broke, seal, bucket });
        let (outbox, mut waiting) = mpsc::channel::<(String, Vec<u8>)>(OUTBOX);
        let sender = line.clone();
        tokio::spawn(async move {
            while let Some((subject, json)) = waiting.recv().await {
                sender.publish(subject.as_str().into(), &subject, json).await;
            }
        });
        Self { line, outbox }
    }

    pub fn is_connected(&self) -> bool {
        self.line.is_connected()
    }

    /// To the other nodes that listen to `topic`, in the order of telling.
    pub fn tell(&self, topic: &str, notice: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(notice) {
            let _ = self.outbox.try_send((self.line.subject(topic), json));
        }
    }

    pub async fn listen(&self, topic: &str) -> Result<BoxStream<'static, Inquiry>> {
        let (line, subject) = (self.line.clone(), Subject::from(self.line.subject(topic)));
        let messages = line.client.subscribe(subject.clone()).await;
        let messages = messages.map_err(|cause| Error::internal("listen on NATS", cause))?;
        let inquiry = move |it: async_nats::Message| Inquiry {
            line: line.clone(),
            subject: subject.clone(),
            sealed: it.payload,
            reply: it.reply,
        };
        Ok(messages.map(inquiry).boxed())
    }

    /// It waits for as long as its caller does, unless the connection breaks.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        topic: &str,
        question: &impl Serialize,
    ) -> Result<T, Unanswered> {
        let (line, subject) = (&self.line, self.line.subject(topic));
        let broke = line.broke.notified();
        let json = serde_json::to_vec(question).ok().filter(|_| line.is_connected());
        let sealed = line.wrap(&subject, json.ok_or(Unanswered::NotSent)?).await;
        let sealed = sealed.map_err(|_| Unanswered::NotSent)?;
        let purpose = Seal::answer_to(&sealed);
        let request = Request::new().payload(sealed).timeout(None).inbox(line.client.new_inbox());
        let reply = tokio::select! {
            reply = line.client.send_request(subject, request) => reply,
            () = broke => return Err(Unanswered::Lost),
        };
        match reply {
            Ok(reply) => line.unwrap(&purpose, &reply.payload).await.ok_or(Unanswered::Lost),
            Err(error) if error.kind() == RequestErrorKind::NoResponders => {
                Err(Unanswered::NotSent)
            }
            Err(_) => Err(Unanswered::Lost),
        }
    }
}

impl Inquiry {
    /// `None` where it is forged, or of a kind that only a later release knows.
    pub async fn read<T: DeserializeOwned>(&self) -> Option<T> {
        self.line.unwrap(&self.subject, &self.sealed).await
    }

    pub async fn answer(self, answer: &impl Serialize) {
        if let (Some(reply), Ok(json)) = (self.reply, serde_json::to_vec(answer)) {
            self.line.publish(reply, &Seal::answer_to(&self.sealed), json).await;
        }
    }
}

impl Line {
    fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    fn subject(&self, topic: &str) -> String {
        format!("tenon.{}.{topic}", self.seal.id)
    }

    fn parcels(&self) -> Blobs {
        self.bucket.blobs(crate::blobs::PARCELS)
    }

    /// What waited out an outage would only mislead.
    async fn publish(&self, subject: Subject, purpose: &str, json: Vec<u8>) {
        if self.is_connected()
            && let Ok(sealed) = self.wrap(purpose, json).await
        {
            let _ = self.client.publish(subject, sealed).await;
        }
    }

    async fn wrap(&self, purpose: &str, json: Vec<u8>) -> Result<Bytes> {
        let sealed = Bytes::from(self.seal.close(purpose, json)?);
        if sealed.len() <= LONGEST.min(self.client.max_payload()) {
            return Ok(sealed);
        }
        let name = super::new_id()?;
        self.parcels().put_as(&name, sealed).await?;
        self.seal.close(purpose, [name.as_bytes(), &[PARCEL]].concat()).map(Into::into)
    }

    async fn unwrap<T: DeserializeOwned>(&self, purpose: &str, sealed: &[u8]) -> Option<T> {
        let mut json = self.seal.open(purpose, sealed)?;
        if let [name @ .., PARCEL] = &json[..] {
            let parcel = self.parcels().read(str::from_utf8(name).ok()?).await.ok()?;
            json = self.seal.open(purpose, &parcel)?;
        }
        serde_json::from_slice(&json).ok()
    }
}
