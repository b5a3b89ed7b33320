mod description;
mod events;
mod handler;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tenon_kernel::Call;
use tenon_types::json;
use tenon_types::view::ServiceSummary;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub(crate) use self::handler::is_a_services_path;
use super::tools::{CallOptions, CallResult, reply};
use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{Path, Query, Upload, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    let own = Routes::new().routes(routes!(list_services)).routes(routes!(call_method));
    own.merge(events::routes()).merge(description::routes()).merge(handler::routes())
}

#[derive(Serialize, ToSchema)]
struct Services {
    services: Vec<ServiceSummary>,
}

/// List the workspace's services, with their methods.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/services", tag = "services", params(InWorkspace),
    responses((status = 200, description = "By name", body = Services)),
)]
async fn list_services(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Services>> {
    Ok(Json(Services { services: app.kernel.services(&who, &at.workspace).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfMethod {
    /// The workspace's name.
    workspace: String,
    /// The name that the service is enabled as.
    service: String,
    method: String,
}

/// Call a service's method.
///
/// The body is the arguments. Closing the connection cancels the call.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/services/{service}/methods/{method}", tag = "services",
    params(OfMethod, CallOptions), request_body = Object,
    responses((status = 200, description = "The method succeeded", body = CallResult)),
)]
async fn call_method(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfMethod>,
    Query(options): Query<CallOptions>,
    body: Upload,
) -> Reply<Json<CallResult>> {
    let arguments =
        json::parse_arguments(&body.json_text(app.kernel.limits().payload_limit()).await?)?;
    let call = Call { workspace: &at.workspace, tool: &at.method, arguments, progress: None };
    reply(app.kernel.call_method(&who, &at.service, call).await, options.logs)
}
