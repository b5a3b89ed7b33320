//! Tools that bring their own JSON Schema, through `tenon:tool`.

use std::sync::Arc;

use serde_json::Value;
use tenon_types::text::{excerpt, truncate};
use tenon_types::{Code, Error, LogLevel, Output, Part, Reason, Result, ToolSpec};
use wasmtime::Store;
use wasmtime::component::InstancePre;

use self::bindings::PluginPre;
use self::bindings::exports::tenon::tool::tools as wit;
use super::LONGEST_DESCRIPTION;
use super::json_schema::Schema;
use crate::executable::{Executable, Linked};
use crate::failure::{Failure, LONGEST_MESSAGE};
use crate::instance::{Habit, State};
use crate::runtime::blocking;
use crate::{Bounds, Host, contract};

mod bindings {
    wasmtime::component::bindgen!({ path: "../../wit/tool", world: "plugin", exports: { default: async } });
}

const INTERFACE: &str = "tenon:tool/tools";
const MOST_PARTS: usize = 1000;

pub(crate) type Export = PluginPre<State>;

pub(crate) struct DescribedTool {
    name: String,
    input: Schema,
    output: Option<Schema>,
}

/// A tool, or the warning that says why it is left out.
type Listed = Result<(ToolSpec, Arc<DescribedTool>), String>;

pub(crate) fn find(linked: &InstancePre<State>) -> Result<Option<Export>> {
    contract::find(linked, INTERFACE, PluginPre::new)
}

pub(crate) async fn list(
    code: &Arc<Executable>,
    bounds: Arc<Bounds>,
    host: Option<Box<dyn Host>>,
    most: usize,
) -> Result<Vec<Listed>> {
    let list = move |mut store: Store<State>, linked: Arc<Linked>| async move {
        let plugin = contract::had(&linked.tools)?.instantiate_async(&mut store).await?;
        let listed = plugin.tenon_tool_tools().call_list(&mut store).await?;
        Ok(listed.map_err(|message| {
            Error::tool_failed(Reason::Error, truncate(&message, LONGEST_MESSAGE))
        })?)
    };
    let is_discovery = host.is_some();
    let outcome = code.run(bounds, host, &Habit::default(), list).await;
    let warnings: Vec<Listed> = (outcome.logs.into_iter())
        .filter(|line| is_discovery && line.level == LogLevel::Warn)
        .map(|line| Err(line.message))
        .collect();
    let definitions =
        outcome.result.map_err(|error| error.context("the plugin cannot list its tools"))?;

    let define = |definition: wit::Definition| {
        let name = excerpt(&definition.name).into_owned();
        DescribedTool::define(definition).map_err(|why| format!("`{name}` is left out: {why}"))
    };
    let tools = definitions.into_iter().take(most).map(define).chain(warnings);
    blocking(|| Ok(tools.collect())).await
}

impl DescribedTool {
    pub(crate) fn as_listed(spec: &ToolSpec) -> Arc<Self> {
        Arc::new(Self {
            name: spec.name.clone(),
            input: Schema::of_sound(spec.input_schema.clone()),
            output: spec.output_schema.clone().map(Schema::of_sound),
        })
    }

    fn define(definition: wit::Definition) -> Listed {
        let wit::Definition {
            name,
            description,
            input_schema,
            output_schema,
            read_only,
            idempotent,
            ..
        } = definition;
        if !(1..=256).contains(&name.len())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        {
            return Err("a name is up to 256 letters, digits, `_` and `-`".into());
        }
        let input =
            Schema::parse(&input_schema).map_err(|why| format!("its input schema {why}"))?;
        if input.json.get("type").is_none_or(|root| root != "object") {
            return Err("its input schema must have the type `object`".into());
        }
        let output = output_schema.as_deref().map(Schema::parse).transpose();
        let output = output.map_err(|why| format!("its output schema {why}"))?;
        let spec = ToolSpec {
            name: name.clone(),
            description: match description.trim() {
                "" => format!("Calls {name}."),
                text => truncate(text, LONGEST_DESCRIPTION).into(),
            },
            input_schema: input.json.clone(),
            output_schema: output.as_ref().map(|schema| schema.json.clone()),
            read_only,
            idempotent,
        };
        Ok((spec, Arc::new(Self { name, input, output })))
    }

    pub(super) fn check(&self, mut arguments: Value) -> Result<String> {
        self.input.conform(&mut arguments).map_err(Error::invalid)?;
        Ok(arguments.to_string())
    }

    pub(super) async fn call(
        self: Arc<Self>,
        mut store: Store<State>,
        linked: Arc<Linked>,
        arguments: String,
        caller: Option<String>,
        largest: u64,
    ) -> Result<Output, Failure> {
        let plugin = contract::had(&linked.tools)?.instantiate_async(&mut store).await?;
        let extra = caller.map(|caller| format!(r#"{{"caller":"{caller}"}}"#));
        let request = wit::Request { name: self.name.clone(), arguments, extra };
        let output =
            plugin.tenon_tool_tools().call_call(&mut store, &request).await?.map_err(own_error)?;
        drop(store);

        if size_of_output(&output) > largest {
            return Err(Failure::ResultTooLarge);
        }
        let invalid = |why: String| {
            Error::tool_failed(Reason::InvalidResult, format!("the tool's result {why}"))
        };
        if output.parts.len() > MOST_PARTS {
            return Err(invalid(format!("has more than {MOST_PARTS} parts")).into());
        }
        let value = output.value.map_or(Ok(Value::Null), |json| serde_json::from_str(&json));
        let value = value.map_err(|fault| invalid(format!("is not JSON: {fault}")))?;
        if let Some(schema) = &self.output {
            schema
                .check(&value)
                .map_err(|faults| invalid(format!("breaks its own schema: {faults}")))?;
        }
        let parts = output.parts.into_iter().map(|part| match part {
            wit::Part::Text(text) => Part::Text { text },
            wit::Part::Media(media) => Part::media(media.mime_type, &media.data, media.name),
        });
        Ok(Output { value, parts: parts.collect() })
    }
}

fn size_of_output(output: &wit::Output) -> u64 {
    let text = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let parts = output.parts.iter().map(|part| match part {
        wit::Part::Text(text) => text.len(),
        wit::Part::Media(media) => media.data.len() + media.mime_type.len() + text(&media.name),
    });
    (text(&output.value) + parts.sum::<usize>()) as u64
}

fn own_error(failure: wit::Failure) -> Error {
    let message = truncate(&failure.message, LONGEST_MESSAGE);
    if failure.invalid_arguments {
        return Error::invalid(message);
    }
    let extra = failure.extra.and_then(|extra| serde_json::from_str::<Value>(&extra).ok());
    let code = match extra.unwrap_or_default()["code"].as_str() {
        Some("not_found") => Code::NotFound,
        Some("conflict") => Code::Conflict,
        Some("forbidden") => Code::Forbidden,
        _ => Code::ToolFailed,
    };
    Error { code, ..Error::tool_failed(Reason::Error, message) }
}
