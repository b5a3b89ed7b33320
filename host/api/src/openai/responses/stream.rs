//! A response, built from events. Its items all end together, since only the whole reply tells which
//! calls are complete and what has to be carried.

use serde_json::{Value, json};
use tenon_kernel::Answered;
use tenon_types::model::{Answer, ChatReply, Event, Finish, Part, Tokens};

use super::items::{Item, Kind, Spelling};
use crate::openai::error::Refusal;
use crate::openai::exchange::{Encoder, write_event};
use crate::openai::{carried, new_id, now};

pub(super) struct Progress {
    response: Value,
    items: Vec<Item>,
    sent: u64,
    is_streamed: bool,
}

impl Progress {
    pub(super) fn new(echo: Value) -> Self {
        let mut response = json!({
            "id": new_id("resp_"), "object": "response", "created_at": now(), "status": "in_progress",
            "error": null, "incomplete_details": null, "output": [], "usage": null,
        });
        merge(&mut response, echo);
        Self { response, items: Vec::new(), sent: 0, is_streamed: true }
    }

    pub(super) fn whole(mut self, answered: Answered) -> Value {
        self.is_streamed = false;
        answered.answer.events().into_iter().for_each(|event| self.event(event, &mut Vec::new()));
        self.finish(answered, &mut Vec::new());
        self.response
    }

    fn write(&mut self, name: &str, fields: Value, out: &mut Vec<u8>) {
        if !self.is_streamed {
            return;
        }
        let openings = ["created", "in_progress"].into_iter().filter(|_| self.sent == 0);
        let openings: Vec<_> =
            openings.map(|name| (name, json!({ "response": self.response }))).collect();
        for (name, fields) in openings.into_iter().chain([(name, fields)]) {
            let name = if name == "error" { name.into() } else { format!("response.{name}") };
            let mut event = json!({ "type": name, "sequence_number": self.sent });
            merge(&mut event, fields);
            write_event(out, Some(&name), &event);
            self.sent += 1;
        }
    }

    /// An event about the text of the item at `at`.
    fn write_within(&mut self, at: usize, name: &str, mut fields: Value, out: &mut Vec<u8>) {
        let item = &self.items[at];
        merge(&mut fields, json!({ "item_id": item.id, "output_index": at }));
        if let Some((_, number)) = item.spelling().part {
            fields[number] = 0.into();
        }
        if name.starts_with("output_text") {
            fields["logprobs"] = json!([]);
        }
        self.write(name, fields, out);
    }

    fn open(&mut self, kind: Kind, out: &mut Vec<u8>) -> usize {
        let (at, item) = (self.items.len(), Item::new(kind));
        self.write(
            "output_item.added",
            json!({ "output_index": at, "item": item.to_json(false) }),
            out,
        );
        self.items.push(item);
        at
    }

    fn grow(&mut self, at: usize, delta: &str, out: &mut Vec<u8>) {
        let Spelling { text_events, part, .. } = self.items[at].spelling();
        if let Some((part, _)) = part.filter(|_| self.items[at].text.is_empty()) {
            self.write_within(
                at,
                &format!("{part}.added"),
                json!({ "part": self.items[at].part() }),
                out,
            );
        }
        self.items[at].text += delta;
        self.write_within(at, &format!("{text_events}.delta"), json!({ "delta": delta }), out);
    }

    fn close(&mut self, at: usize, out: &mut Vec<u8>) {
        let item = &self.items[at];
        let (Spelling { text_events, text_key, part }, whole) = (item.spelling(), item.part());
        if !item.text.is_empty() {
            let mut done = json!({ text_key: item.text });
            if let Kind::Call { name, .. } = &item.kind {
                done["name"] = json!(name);
            }
            self.write_within(at, &format!("{text_events}.done"), done, out);
            if let Some((part, _)) = part {
                self.write_within(at, &format!("{part}.done"), json!({ "part": whole }), out);
            }
        }
        let item = self.items[at].to_json(true);
        self.write("output_item.done", json!({ "output_index": at, "item": item }), out);
    }

