//! Plain exports as tools, through a real guest. The mapping's property test is in the runtime.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Reply, answering, assert_mentions, fixture};

fn with_shapes() -> Host {
    let host = Host::start();
    host.add("shapes", "");
    host
}

#[test]
fn every_type_comes_back_as_it_went_and_satisfies_its_schemas() {
    let host = with_shapes();
    let person = json!({"full-name": "Ada", "age": 36});
    let cases = json!({
        "bool": true, "u8": 255, "u16": 65535, "u32": u32::MAX, "u64": u64::MAX.to_string(),
        "s8": -128, "s16": -32768, "s32": i32::MIN, "s64": i64::MIN.to_string(), "f32": 0.1, "f64": 1e300,
        "char": "🦀", "string": "a\u{0}é", "bytes": "AP8=", "list": [1, -2], "tuple": ["a", 1, false],
        "option": null, "option-option": {"some": null}, "record": person, "enum": "dark-blue",
        "flags": ["read", "run-as-root"], "variant": {"tag": "circle", "val": 1.5}, "result": {"ok": 1},
        "nested": {"people": [person], "figures": [null, {"tag": "point"}], "outcome": {"ok": ["red", []]}},
    });
    let tools = host.get("W/tools").body;
    for (kind, value) in cases.as_object().unwrap() {
        let (name, arguments) = (format!("shapes_echo-{kind}"), json!({"value": value}));
        let result = host.call(&name, arguments.clone()).result();
        assert_eq!(&result, if kind == "result" { &value["ok"] } else { value }, "{kind}");
        let tool =
            tools["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        jsonschema::validate(&tool["input_schema"], &arguments).unwrap();
        jsonschema::validate(&tool["output_schema"], &result).unwrap();
    }
}

#[test]
fn a_models_near_misses_are_accepted() {
    let host = with_shapes();
    assert_eq!(host.call("shapes_add", json!({"first_term": "5", "secondTerm": 2.0})).result(), 7);
    assert_eq!(host.call("shapes_echo-bytes", json!({"value": [0, 255]})).result(), "AP8=");
    assert_eq!(host.call("shapes_echo-option", json!({})).result(), Value::Null);
}

#[test]
fn a_wrong_argument_is_named_with_its_path() {
    let host = with_shapes();
    let nested = json!({"value": {"people": [{"full-name": "A", "age": 300}], "figures": [], "outcome": {"err": ""}}});
    host.call("shapes_echo-nested", nested)
        .fails(400, &["invalid_arguments", "value.people[0].age", "255"]);
    host.call("shapes_add", json!({"first-term": 1})).fails(400, &["second-term"]);
    host.call("shapes_add", json!({"first-term": 1, "second-term": 1, "third": 1}))
        .fails(400, &["third"]);
    host.call("shapes_add", json!([1, 2])).fails(400, &["object"]);
    host.call("shapes_ad", json!({})).fails(404, &["did you mean `shapes_add`"]);
    host.run("call shapes_add {'first-term':1}").fails(&["not valid JSON", "double quotes"]);
}

#[test]
fn an_err_is_a_failed_call_that_carries_its_value() {
    let host = with_shapes();
    let failed = host.call("shapes_divide", json!({"dividend": 1, "divisor": 0}));
    failed.fails(422, &["tool_failed"]);
    assert_eq!(
        (&failed.body["error"]["reason"], &failed.body["error"]["value"]["dividend"]),
        (&json!("error"), &json!(1))
    );
    assert_eq!(host.run(r#"call shapes_divide {"dividend":1,"divisor":0}"#).code, Some(1));
}

#[test]
fn clashes_take_their_interfaces_name_and_resources_are_left_out() {
    let host = Host::start();
    assert_mentions(
        &host.run_with("plugin install", &[fixture("shapes")]).stderr,
        &["warning:", "peek"],
    );
    host.run("enable shapes --only *unit --only peek --only add").ok();
    let names: Vec<String> =
        host.tool_names().into_iter().filter(|name| name.starts_with("shapes")).collect();
    assert_eq!(names, ["shapes_add", "shapes_imperial_unit", "shapes_metric_unit"]);
}

#[test]
fn arguments_saved_by_any_editor_read_the_same() {
    let host = with_shapes();
    let text = "{\r\n  \"value\": \"é\"\r\n}\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        host.write("arguments.json", &bytes);
        assert_eq!(host.run("call shapes_echo-string @arguments.json").json(), "é");
        assert_eq!(host.pipe("call shapes_echo-string -", &bytes).json(), "é");
    }
    assert_eq!(
        Reply::to(host.request(Method::POST, "W/tools/shapes_nothing")).text,
        r#"{"result":null}"#
    );
}

#[test]
fn a_function_that_takes_a_stream_or_a_future_is_left_out() {
    let host = Host::start();
    let more = r#"(core module $n (func (export "take") (param i32)))
        (core instance $j (instantiate $n))
        (func (export "drink") (param "from" (stream u8)) (canon lift (core func $j "take")))
        (func (export "await") (param "it" (future u8)) (canon lift (core func $j "take")))"#;
    let installed = host.install("mixed", &answering(1, more));
    assert_mentions(&installed.stderr, &["`drink` is left out", "`await` is left out"]);
    host.run("enable mixed").ok();
    assert_eq!(host.call("mixed_get", json!({})).result(), 1);
}
