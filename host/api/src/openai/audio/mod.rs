mod speech;
mod subtitles;
mod transcription;

use serde_json::{Value, json};
use tenon_types::model::Tokens;

pub(super) use self::speech::*;
pub(super) use self::transcription::*;

fn usage(tokens: Tokens) -> Value {
    match tokens.input + tokens.output {
        0 => json!({ "type": "duration", "seconds": tokens.seconds }),
        total => {
            json!({ "type": "tokens", "input_tokens": tokens.input, "output_tokens": tokens.output, "total_tokens": total })
        }
    }
}
