//! The types of [`Transcribe`](crate::Transcribe).

use serde_json::Value;

pub use crate::bindings::transcribe::exports::tenon::provider::transcribe::{
    Reply, Request, Segment,
};
use crate::json::Lenient;

/// From an object with `start`, `end` and `text`.
impl From<&Value> for Segment {
    fn from(segment: &Value) -> Self {
        let seconds = |key: &str| segment[key].as_f64().unwrap_or_default();
        Self { start: seconds("start"), end: seconds("end"), text: segment["text"].text().into() }
    }
}
