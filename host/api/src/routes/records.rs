use axum::Json;
use axum::extract::State;
use tenon_types::view::{Activity, AuditEntry, CallRecord, Filter, Page, Span};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{Path, Query, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_calls))
        .routes(routes!(sum_up_calls))
        .routes(routes!(workspace_audit))
        .routes(routes!(host_audit))
}

/// Read the records of calls: all for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/calls", tag = "records", params(InWorkspace, Filter),
    responses((status = 200, description = "One page", body = Page<CallRecord>)),
)]
async fn list_calls(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(filter): Query<Filter>,
) -> Reply<Json<Page<CallRecord>>> {
    Ok(Json(app.kernel.call_records(&who, &at.workspace, filter).await?))
}

/// Count the same calls by time and by tool.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/activity", tag = "records", params(InWorkspace, Span),
    responses((status = 200, description = "Their numbers and durations", body = Activity)),
)]
async fn sum_up_calls(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(span): Query<Span>,
) -> Reply<Json<Activity>> {
    Ok(Json(app.kernel.activity(&who, &at.workspace, span).await?))
}

/// Read the workspace's part of the audit log.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/audit", tag = "records", params(InWorkspace, Filter),
    responses((status = 200, description = "One page", body = Page<AuditEntry>)),
)]
async fn workspace_audit(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(filter): Query<Filter>,
) -> Reply<Json<Page<AuditEntry>>> {
    Ok(Json(app.kernel.audit_log(&who, Some(&at.workspace), filter).await?))
}

/// Read the whole audit log.
#[utoipa::path(
    get, path = "/v1/audit", tag = "records", params(Filter),
    responses((status = 200, description = "One page", body = Page<AuditEntry>)),
)]
async fn host_audit(
    State(app): Shared,
    Who(who): Who,
    Query(filter): Query<Filter>,
) -> Reply<Json<Page<AuditEntry>>> {
    Ok(Json(app.kernel.audit_log(&who, None, filter).await?))
}
