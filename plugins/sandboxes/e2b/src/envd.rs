//! The daemon in each sandbox. It speaks the Connect protocol, here in Protobuf's JSON form.

use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tenon_linux::api::{Api, garbled};
use tenon_linux::{Print, settings};
use tenon_plugin_sandbox::Channel;
use tenon_plugin_sandbox::driver::Result;

use crate::frames;

const PORT: &str = "49983";
const LARGEST_INPUT: usize = 1 << 20;

pub(crate) struct Envd(Api);

#[derive(Deserialize)]
struct Message {
    event: Event,
}

/// Neither, for a start or a keep-alive.
#[derive(Deserialize)]
struct Event {
    data: Option<Data>,
    end: Option<End>,
}

#[derive(Deserialize)]
struct Data {
    stdout: Option<String>,
    stderr: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct End {
    /// Protobuf leaves a zero out.
    #[serde(default)]
    exit_code: i32,
}

impl Envd {
    pub(crate) fn of(sandbox: String, token: Option<String>) -> Result<Self> {
        let mut headers = vec![
            ("connect-protocol-version", "1".into()),
            ("e2b-sandbox-id", sandbox),
            ("e2b-sandbox-port", PORT.into()),
        ];
        headers.extend(token.map(|token| ("x-access-token", token)));
        Ok(Self(Api { service: "E2B", url: settings::require("sandbox_url")?, headers }))
    }

    pub(crate) fn run(&self, script: &str, input: &[u8], print: Print) -> Result<i32> {
        let tag = format!("tenon-{:016x}", RandomState::new().hash_one(()));
        let start = frames::frame(&json!({
            "process": { "cmd": "/bin/sh", "args": ["-c", script] },
            "tag": tag,
            "stdin": !input.is_empty(),
        }));
        let media = Some("application/connect+json");
        // The reply's head comes with the event of the start, so the tag is known by now.
        let mut events = self.0.send("POST", "/process.Process/Start", media, &start)?.success()?;
        input.chunks(LARGEST_INPUT).try_for_each(|piece| self.send(&tag, piece))?;
        while let Some(Message { event }) = frames::next(&mut events)? {
            if let Some(Data { stdout, stderr }) = event.data {
                for (channel, text) in [(Channel::Stdout, stdout), (Channel::Stderr, stderr)] {
                    if let Some(text) = text {
                        print(channel, &BASE64_STANDARD.decode(text).map_err(garbled)?);
                    }
                }
            }
            if let Some(end) = event.end {
                return Ok(end.exit_code);
            }
        }
        Err(garbled("a process has no end"))
    }

    fn send(&self, tag: &str, input: &[u8]) -> Result<()> {
        let input = json!({ "stdin": BASE64_STANDARD.encode(input) });
        let body = json!({ "process": { "tag": tag }, "input": input });
        self.0.post("/process.Process/SendInput", &body)?.success().map(drop)
    }
}
