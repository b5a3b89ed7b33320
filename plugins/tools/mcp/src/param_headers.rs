//! The headers that repeat a call's name and its marked arguments, for proxies to route by.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_plugin::http::HeaderName;
use tenon_plugin::{Context, Result, ensure};

use crate::endpoint::Headers;
use crate::schema;
use crate::tool::Tool;

const MARK: &str = "x-mcp-header";
const MOST: usize = 32;
const LONGEST_PATH: usize = 1024;
const LONGEST_NAME: usize = 128;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ParamHeader {
    name: String,
    /// The keys that lead to the argument.
    path: Vec<String>,
}

/// Removes the marks, also if one is invalid: left in, they would bind Tenon's own MCP clients.
pub(crate) fn take(input_schema: &mut Value) -> Result<Vec<ParamHeader>> {
    let (mut headers, mut verdict) = (Vec::new(), Ok(()));
    schema::walk(input_schema, &mut |keywords, path| {
        if let Some(mark) = keywords.shift_remove(MARK)
            && verdict.is_ok()
        {
            verdict = add(&mut headers, &mark, keywords.get("type"), path);
        }
    });
    verdict.map(|()| headers)
}

fn add(
    headers: &mut Vec<ParamHeader>,
    mark: &Value,
    kind: Option<&Value>,
    path: Option<&[String]>,
) -> Result<()> {
    let path = path.filter(|path| !path.is_empty());
    let path = path.with_context(|| format!("an `{MARK}` is not on a plain property"))?;
    let is_plain = matches!(kind.and_then(Value::as_str), Some("string" | "integer" | "boolean"));
    ensure!(is_plain, "an `{MARK}` is not on a string, an integer or a boolean");
    ensure!(path.concat().len() <= LONGEST_PATH, "an `{MARK}` has too long a path");
    let name = mark.as_str().filter(|name| name.len() <= LONGEST_NAME);
    let name = name.and_then(|name| name.parse::<HeaderName>().ok());
    let name = format!("mcp-param-{}", name.with_context(|| format!("an `{MARK}` is not a name"))?);
    ensure!(headers.iter().all(|other| other.name != name), "two arguments go in `{name}`");
    ensure!(headers.len() < MOST, "more than {MOST} arguments go in headers");
    headers.push(ParamHeader { name, path: path.to_vec() });
    Ok(())
}

pub(crate) fn for_call(tool: &Tool, arguments: &Value) -> Headers {
    let marked = tool.param_headers.iter().filter_map(|ParamHeader { name, path }| {
        let value = match path.iter().try_fold(arguments, |value, key| value.get(key))? {
            Value::String(text) => encode(text),
            plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
            _ => return None,
        };
        Some((name.clone(), value))
    });
    marked.chain([("mcp-name".into(), encode(&tool.remote_name))]).collect()
}

fn encode(text: &str) -> String {
    let is_safe = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if is_safe { text.into() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin::http::HeaderValue;

    use super::*;
    use crate::era::Era;

    fn marked(kind: &str, name: &str) -> Value {
        json!({"type": kind, MARK: name})
    }

    #[test]
    fn marked_arguments_that_are_given_become_headers() {
        let properties = json!({
            "at": {"properties": {"region": marked("string", "Region")}},
            "size": marked("integer", "Size"),
            "absent": marked("boolean", "Absent"),
        });
        let listed = json!({"name": "é", "inputSchema": {"properties": properties}});
        let tool = Tool::parse(&listed.to_string(), Era::Stateless).unwrap();
        let headers = for_call(&tool, &json!({"at": {"region": "eu"}, "size": 3}));
        let expected =
            [("mcp-param-region", "eu"), ("mcp-param-size", "3"), ("mcp-name", "=?base64?w6k=?=")];
        assert_eq!(headers, expected.map(|(name, value)| (name.into(), value.into())));
        assert!(!tool.into_definition("e".into()).input_schema.to_string().contains(MARK));
    }

    #[test]
    fn an_invalid_mark_is_refused() {
        for properties in [
            json!({"a": marked("number", "A")}),
            json!({"a": marked("string", "")}),
            json!({"a": marked("string", "A B")}),
            json!({"a": marked("string", "A"), "b": marked("string", "a")}),
            json!({"a": {"items": marked("string", "A")}}),
        ] {
            assert!(take(&mut json!({"properties": properties})).is_err(), "{properties}");
        }
    }

    #[test]
    fn any_text_survives_a_header() {
        let (mut random, pieces) =
            (fastrand::Rng::with_seed(1), ["a", " ", "\t", "\r\n", "é", "=?base64?", "?="]);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..5)).map(|_| pieces[random.usize(..7)]).collect();
            let header = HeaderValue::try_from(encode(&text)).unwrap();
            let received = header.to_str().unwrap().trim();
            let wrapped = received.strip_prefix("=?base64?").and_then(|it| it.strip_suffix("?="));
            let decoded = wrapped.map_or(received.into(), |it| BASE64_STANDARD.decode(it).unwrap());
            assert_eq!(decoded, text.as_bytes());
        }
    }
}
