//! Any exported function as a tool, with schemas derived from its WIT types.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_registry::Docs;
use tenon_types::json::approximate_size;
use tenon_types::text::truncate;
use tenon_types::{Error, Output, Reason, Result, ToolSpec};
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{ComponentExportIndex, InstancePre, Val};
use wasmtime::{Store, format_err};

use super::LONGEST_DESCRIPTION;
use crate::executable::Linked;
use crate::failure::{Failure, LONGEST_MESSAGE};
use crate::instance::State;
use crate::shape::{self, Direction, Field, Shape, Unsupported};

#[derive(Serialize, Deserialize)]
pub(crate) struct Plain {
    /// Its place in [`indices`].
    place: usize,
    parameters: Vec<Field>,
    returns: Option<Shape>,
}

struct Export {
    /// As in `docs:words/counting@1.0.0`.
    interface: Option<String>,
    name: String,
    index: ComponentExportIndex,
    signature: ComponentFunc,
}

impl Plain {
    pub(crate) fn find_all(
        component: &InstancePre<State>,
        docs: &Docs,
        warnings: &mut Vec<String>,
    ) -> Vec<(ToolSpec, Arc<Self>)> {
        let mut usable = Vec::new();
        for (place, export) in exported_functions(component).into_iter().enumerate() {
            match Self::of(place, &export) {
                Ok(function) => usable.push((export, function)),
                Err(why) => warnings.push(format!("`{}` is left out: {why}", export.name)),
            }
        }
        let mut uses = HashMap::<String, usize>::new();
        for name in usable.iter().flat_map(|(export, _)| export.possible_names()) {
            *uses.entry(name).or_default() += 1;
        }
        let named = usable.into_iter().map(|(export, function)| {
            let mut names = export.possible_names();
            let shortest_unique = names.iter().position(|name| uses[name] == 1);
            let name = names.swap_remove(shortest_unique.unwrap_or(names.len() - 1));
            (function.spec(name, export.description(docs)), Arc::new(function))
        });
        named.collect()
    }

    fn of(place: usize, export: &Export) -> Result<Self, Unsupported> {
        let (parameters, returns) = shape::of_function(&export.signature)?;
        if export.name.starts_with('[') {
            return Err(Unsupported::Resource);
        }
        Ok(Self { place, parameters, returns })
    }

    fn spec(&self, name: String, description: String) -> ToolSpec {
        let success = match &self.returns {
            Some(Shape::Result { ok, .. }) => ok.as_deref(),
            other => other.as_ref(),
        };
        ToolSpec {
            name,
            description,
            input_schema: Arc::new(shape::object_schema(&self.parameters, Direction::In)),
            output_schema: success.map(|shape| Arc::new(shape.schema(Direction::Out))),
            read_only: false,
            idempotent: false,
        }
    }

    pub(super) fn decode(&self, arguments: Value) -> Result<Vec<Val>> {
        shape::decode_arguments(&self.parameters, arguments)
    }

    pub(super) async fn call(
        self: Arc<Self>,
        mut store: Store<State>,
        linked: Arc<Linked>,
        arguments: Vec<Val>,
        largest: u64,
    ) -> Result<Output, Failure> {
        let instance = linked.component.instantiate_async(&mut store).await?;
        let function = (linked.functions.get(self.place))
            .and_then(|index| instance.get_func(&mut store, index))
            .ok_or_else(|| format_err!("the export is gone"))?;
        let mut returned = self.returns.as_ref().map(|_| Val::Bool(false));
        function.call_async(&mut store, &arguments, returned.as_mut_slice()).await?;
        drop(store);

        let encode = |shape: Option<&Shape>, value: Option<Val>| {
            let json = shape
                .zip(value)
                .map_or(Ok(Value::Null), |(shape, value)| shape::encode(shape, value));
            let json = json.map_err(|_| Failure::TooManyElements)?;
            if approximate_size(&json) as u64 > largest {
                Err(Failure::ResultTooLarge)
            } else {
                Ok(json)
            }
        };
        let value = match (&self.returns, returned) {
            (Some(Shape::Result { ok, err }), Some(Val::Result(result))) => match result {
                Ok(value) => encode(ok.as_deref(), value.map(|value| *value))?,
                Err(value) => {
                    return Err(
                        own_error(encode(err.as_deref(), value.map(|value| *value))?).into()
                    );
                }
            },
            (shape, value) => encode(shape.as_ref(), value)?,
        };
        Ok(Output { value, parts: Vec::new() })
    }
}

fn own_error(value: Value) -> Error {
    let message = match &value {
        Value::Null => "the tool failed, and gave no reason".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    Error {
        value: Some(Box::new(value)),
        ..Error::tool_failed(Reason::Error, truncate(&message, LONGEST_MESSAGE))
    }
}

/// Of all its functions, in an order that is the same each time it is loaded.
pub(crate) fn indices(component: &InstancePre<State>) -> Vec<ComponentExportIndex> {
    exported_functions(component).iter().map(|export| export.index).collect()
}

fn exported_functions(linked: &InstancePre<State>) -> Vec<Export> {
    let (component, engine) = (linked.component(), linked.engine());
    let function = |interface: Option<&str>, name: &str| {
        let parent = interface.and_then(|interface| component.get_export_index(None, interface));
        match component.get_export(parent.as_ref(), name)? {
            (ComponentItem::ComponentFunc(signature), index) => Some(Export {
                interface: interface.map(Into::into),
                name: name.into(),
                index,
                signature,
            }),
            _ => None,
        }
    };
    let mut found = Vec::new();
    for (name, export) in component.component_type().exports(engine) {
        match export.ty {
            ComponentItem::ComponentInstance(_)
                if name.starts_with("tenon:") || name.starts_with(crate::service::HTTP) => {}
            ComponentItem::ComponentInstance(interface) => {
                found.extend(
                    interface.exports(engine).filter_map(|(inner, _)| function(Some(name), inner)),
                );
            }
            _ => found.extend(function(None, name)),
        }
    }
    // componentize-py leaves behind the function with which it built its snapshot.
    found.retain(|export| {
        !(export.interface.as_deref() == Some("exports") && export.name == "init")
    });
    found
}

impl Export {
    /// The words of the interface's name, without its version: `["docs", "words", "counting"]`.
    fn qualifiers(&self) -> Vec<&str> {
        let unversioned = self.interface.as_deref().and_then(|name| name.split('@').next());
        unversioned.map(|name| name.split([':', '/']).collect()).unwrap_or_default()
    }

    /// Shortest first: `count`, `counting_count`, `words_counting_count` and so on.
    fn possible_names(&self) -> Vec<String> {
        let mut names = vec![self.name.clone()];
        for qualifier in self.qualifiers().into_iter().rev() {
            names.push(format!("{qualifier}_{}", names[names.len() - 1]));
        }
        names
    }

    fn description(&self, docs: &Docs) -> String {
        match docs.of(self.qualifiers().last().unwrap_or(&""), &self.name) {
            Some(text) if !text.is_empty() => truncate(text, LONGEST_DESCRIPTION).into(),
            _ => {
                let parameters: Vec<&str> = self.signature.params().map(|(name, _)| name).collect();
                format!("Calls {}({}).", self.name, parameters.join(", "))
            }
        }
    }
}
