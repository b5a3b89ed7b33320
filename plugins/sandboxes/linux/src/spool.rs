//! Streams a job's output with commands that each answer once: the job runs detached and leaves
//! its output in pieces, which are collected as they come.

use tenon_plugin_sandbox::Channel;
use tenon_plugin_sandbox::driver::Result;

use crate::api::garbled;
use crate::shell::Script;
use crate::{Machine, Print};

const COLLECT: &str = include_str!("scripts/collect.sh");
const LAUNCH: &str = concat!(
    r#"mkdir -m 700 "$1" && cd "$1" || exit; setsid sh -c "$2" sh "$3" >/dev/null 2>&1 &"#,
    "\n",
    include_str!("scripts/collect.sh"),
);

/// A [`Machine::follow`] for a service whose output does not arrive as it is printed.
pub fn follow(machine: &impl Machine, job: &str, script: &str, print: Print) -> Result<i32> {
    let spool = format!("{job}.spool");
    let mut next = Script::new(LAUNCH, &[&spool, include_str!("scripts/spool.sh"), script]);
    loop {
        let answer = next.succeed(machine, "follow a job")?;
        let (code, stderr, stdout) = parse(&answer).ok_or_else(|| garbled("a job's output"))?;
        for (channel, bytes) in [(Channel::Stdout, stdout), (Channel::Stderr, stderr)] {
            if !bytes.is_empty() {
                print(channel, bytes);
            }
        }
        if let Some(code) = code {
            return Ok(code);
        }
        next = Script::new(COLLECT, &[&spool]);
    }
}

fn parse(answer: &[u8]) -> Option<(Option<i32>, &[u8], &[u8])> {
    let mut parts = answer.splitn(2, |byte| *byte == b'\n');
    let (code, length) = str::from_utf8(parts.next()?).ok()?.split_once(':')?;
    let (stderr, stdout) = parts.next()?.split_at_checked(length.trim().parse().ok()?)?;
    Some((code.parse().ok(), stderr, stdout))
}
