//! The built-in agent that makes other agents. It has its person's right to edit agents, and no
//! tool that could change a grant.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tenon_kernel::{Kernel, Place, Playbook, Principal, Saving};
use tenon_types::agent::{Agent, Happening};
use tenon_types::model::Tool;
use tenon_types::text::truncate;
use tenon_types::{Error, Grant, ModelName, PluginName, Result};

const INSTRUCTIONS: &str = "You help a person to create and improve agents on Tenon. An agent is a \
    model, instructions, some of the workspace's tools, a workflow and limits.\n\
    First call show-workspace. Ask about what you cannot guess. Then write clear instructions, choose \
    the fewest tools that do the job, and call save-agent. Each save is a new version that can be \
    rolled back.\n\
    You cannot enable a plugin or widen what it may reach. Where an agent needs that, call \
    propose-grant, and say that an admin has to run the command.\n\
    End by telling the person to try it with `tenon chat --agent NAME`.";
const NAMES: [&str; 4] = ["show-workspace", "read-agent", "save-agent", "propose-grant"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Edit {
    name: String,
    #[serde(default)]
    draft: bool,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proposal {
    plugin: PluginName,
    reason: String,
    #[serde(default)]
    hosts: Vec<tenon_types::HostPattern>,
    files: Option<tenon_types::Access>,
    #[serde(default)]
    secrets: Vec<tenon_types::SecretName>,
}

pub(crate) fn playbook(place: &Place, model: Option<ModelName>) -> Result<Arc<Playbook>> {
    let model = model.or(place.models()?.into_iter().next()).ok_or_else(|| {
        Error::conflict("the builder needs a model, and the workspace has none")
            .hint("add one with `tenon model add`, or look for some with `tenon model detect`")
    })?;
    Playbook::new(
        String::new(),
        0,
        Agent { instructions: INSTRUCTIONS.into(), tools: Vec::new(), ..Agent::new(model) },
    )
}

pub(crate) fn has_tool(name: &str) -> bool {
    NAMES.contains(&name)
}

pub(crate) fn tools() -> Vec<Tool> {
    let (text, texts) =
        (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
    let agent = json!({
        "name": { "type": "string", "description": "Lower-case letters, digits and -." },
        "model": text,
        "description": text,
        "instructions": text,
        "tools": { "type": "array", "items": text, "description": "Names of tools, or glob patterns." },
        "workflow": { "type": "string", "description": "Leave it out for the usual tool loop." },
        "max_steps": { "type": "integer", "minimum": 1 },
        "max_cost": { "type": "number" },
        "draft": { "type": "boolean", "description": "Saves an edit without making it the active version." },
    });
    let grant = json!({
        "plugin": text,
        "reason": text,
        "hosts": texts,
        "files": { "type": "string", "enum": ["read", "write"] },
        "secrets": texts,
    });
    let described: [(&str, Value, &[&str]); 4] = [
        ("Lists the models, tools, agents and installed plugins.", json!({}), &[]),
        ("Shows an agent's active version.", json!({ "name": text }), &["name"]),
        (
            "Creates an agent, which needs `model`, or changes the fields that are given.",
            agent,
            &["name"],
        ),
        (
            "Shows the person the command that would enable a plugin. It changes nothing.",
            grant,
            &["plugin", "reason"],
        ),
    ];
    let tool = |(name, (description, properties, required)): (&str, (&str, Value, &[&str]))| {
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        Tool {
            name: name.into(),
            description: description.into(),
            schema: schema.to_string(),
            strict: false,
        }
    };
    NAMES.into_iter().zip(described).map(tool).collect()
}

pub(crate) fn read_arguments<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    tenon_types::json::typed(arguments, "an argument")
}

/// Gives the result, and what the person is to be shown.
pub(crate) async fn call(
    kernel: &Arc<Kernel>,
    place: &Place,
    who: &Principal,
    tool: &str,
    arguments: Value,
) -> Result<(Value, Option<Happening>)> {
    let result = match tool {
        "show-workspace" => survey(kernel, place, who).await?,
        "read-agent" => {
            json!(kernel.agent(who, &place.name, &read_arguments::<Named>(arguments)?.name).await?)
        }
        "save-agent" => save(kernel, place, who, read_arguments(arguments)?).await?,
        _ => {
            let Proposal { plugin, reason, hosts, files, secrets } = read_arguments(arguments)?;
            let secrets = secrets.into_iter().map(|name| (name.to_string(), name)).collect();
            let grant = Grant { hosts, files, secrets, ..Grant::default() };
            let flags = String::from_iter(grant.flags().iter().map(|flag| format!(" {flag}")));
            let command = format!("tenon enable {plugin}{flags}{}", place.name.flag());
            let mut data =
                json!({ "command": command, "reason": truncate(&reason, 1000), "plugin": plugin });
            // A console may lead to its consent, so nothing privileged goes into it.
            data["grant"] = json!(Some(grant).filter(|it| it.privileged_part().is_none()));
            let result = json!({ "granted": false, "an_admin_has_to_run": command });
            return Ok((result, Some(Happening::Note { kind: "proposal".into(), data })));
        }
    };
    Ok((result, None))
}

async fn survey(kernel: &Arc<Kernel>, place: &Place, who: &Principal) -> Result<Value> {
    let brief =
        |name: &str, description: &str| (name.to_owned(), Value::from(truncate(description, 200)));
    let (tools, agents) =
        (kernel.tools(who, &place.name).await?, kernel.agents(who, &place.name).await?);
    let mut plugins = kernel.plugins(who).await?;
    plugins.retain(|plugin| !plugin.workspaces.contains(&place.name) && plugin.services.is_empty());
    Ok(json!({
        "models": place.models()?,
        "tools": Map::from_iter(tools.iter().map(|it| brief(&it.name, &it.description))),
        "agents": Map::from_iter(agents.iter().map(|it| brief(&it.name, &it.definition.description))),
        "workflows_and_plugins_not_enabled": Map::from_iter(plugins.iter().map(|it| brief(&it.name, &it.description))),
    }))
}

async fn save(kernel: &Arc<Kernel>, place: &Place, who: &Principal, edit: Edit) -> Result<Value> {
    if edit.fields.contains_key("as_tool") {
        return Err(Error::forbidden("only a person can offer an agent as a tool"));
    }
    let mut definition =
        place.playbook(&edit.name).map_or_else(|_| json!({}), |it| json!(it.definition));
    edit.fields.into_iter().for_each(|(key, value)| definition[key] = value);
    let saving = if edit.draft { Saving::Draft } else { Saving::Activate };
    let saved = kernel
        .save_agent(who, &place.name, &edit.name, read_arguments(definition)?, saving)
        .await?;
    Ok(
        json!({ "active_version": saved.version, "latest_version": saved.latest, "tools": saved.available_tools, "warnings": saved.warnings }),
    )
}
