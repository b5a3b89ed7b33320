//! A peer that sends and reads frames one by one, so that a test can also send wrong ones.

use std::collections::VecDeque;
use std::net::TcpStream;
use std::time::Duration;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use bytes::Bytes;
use serde_json::{Value, json};
use tenon_link::{Frame, Head};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::harness::{Host, assert_mentions};

pub(crate) struct Key(Ed25519KeyPair);

pub(crate) struct Peer {
    pub(super) socket: WebSocket<TcpStream>,
    pub(super) nonce: String,
    /// Frames that were read on the way to another.
    pub(super) passed: VecDeque<Frame>,
    next_id: u32,
}

impl Key {
    pub(super) fn new(seed: u8) -> Self {
        Self(Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap())
    }

    pub(super) fn public(&self) -> String {
        hex::encode(self.0.public_key())
    }

    pub(super) fn sign(&self, text: &str) -> Vec<u8> {
        self.0.sign(text.as_bytes()).as_ref().into()
    }

    pub(super) fn hello(&self, workspace: &str, nonce: &str, mut more: Value) -> Value {
        let signature = self.sign(&format!("tenon-device-1\n{workspace}\n{nonce}\nwebsocket"));
        (more["key"], more["signature"]) = (self.public().into(), hex::encode(signature).into());
        more
    }
}

impl Peer {
    /// It has had the challenge.
    pub(super) fn open(host: &Host, workspace: &str) -> Self {
        let address = host.url.trim_start_matches("http://");
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.set_nodelay(true).unwrap();
        let url = format!("ws://{address}/v1/workspaces/{workspace}/peers/websocket");
        let socket = tungstenite::client(url, stream).unwrap().0;
        let mut peer = Self { socket, nonce: String::new(), passed: VecDeque::new(), next_id: 1 };
        peer.nonce = peer.event("challenge")["nonce"].as_str().unwrap().into();
        peer
    }

    /// It has said hello, with `more` in it.
    pub(super) fn greeting(host: &Host, key: &Key, more: Value) -> Self {
        let mut peer = Self::open(host, "default");
        peer.tell("hello", key.hello("default", &peer.nonce, more));
        peer
    }

    /// Adds it with those flags, and connects.
    pub(crate) fn device(host: &Host, seed: u8, flags: &str) -> Self {
        host.run(&format!("device add {} {flags}", Key::new(seed).public())).ok();
        Self::again(host, seed)
    }

