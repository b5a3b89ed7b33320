//! Code mode: each property of `tools` is a function that calls the tool of its name.

use boa_engine::object::builtins::JsProxy;
use boa_engine::{
    Context, JsArgs, JsNativeError, JsObject, JsResult, JsString, JsValue, NativeFunction,
    js_string,
};
use serde_json::Value;
use tenon_plugin::tools::CallError;

pub(crate) fn object(context: &mut Context) -> JsResult<JsObject> {
    Ok(JsProxy::builder(JsObject::with_null_proto()).get(function).build(context)?.into())
}

fn function(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    // Every tool's name has a `_`. The language itself asks for `then` and `toJSON`.
    let name = values.get_or_undefined(1).as_string();
    let Some(name) = name.filter(|name| name.contains(b'_')) else {
        return Ok(JsValue::undefined());
    };
    let call = |_: &JsValue, values: &[JsValue], name: &JsString, context: &mut Context| {
        call(&name.to_std_string_lossy(), values.get_or_undefined(0), context)
    };
    Ok(NativeFunction::from_copy_closure_with_captures(call, name)
        .to_js_function(context.realm())
        .into())
}

fn call(tool: &str, arguments: &JsValue, context: &mut Context) -> JsResult<JsValue> {
    let text = if arguments.is_undefined() {
        "{}".into()
    } else {
        stringify(std::slice::from_ref(arguments), context)?
    };
    let arguments: Value = serde_json::from_str(&text).map_err(|fault| {
        JsNativeError::typ().with_message(format!("the arguments are not JSON: {fault}"))
    })?;
    match tenon_plugin::tools::call(tool, &arguments) {
        Ok(result) => JsValue::from_json(&result, context),
        Err(failure) => {
            let error =
                JsNativeError::error().with_message(failure.to_string()).into_opaque(context);
            if let Some(CallError { code, .. }) = failure.downcast_ref() {
                error.set(js_string!("code"), JsString::from(&**code), true, context)?;
            }
            Err(boa_engine::JsError::from_opaque(error.into()))
        }
    }
}

/// `JSON.stringify`, with the language's own rules, such as `toJSON`.
pub(crate) fn stringify(arguments: &[JsValue], context: &mut Context) -> JsResult<String> {
    let json = context.intrinsics().objects().json();
    let stringify = json.get(js_string!("stringify"), context)?;
    let stringify = stringify.as_callable().ok_or_else(JsNativeError::typ)?;
    let text = stringify.call(&JsValue::undefined(), arguments, context)?;
    Ok(text.to_string(context)?.to_std_string_lossy())
}
