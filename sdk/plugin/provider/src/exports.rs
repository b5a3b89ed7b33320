//! One trait and one macro for each interface of the contract.

use std::marker::PhantomData;

use crate::{Endpoint, Result, Sink, bindings, chat, embed, speak, transcribe};

/// Continues a conversation.
pub trait Chat {
    fn chat(endpoint: Endpoint, request: chat::Request, sink: &Sink) -> Result<chat::Reply>;
}

/// Turns texts into vectors.
pub trait Embed {
    fn embed(endpoint: Endpoint, request: embed::Request) -> Result<embed::Reply>;
}

/// Turns speech into text.
pub trait Transcribe {
    fn transcribe(
        endpoint: Endpoint,
        request: transcribe::Request,
        sink: &Sink,
    ) -> Result<transcribe::Reply>;
}

/// Turns text into speech, which goes to the sink.
pub trait Speak {
    fn speak(endpoint: Endpoint, request: speak::Request, sink: &Sink) -> Result<speak::Reply>;
}

/// Exports a type's [`Chat`].
#[macro_export]
macro_rules! export_chat {
    ($provider:ty) => {
        $crate::__export!(chat, $provider);
    };
}

/// Exports a type's [`Embed`].
#[macro_export]
macro_rules! export_embed {
    ($provider:ty) => {
        $crate::__export!(embed, $provider);
    };
}

/// Exports a type's [`Transcribe`].
#[macro_export]
macro_rules! export_transcribe {
    ($provider:ty) => {
        $crate::__export!(transcribe, $provider);
    };
}

/// Exports a type's [`Speak`].
#[macro_export]
macro_rules! export_speak {
    ($provider:ty) => {
        $crate::__export!(speak, $provider);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($world:ident, $provider:ty) => {
        // Native linkers refuse the names of these exports, and unit tests do not need them.
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::__private::Exported<$provider>;
    $crate::__private::$world::export!(Exported with_types_in $crate::__private::$world);
        };
    };
}

/// A provider in the terms of the generated code.
pub struct Exported<P>(PhantomData<P>);

impl<P: Chat> bindings::chat::exports::tenon::provider::chat::Guest for Exported<P> {
    fn chat(endpoint: Endpoint, request: chat::Request, sink: &Sink) -> Result<chat::Reply> {
        P::chat(endpoint, request, sink)
    }
}

impl<P: Embed> bindings::embed::exports::tenon::provider::embed::Guest for Exported<P> {
    fn embed(endpoint: Endpoint, request: embed::Request) -> Result<embed::Reply> {
        P::embed(endpoint, request)
    }
}

impl<P: Transcribe> bindings::transcribe::exports::tenon::provider::transcribe::Guest
    for Exported<P>
{
    fn transcribe(
        endpoint: Endpoint,
        request: transcribe::Request,
        sink: &Sink,
    ) -> Result<transcribe::Reply> {
        P::transcribe(endpoint, request, sink)
    }
}

impl<P: Speak> bindings::speak::exports::tenon::provider::speak::Guest for Exported<P> {
    fn speak(endpoint: Endpoint, request: speak::Request, sink: &Sink) -> Result<speak::Reply> {
        P::speak(endpoint, request, sink)
    }
}
