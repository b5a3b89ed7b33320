use axum::Json;
use axum::extract::State;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_kernel::{Call, Principal};
use tenon_types::{LogLine, Outcome, Output, Part, ToolSpec, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::extract::{Path, Query, Upload, Who};
use crate::failure::{Failure, Reply};
use crate::{App, Shared};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_tools)).routes(routes!(call_tool))
}

#[derive(Serialize, ToSchema)]
struct Tools {
    tools: Vec<ToolSpec>,
}

/// List the workspace's tools.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/tools", tag = "tools", params(InWorkspace),
    responses((status = 200, description = "By name", body = Tools)),
)]
async fn list_tools(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Tools>> {
    Ok(Json(Tools { tools: app.kernel.tools(&who, &at.workspace).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfTool {
    /// The workspace's name.
    workspace: String,
    /// The tool's name.
    tool: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct CallOptions {
    /// Adds what the guest printed and logged to the reply.
    #[serde(default)]
    pub(super) logs: bool,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct CallResult {
    result: Value,
    /// Text, images and files that the tool gave beside its result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    content: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logs: Option<Vec<LogLine>>,
}

/// Call a tool.
///
/// The body is the arguments. Closing the connection cancels the call.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/tools/{tool}", tag = "tools", params(OfTool, CallOptions), request_body = Object,
    responses((status = 200, description = "The tool succeeded", body = CallResult)),
)]
async fn call_tool(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfTool>,
    Query(options): Query<CallOptions>,
    body: Upload,
) -> Reply<Json<CallResult>> {
    call(&app, &who, (&at.workspace, &at.tool), options.logs, body).await
}

pub(crate) async fn call(
    app: &App,
    who: &Principal,
    (workspace, tool): (&str, &str),
    with_logs: bool,
    body: Upload,
) -> Reply<Json<CallResult>> {
    let arguments =
        json::parse_arguments(&body.json_text(app.kernel.limits().payload_limit()).await?)?;
    reply(
        app.kernel.call(who, Call { workspace, tool, arguments, progress: None }).await,
        with_logs,
    )
}

pub(super) fn reply(Outcome { result, logs }: Outcome, with_logs: bool) -> Reply<Json<CallResult>> {
    let logs = with_logs.then_some(logs);
    match result {
        Ok(Output { value, parts }) => Ok(Json(CallResult { result: value, content: parts, logs })),
        Err(error) => Err(Failure { error, logs: logs.map(Into::into) }),
    }
}
