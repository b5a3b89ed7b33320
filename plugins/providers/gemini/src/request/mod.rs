//! Writes a request for `generateContent`.

mod contents;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Format, Request, Tool, ToolChoice, thinking_budget};
use tenon_plugin_provider::json::{self, Lenient, filled};
use tenon_plugin_provider::{Result, schema};

use crate::model::Model;

/// A client's other fields that have a name here.
const RENAMED: [(&str, &str); 4] = [
    ("seed", "seed"),
    ("top_k", "topK"),
    ("frequency_penalty", "frequencyPenalty"),
    ("presence_penalty", "presencePenalty"),
];

pub(crate) fn body(model: &Model, request: Request) -> Result<Value> {
    let mut config = json!({});
    let mut extra = json::object(request.extra.as_deref());
    for (theirs, ours) in RENAMED {
        config.set(ours, extra.shift_remove(theirs));
    }
    if model.sampling {
        config.set("temperature", request.temperature);
        config.set("topP", request.top_p);
    }
    config.set("maxOutputTokens", request.max_output_tokens);
    config.set("stopSequences", filled(request.stop));
    if let Some(effort) = &request.reasoning_effort {
        config.set("thinkingConfig", thinking(model, effort)?);
    }
    config.set("responseMimeType", (request.format != Format::Text).then_some("application/json"));
    if let Format::JsonSchema(output) = &request.format {
        config.set("responseJsonSchema", fit(schema::output(&output.schema)?));
    }

    let mut body = contents::write(request.messages)?;
    body.set("generationConfig", config);
    if !request.tools.is_empty() {
        let is_strict = request.tools.iter().any(|tool| tool.strict);
        let declarations = request.tools.into_iter().map(declaration).collect::<Result<Value>>()?;
        body.set("tools", json!([{"functionDeclarations": declarations}]));
        let calling = calling(request.tool_choice, is_strict);
        body.set("toolConfig", json::some_of([("functionCallingConfig", calling)]));
    }
    Ok(body)
}

fn thinking(model: &Model, effort: &str) -> Result<Value> {
    let (asked, least) = (thinking_budget(effort)?, thinking_budget(model.lowest_effort)?);
    let mut config = json!({"includeThoughts": asked > 0});
    let effort = if asked < least { model.lowest_effort } else { effort };
    match effort {
        _ if model.budgets => config.set("thinkingBudget", asked.max(least)),
        "none" => config.set("thinkingLevel", "minimal"),
        "xhigh" | "max" => config.set("thinkingLevel", "high"),
        level => config.set("thinkingLevel", level),
    }
    Ok(config)
}

/// The older field `parameters` refuses much of JSON Schema.
fn declaration(tool: Tool) -> Result<Value> {
    let mut declaration = json!({"name": tool.name, "description": tool.description});
    declaration.set("parametersJsonSchema", fit(schema::parameters(&tool.schema)?));
    Ok(declaration)
}

/// A reference may have no ordinary siblings, and `const` is not understood.
fn fit(mut schema: Value) -> Value {
    schema::walk(&mut schema, &mut |node| {
        if node.contains_key("$ref") {
            node.retain(|keyword, _| keyword.starts_with('$') || keyword == "definitions");
        }
        if let Some(only) = node.shift_remove("const") {
            node.insert("enum".into(), json!([only]));
        }
    });
    schema
}

fn calling(choice: ToolChoice, is_strict: bool) -> Value {
    match choice {
        ToolChoice::Auto if is_strict => json!({"mode": "VALIDATED"}),
        ToolChoice::Auto => Value::Null,
        ToolChoice::None => json!({"mode": "NONE"}),
        ToolChoice::Required => json!({"mode": "ANY"}),
        ToolChoice::Named(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
    }
}
