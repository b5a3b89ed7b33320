//! What an operator should know of a new version: its tools, their schemas, what it asks for, and its signer.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use tenon_runtime::Build;
use tenon_types::view::{Difference, Shift};
use tenon_types::{Capabilities, Manifest, PluginName, Signer, ToolSpec, tool_name};

/// By subject and name. Two versions differ where these values do.
type Facts = BTreeMap<(&'static str, String), Value>;

pub(crate) fn between(plugin: &PluginName, old: &Build, new: &Build) -> Vec<Difference> {
    let names = |build: &Build| -> BTreeSet<String> {
        build.listing.tools.iter().map(|tool| tool.spec().name.clone()).collect()
    };
    let shared: BTreeSet<String> = &names(old) & &names(new);
    let [old, new] = [old, new].map(|build| {
        let mut facts = Facts::new();
        for spec in build.listing.tools.iter().map(|tool| tool.spec()) {
            let name = tool_name(plugin, &spec.name);
            if shared.contains(&spec.name) {
                add_parts(&mut facts, &name, spec);
            }
            facts.insert(("tool", name), Value::Null);
        }
        build.manifest.iter().for_each(|manifest| add_requests(&mut facts, manifest));
        if let Signer::Key(key) = build.signer {
            facts.insert(("signer", key.to_string()), Value::Null);
        }
        facts
    });
    let difference = |key: &(&str, String)| {
        let shift = match (old.get(key), new.get(key)) {
            (before, after) if before == after => return None,
            (None, _) => Shift::Added,
            (_, None) => Shift::Removed,
            _ => Shift::Changed,
        };
        let [before, after] = [&old, &new].map(|facts| facts.get(key).cloned().unwrap_or_default());
        Some(Difference { shift, subject: key.0.into(), name: key.1.clone(), before, after })
    };
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().filter_map(difference).collect()
}

fn add_parts(facts: &mut Facts, tool: &str, spec: &ToolSpec) {
    let mut rest = Map::clone(&spec.input_schema);
    let [arguments, required] =
        ["properties", "required"].map(|key| rest.remove(key).unwrap_or_default());
    for (argument, schema) in arguments.as_object().into_iter().flatten() {
        let is_required =
            required.as_array().is_some_and(|all| all.iter().any(|it| it == argument));
        let fact = json!({ "required": is_required, "schema": schema });
        facts.insert(("argument", format!("{tool}.{argument}")), fact);
    }
    let whole = [
        ("input schema", rest.into()),
        ("result schema", json!(spec.output_schema)),
        ("description", json!(spec.description)),
        ("hints", json!({ "read_only": spec.read_only, "idempotent": spec.idempotent })),
    ];
    facts.extend(whole.map(|(subject, fact)| ((subject, tool.into()), fact)));
}

fn add_requests(facts: &mut Facts, manifest: &Manifest) {
    let Capabilities { network, files, tools, models, sandboxes, process, events } =
        &manifest.capabilities;
    let hosts = network.iter().flat_map(|it| &it.hosts).map(|host| format!("the host {host}"));
    let files = files.iter().map(|it| format!("to {} files", it.access));
    let tools = tools.iter().flat_map(|it| &it.names).map(|tool| format!("to call {tool}"));
    let models = models.iter().flat_map(|it| &it.names).map(|model| format!("the model {model}"));
    let sandboxes = sandboxes.iter().flat_map(|it| &it.names).map(|it| format!("the sandbox {it}"));
    let events = events.iter().flat_map(|it| &it.names).map(|event| format!("to hear {event}"));
    let commands =
        process.iter().flat_map(|it| it.commands.values()).map(|it| format!("to run {it}"));
    facts.extend(
        hosts
            .chain(files)
            .chain(tools)
            .chain(models)
            .chain(sandboxes)
            .chain(events)
            .chain(commands)
            .map(|asked| (("request", asked), Value::Null)),
    );
    if let Some(service) = &manifest.service {
        facts.insert(("data version", service.data_version.to_string()), Value::Null);
        for (method, callers) in &service.methods {
            facts.insert(("callers", method.clone()), json!(callers));
        }
    }
    if manifest.discovers_tools {
        facts.insert(("request", "to discover its tools".into()), Value::Null);
    }
    for (key, setting) in &manifest.config {
        let fact = json!({ "required": setting.required, "default": setting.default });
        facts.insert(("setting", key.clone()), fact);
    }
    for (name, secret) in &manifest.secrets {
        facts.insert(("secret", name.to_string()), json!({ "required": secret.required }));
    }
}
