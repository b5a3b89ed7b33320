//! Tools that a plugin finds at run time.

use anyhow::Result;
use serde_json::{Map, Value};

use crate::Reply;
use crate::bindings::exports::tenon::tool::tools::{self as wit, Output};
use crate::registry::decode;
use crate::reply::IntoOutput;

/// Tools that follow from a setting or from a server. [`toolset!`](crate::toolset!) offers them.
pub trait Toolset {
    /// Runs when the plugin is enabled or replaced, and when the host starts. It sees only the
    /// settings, unless the manifest has `discovers_tools = true`.
    fn list() -> Result<Vec<Definition>>;

    /// Runs in a fresh instance, for a listed name and with arguments that fit its schema.
    fn call(name: &str, arguments: Map<String, Value>) -> Result<Reply<Value>>;
}

/// One tool of a [`Toolset`].
#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// Letters, digits, `_` and `-`.
    pub name: String,
    pub description: String,
    /// JSON Schema 2020-12 whose root has the type `object`.
    pub input_schema: Value,
    /// With a schema here, the host refuses a result that does not fit it.
    pub output_schema: Option<Value>,
    /// The tool changes nothing. Implies `idempotent`.
    pub read_only: bool,
    /// Calling twice has the effect of calling once.
    pub idempotent: bool,
}

/// Offers the tools of a [`Toolset`], beside any `#[tool]` functions. A plugin has at most one.
#[macro_export]
macro_rules! toolset {
    ($toolset:ty) => {
        $crate::__private::submit!($crate::__private::Registered::of::<$toolset>());
    };
}

/// A [`Toolset`] in the terms of `tenon:tool`.
pub struct Registered {
    pub(crate) list: fn() -> Result<Vec<wit::Definition>>,
    pub(crate) call: fn(&str, &str) -> Result<Output>,
}

inventory::collect!(Registered);

impl Registered {
    pub const fn of<T: Toolset>() -> Self {
        Self {
            list: || Ok(T::list()?.into_iter().map(Definition::into_wit).collect()),
            call: |name, arguments| T::call(name, decode(arguments)?)?.into_output(),
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>()
    }
}

impl Definition {
    fn into_wit(self) -> wit::Definition {
        wit::Definition {
            name: self.name,
            description: self.description,
            input_schema: self.input_schema.to_string(),
            output_schema: self.output_schema.map(|schema| schema.to_string()),
            read_only: self.read_only,
            idempotent: self.idempotent || self.read_only,
            extra: None,
        }
    }
}
