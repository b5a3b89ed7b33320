//! Write model providers for Tenon.
//!
//! A provider implements any of [`Chat`], [`Embed`], [`Transcribe`] and [`Speak`], and names each
//! in its macro, such as [`export_chat!`]. Built as a `cdylib` for `wasm32-wasip2`, it exports those
//! interfaces of `tenon:provider` and no other.
//!
//! A call sends one [`Post`]. A [`Decoder`] reads the JSON documents of the response, however they
//! are framed, into an [`Answer`], which keeps the reply and gives the events for the sink.
//! Decoders touch no network, so [`testing`] runs them natively.

mod answer;
mod bindings;
pub mod chat;
mod decode;
pub mod embed;
mod exports;
mod failure;
pub mod framing;
pub mod json;
mod media;
pub mod openai;
mod options;
mod post;
mod retry;
pub mod schema;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
pub mod transcribe;

pub use tenon_plugin_base::{http, manifest};

pub use crate::answer::{Answer, Slot};
pub use crate::bindings::types::{
    CallPiece, CallStart, Endpoint, Event, Failure, FailureKind, Media, Sink, Usage,
};
pub use crate::decode::{Decoder, Ending, Flow, decode};
pub use crate::exports::{Chat, Embed, Speak, Transcribe};
pub use crate::media::from_base64;
pub use crate::options::Options;
pub use crate::post::{Post, Response};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The types of [`Speak`].
pub mod speak {
    pub use crate::bindings::speak::exports::tenon::provider::speak::{Reply, Request};
}

/// What the export macros refer to.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings::{chat, embed, speak, transcribe};
    pub use crate::exports::Exported;
}
