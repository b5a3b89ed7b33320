//! Serves `tenon:tool` from the functions that `#[tool]` registered, and from a [`Toolset`].
//!
//! [`Toolset`]: crate::Toolset

use anyhow::Result;
use schemars::Schema;
use serde::de::DeserializeOwned;

use crate::bindings::exports::tenon::tool::tools::{Definition, Failure, Guest, Output, Request};
use crate::toolset::Registered;
use crate::{InvalidArguments, Refusal, caller, invalid};

/// Constant data. Schemas are functions, so that a call never pays for them.
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub read_only: bool,
    pub idempotent: bool,
    pub input_schema: fn() -> Schema,
    pub output_schema: fn() -> Option<Schema>,
    pub call: fn(&str) -> Result<Output>,
}

inventory::collect!(Tool);

impl Tool {
    fn definition(&self) -> Definition {
        let json = |schema: Schema| schema.as_value().to_string();
        Definition {
            name: self.name.into(),
            description: self.description.into(),
            input_schema: json((self.input_schema)()),
            output_schema: (self.output_schema)().map(json),
            read_only: self.read_only,
            idempotent: self.idempotent,
            extra: None,
        }
    }
}

pub struct Registry;

impl Guest for Registry {
    fn list() -> Result<Vec<Definition>, String> {
        let mut tools: Vec<&Tool> = inventory::iter::<Tool>().collect();
        tools.sort_unstable_by_key(|tool| tool.name);
        if let Some([twin, _]) = tools.array_windows().find(|[a, b]| a.name == b.name) {
            return Err(format!(
                "two tools are named `{}`: give one `#[tool(name = …)]`",
                twin.name
            ));
        }
        if Registered::all().count() > 1 {
            return Err("a plugin may use `toolset!` only once".into());
        }
        // These come first, since the host keeps the first tool of a name and so does `call`.
        let mut definitions: Vec<_> = tools.into_iter().map(Tool::definition).collect();
        if let Some(toolset) = Registered::all().next() {
            definitions.extend((toolset.list)().map_err(|error| format!("{error:#}"))?);
        }
        Ok(definitions)
    }

    fn call(request: Request) -> Result<Output, Failure> {
        caller::remember(request.extra);
        let tool = inventory::iter::<Tool>().find(|tool| tool.name == request.name);
        let outcome = match (tool, Registered::all().next()) {
            (Some(tool), _) => (tool.call)(&request.arguments),
            (None, Some(toolset)) => (toolset.call)(&request.name, &request.arguments),
            (None, None) => Err(invalid!("this plugin has no tool `{}`", request.name)),
        };
        outcome.map_err(|error| Failure {
            message: format!("{error:#}"),
            invalid_arguments: error.is::<InvalidArguments>(),
            extra: error.downcast_ref::<Refusal>().map(|it| format!(r#"{{"code":"{}"}}"#, it.code)),
        })
    }
}

pub fn decode<T: DeserializeOwned>(arguments: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(arguments))
        .map_err(|error| without_position(&error.to_string()))
}

/// The host wrote this JSON anew, so a line and a column mean nothing to the caller.
fn without_position(complaint: &str) -> anyhow::Error {
    invalid!("{}", complaint.rsplit_once(" at line ").map_or(complaint, |(cause, _)| cause))
}

#[cfg(test)]
mod tests {
    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::{Map, Value, json};

    use super::*;
    use crate::{Context, Media, Reply, Toolset, tool};

    #[derive(Deserialize, JsonSchema)]
    struct Item {
        price: u32,
    }

    /// Adds up prices.
    ///
    /// In cents.
    #[tool(read_only, name = "total")]
    fn add_up(
        /// What was bought.
        items: Vec<Item>,
        #[serde(default)] tip: u32,
        discount: Option<u32>,
    ) -> Result<u32> {
        let sum = items.iter().map(|item| item.price).sum::<u32>() + tip;
        let total = sum.checked_sub(discount.unwrap_or(0));
        total.ok_or_else(|| invalid!("the discount is over {sum}")).context("cannot add up")
    }

