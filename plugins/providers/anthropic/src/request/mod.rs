//! Writes a request for the Messages API.

mod conversation;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use tenon_plugin_provider::Result;
use tenon_plugin_provider::chat::{Format, Request, Tool, ToolChoice, thinking_budget};
use tenon_plugin_provider::json::{self, Lenient, filled};
use tenon_plugin_provider::schema::{self, Strictness};

use self::conversation::Conversation;
pub(crate) use self::conversation::is_thinking;
use crate::rules::Rules;

/// The API insists on a cap.
const USUAL_CAP: u32 = 16_384;
const SMALLEST_BUDGET: u32 = 1024;
/// The API has no mode for JSON without a schema.
const ASK_FOR_JSON: &str = "Answer with one JSON object and nothing else, not even a code fence.";

/// The API refuses a keyword that it does not know, such as Pydantic's `discriminator`.
const STRICT: Strictness = Strictness {
    refuses: |keyword, value| match keyword {
        "type" | "enum" | "const" | "anyOf" | "$ref" | "$defs" | "definitions" => false,
        "properties" | "required" | "additionalProperties" | "items" => false,
        "title" | "description" | "default" => false,
        "format" => !(schema::is_common_format(value) || value.text() == "uri"),
        "pattern" => schema::looks_around(value),
        "minItems" => value.count() > 1,
        _ => true,
    },
    requires_all: false,
};

pub(crate) fn body(model: &str, rules: &Rules, mut request: Request) -> Result<Value> {
    if !rules.forced_tools && is_forced(&request.tool_choice) {
        request.tool_choice = ToolChoice::Auto;
    }
    let cap = request.max_output_tokens.unwrap_or(USUAL_CAP);
    let (thinking, effort) = thinking(&request, cap, rules)?;
    let mut extra = json::object(request.extra.as_deref());

    // Always a stream: a long reply that is silent until its end gets cut on the way.
    let mut body = json!({"model": model, "max_tokens": cap, "stream": true});
    if rules.sampling && thinking.is_none() {
        // OpenAI's scale goes to 2, and the newer models take only one of the two.
        body.set("temperature", request.temperature.map(|it| it.min(1.0)));
        body.set("top_p", request.top_p.filter(|_| request.temperature.is_none()));
        body.set("top_k", extra.shift_remove("top_k"));
    }
    body.set("thinking", thinking);
    // The API refuses one that is all white space.
    request.stop.retain(|sequence| !sequence.trim().is_empty());
    body.set("stop_sequences", filled(request.stop));
    let user = ["safety_identifier", "user"]
        .into_iter()
        .find_map(|field| extra.shift_remove(field).filter(|it| !it.is_null()));
    body.set("metadata", json::some_of([("user_id", user.into())]));

    let Conversation { mut system, messages, is_marked } = Conversation::of(request.messages)?;
    let mut format = Value::Null;
    match request.format {
        Format::Text => {}
        Format::JsonObject => system.push(json!({"type": "text", "text": ASK_FOR_JSON})),
        Format::JsonSchema(output) => {
            let mut schema = schema::output(&output.schema)?;
            if STRICT.fit(&mut schema) || output.strict {
                format = json!({"type": "json_schema", "schema": schema});
            } else {
                // The API's format is always strict, and would refuse this schema.
                let text = format!("{ASK_FOR_JSON} It follows this JSON Schema: {schema}");
                system.push(json!({"type": "text", "text": text}));
            }
        }
    }
    body.set("system", filled(system));
    body.set("messages", messages);
    body.set("output_config", json::some_of([("effort", effort.into()), ("format", format)]));
    body.set("cache_control", (rules.always_caches && !is_marked).then(conversation::marker));
    if !request.tools.is_empty() {
        body.set("tools", request.tools.into_iter().map(definition).collect::<Result<Value>>()?);
        body.set("tool_choice", tool_choice(request.tool_choice, request.parallel_tool_calls));
    }
    Ok(body)
}

/// `thinking`, and the effort. It is never sent as disabled, which the newest models refuse.
fn thinking(request: &Request, cap: u32, rules: &Rules) -> Result<(Option<Value>, Option<String>)> {
    let effort = request.reasoning_effort.as_deref().unwrap_or("none");
    let budget = thinking_budget(effort)?;
    // A model cannot both think and be made to call a tool.
    if budget == 0 || (!request.tools.is_empty() && is_forced(&request.tool_choice)) {
        return Ok((None, None));
    }
    if rules.budgets {
        // Half of the cap stays for the answer.
        let budget = budget.min(cap / 2).max(SMALLEST_BUDGET);
        return Ok((
            (budget < cap).then(|| json!({"type": "enabled", "budget_tokens": budget})),
            None,
        ));
    }
    let effort = if effort == "minimal" { "low" } else { effort };
    Ok((Some(json!({"type": "adaptive", "display": "summarized"})), Some(effort.into())))
}

fn is_forced(choice: &ToolChoice) -> bool {
    matches!(choice, ToolChoice::Required | ToolChoice::Named(_))
}

fn definition(tool: Tool) -> Result<Value> {
    let mut schema = schema::parameters(&tool.schema)?;
    let mut written = json!({"name": tool.name, "description": tool.description});
    written.set("strict", (tool.strict && STRICT.fit(&mut schema)).then_some(true));
    written.set("input_schema", schema);
    Ok(written)
}

fn tool_choice(choice: ToolChoice, parallel: Option<bool>) -> Value {
    let one_at_a_time = parallel == Some(false);
    let mut written = match choice {
        ToolChoice::None => return json!({"type": "none"}),
        ToolChoice::Auto if !one_at_a_time => return Value::Null,
        ToolChoice::Auto => json!({"type": "auto"}),
        ToolChoice::Required => json!({"type": "any"}),
        ToolChoice::Named(name) => json!({"type": "tool", "name": name}),
    };
    written.set("disable_parallel_tool_use", one_at_a_time.then_some(true));
    written
}
