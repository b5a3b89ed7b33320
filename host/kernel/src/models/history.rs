//! Makes a conversation one that every vendor takes. Each change follows from what comes before it
//! alone, so a longer conversation keeps its prefix, and with it its cache and signatures.

use std::collections::{HashMap, HashSet};

use tenon_types::Digest;
use tenon_types::model::{Chat, Content, Message, Part, Speaker, ToolChoice, ToolResult};

const LONGEST_NAME: usize = 64;
const LONGEST_ID: usize = 40;
const NO_RESULT: &str = "This call has no result: it was cancelled, or its outcome is unknown.";

/// The callers' names of tools, by the names that the model is given, where those differ.
#[derive(Default)]
pub(super) struct Renamed(HashMap<String, String>);

impl Renamed {
    fn make_safe(&mut self, name: &mut String) {
        if is_plain(name, LONGEST_NAME)
            && !name.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        {
            return;
        }
        let stem: String =
            name.chars().map(|c| if is_safe(c) { c } else { '_' }).take(48).collect();
        let safe = format!("_{stem}_{}", Digest::of(&*name).short());
        self.0.insert(safe.clone(), std::mem::replace(name, safe));
    }

    pub(super) fn restore(&self, name: &mut String) {
        if let Some(own) = self.0.get(name) {
            name.clone_from(own);
        }
    }
}

fn is_safe(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_plain(text: &str, longest: usize) -> bool {
    (1..=longest).contains(&text.len()) && text.chars().all(is_safe)
}

pub(super) fn tidy(chat: &mut Chat) -> Renamed {
    let mut renamed = Renamed::default();
    chat.tools.iter_mut().for_each(|tool| renamed.make_safe(&mut tool.name));
    if let ToolChoice::Named(name) = &mut chat.tool_choice {
        renamed.make_safe(name);
    }
    let (mut used, mut rest) =
        (HashSet::new(), std::mem::take(&mut chat.messages).into_iter().peekable());
    while let Some(mut message) = rest.next() {
        let has_calls = message.speaker == Speaker::Assistant
            && message.parts.iter().any(|it| it.call().is_some());
        if !has_calls {
            chat.messages.push(without_results(message));
            continue;
        }
        let mut replies: Vec<Message> =
            std::iter::from_fn(|| rest.next_if(|next| next.speaker != Speaker::Assistant))
                .collect();
        let (mut given, mut results) = (take_results(&mut replies), Vec::new());
        let mut answered = HashSet::new();
        for part in &mut message.parts {
            let Content::ToolCall(call) = &mut part.content else { continue };
            let mut result = given.get_mut(&call.id).and_then(Vec::pop).unwrap_or_else(no_result);
            answered.insert(call.id.clone());
            renamed.make_safe(&mut call.name);
            if !is_plain(&call.id, LONGEST_ID) || used.contains(&call.id) {
                call.id = format!(
                    "call_{}",
                    &Digest::of(format!("{} {}", used.len(), call.id)).hex()[..24]
                );
            }
            used.insert(call.id.clone());
            if let Content::ToolResult(result) = &mut result.content {
                result.call_id.clone_from(&call.id);
            }
            results.push(result);
        }
        // A second result for one call is dropped. One for no call is kept, as text.
        let mut strays: Vec<_> =
            given.into_iter().filter(|(id, _)| !answered.contains(id)).collect();
        strays.sort_by(|one, other| one.0.cmp(&other.0));
        results.extend(strays.into_iter().flat_map(|(_, parts)| parts).flat_map(as_text));
        chat.messages.extend([message, Message { speaker: Speaker::User, parts: results }]);
        chat.messages.extend(replies.into_iter().filter(|reply| !reply.parts.is_empty()));
    }
    renamed
}

/// By call id, with the earliest last.
fn take_results(messages: &mut [Message]) -> HashMap<String, Vec<Part>> {
    let mut results = HashMap::<_, Vec<_>>::new();
    for message in messages.iter_mut().rev() {
        let is_result = |part: &mut Part| matches!(part.content, Content::ToolResult(_));
        for part in message.parts.extract_if(.., is_result).collect::<Vec<_>>().into_iter().rev() {
            if let Content::ToolResult(ToolResult { call_id, .. }) = &part.content {
                results.entry(call_id.clone()).or_default().push(part);
            }
        }
    }
    results
}

fn no_result() -> Part {
    Content::ToolResult(ToolResult {
        text: NO_RESULT.into(),
        is_error: true,
        ..ToolResult::default()
    })
    .into()
}

/// For results whose call has been trimmed away.
fn without_results(message: Message) -> Message {
    Message { parts: message.parts.into_iter().flat_map(as_text).collect(), ..message }
}

fn as_text(part: Part) -> Vec<Part> {
    let Content::ToolResult(ToolResult { text, media, .. }) = part.content else {
        return vec![part];
    };
    let text = Content::Text(format!("An earlier tool call gave: {text}"));
    [text].into_iter().chain(media.into_iter().map(Content::Media)).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use tenon_types::model::ToolCall;

    use super::*;

    fn conversation(random: &mut fastrand::Rng) -> Vec<Message> {
        let ids = ["a", "b", "", "call_0123456789-0123456789-0123456789-0123", "é.1"];
        let mut message = || {
            let speaker =
                random.choice([Speaker::System, Speaker::User, Speaker::Assistant]).unwrap();
            let mut part = || {
                let id = random.choice(ids).unwrap().to_owned();
                Part::from(match (speaker, random.bool()) {
                    (Speaker::Assistant, true) => {
                        Content::ToolCall(ToolCall { name: id.clone(), id, arguments: "{}".into() })
                    }
                    (Speaker::User, true) => {
                        Content::ToolResult(ToolResult { call_id: id, ..ToolResult::default() })
                    }
                    _ => Content::Text(id),
                })
            };
            Message { speaker, parts: vec![part(), part()] }
        };
        (0..8).map(|_| message()).collect()
    }

    fn tidied(messages: &[Message]) -> Vec<Message> {
        let mut chat = Chat { messages: messages.into(), ..Chat::default() };
        tidy(&mut chat);
        chat.messages
    }

    #[test]
    fn each_call_gets_an_id_of_its_own_and_one_result_and_the_prefix_stays() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let messages = conversation(&mut random);
            let (whole, mut seen, mut open) =
                (tidied(&messages), HashSet::new(), Vec::<&String>::new());
            for message in &whole {
                let results = message.parts.iter().filter_map(|part| match &part.content {
                    Content::ToolResult(result) => Some(&result.call_id),
                    _ => None,
                });
                assert_eq!(results.collect::<Vec<_>>(), open);
                let calls = || message.parts.iter().filter_map(Part::call);
                assert!(calls().all(|it| is_plain(&it.id, 40)
                    && is_plain(&it.name, 64)
                    && seen.insert(&it.id)));
                open = calls().map(|call| &call.id).collect();
            }
            assert!(open.is_empty());
            if let Some(turn) = messages.iter().rposition(|it| it.speaker == Speaker::Assistant) {
                assert!(whole.starts_with(&tidied(&messages[..turn])));
            }
        }
    }
}
