//! For a provider's unit tests, which run natively.

use serde_json::Value;

use crate::chat::{Content, Message, Reply, Request, Role, Tool, ToolCall, ToolResult};
use crate::{Answer, Decoder, Endpoint, Event, Media, Result, Usage, decode};

/// An endpoint for the model `model`, whose key is `KEY`.
pub fn endpoint(base_url: &str, options: &[(&str, &str)]) -> Endpoint {
    Endpoint {
        base_url: base_url.into(),
        model: "model".into(),
        key: Some("KEY".into()),
        options: options.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
    }
}

/// A stream with one event for each document.
pub fn sse(documents: &[Value]) -> String {
    documents.iter().map(|document| format!("data: {document}\n\n")).collect()
}

/// Decodes a body, and asserts that it makes no difference if the bytes come one at a time.
pub fn replay<D: Decoder + Default>(body: &str) -> (Vec<Event>, Result<Reply>) {
    let in_reads_of = |length: usize| {
        let mut reads = body.as_bytes().chunks(length).map(|read| Ok(read.to_vec()));
        let (mut answer, mut events) = (Answer::new(true), Vec::new());
        answer.salt = Some(0);
        let mut push = |pushed: &[Event]| events.extend_from_slice(pushed);
        let reply = decode(&mut reads, &mut D::default(), answer, &mut push);
        (events, reply)
    };
    let whole = in_reads_of(usize::MAX);
    assert_eq!(whole, in_reads_of(1));
    whole
}

/// The name and the arguments of each call.
pub fn calls(reply: &Reply) -> Vec<(&str, &str)> {
    let calls = reply.parts.iter().filter_map(|part| match &part.content {
        Content::ToolCall(call) => Some((call.name.as_str(), call.arguments.as_str())),
        _ => None,
    });
    calls.collect()
}

/// The index of each call that was announced.
pub fn call_indexes(events: &[Event]) -> Vec<u32> {
    let starts = events.iter().filter_map(|event| match event {
        Event::CallStart(start) => Some(start.index),
        _ => None,
    });
    starts.collect()
}

/// Input, cache reads, cache writes, output and reasoning.
pub fn tokens(it: &Usage) -> [u64; 5] {
    [
        it.input_tokens,
        it.cache_read_tokens,
        it.cache_write_tokens,
        it.output_tokens,
        it.reasoning_tokens,
    ]
}

/// A user's "Hi".
pub fn greeting() -> Request {
    Request::new(vec![Message::new(Role::User, [Content::Text("Hi".into())])])
}

/// The [`greeting`], this reply to it, and the result "done" for each of its calls.
pub fn second_turn(reply: Reply) -> Request {
    let results = reply.parts.iter().filter_map(|part| match &part.content {
        Content::ToolCall(call) => Some(result(&call.id, Vec::new())),
        _ => None,
    });
    let results = Message::new(Role::User, results);
    let mut request = greeting();
    request.messages.push(Message { role: Role::Assistant, parts: reply.parts });
    request.messages.extend((!results.parts.is_empty()).then_some(results));
    request
}

/// A call with no arguments.
pub fn call(id: &str, name: &str) -> Content {
    Content::ToolCall(ToolCall { id: id.into(), name: name.into(), arguments: "{}".into() })
}

/// The result "done".
pub fn result(call_id: &str, media: Vec<Media>) -> Content {
    let (call_id, text) = (call_id.into(), "done".into());
    Content::ToolResult(ToolResult { call_id, text, media, is_error: false })
}

/// A tool named `look`.
pub fn tool(schema: Value, strict: bool) -> Tool {
    let (name, description) = ("look".into(), "Looks.".into());
    Tool { name, description, schema: schema.to_string(), strict, extra: None }
}

/// Three bytes, which are `AQID` in base64.
pub fn media(mime_type: &str) -> Media {
    Media { mime_type: mime_type.into(), data: vec![1, 2, 3], name: None }
}
