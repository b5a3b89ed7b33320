//! One connection: its open calls, and what each frame means for them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tenon_types::{Code, Error, Result};
use tokio_util::sync::CancellationToken;

use crate::call::{Call, Exchange};
use crate::outbox::{Outbox, Queue, gone};
use crate::{Frame, Head, LARGEST_FRAME};

/// That each end may have open.
pub const MOST_CALLS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Host,
    Peer,
}

/// What an end can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    pub frame: usize,
    /// The bytes of one body that may be sent to it before it gives credit for more.
    pub window: usize,
}

/// What the link cannot see to by itself.
pub enum Incoming {
    Call(Head, Call),
    Event(Head, Bytes),
    Note(Head, Bytes),
    Audio { sequence: u32, sound: Bytes },
}

/// Clones share it.
#[derive(Clone)]
pub struct Link(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) queue: Queue,
    pub(crate) closed: CancellationToken,
    pub(crate) own_room: Room,
    their_room: Mutex<Room>,
    /// By who has opened them: the other end, and then this one.
    open: Mutex<[HashMap<u32, Arc<Exchange>>; 2]>,
    next_id: AtomicU32,
    end: End,
    cause: OnceLock<Error>,
}

impl Room {
    pub const USUAL: Self = Self { frame: LARGEST_FRAME, window: 64 * 1024 };
}

impl Link {
    pub fn new(end: End, own_room: Room) -> (Self, Outbox) {
        let (queue, outbox) = Queue::new();
        let shared = Shared {
            queue,
            closed: CancellationToken::new(),
            own_room,
            their_room: Mutex::new(Room::USUAL),
            open: Mutex::default(),
            next_id: AtomicU32::new(if end == End::Peer { 1 } else { 2 }),
            end,
            cause: OnceLock::new(),
        };
        (Self(Arc::new(shared)), outbox)
    }

    /// Before any call.
    pub fn set_their_room(&self, room: Room) {
        *self.0.their_room.lock() = room;
    }

    pub fn their_room(&self) -> Room {
        *self.0.their_room.lock()
    }

    /// An error means that the other end has broken the protocol, and is to be dropped.
    pub fn receive(&self, message: Bytes) -> Result<Option<Incoming>> {
        // A frame of a call that has ended may have crossed that ending.
        let find = |id: u32| self.0.open.lock()[usize::from(self.is_own(id))].get(&id).cloned();
        match Frame::decode(message)? {
            Frame::Call { id, head, body, is_last } => {
                return Ok(self.accept(id, &body, is_last)?.map(|call| Incoming::Call(head, call)));
            }
            Frame::Event { head, body } => return Ok(Some(Incoming::Event(head, body))),
            Frame::Note { head, body } => return Ok(Some(Incoming::Note(head, body))),
            Frame::Audio { sequence, sound } => {
                return Ok(Some(Incoming::Audio { sequence, sound }));
            }
            Frame::Reply { id, head, body, is_last } if let Some(call) = find(id) => {
                call.take_in(Some(head), &body, is_last)?;
            }
            Frame::Data { id, body, is_last } if let Some(call) = find(id) => {
                call.take_in(None, &body, is_last)?;
            }
            Frame::Credit { id, bytes } if let Some(call) = find(id) => call.add_credit(bytes),
            Frame::Cancel { id } if let Some(call) = find(id) => call.cancelled.cancel(),
            _ => {}
        }
        Ok(None)
    }

    /// Opens a call. Unless `is_last`, more of its body follows by [`Call::write`].
    pub async fn call(&self, head: Head, body: Bytes, is_last: bool) -> Result<Call> {
        let id = self.0.next_id.fetch_add(2, Relaxed);
        let call = self.register(id)?.ok_or_else(too_many_calls)?;
        call.begin(head, body, is_last).await.map(|()| call)
    }

