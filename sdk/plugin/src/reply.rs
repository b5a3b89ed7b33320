//! What a tool returns: a value for programs, and parts for models and people.

use std::any::TypeId;

use anyhow::{Context, Result};
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use crate::bindings::exports::tenon::tool::tools::{self as wit, Output, Part};
use crate::schema::output_schema;

/// A value with text, images or files beside it.
///
/// Over MCP, text parts are shown in place of the value's JSON.
#[derive(Debug)]
#[must_use]
pub struct Reply<T = ()> {
    pub value: T,
    parts: Vec<Part>,
}

impl Reply {
    /// A reply that will have only parts.
    pub fn empty() -> Self {
        Self::new(())
    }
}

impl<T> Reply<T> {
    pub fn new(value: T) -> Self {
        Self { value, parts: Vec::new() }
    }

    /// A value that is shown as the text that its `Display` gives.
    pub fn displayed(value: T) -> Self
    where
        T: std::fmt::Display,
    {
        let text = value.to_string();
        Self::new(value).text(text)
    }

    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.parts.push(Part::Text(text.into()));
        self
    }

    pub fn media(mut self, media: Media) -> Self {
        self.parts.push(Part::Media(media.0));
        self
    }
}

/// An image, a sound or any other file.
#[derive(Debug)]
#[must_use]
pub struct Media(wit::Media);

impl Media {
    pub fn new(mime_type: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        Self(wit::Media { mime_type: mime_type.into(), data: data.into(), name: None, extra: None })
    }

    /// Gives it a file name or a URI.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.0.name = Some(name.into());
        self
    }

    /// The type of the image that starts with `head`, if it is one that model APIs take.
    pub fn image_type(head: &[u8]) -> Option<&'static str> {
        match head {
            [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
            [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
            _ => None,
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "derive `Serialize` and `JsonSchema` for it"
)]
pub trait IntoOutput {
    fn schema() -> Option<Schema>;
    fn into_output(self) -> Result<Output>;
}

impl<T: Serialize + JsonSchema + 'static> IntoOutput for T {
    fn schema() -> Option<Schema> {
        Reply::<T>::schema()
    }

    fn into_output(self) -> Result<Output> {
        Reply::new(self).into_output()
    }
}

impl<T: Serialize + JsonSchema + 'static> IntoOutput for Reply<T> {
    fn schema() -> Option<Schema> {
        has_value::<T>().then(output_schema::<T>)
    }

    fn into_output(self) -> Result<Output> {
        let value = has_value::<T>().then(|| serde_json::to_string(&self.value));
        let value = value.transpose().context("the result cannot be written as JSON")?;
        Ok(Output { value, parts: self.parts, extra: None })
    }
}

fn has_value<T: 'static>() -> bool {
    TypeId::of::<T>() != TypeId::of::<()>()
}
