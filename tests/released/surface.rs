//! Contracts, routes and tools, each as lines that stay true.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use tenon_types::Digest;

use super::promise::hold;
use crate::harness::Host;

#[test]
fn no_wit_package_changes() {
    let wit = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../wit");
    let describe = |folder: fs::DirEntry| {
        let files: BTreeSet<_> =
            folder.path().read_dir().unwrap().flatten().map(|it| it.path()).collect();
        let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        let code = text.lines().map(|line| line.split("//").next().unwrap());
        let words: Vec<&str> = code.flat_map(str::split_whitespace).collect();
        assert_eq!(words[0], "package");
        format!("{} {}", words[1].trim_end_matches(';'), Digest::of(words.join(" ")))
    };
    hold("wit.txt", &wit.read_dir().unwrap().flatten().map(describe).collect());
}

#[test]
fn no_route_or_field_disappears() {
    let (document, mut lines) = (Host::start().get("/openapi.json").body, Lines::default());
    for (name, schema) in entries(&document["components"]["schemas"]) {
        lines.schema(name, schema);
    }
    for (path, methods) in entries(&document["paths"]) {
        for (method, operation) in entries(methods) {
            let path = path.replace("/v1/workspaces/{workspace}", "W");
            lines.operation(&format!("{path} {}", method.to_uppercase()), operation);
        }
    }
    hold("http.txt", &lines.0);
}

#[test]
fn no_built_in_tool_or_argument_disappears() {
    let (host, mut lines) = (Host::start(), Lines::default());
    for plugin in items(&host.get("/v1/plugins").body["plugins"]) {
        let name = plugin["name"].as_str().unwrap();
        lines.0.insert(name.into());
        // Drivers have no tools, and an interpreter takes long to compile.
        if !plugin["driver"].is_null() {
            continue;
        }
        let details = host.get(&format!("/v1/plugins/{name}")).body;
        for (setting, _) in entries(&details["manifest"]["config"]) {
            lines.0.insert(format!("{name} --config {setting}"));
        }
        for tool in items(&details["tools"]) {
            let name = tool["name"].as_str().unwrap();
            lines.schema(&format!("{name} arguments"), &tool["input_schema"]);
            lines.schema(&format!("{name} result"), &tool["output_schema"]);
        }
    }
    hold("tools.txt", &lines.0);
}

#[derive(Default)]
struct Lines(BTreeSet<String>);

impl Lines {
    fn operation(&mut self, route: &str, operation: &Value) {
        self.0.insert(format!("{route} is {}", operation["operationId"]));
        for parameter in items(&operation["parameters"]).filter(|it| it["in"] != "path") {
            let [place, name] = ["in", "name"].map(|key| parameter[key].as_str().unwrap());
            let mark = if parameter["required"] == true { "" } else { "?" };
            self.schema(&format!("{route} {place} {name}{mark}"), &parameter["schema"]);
        }
        let successes =
            entries(&operation["responses"]).filter(|(status, _)| status.as_str() < "4");
        let bodies = successes.map(|(status, reply)| (status.as_str(), reply));
        for (which, body) in bodies.chain(operation.get("requestBody").map(|it| ("body", it))) {
            self.0.insert(format!("{route} {which}"));
            for (media_type, content) in entries(&body["content"]) {
                self.schema(&format!("{route} {which} {media_type}"), &content["schema"]);
            }
        }
    }

    /// A field that may be absent has a `?`. Each alternative has lines of its own, so more may come.
    fn schema(&mut self, at: &str, schema: &Value) {
        let kinds = items(&schema["type"]).chain([&schema["type"], &schema["$ref"]]);
        let kinds =
            kinds.filter_map(|it| it.as_str()?.rsplit('/').next()).filter(|it| *it != "null");
        let values = items(&schema["enum"]).chain(schema.get("const"));
        let facts: Vec<String> = kinds
            .map(|it| format!("{at}: {it}"))
            .chain(values.map(|it| format!("{at} = {it}")))
            .collect();
        let alternatives = ["oneOf", "anyOf", "allOf"].map(|key| items(&schema[key]));
        let alternatives: Vec<&Value> = alternatives.into_iter().flatten().collect();
        if facts.is_empty() && alternatives.is_empty() && schema["type"].is_null() {
            self.0.insert(at.into());
        }
        self.0.extend(facts);
        alternatives.into_iter().for_each(|it| self.schema(at, it));
        for (name, field) in entries(&schema["properties"]) {
            let mark = if items(&schema["required"]).any(|it| it == name) { "" } else { "?" };
            self.schema(&format!("{at}.{name}{mark}"), field);
        }
        for (name, part) in entries(&schema["$defs"]) {
            self.schema(&format!("{at} {name}"), part);
        }
        for (key, mark) in [("items", "[]"), ("additionalProperties", "{}")] {
            if schema[key].is_object() {
                self.schema(&format!("{at}{mark}"), &schema[key]);
            }
        }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