    /// Fails only where it is too large for the other end.
    pub fn tell(&self, event: &str, data: &impl Serialize) -> Result<()> {
        let frame = Frame::Event { head: Head::new(event), body: json!(data).to_string().into() };
        self.check_size(&frame).map(|()| self.send_promptly(&frame))
    }

    /// Here and in the next, it gives `false` where the frame was dropped for want of room.
    pub fn note(&self, head: Head, body: Bytes) -> Result<bool> {
        head.check()?;
        self.send_or_drop(&Frame::Note { head, body })
    }

    pub fn play(&self, sequence: u32, sound: Bytes) -> Result<bool> {
        self.send_or_drop(&Frame::Audio { sequence, sound })
    }

    /// Ends every call. The first cause is the one that stays.
    pub fn close(&self, cause: Error) {
        let _ = self.0.cause.set(cause);
        self.0.closed.cancel();
    }

    pub async fn closed(&self) -> Error {
        self.0.closed.cancelled().await;
        self.cause().unwrap_or_else(gone)
    }

    pub(crate) fn cause(&self) -> Option<Error> {
        self.0.cause.get().cloned()
    }

    pub(crate) fn send_promptly(&self, frame: &Frame) {
        match self.0.queue.prompt_place() {
            Some(place) => self.0.queue.push(frame, place),
            None => self.close(Error::new(Code::Unavailable, "the other end reads nothing")),
        }
    }

    pub(crate) fn forget(&self, id: u32, exchange: &Arc<Exchange>) {
        let open = &mut self.0.open.lock()[usize::from(self.is_own(id))];
        // Its id may be another call's by now.
        if open.get(&id).is_some_and(|known| Arc::ptr_eq(known, exchange)) {
            open.remove(&id);
        }
    }

    /// The peer's calls have odd ids, and the host's even ones.
    fn is_own(&self, id: u32) -> bool {
        (id % 2 == 1) == (self.0.end == End::Peer)
    }

    fn accept(&self, id: u32, body: &[u8], is_last: bool) -> Result<Option<Call>> {
        if self.is_own(id) {
            return Err(Error::invalid("a peer's calls have odd ids, and the host's even ones"));
        }
        let Some(call) = self.register(id)? else {
            let body = json!({ "error": too_many_calls() }).to_string().into();
            self.send_promptly(&Frame::Reply { id, head: Head::new(429), body, is_last: true });
            return Ok(None);
        };
        call.exchange().take_in(None, body, is_last).map(|()| Some(call))
    }

    /// `None` where there are too many.
    fn register(&self, id: u32) -> Result<Option<Call>> {
        let is_own = self.is_own(id);
        let open = &mut self.0.open.lock()[usize::from(is_own)];
        if open.contains_key(&id) {
            return Err(Error::invalid(format!("the call {id} is open already")));
        }
        Ok((open.len() < MOST_CALLS).then(|| {
            let exchange = Arc::new(Exchange::new(self, is_own));
            open.insert(id, exchange.clone());
            Call::new(self.clone(), id, exchange)
        }))
    }

    fn send_or_drop(&self, frame: &Frame) -> Result<bool> {
        self.check_size(frame)?;
        Ok(self.0.queue.lossy_place().map(|place| self.0.queue.push(frame, place)).is_some())
    }

    fn check_size(&self, frame: &Frame) -> Result<()> {
        match self.their_room().frame {
            most if frame.encode().len() <= most => Ok(()),
            most => Err(Error::new(Code::TooLarge, format!("a frame may have {most} bytes"))),
        }
    }
}

fn too_many_calls() -> Error {
    Error::new(Code::TooManyCalls, format!("a connection may have {MOST_CALLS} calls open"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_past_a_second_is_dropped_until_some_is_taken() {
        let (link, mut outbox) = Link::new(End::Host, Room::USUAL);
        let play = |sequence: u32| link.play(sequence, Bytes::from_static(b"sound")).unwrap();
        assert!((0..50).all(play));
        assert!(!play(50));
        assert!(outbox.try_next().is_some());
        assert!(play(51));
    }
}
