//! The toolbox runs a command with no input, and gives both its streams as one text when it ends.
//! So everything crosses in Base64, which also keeps it from whatever shell the toolbox uses.

use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_linux::Print;
use tenon_linux::api::{Api, escape};
use tenon_linux::shell::Script;
use tenon_plugin_sandbox::Channel;
use tenon_plugin_sandbox::driver::{Failure, Result};

/// Encoded twice, it still fits in one argument of a program.
const LARGEST_INLINE: usize = 32 << 10;
const SECONDS: u32 = 600;

#[derive(Deserialize)]
struct Executed {
    result: String,
}

pub(crate) fn run(toolbox: &Api, script: &str, input: &[u8], print: Print) -> Result<i32> {
    let file = format!("/tmp/.tenon-call-{:016x}", RandomState::new().hash_one(()));
    let mut inline = String::new();
    if input.len() <= LARGEST_INLINE {
        inline = BASE64_STANDARD.encode(input);
    } else {
        let path = format!("/files/upload-v2?path={}", escape(&file));
        toolbox.send("POST", &path, Some("application/octet-stream"), input)?.json::<Value>()?;
    }
    let wrapped = String::from(Script::new(include_str!("capture.sh"), &[script, &file, &inline]));
    let command =
        format!(r#"sh -c 'eval "$(echo {} | base64 -d)"'"#, BASE64_STANDARD.encode(wrapped));
    let request = json!({ "command": command, "timeout": SECONDS });
    let Executed { result } = toolbox.post("/process/execute", &request)?.json()?;
    let (code, stdout, stderr) = parse(&result).ok_or_else(|| {
        let start = String::from_iter(result.trim().chars().take(500));
        Failure::unavailable(format!("Daytona could not run the script: {start}"))
    })?;
    print(Channel::Stdout, &stdout);
    print(Channel::Stderr, &stderr);
    Ok(code)
}

fn parse(result: &str) -> Option<(i32, Vec<u8>, Vec<u8>)> {
    let fields = Vec::from_iter(result.rsplit_once("<tenon:")?.1.split_once('>')?.0.split(':'));
    let [code, stderr, stdout] = fields[..] else { return None };
    let decode = |text| BASE64_STANDARD.decode(text).ok();
    Some((code.parse().ok()?, decode(stdout)?, decode(stderr)?))
}
