//! Writes a request for the Responses API.

mod input;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Request, Tool};
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{Options, Result, openai};

/// The fields of Chat Completions that mean the same here. Any other would be refused.
const PASSED_ON: [&str; 6] = [
    "metadata",
    "prompt_cache_key",
    "prompt_cache_retention",
    "safety_identifier",
    "service_tier",
    "user",
];

pub(crate) fn body(model: &str, options: Options, request: Request) -> Result<Value> {
    let reasons = request.reasons();
    let mut extra = json::object(request.extra.as_deref());
    let mut body = json!({"model": model, "store": false});
    for key in PASSED_ON {
        body.set(key, extra.shift_remove(key));
    }
    body.set("input", input::write(request.messages)?);
    body.set("max_output_tokens", request.max_output_tokens);
    body.set("stream", request.streamed.then_some(true));
    if options.flag("sampling")?.unwrap_or(!reasons) {
        body.set("temperature", request.temperature);
        body.set("top_p", request.top_p);
    }
    if options.flag("include_reasoning")?.unwrap_or(reasons) {
        body.set("include", json!(["reasoning.encrypted_content"]));
    }
    let summary = options.choice("summary", &["auto", "concise", "detailed", "none"])?;
    let summary = summary.or(reasons.then_some("auto")).filter(|summary| *summary != "none");
    body.set(
        "reasoning",
        json::some_of([("effort", request.reasoning_effort.into()), ("summary", summary.into())]),
    );
    let format = openai::format(request.format, |flat| flat)?;
    let verbosity = extra.shift_remove("verbosity").into();
    body.set("text", json::some_of([("format", format), ("verbosity", verbosity)]));
    if !request.tools.is_empty() {
        body.set("tools", request.tools.into_iter().map(definition).collect::<Result<Value>>()?);
        let named = |name| json!({"type": "function", "name": name});
        body.set("tool_choice", openai::tool_choice(request.tool_choice, named));
        body.set("parallel_tool_calls", request.parallel_tool_calls);
    }
    Ok(body)
}

fn definition(tool: Tool) -> Result<Value> {
    let mut function = openai::function(tool)?;
    function.set("type", "function");
    // Left out, it would count as true.
    function.set("strict", function["strict"] == true);
    Ok(function)
}
