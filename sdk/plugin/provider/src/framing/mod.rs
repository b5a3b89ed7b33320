//! Cuts a body into documents. It works on bytes, so a read may end anywhere.

mod objects;

pub use tenon_plugin_base::sse::LARGEST_DOCUMENT;
use tenon_plugin_base::sse::{self, BOM, TooLarge};

use self::objects::Objects;
use crate::{Failure, Result};

/// Decodes server-sent events, and gives the data of each.
pub type Sse = sse::Sse<Failure>;

/// Receives each document as soon as it is whole.
pub type Receiver<'a> = sse::Receiver<'a, Failure>;

impl From<TooLarge> for Failure {
    fn from(_: TooLarge) -> Self {
        Self::too_large("one piece of the reply", LARGEST_DOCUMENT)
    }
}

/// Tells the framing by the first byte, since servers mislabel bodies and ignore `stream`.
#[derive(Default)]
pub(crate) enum Framing {
    #[default]
    Unknown,
    Events(Sse),
    Objects(Objects),
}

impl Framing {
    pub(crate) fn feed(&mut self, bytes: &[u8], receive: Receiver) -> Result<()> {
        match self {
            Self::Events(events) => events.feed(bytes, receive),
            Self::Objects(objects) => objects.feed(bytes, receive),
            Self::Unknown => {
                let matters = |byte: &u8| !byte.is_ascii_whitespace() && !BOM.contains(byte);
                let Some(start) = bytes.iter().position(matters) else { return Ok(()) };
                *self = match bytes[start] {
                    b'{' | b'[' => Self::Objects(Objects::default()),
                    _ => Self::Events(Sse::default()),
                };
                self.feed(&bytes[start..], receive)
            }
        }
    }

    /// The last event, where the body ended before its blank line. It may be only a part of one.
    pub(crate) fn rest(self) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Events(events) => events.rest(),
            Self::Unknown | Self::Objects(_) => Ok(None),
        }
    }
}

pub(crate) fn extend(buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    sse::extend(buffer, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn documents<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<String>> {
        let (mut framing, mut found) = (Framing::default(), Vec::new());
        for read in reads {
            framing.feed(read, &mut |document| {
                found.push(document.to_vec());
                Ok(())
            })?;
        }
        found.extend(framing.rest()?);
        Ok(found.into_iter().map(|document| String::from_utf8(document).unwrap()).collect())
    }

    #[track_caller]
    fn check(body: &str, expected: &[&str]) {
        assert_eq!(documents([body.as_bytes()]).unwrap(), expected);
        assert_eq!(documents(body.as_bytes().chunks(1)).unwrap(), expected);
    }

    #[test]
    fn events_follow_the_standard() {
        check(
            "\u{feff}data: a\r\ndata:b\r\n\r\n: wait\n\nevent: x\rid: 1\rdata:  c\r\r",
            &["a\nb", " c"],
        );
    }

    #[test]
    fn a_read_may_end_inside_a_character() {
        check("data: é→🦀\n\n", &["é→🦀"]);
    }

    #[test]
    fn an_object_with_no_field_name_is_an_event() {
        check("data: 1\n\n{\n \"error\": 2\n}\n", &["1", "{\n \"error\": 2\n}"]);
    }

    #[test]
    fn objects_come_alone_in_an_array_or_in_lines() {
        let (first, second) = (r#"{"a":["}\"\\",{}]}"#, r#"{"b":2}"#);
        check(&format!("\u{feff} \n{first}"), &[first]);
        check(&format!("[{first}\n,\r\n{second}]"), &[first, second]);
        check(&format!("{first}\n{second}\n{{\"cut"), &[first, second]);
    }

    #[test]
    fn a_line_an_event_and_an_object_have_a_limit() {
        let filler = "x".repeat(1 << 20);
        let line = format!("data: {filler}\n");
        for (start, more) in [("data: ", &filler), (":\n", &line), ("{\"a\":\"", &filler)] {
            let reads = std::iter::repeat_n(more.as_bytes(), 33);
            let failure = documents([start.as_bytes()].into_iter().chain(reads)).unwrap_err();
            assert!(failure.message.contains("32 MiB"), "{start}");
        }
    }

    #[test]
    fn any_split_gives_the_same_events() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut body, mut expected) = (String::new(), Vec::new());
            body += random.choice(["", "\u{feff}"]).unwrap();
            for _ in 0..random.usize(1..8) {
                let end = random.choice(["\n", "\r\n", "\r"]).unwrap();
                let texts = ["é", "🦀 a", "{\"a\": 1}", ": b", "data: c"];
                let count = random.usize(1..4);
                let lines: Vec<_> = (0..count).map(|_| random.choice(texts).unwrap()).collect();
                for line in &lines {
                    let noise = random.choice([": ping", "event: é", "retry: 5"]).unwrap();
                    let field = random.choice(["data:", "data: "]).unwrap();
                    body += &format!("{noise}{end}{field}{line}{end}");
                }
                body += end;
                expected.push(lines.join("\n"));
            }
            let mut rest = body.as_bytes();
            let reads = std::iter::from_fn(|| {
                let length = random.usize(..12).min(rest.len());
                if rest.is_empty() { None } else { rest.split_off(..length) }
            });
            assert_eq!(documents(reads).unwrap(), expected, "seed {seed}");
        }
    }
}
