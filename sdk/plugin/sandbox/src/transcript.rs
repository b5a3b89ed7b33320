//! What a job has printed, at a length that suits a model.

use std::collections::VecDeque;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Channel, Ending, Job};

/// Of each channel's start, and of its end.
const KEPT: usize = 16 * 1024;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Transcript {
    /// Of a long one, the start and the end.
    pub stdout: String,
    pub stderr: String,
    /// Absent while it runs, and if it was stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Why it did not end by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
}

#[derive(Default)]
struct Clipped {
    start: Vec<u8>,
    left_out: usize,
    end: VecDeque<u8>,
}

impl Job {
    /// Waits for its end.
    pub fn transcript(&self) -> Transcript {
        Transcript::of(|note| Some(self.follow(note)))
    }
}

impl Transcript {
    /// `follow` gives its argument each piece of output, and then says how the job ended, if it has.
    pub fn of(follow: impl FnOnce(&mut dyn FnMut(Channel, &[u8])) -> Option<Ending>) -> Self {
        let (mut stdout, mut stderr) = (Clipped::default(), Clipped::default());
        let ending = follow(&mut |channel, bytes| match channel {
            Channel::Stdout => stdout.push(bytes),
            Channel::Stderr => stderr.push(bytes),
        });
        let (exit_code, stopped) = match ending {
            Some(Ending::Exited(code)) => (Some(code), None),
            Some(Ending::Stopped(why)) => (None, Some(why)),
            None => (None, None),
        };
        Self { stdout: stdout.text(), stderr: stderr.text(), exit_code, stopped }
    }
}

/// How it ended comes first, since a long text is cut off at its end.
impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (&self.stopped, self.exit_code) {
            (Some(why), _) => Some(format!("The script was stopped: {why}")),
            (None, Some(0)) if self.stdout.is_empty() && self.stderr.is_empty() => {
                Some("The script printed nothing.".into())
            }
            (None, None | Some(0)) => None,
            (None, Some(code)) => Some(format!("The script exited with {code}.")),
        };
        let labelled = |label: &str, text: &str| {
            let label = if self.stderr.is_empty() { "" } else { label };
            (!text.is_empty()).then(|| format!("{label}{}", text.trim_end()))
        };
        let parts =
            [verdict, labelled("[stderr]\n", &self.stderr), labelled("[stdout]\n", &self.stdout)];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join("\n"))
    }
}

impl Clipped {
    fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT - self.start.len()));
        self.start.extend(start);
        self.end.extend(rest);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(KEPT)).len();
    }

    fn text(mut self) -> String {
        if self.left_out > 0 {
            self.start.extend(format!("\n[{} bytes are left out]\n", self.left_out).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_start_and_its_end_however_it_arrives() {
        let text: String = (0..20_000).map(|line| format!("{line}\n")).collect();
        for size in [1, 1000, KEPT, text.len()] {
            let Transcript { stdout, .. } = Transcript::of(|note| {
                text.as_bytes().chunks(size).for_each(|piece| note(Channel::Stdout, piece));
                None
            });
            let gap = format!("\n[{} bytes are left out]\n", text.len() - 2 * KEPT);
            assert!(stdout == [&text[..KEPT], &gap, &text[text.len() - KEPT..]].concat());
        }
    }
}
