//! The part of a thread's events that answers one message, with deltas that can just be printed.

use futures::stream::{self, StreamExt, TryStreamExt};
use tenon_types::agent::{Author, Delta, Happening, Piece, ThreadMessage};

use crate::{Stream, Update};

/// The host repeats a reply's start after a broken connection, and may leave its end to the message.
#[derive(Default)]
struct Mender {
    /// Of the reply that is arriving: what the host has sent since its last reset.
    sent: Delta,
    /// And what the reader has been given.
    given: Delta,
    /// How much of the text, and of the reasoning, is known to be the same in both.
    agreed: (usize, usize),
}

/// `receipt` is the id that the send gave.
pub(crate) fn of(receipt: u64, updates: Stream<Update>) -> Stream<Update> {
    let is_ours = move |update: &Update| {
        matches!(update, Update::Event(event) if matches!(&event.what, Happening::Message { message }
            if message.id == receipt || message.queued_as == Some(receipt)))
    };
    let ours = updates.try_skip_while(move |update| std::future::ready(Ok(!is_ours(update))));
    let next = |state: Option<(Stream<Update>, Mender)>| async {
        let Some((mut updates, mut mender)) = state else { return Ok(None) };
        let Some(update) = updates.try_next().await? else { return Ok(None) };
        let is_last = matches!(&update, Update::Event(event) if matches!(event.what, Happening::RunEnded { .. }));
        let mended = stream::iter(mender.mend(update)).map(Ok);
        crate::Result::Ok(Some((mended, (!is_last).then_some((updates, mender)))))
    };
    stream::try_unfold(Some((ours.boxed(), Mender::default())), next).try_flatten().boxed()
}

impl Mender {
    fn mend(&mut self, update: Update) -> Vec<Update> {
        let mut mended = Vec::new();
        match &update {
            Update::Delta(delta) => {
                self.sent.text += &delta.text;
                self.sent.reasoning += &delta.reasoning;
                return self.catch_up(false);
            }
            Update::Reset => {
                self.begin_again(Delta::default());
                return mended;
            }
            Update::Event(event) => match &event.what {
                Happening::Reset => self.begin_again(Delta::default()),
                Happening::Message { message } if message.role == Author::Assistant => {
                    self.begin_again(words_of(message));
                    mended = self.catch_up(true);
                    *self = Self::default();
                }
                _ => {}
            },
        }
        mended.push(update);
        mended
    }

    fn begin_again(&mut self, sent: Delta) {
        (self.sent, self.agreed) = (sent, (0, 0));
    }

    fn catch_up(&mut self, is_whole: bool) -> Vec<Update> {
        let Self { sent, given, agreed } = self;
        let text = news(&sent.text, &given.text, &mut agreed.0)
            .filter(|_| !is_whole || sent.text.len() >= given.text.len());
        let reasoning = news(&sent.reasoning, &given.reasoning, &mut agreed.1);
        // A stored message may hold less reasoning than was streamed, which is no cause for a reset.
        let reasoning = reasoning.or(is_whole.then_some(""));
        let Some((text, reasoning)) = text.zip(reasoning) else {
            (*given, *agreed) = (Delta::default(), (0, 0));
            return [Update::Reset].into_iter().chain(self.catch_up(is_whole)).collect();
        };
        let delta = Delta { text: text.into(), reasoning: reasoning.into() };
        given.text += text;
        given.reasoning += reasoning;
        Vec::from_iter((!delta.is_empty()).then_some(Update::Delta(delta)))
    }
}

/// What `sent` has beyond `given`, or `None` where they disagree.
fn news<'a>(sent: &'a str, given: &str, agreed: &mut usize) -> Option<&'a str> {
    let shared = sent.len().min(given.len());
    let unchecked = std::mem::replace(agreed, shared)..shared;
    (sent.as_bytes()[unchecked.clone()] == given.as_bytes()[unchecked]).then(|| &sent[shared..])
}

fn words_of(message: &ThreadMessage) -> Delta {
    let thoughts = message.parts.iter().filter_map(|piece| match piece {
        Piece::Reasoning { text } => Some(text.as_str()),
        _ => None,
    });
    Delta { text: message.text(), reasoning: thoughts.collect() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(text: &str) -> Update {
        let at = "2026-01-01T00:00:00Z";
        let parts = [json!({"type": "text", "text": text})];
        let message = json!({"id": 3, "at": at, "role": "assistant", "parts": parts});
        let event = json!({"id": 3, "at": at, "type": "message", "message": message});
        Update::Event(serde_json::from_value(event).unwrap())
    }

    #[test]
    fn deltas_add_up_to_the_reply_and_are_reset_only_where_the_model_changed_its_words() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let may_differ = random.bool();
            let words = |random: &mut fastrand::Rng| -> Vec<char> {
                (0..12).map(|_| ['a', 'é', 'è', '三'][random.usize(..4)]).collect()
            };
            let (mut said, mut updates) = (words(&mut random), Vec::new());
            for _ in 0..random.usize(..4) {
                for piece in said[..random.usize(..=12)].chunks(random.usize(1..4)) {
                    let text = String::from_iter(piece);
                    updates.push(Update::Delta(Delta { text, ..Delta::default() }));
                }
                updates.push(Update::Reset);
                if may_differ {
                    said = words(&mut random);
                }
            }
            let said = String::from_iter(said);
            updates.push(reply(&said));

            let (mut mender, mut printed) = (Mender::default(), String::new());
            for update in updates.into_iter().flat_map(|update| mender.mend(update)) {
                match update {
                    Update::Delta(delta) => printed += &delta.text,
                    Update::Reset if may_differ => printed.clear(),
                    Update::Reset => panic!("nothing was unsaid"),
                    Update::Event(_) => {}
                }
            }
            assert_eq!(printed, said);
        }
    }
}