    /// Draws a price tag.
    #[tool]
    fn tag(#[arguments] item: Item) -> Result<Reply, std::num::TryFromIntError> {
        Ok(Reply::empty().media(Media::new("image/png", [u8::try_from(item.price)?])))
    }

    struct Mirror;

    impl Toolset for Mirror {
        fn list() -> Result<Vec<crate::Definition>> {
            let input_schema = json!({"type": "object"});
            Ok(vec![crate::Definition {
                name: "mirror".into(),
                input_schema,
                ..Default::default()
            }])
        }

        fn call(name: &str, arguments: Map<String, Value>) -> Result<Reply<Value>> {
            Ok(Reply::new(json!([name, arguments])))
        }
    }

    crate::toolset!(Mirror);

    fn call(name: &str, arguments: Value) -> Result<Output, Failure> {
        Registry::call(Request { name: name.into(), arguments: arguments.to_string(), extra: None })
    }

    #[test]
    fn a_function_describes_itself() {
        let [tag, total, _] = Registry::list().unwrap().try_into().unwrap();
        let item = json!({
            "type": "object",
            "properties": {"price": {"type": "integer", "minimum": 0}},
            "required": ["price"],
            "additionalProperties": false,
        });
        let arguments = json!({
            "type": "object",
            "properties": {
                "items": {"description": "What was bought.", "type": "array", "items": item},
                "tip": {"type": "integer", "minimum": 0, "default": 0},
                "discount": {"type": ["integer", "null"], "minimum": 0},
            },
            "required": ["items"],
            "additionalProperties": false,
        });
        assert_eq!(total.description, "Adds up prices.\n\nIn cents.");
        assert_eq!(total.input_schema.parse::<Value>().unwrap(), arguments);
        assert_eq!(total.output_schema.unwrap(), r#"{"type":"integer","minimum":0}"#);
        assert!(total.read_only && total.idempotent && !tag.read_only);
        assert_eq!(tag.input_schema.parse::<Value>().unwrap(), item);
        assert_eq!(tag.output_schema, None);
    }

    #[test]
    fn a_call_gives_a_value_or_parts() {
        let total =
            call("total", json!({"items": [{"price": 2}, {"price": 3}], "tip": 1})).unwrap();
        assert_eq!((total.value.as_deref(), total.parts.len()), (Some("6"), 0));
        let tag = call("tag", json!({"price": 2})).unwrap();
        assert_eq!((tag.value, tag.parts.len()), (None, 1));
    }

    #[test]
    fn a_toolset_adds_its_tools_and_takes_their_calls() {
        let mirror = Registry::list().unwrap().pop().unwrap();
        assert_eq!((&*mirror.name, &*mirror.input_schema), ("mirror", r#"{"type":"object"}"#));
        let output = call("mirror", json!({"a": 1})).unwrap();
        assert_eq!(output.value.unwrap(), r#"["mirror",{"a":1}]"#);
    }

    #[test]
    fn the_caller_is_that_of_the_present_request() {
        let caller_under = |extra: Option<&str>| {
            let (name, arguments) = ("mirror".into(), "{}".into());
            Registry::call(Request { name, arguments, extra: extra.map(Into::into) }).unwrap();
            crate::caller()
        };
        assert_eq!(caller_under(Some(r#"{"later": 1, "caller": "a1"}"#)).unwrap(), "a1");
        for extra in [None, Some("{}"), Some(r#"{"caller": ""}"#), Some("{")] {
            assert_eq!(caller_under(extra), None);
        }
    }

    #[test]
    fn a_bad_argument_is_named_by_its_path() {
        let failure = call("total", json!({"items": [{"price": 2}, {"price": -3}]})).unwrap_err();
        assert_eq!(failure.message, "items[1].price: invalid value: integer `-3`, expected u32");
        assert!(failure.invalid_arguments);
    }

    #[test]
    fn only_errors_flagged_so_blame_the_caller() {
        let flagged = call("total", json!({"items": [], "discount": 1})).unwrap_err();
        assert_eq!(flagged.message, "cannot add up: the discount is over 0");
        assert!(flagged.invalid_arguments);
        assert!(!call("tag", json!({"price": 256})).unwrap_err().invalid_arguments);
    }
}
