//! A call that takes several requests, between which the server leaves its state with the client.

use std::time::Duration;
use std::{fmt, thread};

use serde_json::Value;
use tenon_plugin::{Result, bail};

use crate::message::Raw;

const MOST_ROUNDS: u32 = 20;
/// Each pause is longer by this, since a server may be putting the call off for its load.
const PAUSE_STEP: Duration = Duration::from_millis(50);

/// An `input_required` that asks for nothing but its `requestState` back.
#[derive(Debug)]
pub(crate) struct Unfinished(pub(crate) String);

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the server asks for the request again, which it may do only for a call")
    }
}

impl std::error::Error for Unfinished {}

/// `send` sends `tools/call` with the parameters that it is given.
pub(crate) fn finish(mut params: Value, send: impl Fn(Value) -> Result<Raw>) -> Result<Raw> {
    for round in 0..MOST_ROUNDS {
        if round > 0 {
            thread::sleep(PAUSE_STEP * round);
        }
        match send(params.clone()) {
            Ok(result) => return Ok(result),
            Err(error) => params["requestState"] = error.downcast::<Unfinished>()?.0.into(),
        }
    }
    bail!("the server has not finished the call in {MOST_ROUNDS} requests")
}
