//! An agent as a source of one tool.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_store::AgentRecord;
use tenon_types::agent::AGENT_TOOL_PREFIX;
use tenon_types::{AgentName, Digest, Outcome, Result, ToolSpec, WorkspaceId};

use super::Consultation;
use crate::call::{Caller, Offer, ToolSource};
use crate::secrets::Placeholders;

struct AgentTool {
    workspace: WorkspaceId,
    agent: AgentName,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    message: String,
    thread: Option<String>,
}

pub(super) fn of(AgentRecord { workspace, name, definition, .. }: &AgentRecord) -> Offer {
    let schema = |properties: Value, required: &[&str]| {
        let fields = [
            ("type", "object".into()),
            ("properties", properties),
            ("required", json!(required)),
            ("additionalProperties", false.into()),
        ];
        Arc::new(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    };
    let input = json!({
        "message": { "type": "string", "description": "What the agent is to do or to answer." },
        "thread": { "type": "string", "description": "From an earlier result, to go on there." },
    });
    let output = json!({ "text": { "type": "string" }, "thread": { "type": "string" } });
    let spec = ToolSpec {
        name: format!("{AGENT_TOOL_PREFIX}{name}"),
        description: match &*definition.description {
            "" => format!("Asks the agent `{name}`."),
            own => own.into(),
        },
        input_schema: schema(input, &["message"]),
        output_schema: Some(schema(output, &["text", "thread"])),
        read_only: false,
        idempotent: false,
    };
    Offer {
        spec,
        digest: Digest::of(json!(definition).to_string()),
        placeholders: Placeholders::none(),
        source: Arc::new(AgentTool { workspace: workspace.clone(), agent: name.clone() }),
        rival: None,
    }
}

impl ToolSource for AgentTool {
    fn prepare(&self, arguments: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>> {
        let Arguments { message, thread } = tenon_types::json::typed(arguments, "an argument")?;
        let asked = Consultation { agent: self.agent.clone(), message, thread };
        let (runner, workspace) = (caller.kernel.runner()?, self.workspace.clone());
        let consult = async move { runner.consult(&caller.principal, &workspace, asked).await };
        Ok(consult.map(|result| Outcome { result, logs: Vec::new() }).boxed())
    }
}
