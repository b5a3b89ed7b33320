//! The two kinds of tool: any exported function, and those that `tenon:tool` describes.

pub(crate) mod described;
mod json_schema;
pub(crate) mod plain;

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use tenon_types::{Outcome, Result, ToolSpec};

pub use json_schema::Schema;
pub(crate) use plain::Plain;

use crate::executable::Executable;
use crate::instance::Habit;
use crate::{Bounds, Host};

/// Longer ones are cut. Every description goes into every request to a model.
const LONGEST_DESCRIPTION: usize = 8 * 1024;

/// One callable function of a component. Clones share it.
#[derive(Clone)]
pub struct Tool(Arc<Shared>);

struct Shared {
    code: Arc<Executable>,
    spec: ToolSpec,
    entry: Entry,
    habit: Habit,
}

pub(crate) enum Entry {
    Plain(Arc<Plain>),
    Described(Arc<described::DescribedTool>),
}

impl Tool {
    pub(crate) fn new(code: &Arc<Executable>, spec: ToolSpec, entry: Entry) -> Self {
        Self(Arc::new(Shared { code: code.clone(), spec, entry, habit: Habit::default() }))
    }

    /// Its name is the function's, without the plugin's before it.
    pub fn spec(&self) -> &ToolSpec {
        &self.0.spec
    }

    /// Checks `arguments` now. The guest runs when the future is polled, and stops when it is dropped.
    pub fn prepare(
        &self,
        arguments: Value,
        bounds: Arc<Bounds>,
        host: Box<dyn Host>,
    ) -> Result<BoxFuture<'static, Outcome>> {
        let tool = self.0.clone();
        let largest = tool.code.runtime.limits.payload;
        Ok(match &self.0.entry {
            Entry::Plain(function) => {
                let (arguments, function) = (function.decode(arguments)?, function.clone());
                let call = move |store, linked| function.call(store, linked, arguments, largest);
                async move { tool.code.run(bounds, Some(host), &tool.habit, call).await }.boxed()
            }
            Entry::Described(function) => {
                let (arguments, function) = (function.check(arguments)?, function.clone());
                let caller = host.caller();
                let call =
                    move |store, linked| function.call(store, linked, arguments, caller, largest);
                async move { tool.code.run(bounds, Some(host), &tool.habit, call).await }.boxed()
            }
        })
    }
}
