//! Turns an answer into its reply, so that no half-made call is ever run.

use std::mem;

use serde::de::IgnoredAny;
use serde_json::json;

use super::{Answer, Slot, text_of};
use crate::chat::{Content, Finish, Reply, ToolCall};
use crate::{Failure, Result};

impl Answer {
    /// The parts decide between `stop`, `tool-calls` and `refusal`, which vendors mix up.
    pub(crate) fn finish(&mut self, said: Finish) -> Result<Reply> {
        let interrupted = matches!(said, Finish::Length | Finish::Refusal);
        for slot in self.calls.clone() {
            self.close_call(slot, interrupted)?;
        }
        let mut parts = mem::take(&mut self.parts);
        parts.retain_mut(|part| {
            part.opaque.is_some() || text_of(&mut part.content).is_none_or(|text| !text.is_empty())
        });
        let has = |kind: fn(&Content) -> bool| parts.iter().any(|part| kind(&part.content));
        let finish = match said {
            _ if interrupted => said,
            _ if has(|it| matches!(it, Content::ToolCall(_))) => Finish::ToolCalls,
            _ if has(|it| matches!(it, Content::Refusal(_))) => Finish::Refusal,
            _ => Finish::Stop,
        };
        Ok(Reply { parts, finish, usage: self.usage.take(), extra: None })
    }

    fn close_call(&mut self, slot: Slot, interrupted: bool) -> Result<()> {
        let Content::ToolCall(call) = &self.parts[slot.0].content else { return Ok(()) };
        let arguments = call.arguments.trim();
        // No arguments are an empty object, unless the model was stopped before it could give any.
        let is_blank = arguments.is_empty() && !(interrupted && self.calls.last() == Some(&slot));
        let is_object =
            arguments.starts_with('{') && serde_json::from_str::<IgnoredAny>(arguments).is_ok();
        if call.name.is_empty() || !(is_blank || is_object) {
            if !interrupted {
                let ToolCall { id, name, arguments } = call;
                let extra = json!({"call": {"id": id, "name": name, "arguments": arguments}});
                let failure =
                    Failure::botched(format!("the model's call of `{name}` is malformed"));
                return Err(Failure { extra: Some(extra.to_string()), ..failure });
            }
            self.discard(slot);
        } else if is_blank {
            self.append(slot, "{}");
        }
        Ok(())
    }
}
