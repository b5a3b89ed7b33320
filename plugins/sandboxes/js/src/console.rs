//! Prints values as a person or a model would want to read them.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use boa_engine::{Context, JsError, JsValue, Source};
use tenon_plugin_sandbox::Channel;
use tenon_plugin_sandbox::driver::Outlet;

/// For what JSON would show as `null` or `{}`, or not at all.
const REPLACER: &str = "(_, it) => it instanceof Map || it instanceof Set ? [...it]
    : it instanceof Error || it instanceof RegExp || typeof it == 'number' && !isFinite(it)
    || ['undefined', 'bigint', 'symbol', 'function'].includes(typeof it) ? String(it) : it";

thread_local! {
    static OUTLET: Cell<u32> = const { Cell::new(0) };
}

/// The running job's outlet, for functions that can capture no reference.
pub(crate) struct Console;

impl Console {
    pub(crate) fn open(outlet: &Outlet) {
        OUTLET.set(outlet.handle());
    }

    pub(crate) fn write(channel: Channel, text: &str) {
        // SAFETY: scripts run only within `exec`, which has borrowed this handle, and it is not dropped.
        ManuallyDrop::new(unsafe { Outlet::from_handle(OUTLET.get()) })
            .print(channel, text.as_bytes());
    }

    pub(crate) fn line(channel: Channel, values: &[JsValue], context: &mut Context) {
        let words: Vec<String> = values.iter().map(|value| describe(value, context)).collect();
        Self::write(channel, &(words.join(" ") + "\n"));
    }
}

/// Data is shown as JSON, whole. The engine's own way leaves out what is nested or long.
fn describe(value: &JsValue, context: &mut Context) -> String {
    if let Some(text) = value.as_string() {
        return text.to_std_string_lossy();
    }
    let is_data = value.as_object().is_some_and(|it| it.is_array() || it.is_ordinary());
    let as_json = || {
        let replacer = context.eval(Source::from_bytes(REPLACER)).ok()?;
        crate::tools::stringify(&[value.clone(), replacer], context).ok()
    };
    let json = is_data.then(as_json).flatten();
    json.unwrap_or_else(|| value.display().to_string())
}

pub(crate) fn describe_error(error: JsError, context: &mut Context) -> String {
    match (error.try_native(context), error.as_opaque()) {
        (Ok(native), _) => native.to_string().replace("(unknown at :", "(at "),
        (Err(_), Some(value)) => describe(value, context),
        (Err(_), None) => error.to_string(),
    }
}
