//! The messages of a Connect stream: a byte of flags, a length, and that much JSON.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_linux::api::{self, garbled};
use tenon_plugin_sandbox::driver::{Failure, Result};

const MESSAGE: u8 = 0;
const END_OF_STREAM: u8 = 2;
const LARGEST: u32 = 16 << 20;

pub(crate) fn frame(message: &Value) -> Vec<u8> {
    let text = message.to_string();
    [&[MESSAGE][..], &(text.len() as u32).to_be_bytes(), text.as_bytes()].concat()
}

/// Gives nothing at a stream's orderly end.
pub(crate) fn next<T: DeserializeOwned>(stream: &mut impl Read) -> Result<Option<T>> {
    let mut head = [0; 5];
    stream.read_exact(&mut head).map_err(garbled)?;
    let [flags, length @ ..] = head;
    let length = u32::from_be_bytes(length);
    if length > LARGEST {
        return Err(garbled(format!("a message has {length} bytes")));
    }
    let body = stream.take(length.into());
    match flags {
        MESSAGE => api::json(body).map(Some),
        END_OF_STREAM => match api::json::<Value>(body)?.get("error") {
            None => Ok(None),
            Some(error) => {
                let why = error["message"].as_str().or(error["code"].as_str()).unwrap_or_default();
                Err(Failure::unavailable(format!("E2B could not run the script: {why}")))
            }
        },
        _ => Err(garbled(format!("a message has the flags {flags}"))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn end(trailer: &Value) -> Vec<u8> {
        [&[END_OF_STREAM], &frame(trailer)[1..]].concat()
    }

    fn read(mut stream: &[u8]) -> Result<Vec<Value>> {
        std::iter::from_fn(|| next(&mut stream).transpose()).collect()
    }

    #[test]
    fn a_whole_stream_gives_its_messages_and_a_cut_one_fails() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let messages = Vec::from_iter((0..random.usize(..5)).map(|_| {
                json!({ "text": String::from_iter((0..random.usize(..300)).map(|_| random.char(..))) })
            }));
            let stream = Vec::from_iter(messages.iter().flat_map(frame).chain(end(&json!({}))));
            assert_eq!(read(&stream).unwrap(), messages);
            assert!(read(&stream[..random.usize(..stream.len())]).is_err());
        }
    }

    #[test]
    fn a_failure_names_its_cause() {
        let failed = end(&json!({ "error": { "code": "not_found", "message": "no /bin/sh" } }));
        assert!(read(&failed).unwrap_err().message.contains("no /bin/sh"));
        assert!(read(&[0, 255, 0, 0, 0]).unwrap_err().message.contains("4278190080 bytes"));
    }
}
