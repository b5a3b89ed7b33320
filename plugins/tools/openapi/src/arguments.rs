//! Gathers an operation's parameters and body as the arguments of its tool.

use serde_json::{Map, Value, json};
use tenon_plugin::http::HeaderName;
use tenon_plugin::{Context, Names, Result, bail};

use crate::body::{BODY, Body};
use crate::credential::Credential;
use crate::document::{Document, fields};
use crate::media_type::is_json;
use crate::operation::{Parameter, Place};
use crate::schema::Schemas;
use crate::style::Style;

/// OpenAPI says to ignore the first three as parameters. The others frame the request.
const OWN_HEADERS: [&str; 10] = [
    "accept",
    "authorization",
    "content-type",
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
    "upgrade",
    "user-agent",
];

pub(crate) struct Arguments<'a> {
    schemas: Schemas<'a>,
    names: Names,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(document: &'a Document, has_body: bool) -> Self {
        let (mut names, properties, required) = (Names::default(), Map::new(), Vec::new());
        if has_body {
            names.claim(&[BODY]);
        }
        Self { schemas: Schemas::new(document), names, properties, required }
    }

    /// `None` for a parameter that is never sent.
    pub(crate) fn add_parameter(
        &mut self,
        declared: &'a Value,
        key: Option<&Credential>,
    ) -> Result<Option<Parameter>> {
        let name = declared["name"].as_str().context("a parameter has no name")?;
        let within = declared["in"].as_str().unwrap_or_default();
        let place = match within {
            "path" => Place::Path,
            "query" => Place::Query,
            "header" if OWN_HEADERS.contains(&&*name.to_ascii_lowercase()) => return Ok(None),
            "header" if name.parse::<HeaderName>().is_ok() => Place::Header,
            "cookie" if declared["required"] != true => return Ok(None),
            _ => bail!("the {within} parameter `{name}` is not supported"),
        };
        let (style, schema) = match fields(&declared["content"]).next() {
            Some((kind, content)) if is_json(kind) => (Style::Json, &content["schema"]),
            Some((_, content)) => (Style::of(declared, place)?, &content["schema"]),
            None => (Style::of(declared, place)?, &declared["schema"]),
        };
        let argument = self.names.claim(&[name, &format!("{name} {within}")]);
        if !key.is_some_and(|key| key.occupies(place, name)) {
            let schema = self.schemas.argument(schema)?;
            self.add(&argument, schema, declared, place == Place::Path);
        }
        Ok(Some(Parameter { argument, name: name.into(), place, style }))
    }

    /// A variable of the path that the document has forgotten to declare.
    pub(crate) fn add_undeclared(&mut self, name: String) -> Parameter {
        let argument = self.names.claim(&[&name, &format!("{name} path")]);
        let schema = Map::from_iter([("type".into(), json!(["string", "number"]))]);
        self.add(&argument, schema, &Value::Null, true);
        Parameter { argument, name, place: Place::Path, style: Style::Simple { explode: false } }
    }

    pub(crate) fn add_body(&mut self, declared: &'a Value) -> Result<Body> {
        let (body, schema) = Body::choose(&declared["content"])?;
        let schema = match body {
            Body::Text(_) => Map::from_iter([("type".into(), "string".into())]),
            _ => self.schemas.argument(schema)?,
        };
        self.add(BODY, schema, declared, false);
        Ok(body)
    }

    fn add(
        &mut self,
        name: &str,
        mut schema: Map<String, Value>,
        declared: &Value,
        is_needed: bool,
    ) {
        if let Some(outer) = declared["description"].as_str() {
            let description = match schema.get("description").and_then(Value::as_str) {
                Some(inner) if inner.contains(outer) => inner.into(),
                Some(inner) => format!("{outer}\n\n{inner}"),
                None => outer.into(),
            };
            schema.insert("description".into(), description.into());
        }
        self.properties.insert(name.into(), schema.into());
        if is_needed || declared["required"] == true {
            self.required.push(name.into());
        }
    }

    pub(crate) fn into_schema(self) -> Result<(Value, usize)> {
        self.schemas.finish(json!({
            "type": "object",
            "properties": self.properties,
            "required": self.required,
            "additionalProperties": false,
        }))
    }
}
