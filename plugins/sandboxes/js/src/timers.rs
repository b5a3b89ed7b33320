//! `setTimeout`. The engine's own loop would spin while it waits.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use boa_engine::{
    Context, JsArgs, JsNativeError, JsObject, JsResult, JsValue, NativeFunction, js_string,
};

/// By when it is due, and its id.
type Timers = BTreeMap<(Instant, u32), (JsObject, Vec<JsValue>)>;

thread_local! {
    static TIMERS: RefCell<Timers> = RefCell::default();
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    context.register_global_builtin_callable(
        js_string!("setTimeout"),
        2,
        NativeFunction::from_fn_ptr(set),
    )?;
    context.register_global_builtin_callable(
        js_string!("clearTimeout"),
        1,
        NativeFunction::from_fn_ptr(clear),
    )
}

/// Until no promise can go on and no timer is left.
pub(crate) fn run_all(context: &mut Context) -> JsResult<()> {
    context.run_jobs()?;
    while let Some(((due, _), (callback, arguments))) = TIMERS.with_borrow_mut(BTreeMap::pop_first)
    {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        callback.call(&JsValue::undefined(), &arguments, context)?;
        context.run_jobs()?;
    }
    Ok(())
}

fn set(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let callback = values.get_or_undefined(0).as_callable();
    let callback =
        callback.ok_or_else(|| JsNativeError::typ().with_message("setTimeout needs a function"))?;
    let delay = Duration::from_millis(values.get_or_undefined(1).to_i32(context)?.max(0) as u64);
    let (id, arguments) = (LAST_ID.get() + 1, values.get(2..).unwrap_or_default().to_vec());
    LAST_ID.set(id);
    TIMERS.with_borrow_mut(|timers| {
        timers.insert((Instant::now() + delay, id), (callback, arguments))
    });
    Ok(id.into())
}

fn clear(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let cleared = values.get_or_undefined(0).to_u32(context)?;
    TIMERS.with_borrow_mut(|timers| timers.retain(|(_, id), _| *id != cleared));
    Ok(JsValue::undefined())
}