    fn settle(&mut self, reply: &ChatReply, out: &mut Vec<u8>) {
        for item in &mut self.items {
            let Kind::Call { id, .. } = &item.kind else { continue };
            match reply.parts.iter().filter_map(Part::call).find(|call| call.id == *id) {
                Some(call) => item.text.clone_from(&call.arguments),
                None => item.is_whole = false,
            }
        }
        if let Some(packed) = carried::pack(&reply.parts) {
            let reasoning = self.items.iter().position(|item| item.kind == Kind::Reasoning);
            let at = reasoning.unwrap_or_else(|| self.open(Kind::Reasoning, out));
            self.items[at].packed = Some(packed);
        }
    }

    fn finish(&mut self, Answered { answer, tokens, model, .. }: Answered, out: &mut Vec<u8>) {
        let Answer::Chat(reply) = answer else { return };
        self.settle(&reply, out);
        (0..self.items.len()).for_each(|at| self.close(at, out));
        let reason = match reply.finish {
            Finish::Length => Some("max_output_tokens"),
            Finish::Refusal if self.items.iter().all(|item| item.kind != Kind::Refusal) => {
                Some("content_filter")
            }
            Finish::Stop | Finish::ToolCalls | Finish::Refusal => None,
        };
        let details = reason.map(|reason| json!({ "reason": reason }));
        let ending =
            json!({ "model": model, "incomplete_details": details, "usage": tokens.map(usage) });
        self.conclude(if reason.is_some() { "incomplete" } else { "completed" }, ending, out);
    }

    fn conclude(&mut self, status: &str, ending: Value, out: &mut Vec<u8>) {
        let mut response = self.response.clone();
        merge(&mut response, ending);
        response["status"] = status.into();
        response["output"] = self.items.iter().map(|item| item.to_json(true)).collect();
        self.write(status, json!({ "response": response }), out);
        self.response = response;
    }
}

impl Encoder for Progress {
    fn event(&mut self, event: Event, out: &mut Vec<u8>) {
        let (kind, delta) = match event {
            Event::Text(text) => (Kind::Text, text),
            Event::Reasoning(text) => (Kind::Reasoning, text),
            Event::Refusal(text) => (Kind::Refusal, text),
            Event::CallStart { index, id, name } => {
                self.open(Kind::Call { index, id, name }, out);
                return;
            }
            Event::CallArguments { index: own, piece } => {
                let is_its =
                    |item: &Item| matches!(item.kind, Kind::Call { index, .. } if index == own);
                return self
                    .items
                    .iter()
                    .rposition(is_its)
                    .into_iter()
                    .for_each(|at| self.grow(at, &piece, out));
            }
            Event::Audio(_) | Event::Usage(_) => return,
        };
        let at = match self.items.last() {
            Some(last) if last.kind == kind => self.items.len() - 1,
            _ => self.open(kind, out),
        };
        self.grow(at, &delta, out);
    }

    fn end(mut self, answered: Answered, out: &mut Vec<u8>) {
        self.finish(answered, out);
    }

    /// The official clients raise an error at the first event. Others know only the second.
    fn fail(mut self, refusal: Refusal, out: &mut Vec<u8>) -> bool {
        let error = refusal.object();
        let fields = json!({ "code": error["code"], "message": error["message"], "param": null, "error": error });
        self.write("error", fields, out);
        self.items.iter_mut().for_each(|item| item.is_whole = false);
        self.conclude("failed", json!({ "error": error }), out);
        true
    }
}

fn merge(into: &mut Value, more: Value) {
    if let (Value::Object(into), Value::Object(more)) = (into, more) {
        into.extend(more);
    }
}

fn usage(tokens: Tokens) -> Value {
    json!({
        "input_tokens": tokens.input,
        "input_tokens_details": { "cached_tokens": tokens.cache_read, "cache_write_tokens": tokens.cache_write },
        "output_tokens": tokens.output,
        "output_tokens_details": { "reasoning_tokens": tokens.reasoning },
        "total_tokens": tokens.input + tokens.output,
    })
}
