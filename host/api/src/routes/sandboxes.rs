use std::convert::Infallible;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures::{StreamExt, stream};
use http::{StatusCode, header};
use serde::Deserialize;
use serde_json::json;
use tenon_kernel::{Action, Channel, Ending, News, Principal};
use tenon_types::view::{
    Exec, ExecResult, Lease, NewLease, NewPreview, Preview, Renewal, Sandboxes,
};
use tenon_types::{Error, Reason, Result};
use tokio::sync::mpsc::Receiver;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::extract::{JsonBody, Path, Query, Upload, Who};
use crate::failure::Reply;
use crate::{App, Shared};

const LONGEST_OUTPUT: usize = 1 << 20;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sandboxes, lease_sandbox))
        .routes(routes!(get_sandbox, release_sandbox))
        .routes(routes!(renew_sandbox))
        .routes(routes!(exec_in_sandbox))
        .routes(routes!(preview_sandbox))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfLease {
    /// The workspace's name.
    workspace: String,
    /// The lease's id.
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Fenced {
    /// Refuses if the lease has been taken over since it had this one.
    fence: Option<u64>,
}

/// List the workspace's drivers, and your leases. An admin sees everyone's.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/sandboxes", tag = "sandboxes", params(InWorkspace),
    responses((status = 200, description = "Leases, oldest first", body = Sandboxes)),
)]
async fn list_sandboxes(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Sandboxes>> {
    Ok(Json(app.kernel.sandboxes(&who, &at.workspace).await?))
}

/// Lease a sandbox. Where all are in use, this waits for up to a minute.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/sandboxes", tag = "sandboxes", params(InWorkspace), request_body = NewLease,
    responses((status = 200, description = "The one that you have, or a new one", body = Lease)),
)]
async fn lease_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(mut wanted): JsonBody<NewLease>,
) -> Reply<Json<Lease>> {
    if let Some(project) = &mut wanted.project {
        *project = app.agents.project(&who, &at.workspace, project).await?.id;
    }
    Ok(Json(app.kernel.lease(&who, &at.workspace, wanted).await?))
}

/// Show a lease.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/sandboxes/{id}", tag = "sandboxes", params(OfLease),
    responses((status = 200, description = "The lease", body = Lease)),
)]
async fn get_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLease>,
) -> Reply<Json<Lease>> {
    Ok(Json(app.kernel.show_lease(&who, &at.workspace, &at.id)?))
}

/// End a lease, and all that runs in its sandbox. Its folder stays.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/sandboxes/{id}", tag = "sandboxes", params(OfLease, Fenced),
    responses((status = 204, description = "Nothing of it is running")),
)]
async fn release_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLease>,
    Query(Fenced { fence }): Query<Fenced>,
) -> Reply<StatusCode> {
    app.kernel.release(&who, &at.workspace, &at.id, fence).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Keep a lease from expiring. Each script does so too.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/sandboxes/{id}/renew", tag = "sandboxes", params(OfLease), request_body = Renewal,
    responses((status = 200, description = "As it now is", body = Lease)),
)]
async fn renew_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLease>,
    JsonBody(renewal): JsonBody<Renewal>,
) -> Reply<Json<Lease>> {
    check_project(&app, &who, &at).await?;
    Ok(Json(app.kernel.renew_lease(&who, &at.workspace, &at.id, renewal)?))
}

/// Make a link to a port of the sandbox, on an origin of its own.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/sandboxes/{id}/previews", tag = "sandboxes", params(OfLease), request_body = NewPreview,
    responses((status = 200, description = "Whoever has the link can use the port", body = Preview)),
)]
async fn preview_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLease>,
    JsonBody(wanted): JsonBody<NewPreview>,
) -> Reply<Json<Preview>> {
    check_project(&app, &who, &at).await?;
    Ok(Json(app.kernel.preview(&who, &at.workspace, &at.id, wanted)?))
}

/// Run a script.
///
/// Any exit code is a success, and a script that is stopped is a failure. Closing the connection kills it.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/sandboxes/{id}/exec", tag = "sandboxes", params(OfLease), request_body = Exec,
    responses((status = 200, description = "It has ended, or with `stream` begun", content((ExecResult = "application/json"), (String = "text/event-stream")))),
)]
async fn exec_in_sandbox(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLease>,
    body: Upload,
) -> Reply<Response> {
    check_project(&app, &who, &at).await?;
    let exec: Exec = body.json(app.kernel.limits().payload_limit()).await?;
    let is_streamed = exec.stream;
    let mut news = app.kernel.exec(&who, &at.workspace, &at.id, exec).await?;
    if !is_streamed {
        return Ok(Json(gather(news).await?).into_response());
    }
    let frames = stream::poll_fn(move |context| news.poll_recv(context))
        .map(|news| Ok::<_, Infallible>(frames(news)))
        .take_until(app.stopping.child_token().cancelled_owned());
    let headers =
        [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-cache")];
    Ok((headers, [("x-accel-buffering", "no")], Body::from_stream(frames)).into_response())
}

/// A project may have been unshared since it was leased.
async fn check_project(app: &App, who: &Principal, at: &OfLease) -> Result<()> {
    app.kernel.authorise(who, &at.workspace, Action::UseSandboxes)?;
    match app.kernel.show_lease(who, &at.workspace, &at.id)?.project {
        Some(project) => app.agents.project(who, &at.workspace, &project).await.map(drop),
        None => Ok(()),
    }
}

fn stopped(why: &str) -> Error {
    Error::tool_failed(Reason::Error, format!("the script was stopped: {why}"))
}

async fn gather(mut news: Receiver<News>) -> Result<ExecResult> {
    let (mut stdout, mut stderr, mut truncated) = (Vec::new(), Vec::new(), false);
    while let Some(News { chunks, ending, .. }) = news.recv().await {
        for (channel, bytes) in chunks {
            let kept = if channel == Channel::Stdout { &mut stdout } else { &mut stderr };
            kept.extend(bytes);
            truncated |= kept.len() > LONGEST_OUTPUT;
            kept.truncate(LONGEST_OUTPUT);
        }
        match ending {
            Some(Ending::Exited(exit_code)) => {
                let [stdout, stderr] =
                    [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into());
                return Ok(ExecResult { exit_code, stdout, stderr, truncated });
            }
            Some(Ending::Stopped(why)) => return Err(stopped(&why)),
            None => {}
        }
    }
    Err(stopped("the host is stopping"))
}

fn frames(News { chunks, ending, .. }: News) -> String {
    let printed = chunks.into_iter().map(|(channel, bytes)| {
        let event = if channel == Channel::Stdout { "stdout" } else { "stderr" };
        (event, json!({ "type": event, "data": BASE64_STANDARD.encode(bytes) }))
    });
    let last = ending.map(|ending| match ending {
        Ending::Exited(code) => ("exit", json!({ "type": "exit", "exit_code": code })),
        Ending::Stopped(why) => ("error", json!({ "error": stopped(&why) })),
    });
    printed.chain(last).map(|(event, data)| format!("event: {event}\ndata: {data}\n\n")).collect()
}
