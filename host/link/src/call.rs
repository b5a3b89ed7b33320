//! One call, from either side: a body each way, and the credit that paces them.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_types::limits::SizeLimit;
use tenon_types::{Code, Error, Result};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::frame::{HEAD_LENGTH, PREFIX};
use crate::{Frame, Head, Link};

/// Clones share it. Dropping the last before the reply has ended cancels it.
#[derive(Clone)]
pub struct Call(Arc<Handle>);

struct Handle {
    link: Link,
    id: u32,
    exchange: Arc<Exchange>,
}

/// The part of a call that its link writes to.
pub(crate) struct Exchange {
    pub(crate) cancelled: CancellationToken,
    is_own: bool,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    reply: Option<Head>,
    unread: BytesMut,
    has_read_all: bool,
    /// What the other end may still send, and what has been read since it was last told.
    allowed: usize,
    owed: usize,
    /// What this end may still send.
    credit: usize,
    /// The other end knows of the call, and its reply has not ended.
    is_open: bool,
}

impl Exchange {
    pub(crate) fn new(link: &Link, is_own: bool) -> Self {
        let (allowed, credit) = (link.0.own_room.window, link.their_room().window);
        let state = Mutex::new(State { allowed, credit, is_open: !is_own, ..State::default() });
        Self { cancelled: link.0.closed.child_token(), is_own, state, changed: Notify::new() }
    }

    pub(crate) fn take_in(&self, reply: Option<Head>, body: &[u8], is_last: bool) -> Result<()> {
        let mut state = self.state.lock();
        if state.has_read_all || reply.is_some() != (self.is_own && state.reply.is_none()) {
            return Err(Error::invalid("a frame has come out of its call's order"));
        }
        let excess = || Error::invalid("a body has come with no credit for it");
        state.allowed = state.allowed.checked_sub(body.len()).ok_or_else(excess)?;
        state.reply = state.reply.take().or(reply);
        state.unread.extend_from_slice(body);
        state.has_read_all = is_last;
        state.is_open &= !(self.is_own && is_last);
        self.changed.notify_waiters();
        Ok(())
    }

    pub(crate) fn add_credit(&self, bytes: u32) {
        let mut state = self.state.lock();
        state.credit = state.credit.saturating_add(bytes as usize);
        self.changed.notify_waiters();
    }
}

impl Call {
    pub(crate) fn new(link: Link, id: u32, exchange: Arc<Exchange>) -> Self {
        Self(Arc::new(Handle { link, id, exchange }))
    }

    pub(crate) fn exchange(&self) -> &Exchange {
        &self.0.exchange
    }

    /// Ends when the other end has cancelled it, or the link has closed.
    pub async fn cancelled(&self) -> Error {
        self.exchange().cancelled.cancelled().await;
        let cancelled = || Error::new(Code::Unavailable, "the other end has cancelled the call");
        self.0.link.cause().unwrap_or_else(cancelled)
    }

    /// For the caller.
    pub async fn reply_head(&self) -> Result<Head> {
        self.until(|state| state.reply.clone()).await
    }

    /// What has come of the other end's body. `None` at its end.
    pub async fn read(&self) -> Result<Option<Bytes>> {
        let Handle { link, id, .. } = &*self.0;
        let take = |state: &mut State| {
            if state.unread.is_empty() {
                return state.has_read_all.then_some(None);
            }
            state.owed += state.unread.len();
            if !state.has_read_all && state.owed >= link.0.own_room.window / 2 {
                state.allowed += state.owed;
                let bytes = std::mem::take(&mut state.owed) as u32;
                link.send_promptly(&Frame::Credit { id: *id, bytes });
            }
            Some(Some(std::mem::take(&mut state.unread).freeze()))
        };
        self.until(take).await
    }

    /// All of the other end's body, if it has all come and none has been read.
    pub fn take_whole(&self) -> Option<Bytes> {
        let mut state = self.exchange().state.lock();
        state.has_read_all.then(|| std::mem::take(&mut state.unread).freeze())
    }

    pub async fn read_all(&self, limit: SizeLimit) -> Result<Vec<u8>> {
        let mut whole = Vec::new();
        while let Some(piece) = self.read().await? {
            limit.check((whole.len() + piece.len()) as u64)?;
            whole.extend_from_slice(&piece);
        }
        Ok(whole)
    }

    /// For the caller. A failed reply becomes the error that it holds.
    pub async fn read_json<T: DeserializeOwned>(&self, limit: SizeLimit) -> Result<T> {
        let (head, body) = (self.reply_head().await?, self.read_all(limit).await?);
        let reply = tenon_types::json::parse_arguments(&body);
        if head.line.starts_with('2') {
            return tenon_types::json::typed(reply?, "the reply");
        }
        let error = reply.map_or(Value::Null, |reply| reply["error"].clone());
        let said = error["message"].as_str().map(Into::into);
        let message = said.unwrap_or_else(|| format!("it was answered with {}", head.line));
        Err(serde_json::from_value(error).unwrap_or(Error::new(Code::ToolFailed, message)))
    }

    /// For the callee. Unless `is_last`, more of the body follows by [`write`](Self::write).
    pub async fn reply(&self, head: Head, body: Bytes, is_last: bool) -> Result<()> {
        self.begin(head, body, is_last).await
    }

