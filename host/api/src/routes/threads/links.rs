use axum::Json;
use axum::extract::State;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use tenon_types::agent::{Author, ThreadLink};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::OfThread;
use crate::Shared;
use crate::extract::{Path, Who};
use crate::failure::Reply;
use crate::page::Page;
use crate::routes::Routes;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_links, create_link))
        .routes(routes!(revoke_link))
        .routes(routes!(show_shared_thread))
}

#[derive(Serialize, ToSchema)]
struct ThreadLinks {
    links: Vec<ThreadLink>,
}

/// List a thread's read-only links.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}/links", tag = "threads", params(OfThread),
    responses((status = 200, description = "Oldest first, and without their URLs", body = ThreadLinks)),
)]
async fn list_links(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
) -> Reply<Json<ThreadLinks>> {
    Ok(Json(ThreadLinks { links: app.agents.links(&who, &at.workspace, &at.id).await? }))
}

/// Make a link that shows what has been said so far to whoever has it.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/threads/{id}/links", tag = "threads", params(OfThread),
    responses((status = 200, description = "Its URL is shown this once", body = ThreadLink)),
)]
async fn create_link(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    headers: HeaderMap,
) -> Reply<Json<ThreadLink>> {
    let link = app.agents.create_link(&who, &at.workspace, &at.id).await?;
    Ok(Json(ThreadLink { url: link.url.map(|path| app.site(&headers) + &path), ..link }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfLink {
    /// The workspace's name.
    workspace: String,
    /// The thread's id.
    id: String,
    /// The link's id.
    link: String,
}

/// Revoke a link.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/threads/{id}/links/{link}", tag = "threads", params(OfLink),
    responses((status = 204, description = "Revoked")),
)]
async fn revoke_link(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLink>,
) -> Reply<StatusCode> {
    app.agents.revoke_link(&who, &at.workspace, &at.id, &at.link).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfCode {
    code: String,
}

/// The page that a link leads to.
#[utoipa::path(
    get, path = "/shared/{code}", tag = "threads", params(OfCode),
    responses((status = 200, description = "A page", body = String, content_type = "text/html")),
)]
async fn show_shared_thread(State(app): Shared, Path(at): Path<OfCode>) -> Page {
    let shared = match app.agents.shared(&at.code).await {
        Ok(shared) => shared,
        Err(error) => return Page::new("Shared conversation").fail(&error),
    };
    let page = Page::new(
        Some(&*shared.title).filter(|it| !it.is_empty()).unwrap_or("Shared conversation"),
    );
    let mut page = page.say("A read-only copy of a conversation with an AI agent.");
    if shared.has_earlier {
        page = page.say("Its earlier messages are left out.");
    }
    shared.messages.iter().fold(page, |page, (role, text, tools)| {
        let used = (!tools.is_empty()).then(|| format!("Used {}", tools.join(", ")));
        page.turn(if *role == Author::User { "Person" } else { "Agent" }, text, used.as_deref())
    })
}
