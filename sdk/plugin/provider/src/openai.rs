//! What OpenAI's APIs have in common, with each other and with their imitators.

use serde_json::{Value, json};

use crate::chat::{Format, Tool, ToolChoice, ToolResult};
use crate::json::Lenient;
use crate::schema::{self, Strictness};
use crate::{Answer, Endpoint, Media, Options, Post, Result, Usage};

const STRICT: Strictness = Strictness {
    refuses: |keyword, value| match keyword {
        "format" => !schema::is_common_format(value),
        "pattern" => schema::looks_around(value),
        _ => false,
    },
    requires_all: true,
};

/// Says whether the schema could be made strict.
fn make_strict(root: &mut Value) -> bool {
    let fits = STRICT.fit(root);
    if fits {
        // A reference may have no siblings, so it moves down a level and leaves them behind.
        schema::walk(root, &mut |node| {
            let stays = ["anyOf", "$defs", "definitions"].iter().any(|it| node.contains_key(*it));
            if node.len() > 1
                && !stays
                && let Some(target) = node.shift_remove("$ref")
            {
                node.insert("anyOf".into(), json!([{"$ref": target}]));
            }
        });
    }
    fits
}

/// Follows the options `auth` and `api_version`, which Azure needs.
pub fn post(endpoint: &Endpoint, options: Options, path: &str) -> Result<Post> {
    let post = match options.text("api_version") {
        Some(version) => Post::to(endpoint, &format!("{path}?api-version={version}")),
        None => Post::to(endpoint, path),
    };
    let usual = if endpoint.is_at("azure.com") { "api-key" } else { "bearer" };
    let key = endpoint.key.as_deref();
    Ok(match options.choice("auth", &["bearer", "api-key"])?.unwrap_or(usual) {
        "bearer" => post.bearer(key),
        header => post.header(header, key),
    })
}

/// The fields that define a function.
pub fn function(tool: Tool) -> Result<Value> {
    let mut parameters = schema::parameters(&tool.schema)?;
    let strict = tool.strict && make_strict(&mut parameters);
    let mut function = json!({"name": tool.name, "description": tool.description});
    function.set("parameters", parameters);
    function.set("strict", strict.then_some(true));
    Ok(function)
}

/// Null for the default. The APIs differ in how a tool is `named`.
pub fn tool_choice(choice: ToolChoice, named: fn(String) -> Value) -> Value {
    match choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::None => "none".into(),
        ToolChoice::Required => "required".into(),
        ToolChoice::Named(name) => named(name),
    }
}

/// Null for text. The APIs differ in where they `place` the fields of a schema.
pub fn format(format: Format, place: fn(Value) -> Value) -> Result<Value> {
    Ok(match format {
        Format::Text => Value::Null,
        Format::JsonObject => json!({"type": "json_object"}),
        Format::JsonSchema(output) => {
            let mut schema = schema::output(&output.schema)?;
            let strict = output.strict && make_strict(&mut schema);
            let mut format =
                place(json!({"name": output.name, "schema": schema, "strict": strict}));
            format.set("type", "json_schema");
            format
        }
    })
}

/// The fields that carry a document.
pub fn file(media: &Media) -> Value {
    json!({"filename": media.file_name(), "file_data": media.data_url()})
}

/// These APIs have no mark for a tool that failed, so the text says it.
pub fn result_text(result: &ToolResult) -> String {
    format!("{}{}", if result.is_error { "Error: " } else { "" }, result.text)
}

/// Reads a `usage` by the names of any of these APIs.
pub fn usage(usage: &Value) -> Option<Usage> {
    let fields = usage.as_object()?;
    let either = |old: &str, new: &str| fields.get(old).unwrap_or(&usage[new]);
    let input_tokens = either("prompt_tokens", "input_tokens").count();
    let input = either("prompt_tokens_details", "input_tokens_details");
    let output = either("completion_tokens_details", "output_tokens_details");
    // xAI counts reasoning only in the total.
    let beyond_input = usage["total_tokens"].count().saturating_sub(input_tokens);
    Some(Usage {
        input_tokens,
        cache_read_tokens: input["cached_tokens"]
            .count()
            .max(usage["prompt_cache_hit_tokens"].count()),
        cache_write_tokens: input["cache_write_tokens"].count(),
        output_tokens: either("completion_tokens", "output_tokens").count().max(beyond_input),
        reasoning_tokens: output["reasoning_tokens"].count(),
        seconds: usage["seconds"].as_f64().unwrap_or_default(),
        extra: None,
    })
}

/// Passes a `usage` on, if it is there.
pub fn report_usage(reported: &Value, answer: &mut Answer) {
    if let Some(usage) = usage(reported) {
        answer.usage(usage);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{endpoint, tokens};

    #[test]
    fn azure_gets_its_own_header_and_version() {
        let sent = |url, options| {
            let endpoint = endpoint(url, options);
            post(&endpoint, endpoint.options(&["api_version", "auth"]).unwrap(), "/x").unwrap()
        };
        let azure = sent("https://me.openai.azure.com/openai", &[("api_version", "7")]);
        assert_eq!(azure.url, "https://me.openai.azure.com/openai/x?api-version=7");
        assert_eq!(azure.headers, [("api-key", "KEY".to_owned())]);
        assert_eq!(
            sent("https://a.test", &[]).headers,
            [("authorization", "Bearer KEY".to_owned())]
        );
    }

    #[test]
    fn a_strict_schema_has_only_known_formats_and_bare_references() {
        let properties = json!({
            "day": {"type": "string", "format": "date"},
            "link": {"type": "string", "format": "uri"},
            "next": {"$ref": "#", "description": "Then"},
        });
        let required = ["day", "link", "next"];
        let mut schema = json!({"type": "object", "properties": properties, "required": required});
        assert!(make_strict(&mut schema));
        let expected = json!({
            "day": {"type": "string", "format": "date"},
            "link": {"type": "string", "description": "(format: \"uri\")"},
            "next": {"anyOf": [{"$ref": "#"}], "description": "Then"},
        });
        assert_eq!(schema["properties"], expected);
    }

    #[test]
    fn usage_is_read_by_each_vendors_names() {
        let read = |reported| tokens(&usage(&reported).unwrap());
        let details = json!({"cached_tokens": 4, "cache_write_tokens": 3});
        let responses =
            json!({"input_tokens": 9, "output_tokens": 2, "input_tokens_details": details});
        assert_eq!(read(responses), [9, 4, 3, 2, 0]);
        assert_eq!(
            read(json!({"prompt_tokens": 9, "prompt_cache_hit_tokens": 5})),
            [9, 5, 0, 0, 0]
        );
        let xai = json!({"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 30});
        assert_eq!(read(xai), [9, 0, 0, 21, 0]);
    }
}
