//! Where and when a stream of events can be resumed, by its fields `id` and `retry`.

use std::time::Duration;

use tenon_plugin::Error;
use tenon_plugin::sse::Sse;

const USUAL_PAUSE: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);

/// It outlasts the connections of one stream.
#[derive(Default)]
pub(crate) struct Bookmark {
    /// Empty where there is none.
    id: String,
    pause: Option<Duration>,
}

impl Bookmark {
    pub(crate) fn follow(&mut self, events: &Sse<Error>) {
        if let Some(id) = events.last_id() {
            id.clone_into(&mut self.id);
        }
        self.pause = events.retry().or(self.pause);
    }

    /// The id to resume after, and the time to wait first.
    pub(crate) fn resumption(&self) -> Option<(String, Duration)> {
        let pause = self.pause.unwrap_or(USUAL_PAUSE).max(SHORTEST_PAUSE);
        (!self.id.is_empty()).then(|| (self.id.clone(), pause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::{Framing, result_of};

    fn read(bookmark: &mut Bookmark, connection: &str, size: usize) {
        let chunks = connection.as_bytes().chunks(size).map(|chunk| Ok(chunk.to_vec()));
        assert!(result_of("a", Framing::Events(bookmark), chunks, &mut |_| {}).is_err());
    }

    #[test]
    fn only_a_whole_event_moves_it_however_the_stream_is_split() {
        let long = format!("id: a\n\nid: {}\n\n", "x".repeat(5000));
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
                read(&mut bookmark, stream, size);
                assert_eq!(bookmark.resumption(), expected, "{stream:?}");
                read(&mut bookmark, ": nothing new\n\n", size);
                assert_eq!(bookmark.resumption(), expected, "{stream:?}");
            }
        }
    }
}
