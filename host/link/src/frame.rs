//! One message on the channel: a kind, flags, a number, and what that kind carries.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use tenon_types::{Error, Result};

use crate::head::{Head, LARGEST_HEAD};

/// Every WebRTC stack carries a message of this size.
pub const LARGEST_FRAME: usize = 16 * 1024;
/// The kind, the flags and the number.
pub(crate) const PREFIX: usize = 6;
pub(crate) const HEAD_LENGTH: usize = 2;
const LAST: u8 = 1;

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Call {
        id: u32,
        head: Head,
        body: Bytes,
        is_last: bool,
    },
    Reply {
        id: u32,
        head: Head,
        body: Bytes,
        is_last: bool,
    },
    Data {
        id: u32,
        body: Bytes,
        is_last: bool,
    },
    Cancel {
        id: u32,
    },
    Credit {
        id: u32,
        bytes: u32,
    },
    Event {
        head: Head,
        body: Bytes,
    },
    /// A call that wants no reply, and may be lost.
    Note {
        head: Head,
        body: Bytes,
    },
    Audio {
        sequence: u32,
        sound: Bytes,
    },
    /// Of a later version. It is passed over.
    Other {
        kind: u8,
    },
}

impl Frame {
    pub fn decode(mut bytes: Bytes) -> Result<Self> {
        if !(PREFIX..=LARGEST_FRAME).contains(&bytes.len()) {
            return Err(Error::invalid(format!("a frame has {PREFIX} to {LARGEST_FRAME} bytes")));
        }
        let (kind, is_last, id) = (bytes.get_u8(), bytes.get_u8() & LAST != 0, bytes.get_u32());
        Ok(match kind {
            1 => Self::Call { id, head: take_head(&mut bytes)?, body: bytes, is_last },
            2 => Self::Reply { id, head: take_head(&mut bytes)?, body: bytes, is_last },
            3 => Self::Data { id, body: bytes, is_last },
            4 => Self::Cancel { id },
            5 => {
                let short = |_| Error::invalid("a credit has four bytes");
                Self::Credit { id, bytes: bytes.try_get_u32().map_err(short)? }
            }
            6 => Self::Event { head: take_head(&mut bytes)?, body: bytes },
            7 => Self::Note { head: take_head(&mut bytes)?, body: bytes },
            8 => Self::Audio { sequence: id, sound: bytes },
            kind => Self::Other { kind },
        })
    }

    /// Whether the frame that is encoded as `bytes` may be lost.
    pub fn is_lossy(bytes: &[u8]) -> bool {
        matches!(bytes.first(), Some(7 | 8))
    }

    pub fn encode(&self) -> Bytes {
        let credit;
        let (kind, is_last, number, head, body): (_, _, _, _, &[u8]) = match self {
            Self::Call { id, head, body, is_last } => (1, *is_last, *id, Some(head), body),
            Self::Reply { id, head, body, is_last } => (2, *is_last, *id, Some(head), body),
            Self::Data { id, body, is_last } => (3, *is_last, *id, None, body),
            Self::Cancel { id } => (4, false, *id, None, &[]),
            Self::Credit { id, bytes } => {
                credit = bytes.to_be_bytes();
                (5, false, *id, None, &credit)
            }
            Self::Event { head, body } => (6, false, 0, Some(head), body),
            Self::Note { head, body } => (7, false, 0, Some(head), body),
            Self::Audio { sequence, sound } => (8, false, *sequence, None, sound),
            Self::Other { kind } => (*kind, false, 0, None, &[]),
        };
        let head = head.map(Head::to_string);
        let room = PREFIX + HEAD_LENGTH + head.as_ref().map_or(0, String::len) + body.len();
        let mut bytes = BytesMut::with_capacity(room);
        bytes.put_slice(&[kind, if is_last { LAST } else { 0 }]);
        bytes.put_u32(number);
        if let Some(head) = head {
            bytes.put_u16(head.len() as u16);
            bytes.put_slice(head.as_bytes());
        }
        bytes.put_slice(body);
        bytes.freeze()
    }
}

fn take_head(bytes: &mut Bytes) -> Result<Head> {
    let length = bytes.try_get_u16().ok().map(usize::from).filter(|it| *it <= bytes.len());
    match length.ok_or_else(|| Error::invalid("a frame ends within its head"))? {
        length @ ..=LARGEST_HEAD => Head::parse(&bytes.split_to(length)),
        _ => Err(Error::invalid(format!("a head may have {LARGEST_HEAD} bytes"))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn described(frame: &Frame) -> Value {
        let text = |body: &Bytes| String::from_utf8_lossy(body).into_owned();
        let headed = |head: &Head| json!({"line": head.line, "fields": head.fields});
        match frame {
            Frame::Call { id, head, body, is_last } => {
                json!({"kind": "call", "id": id, "last": is_last, "head": headed(head), "body": text(body)})
            }
            Frame::Reply { id, head, body, is_last } => {
                json!({"kind": "reply", "id": id, "last": is_last, "head": headed(head), "body": text(body)})
            }
            Frame::Data { id, body, is_last } => {
                json!({"kind": "data", "id": id, "last": is_last, "body": text(body)})
            }
            Frame::Cancel { id } => json!({"kind": "cancel", "id": id}),
            Frame::Credit { id, bytes } => json!({"kind": "credit", "id": id, "bytes": bytes}),
            Frame::Event { head, body } => {
                json!({"kind": "event", "head": headed(head), "body": text(body)})
            }
            Frame::Note { head, body } => {
                json!({"kind": "note", "head": headed(head), "body": text(body)})
            }
            Frame::Audio { sequence, sound } => {
                json!({"kind": "audio", "sequence": sequence, "sound": hex::encode(sound)})
            }
            Frame::Other { .. } => json!({"kind": "other"}),
        }
    }

    #[test]
    fn the_published_vectors_hold() {
        let vectors: Value = include_str!("../../../docs/peer-vectors.json").parse().unwrap();
        let of = |list: &str| {
            let bytes = |it: &Value| Bytes::from(hex::decode(it["hex"].as_str().unwrap()).unwrap());
            Vec::from_iter(
                vectors[list].as_array().unwrap().iter().map(|it| (bytes(it), it.clone())),
            )
        };
        for (bytes, vector) in of("frames") {
            let frame = Frame::decode(bytes.clone()).unwrap();
            assert_eq!((described(&frame), frame.encode()), (vector["frame"].clone(), bytes));
        }
        for (bytes, vector) in of("tolerated") {
            assert_eq!(described(&Frame::decode(bytes).unwrap()), vector["frame"]);
        }
        for (bytes, vector) in of("malformed") {
            assert!(Frame::decode(bytes).is_err(), "{vector}");
        }
    }

    #[test]
    fn whatever_decodes_is_the_same_after_a_round_trip() {
        let (mut random, mut decoded) = (fastrand::Rng::with_seed(10), 0);
        for _ in 0..20_000 {
            let mut bytes =
                vec![random.u8(..10), random.u8(..), 0, 0, 0, random.u8(..), 0, random.u8(..12)];
            bytes.extend(
                (0..random.usize(..16)).map(|_| *random.choice(b"aB: \r\n\xc3\xa9").unwrap()),
            );
            bytes.truncate(random.usize(4..40));
            if let Ok(frame) = Frame::decode(bytes.into()) {
                assert_eq!(Frame::decode(frame.encode()).unwrap(), frame);
                decoded += 1;
            }
        }
        assert!(decoded > 5000);
    }
}
