//! Writes a request for Chat Completions.

mod messages;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use tenon_plugin_provider::chat::Request;
use tenon_plugin_provider::json::{self, Lenient, filled};
use tenon_plugin_provider::{Result, openai};

use crate::rules::Rules;

/// A client's fields that would reach another model, lift the cap, or change the reply's shape.
const WITHHELD: [&str; 11] = [
    "audio",
    "function_call",
    "functions",
    "max_completion_tokens",
    "max_tokens",
    "modalities",
    "models",
    "n",
    "route",
    "stream",
    "stream_options",
];

pub(crate) fn body(model: &str, rules: &Rules, request: Request) -> Result<Value> {
    let mut extra = json::object(request.extra.as_deref());
    extra.retain(|key, _| !WITHHELD.contains(&key.as_str()));
    let mut body = Value::from(extra);
    body.set("model", model);
    body.set("messages", messages::write(request.messages, rules)?);
    body.set(rules.cap_field, request.max_output_tokens);
    body.set("stop", filled(request.stop));
    body.set("reasoning_effort", request.reasoning_effort);
    body.set("response_format", openai::format(request.format, |it| json!({"json_schema": it}))?);
    if rules.sampling {
        body.set("temperature", request.temperature);
        body.set("top_p", request.top_p);
    }
    if !request.tools.is_empty() {
        let tools = request.tools.into_iter().map(|tool| openai::function(tool).map(as_function));
        body.set("tools", tools.collect::<Result<Value>>()?);
        let named = |name| as_function(json!({"name": name}));
        body.set("tool_choice", openai::tool_choice(request.tool_choice, named));
        body.set("parallel_tool_calls", request.parallel_tool_calls);
    }
    if request.streamed {
        body.set("stream", true);
        body.set("stream_options", rules.stream_usage.then(|| json!({"include_usage": true})));
    }
    Ok(body)
}

fn as_function(function: Value) -> Value {
    json!({"type": "function", "function": function})
}