    /// For the callee: the whole reply, as the host's routes would give it.
    pub async fn answer(&self, outcome: Result<impl Serialize>) -> Result<()> {
        let (status, body) = match outcome {
            Ok(value) => (200, json!(value)),
            Err(error) => (error.code.status(), json!({ "error": error })),
        };
        self.reply(Head::new(status), body.to_string().into(), true).await
    }

    /// Waits for credit. What a caller writes once the reply has ended is dropped.
    pub async fn write(&self, mut body: Bytes, is_last: bool) -> Result<()> {
        let (id, most) = (self.0.id, self.0.link.their_room().frame - PREFIX);
        loop {
            let take = |state: &mut State| match state.credit.min(most).min(body.len()) {
                _ if !state.is_open => Some(None),
                0 if !body.is_empty() => None,
                length => {
                    state.credit -= length;
                    Some(Some(length))
                }
            };
            let Some(length) = self.until(take).await? else { return Ok(()) };
            let piece = body.split_to(length);
            let is_last = is_last && body.is_empty();
            if is_last || !piece.is_empty() {
                self.send(&Frame::Data { id, body: piece, is_last }, is_last).await?;
            }
            if body.is_empty() {
                return Ok(());
            }
        }
    }

    pub(crate) async fn begin(&self, head: Head, mut body: Bytes, is_last: bool) -> Result<()> {
        let (id, room) = (self.0.id, self.0.link.their_room());
        let too_large =
            || Error::new(Code::TooLarge, "the head is larger than the other end's frames");
        let most =
            room.frame.checked_sub(PREFIX + HEAD_LENGTH + head.check()?).ok_or_else(too_large)?;
        let first = body.split_to(most.min(room.window).min(body.len()));
        self.exchange().state.lock().credit -= first.len();
        let is_whole = is_last && body.is_empty();
        let frame = match self.exchange().is_own {
            true => Frame::Call { id, head, body: first, is_last: is_whole },
            false => Frame::Reply { id, head, body: first, is_last: is_whole },
        };
        self.send(&frame, is_whole).await?;
        if body.is_empty() { Ok(()) } else { self.write(body, is_last).await }
    }

    async fn send(&self, frame: &Frame, is_last: bool) -> Result<()> {
        let Handle { link, id, exchange } = &*self.0;
        let place = tokio::select! {
            biased;
            cause = self.cancelled() => return Err(cause),
            place = link.0.queue.patient_place() => place?,
        };
        if matches!(frame, Frame::Call { .. }) {
            exchange.state.lock().is_open = true;
        } else if is_last && !exchange.is_own {
            // First, since the caller may open another as soon as it has this frame.
            exchange.state.lock().is_open = false;
            link.forget(*id, exchange);
        }
        link.0.queue.push(frame, place);
        Ok(())
    }

    /// What has arrived is given even if the call has been cancelled since.
    async fn until<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> Result<T> {
        let exchange = self.exchange();
        loop {
            let (changed, was_cancelled) =
                (exchange.changed.notified(), exchange.cancelled.is_cancelled());
            if let Some(found) = look(&mut exchange.state.lock()) {
                return Ok(found);
            }
            if was_cancelled {
                return Err(self.cancelled().await);
            }
            exchange.cancelled.run_until_cancelled(changed).await;
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.link.forget(self.id, &self.exchange);
        if self.exchange.state.lock().is_open && !self.exchange.cancelled.is_cancelled() {
            self.link.send_promptly(&Frame::Cancel { id: self.id });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{End, Incoming, Outbox, Room};

    const ANY: SizeLimit = SizeLimit { what: "it", bytes: u64::MAX, flag: None };

    /// Each call that `to` gets is echoed as it comes.
    async fn carry(mut from: Outbox, to: Link) {
        while let Some(message) = from.next().await {
            assert!(message.len() <= to.0.own_room.frame);
            if let Some(Incoming::Call(_, call)) = to.receive(message).unwrap() {
                tokio::spawn(async move {
                    call.reply(Head::new(200), Bytes::new(), false).await?;
                    while let Some(piece) = call.read().await? {
                        call.write(piece, false).await?;
                    }
                    call.write(Bytes::new(), true).await
                });
            }
        }
    }

    #[tokio::test]
    async fn bodies_of_any_size_pass_whole_through_any_frame_and_window() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..40 {
            let rooms = [(); 2]
                .map(|()| Room { frame: random.usize(32..2000), window: random.usize(2..5000) });
            let [(peer, up), (host, down)] =
                [Link::new(End::Peer, rooms[0]), Link::new(End::Host, rooms[1])];
            peer.set_their_room(rooms[1]);
            host.set_their_room(rooms[0]);
            tokio::spawn(carry(up, host.clone()));
            tokio::spawn(carry(down, peer.clone()));
            let echo = |link: &Link| {
                let body = Bytes::from_iter((0..random.usize(..9000)).map(|_| random.u8(..)));
                let link = link.clone();
                async move {
                    let call = link.call(Head::new("echo"), Bytes::new(), false).await.unwrap();
                    let (written, read) =
                        tokio::join!(call.write(body.clone(), true), call.read_all(ANY));
                    assert!(written.is_ok() && read.unwrap() == body);
                }
            };
            futures::future::join_all([&peer, &host, &peer, &host].map(echo)).await;
        }
    }
}
