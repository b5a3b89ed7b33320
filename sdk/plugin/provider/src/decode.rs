//! Bytes in, events and a reply out.

use serde::de::IgnoredAny;

use crate::chat::{Finish, Reply};
use crate::framing::Framing;
use crate::{Answer, Event, Failure, FailureKind, Result};

/// How OpenAI and its imitators close a stream.
const DONE: &[u8] = b"[DONE]";

/// Knows one vendor's documents: the events of its streams, and its whole replies.
pub trait Decoder {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow>;

    /// Why the model stopped, or nothing if the reply is not whole.
    fn finish(&mut self, ending: Ending, _answer: &mut Answer) -> Option<Finish> {
        (ending == Ending::Announced).then_some(Finish::Stop)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    More,
    /// Whatever follows is ignored.
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// By `[DONE]`, or by a document that was the [`Flow::Last`].
    Announced,
    /// The body just ended.
    Silent,
}

/// Decodes a body, and pushes the events of each read together, also those before a failure.
pub fn decode(
    reads: &mut dyn Iterator<Item = Result<Vec<u8>>>,
    decoder: &mut dyn Decoder,
    answer: Answer,
    push: &mut dyn FnMut(&[Event]),
) -> Result<Reply> {
    let mut reading = Reading { decoder, answer, ending: Ending::Silent, began: false };
    let mut framing = Framing::default();
    let mut breakage = None;
    while reading.ending == Ending::Silent
        && let Some(read) = reads.next()
    {
        let Ok(bytes) = read else {
            breakage = read.err();
            break;
        };
        let outcome = framing.feed(&bytes, &mut |document| reading.receive(document));
        reading.answer.flush(push);
        outcome?;
    }
    let outcome = reading.conclude(framing, breakage);
    reading.answer.flush(push);
    outcome
}

struct Reading<'a> {
    decoder: &'a mut dyn Decoder,
    answer: Answer,
    ending: Ending,
    began: bool,
}

impl Reading<'_> {
    fn receive(&mut self, document: &[u8]) -> Result<()> {
        let document = document.trim_ascii();
        if self.ending == Ending::Announced || document.is_empty() {
            return Ok(());
        }
        if document == DONE {
            self.ending = Ending::Announced;
            return Ok(());
        }
        self.began = true;
        // Local servers can emit half a character, which is no reason to lose the answer.
        let document = String::from_utf8_lossy(document);
        if self.decoder.read(&document, &mut self.answer)? == Flow::Last {
            self.ending = Ending::Announced;
        }
        self.answer.check_limits()
    }

    fn conclude(&mut self, framing: Framing, breakage: Option<Failure>) -> Result<Reply> {
        let is_whole = |rest: &Vec<u8>| {
            rest.trim_ascii() == DONE || serde_json::from_slice::<IgnoredAny>(rest).is_ok()
        };
        if let Some(rest) = framing.rest()?.filter(is_whole) {
            self.receive(&rest)?;
        }
        let problem = if !self.began {
            "the reply holds no event and no whole JSON object"
        } else if let Some(finish) = self.decoder.finish(self.ending, &mut self.answer) {
            return self.answer.finish(finish);
        } else {
            "the reply ended before it was whole"
        };
        Err(breakage.unwrap_or_else(|| Failure::new(FailureKind::CutOff, problem)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each document is a piece of text.
    struct Pieces;

    impl Decoder for Pieces {
        fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
            answer.text(document);
            Ok(Flow::More)
        }
    }

    /// Gives the number of events in each push. After these reads, the connection breaks.
    fn run(reads: &[&str], streamed: bool) -> (Vec<usize>, Result<String>) {
        let broken = Err(Failure::new(FailureKind::CutOff, "reset"));
        let mut reads = reads.iter().map(|read| Ok(read.as_bytes().to_vec())).chain([broken]);
        let mut pushes = Vec::new();
        let reply = decode(&mut reads, &mut Pieces, Answer::new(streamed), &mut |events| {
            pushes.push(events.len());
        });
        (pushes, reply.map(|reply| reply.text()))
    }

    #[test]
    fn the_events_of_one_read_are_one_push() {
        let reads = ["data: 1\n\ndata: 2\n\nda", "ta: ", "3\n\ndata: [DONE]\n\ndata: 4\n\n"];
        assert_eq!(run(&reads, true), (vec![2, 1], Ok("123".into())));
        assert_eq!(run(&reads, false), (vec![], Ok("123".into())));
    }

    #[test]
    fn a_broken_connection_matters_only_before_the_end() {
        assert_eq!(run(&["data: 1\n\ndata: [DONE]"], true).1.unwrap(), "1");
        assert_eq!(run(&["data: 1\n\ndata: {\"a"], true).1.unwrap_err().message, "reset");
    }

    #[test]
    fn a_body_with_no_document_is_no_success() {
        assert!(run(&["<html>hello</html>\n"], true).1.is_err());
        assert_eq!(run(&["data: [DONE]\n\n"], true).1.unwrap_err().kind, FailureKind::CutOff);
    }
}