    pub(crate) fn again(host: &Host, seed: u8) -> Self {
        loop {
            let mut peer = Self::greeting(host, &Key::new(seed), json!({}));
            let Frame::Event { head, body } = peer.next(|frame| Some(frame.clone())) else {
                continue;
            };
            if head.line == "welcome" {
                return peer;
            }
            assert_mentions(&String::from_utf8_lossy(&body), &["old data is being deleted"]);
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    pub(super) fn page(host: &Host, token: &str, mut more: Value) -> Self {
        let mut peer = Self::open(host, "default");
        more["token"] = token.into();
        peer.tell("hello", more);
        peer.event("welcome");
        peer
    }

    pub(super) fn send(&mut self, frame: &Frame) {
        self.socket.send(Message::Binary(frame.encode())).unwrap();
    }

    pub(super) fn tell(&mut self, event: &str, data: Value) {
        self.send(&Frame::Event { head: Head::new(event), body: data.to_string().into() });
    }

    /// Gives the call's id.
    pub(crate) fn begin(&mut self, head: Head, body: impl Into<Bytes>, is_last: bool) -> u32 {
        let id = self.next_id;
        self.next_id += 2;
        self.send(&Frame::Call { id, head, body: body.into(), is_last });
        id
    }

    /// The first frame that `pick` takes.
    #[track_caller]
    pub(super) fn next<T>(&mut self, pick: impl Fn(&Frame) -> Option<T>) -> T {
        if let Some(place) = self.passed.iter().position(|frame| pick(frame).is_some()) {
            return pick(&self.passed.remove(place).unwrap()).unwrap();
        }
        loop {
            let message = self
                .socket
                .read()
                .unwrap_or_else(|it| panic!("{it} after {:?}", self.passed.back()));
            if let Message::Binary(bytes) = message {
                let frame = Frame::decode(bytes).unwrap();
                match pick(&frame) {
                    Some(picked) => return picked,
                    None => self.passed.push_back(frame),
                }
            }
        }
    }

    #[track_caller]
    pub(super) fn event(&mut self, name: &str) -> Value {
        self.next(|frame| match frame {
            Frame::Event { head, body } if head.line == name => serde_json::from_slice(body).ok(),
            _ => None,
        })
    }

    #[track_caller]
    pub(super) fn is_dismissed(&mut self, code: &str, saying: &str) {
        assert_mentions(&self.event("goodbye").to_string(), &[code, saying]);
    }

    /// The next piece of a reply: its head if it has one, its bytes, and whether it is the last.
    #[track_caller]
    pub(super) fn piece(&mut self, call: u32) -> (Option<Head>, Bytes, bool) {
        self.next(|frame| match frame.clone() {
            Frame::Reply { id, head, body, is_last } if id == call => {
                Some((Some(head), body, is_last))
            }
            Frame::Data { id, body, is_last } if id == call => Some((None, body, is_last)),
            _ => None,
        })
    }

    /// Gives credit as it reads.
    #[track_caller]
    pub(crate) fn reply(&mut self, id: u32) -> (Head, Vec<u8>) {
        let (head, mut piece, mut is_last) = self.piece(id);
        let mut body = piece.to_vec();
        while !is_last {
            self.send(&Frame::Credit { id, bytes: piece.len() as u32 });
            (_, piece, is_last) = self.piece(id);
            body.extend(&piece);
        }
        (head.unwrap(), body)
    }

    /// Gives the status, and the JSON.
    #[track_caller]
    pub(crate) fn call(&mut self, method: &str, body: Value) -> (u16, Value) {
        let id = self.begin(Head::new(method), body.to_string(), true);
        let (head, body) = self.reply(id);
        (head.line.parse().unwrap(), serde_json::from_slice(&body).unwrap_or_default())
    }

    #[track_caller]
    pub(crate) fn ok(&mut self, method: &str, body: Value) -> Value {
        let (status, reply) = self.call(method, body);
        assert!((200..300).contains(&status), "{status} {reply}");
        reply
    }

    #[track_caller]
    pub(crate) fn fails(&mut self, method: &str, body: Value, status: u16, saying: &str) {
        let (given, reply) = self.call(method, body);
        assert!(given == status && reply.to_string().contains(saying), "{given} {reply}");
    }

    /// Waits for a call of the host's. Gives its id, its method and its arguments.
    #[track_caller]
    pub(super) fn asked(&mut self) -> (u32, String, Value) {
        self.next(|frame| match frame {
            Frame::Call { id, head, body, .. } => {
                Some((*id, head.line.clone(), serde_json::from_slice(body).unwrap()))
            }
            _ => None,
        })
    }

    pub(super) fn answer(&mut self, id: u32, status: u16, body: Value) {
        self.send(&Frame::Reply {
            id,
            head: Head::new(status),
            body: body.to_string().into(),
            is_last: true,
        });
    }

    /// Has its agent take those steps, and gives the thread's path.
    #[track_caller]
    pub(super) fn begin_thread(&mut self, steps: Value) -> String {
        let thread =
            self.ok("POST threads", json!({"agent": "a", "message": {"text": steps.to_string()}}));
        format!("threads/{}", thread["id"].as_str().unwrap())
    }

    /// The thread's messages as text, once its run has ended.
    #[track_caller]
    pub(super) fn settled(&mut self, thread: &str) -> String {
        let get = format!("GET {thread}");
        crate::harness::wait_for("the run to end", || {
            self.ok(&get, json!({}))["run"]["status"] != "running"
        });
        self.ok(&format!("{get}/messages"), json!({})).to_string()
    }
}
