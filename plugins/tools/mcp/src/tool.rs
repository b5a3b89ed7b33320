//! One tool of the server, as it is pinned.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin::{Context, Definition, Result, ensure};

use crate::era::Era;
use crate::param_headers::{self, ParamHeader};
use crate::schema;

const LONGEST_NAME: usize = 256;
/// The host's limits. Within them, a tool also fits one value in storage.
const LONGEST_DESCRIPTION: usize = 8 << 10;
const LARGEST_SCHEMA: usize = 256 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tool {
    pub(crate) remote_name: String,
    pub(crate) param_headers: Vec<ParamHeader>,
    description: String,
    input_schema: Value,
    output_schema: Option<Value>,
    read_only: bool,
    idempotent: bool,
}

impl Tool {
    /// The error says that the tool is left out, and why.
    pub(crate) fn parse(json: &str, era: Era) -> Result<Self> {
        let listed: Value = serde_json::from_str(json).context("an unreadable tool is left out")?;
        let name = listed["name"].as_str().filter(|name| !name.is_empty());
        let name = name.context("a tool with no name is left out")?;
        Self::new(name, &listed, era).with_context(|| format!("`{name:.64}` is left out"))
    }

    fn new(name: &str, listed: &Value, era: Era) -> Result<Self> {
        ensure!(name.len() <= LONGEST_NAME, "its name is longer than {LONGEST_NAME} bytes");
        ensure!(listed["execution"]["taskSupport"] != "required", "it runs only as a task");

        let mut input_schema = schema_of(&listed["inputSchema"])?.unwrap_or_else(|| json!({}));
        // Servers often leave the type out for a tool that takes no arguments.
        if input_schema["type"].is_null() {
            input_schema["type"] = "object".into();
        }
        ensure!(input_schema["type"] == "object", "its arguments are not an object");
        let param_headers = match (era, param_headers::take(&mut input_schema)) {
            (Era::Stateless, marked) => marked?,
            (Era::Sessions, _) => Vec::new(),
        };

        let description = listed["description"].as_str().or(listed["title"].as_str());
        let description = description.unwrap_or_default();
        Ok(Self {
            remote_name: name.into(),
            param_headers,
            description: description[..description.floor_char_boundary(LONGEST_DESCRIPTION)].into(),
            input_schema,
            // The tool works without one.
            output_schema: schema_of(&listed["outputSchema"]).unwrap_or_default(),
            read_only: listed["annotations"]["readOnlyHint"] == true,
            idempotent: listed["annotations"]["idempotentHint"] == true,
        })
    }

    pub(crate) fn has_output_schema(&self) -> bool {
        self.output_schema.is_some()
    }

    pub(crate) fn into_definition(self, name: String) -> Definition {
        let Self { description, input_schema, output_schema, read_only, idempotent, .. } = self;
        Definition { name, description, input_schema, output_schema, read_only, idempotent }
    }
}

fn schema_of(listed: &Value) -> Result<Option<Value>> {
    if listed.is_null() {
        return Ok(None);
    }
    ensure!(listed.is_object(), "its schema is not an object");
    let mut schema = listed.clone();
    schema::modernise(&mut schema);
    let is_small = schema.to_string().len() <= LARGEST_SCHEMA;
    ensure!(is_small, "its schema is larger than {} KiB", LARGEST_SCHEMA >> 10);
    Ok(Some(schema))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_true_hint_counts() {
        let listed = json!({
            "name": "a.b",
            "title": "Title",
            "outputSchema": 3,
            "annotations": {"readOnlyHint": "true", "idempotentHint": true},
        });
        let tool = Tool::parse(&listed.to_string(), Era::Sessions).unwrap();
        let tool = tool.into_definition("a_b".into());
        assert_eq!((tool.read_only, tool.idempotent, &*tool.description), (false, true, "Title"));
        assert_eq!((tool.input_schema, tool.output_schema), (json!({"type": "object"}), None));
    }

    #[test]
    fn a_tool_that_cannot_be_called_is_named() {
        for (key, value) in [
            ("inputSchema", json!("text")),
            ("inputSchema", json!({"type": "array"})),
            ("inputSchema", json!({"title": "x".repeat(LARGEST_SCHEMA)})),
            ("inputSchema", json!({"x-mcp-header": "Root"})),
            ("execution", json!({"taskSupport": "required"})),
        ] {
            let error = Tool::parse(&json!({"name": "a", key: value}).to_string(), Era::Stateless);
            assert_eq!(error.unwrap_err().to_string(), "`a` is left out");
        }
    }
}
