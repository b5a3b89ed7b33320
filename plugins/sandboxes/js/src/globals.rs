//! What a script has beside the language itself. The names are those that Node.js has taught models.

use std::cell::Cell;

use boa_engine::error::PanicError;
use boa_engine::native_function::NativeFunctionPointer;
use boa_engine::object::ObjectInitializer;
use boa_engine::property::Attribute;
use boa_engine::{Context, JsArgs, JsObject, JsResult, JsString, JsValue, NativeFunction};
use serde_json::{Map, json};
use tenon_plugin_sandbox::{Channel, Command};

use crate::console::Console;
use crate::{files, timers, tools};

thread_local! {
    static EXIT_CODE: Cell<Option<i32>> = const { Cell::new(None) };
}

/// What the script gave to `process.exit`, if that is why it has ended.
pub(crate) fn exit_code() -> Option<i32> {
    EXIT_CODE.get()
}

pub(crate) fn install(command: &Command, context: &mut Context) -> JsResult<()> {
    let (log, error): (NativeFunctionPointer, NativeFunctionPointer) = (
        |_, values, context| line(Channel::Stdout, values, context),
        |_, values, context| line(Channel::Stderr, values, context),
    );
    let levels = [("log", log), ("info", log), ("debug", log), ("warn", error), ("error", error)];
    let stdout = functions(
        &[("write", |_, values, context| write(Channel::Stdout, values, context))],
        context,
    );
    let stderr = functions(
        &[("write", |_, values, context| write(Channel::Stderr, values, context))],
        context,
    );
    let process = functions(&[("exit", exit)], context);
    let variables = command.environment.iter().map(|(name, value)| (name.clone(), json!(value)));
    let argv = ["js", "script"].into_iter().chain(command.arguments.iter().map(String::as_str));
    for (name, value) in [
        ("argv", JsValue::from_json(&argv.collect(), context)?),
        ("env", JsValue::from_json(&Map::from_iter(variables).into(), context)?),
        ("stdout", stdout.into()),
        ("stderr", stderr.into()),
    ] {
        process.set(JsString::from(name), value, true, context)?;
    }
    let globals: [(&str, JsValue); 5] = [
        ("console", functions(&levels, context).into()),
        ("process", process.into()),
        ("input", JsString::from(&*String::from_utf8_lossy(&command.input)).into()),
        ("files", files::object(command.folder.as_deref(), context).into()),
        ("tools", tools::object(context)?.into()),
    ];
    for (name, value) in globals {
        context.register_global_property(JsString::from(name), value, Attribute::all())?;
    }
    timers::install(context)
}

pub(crate) fn functions(all: &[(&str, NativeFunctionPointer)], context: &mut Context) -> JsObject {
    let mut object = ObjectInitializer::new(context);
    for (name, function) in all {
        object.function(NativeFunction::from_fn_ptr(*function), JsString::from(*name), 1);
    }
    object.build()
}

pub(crate) fn text(values: &[JsValue], place: usize, context: &mut Context) -> JsResult<String> {
    Ok(values.get_or_undefined(place).to_string(context)?.to_std_string_lossy())
}

fn line(channel: Channel, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    Console::line(channel, values, context);
    Ok(JsValue::undefined())
}

fn write(channel: Channel, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    Console::write(channel, &text(values, 0, context)?);
    Ok(JsValue::undefined())
}

/// By an error that no script can catch.
fn exit(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    EXIT_CODE.set(Some(values.get_or_undefined(0).to_i32(context)?));
    Err(PanicError::new("the script has exited").into())
}
