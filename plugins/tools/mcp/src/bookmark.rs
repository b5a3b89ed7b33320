//! Where and when a stream of events can be resumed, by its fields `id` and `retry`.

use std::mem;
use std::time::Duration;

use tenon_plugin::sse::BOM;

const LONGEST_LINE: usize = 4096;
const USUAL_PAUSE: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct Bookmark {
    /// As of the last whole event. Empty where there is none.
    id: String,
    /// It counts only once its event is whole, or a resumed stream would skip that event.
    next_id: String,
    pause: Option<Duration>,
    /// Cut one byte past [`LONGEST_LINE`].
    line: Vec<u8>,
    after_cr: bool,
}

impl Bookmark {
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let after_cr = mem::replace(&mut self.after_cr, byte == b'\r');
            match byte {
                b'\n' if after_cr => {}
                b'\n' | b'\r' => self.end_line(),
                _ if self.line.len() <= LONGEST_LINE => self.line.push(byte),
                _ => {}
            }
        }
    }

    /// Gives the id to resume after, and the time to wait first. What is fed next is a new connection's.
    pub(crate) fn resume(&mut self) -> Option<(String, Duration)> {
        let (id, pause) = (mem::take(&mut self.id), self.pause);
        *self = Self { id: id.clone(), next_id: id.clone(), pause, ..Self::default() };
        (!id.is_empty()).then_some((id, pause.unwrap_or(USUAL_PAUSE).max(SHORTEST_PAUSE)))
    }

    fn end_line(&mut self) {
        let line = mem::take(&mut self.line);
        let text = String::from_utf8_lossy(line.strip_prefix(BOM).unwrap_or(&line));
        let (name, value) = text.split_once(':').unwrap_or((&*text, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match name {
            "" if text.is_empty() => self.id.clone_from(&self.next_id),
            "id" if line.len() > LONGEST_LINE => self.next_id.clear(),
            "id" => self.next_id = value.into(),
            "retry" => self.pause = value.parse().map(Duration::from_millis).ok().or(self.pause),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_event_moves_it_however_the_stream_is_split() {
        let long = format!("id: a\n\nid: {}\n\n", "x".repeat(LONGEST_LINE));
        for (stream, expected) in [
            ("\u{feff}id: a\r\nretry: 200\r\ndata:\r\n\r\n", Some(("a", 200))),
            ("id:a\r\r: comment\n\nretry: soon\nid: b\r\ndata: {", Some(("a", 1000))),
            ("retry: 0\ndata: id: b\nid: a\n\ndata: 1\n\n", Some(("a", 50))),
            ("id: a\n\nid\n\n", None),
            ("data: 1\n\n", None),
            (long.as_str(), None),
        ] {
            let expected = expected.map(|(id, ms)| (id.to_owned(), Duration::from_millis(ms)));
            for size in [1, 3, 10_000] {
                let mut bookmark = Bookmark::default();
                stream.as_bytes().chunks(size).for_each(|chunk| bookmark.feed(chunk));
                assert_eq!(bookmark.resume(), expected, "{stream:?}");
                bookmark.feed(b": nothing new\n\n");
                assert_eq!(bookmark.resume(), expected, "{stream:?}");
            }
        }
    }
}
