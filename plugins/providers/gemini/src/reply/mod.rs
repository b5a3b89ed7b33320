//! Reads a response. Each event of a stream is one, with only the new parts.

#[cfg(test)]
mod tests;
mod wire;

use tenon_plugin_provider::chat::{Content, Finish, Reply};
use tenon_plugin_provider::{
    Answer, Decoder, Ending, Failure, FailureKind, Flow, Media, Result, Slot, from_base64, json,
};

use self::wire::{Part, Response};

#[derive(Default)]
pub(crate) struct Candidate {
    /// The latest part, while it is text that a signature may still follow.
    unsigned: Option<Slot>,
    finish: Option<Finish>,
}

impl Decoder for Candidate {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let response: Response = json::received(document)?;
        if let Some(usage) = response.usage_metadata.usage() {
            answer.usage(usage);
        }
        Failure::check(&response.error)?;
        if let Some(reason) = response.prompt_feedback["blockReason"].as_str() {
            return Err(Failure::new(
                FailureKind::Refusal,
                format!("the prompt was blocked: {reason}"),
            ));
        }
        if let Some(candidate) = response.candidates.into_iter().next() {
            for part in candidate.content.parts {
                self.read_part(part, answer)?;
            }
            if let Some(reason) = candidate.finish_reason {
                self.finish = finish(&reason)?.or(self.finish);
            }
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, _: Ending, _: &mut Answer) -> Option<Finish> {
        self.finish
    }
}

impl Candidate {
    fn read_part(&mut self, part: Part, answer: &mut Answer) -> Result<()> {
        let mut id = None;
        let earlier = self.unsigned.take();
        let slot = if let Some(call) = part.function_call {
            let slot = answer.call(call.id.as_deref().unwrap_or_default(), &call.name);
            answer.append(slot, &call.args.to_string());
            id = call.id;
            Some(slot)
        } else if let Some(blob) = part.inline_data {
            let media =
                Media { mime_type: blob.mime_type, data: from_base64(&blob.data)?, name: None };
            Some(answer.open(Content::Media(media)))
        } else if part.thought {
            answer.reasoning(&part.text)
        } else {
            let slot = answer.text(&part.text).or(earlier);
            self.unsigned = slot.filter(|_| part.thought_signature.is_none());
            slot
        };
        if let Some(kept) =
            json::some_of([("signature", part.thought_signature.into()), ("id", id.into())])
        {
            let slot = slot.unwrap_or_else(|| answer.open(Content::Text(String::new())));
            answer.keep(slot, &kept);
        }
        Ok(())
    }
}

fn finish(reason: &str) -> Result<Option<Finish>> {
    let stopped = || format!("the model stopped with {reason}");
    Ok(Some(match reason {
        "" | "FINISH_REASON_UNSPECIFIED" => return Ok(None),
        "STOP" => Finish::Stop,
        "MAX_TOKENS" | "CONTINUATION" => Finish::Length,
        "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => Finish::Refusal,
        "MODEL_ARMOR" | "LANGUAGE" | "ESCALATION" => Finish::Refusal,
        image if image.starts_with("IMAGE_") => Finish::Refusal,
        "MISSING_THOUGHT_SIGNATURE" => return Err(Failure::bad_request(stopped())),
        // Google has limited the account.
        "PUP_LIMITED_DISABLED" => return Err(Failure::new(FailureKind::Auth, stopped())),
        // Such as a malformed call. Every reason but `STOP` means that the answer is not whole.
        _ => return Err(Failure::botched(stopped())),
    }))
}

/// A transcript or a speech has no way to say that it stopped early, so it fails.
pub(crate) fn require_whole(reply: &Reply) -> Result<()> {
    match reply.finish {
        Finish::Stop | Finish::ToolCalls => Ok(()),
        Finish::Refusal => Err(Failure::new(FailureKind::Refusal, "the model declined")),
        Finish::Length => {
            Err(Failure::new(FailureKind::CutOff, "that is more than the model gives at once")
                .lasting())
        }
    }
}
