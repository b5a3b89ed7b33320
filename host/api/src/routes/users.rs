use axum::Json;
use axum::extract::State;
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use tenon_types::Role;
use tenon_types::view::{Link, NewUser, People, UserChange};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::sign_in::INVITATION_PAGE;
use crate::Shared;
use crate::extract::{JsonBody, Path, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_people, invite_user))
        .routes(routes!(change_user, remove_user))
        .routes(routes!(reset_password))
        .routes(routes!(set_role, remove_role))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfUser {
    /// The user's name.
    user: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfMember {
    /// The workspace's name.
    workspace: String,
    /// A user's name, or `group:NAME`.
    member: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRole {
    role: Role,
}

/// List users and groups, with their roles in the workspaces that you manage.
#[utoipa::path(get, path = "/v1/users", tag = "users", responses((status = 200, description = "By name", body = People)))]
async fn list_people(State(app): Shared, Who(who): Who) -> Reply<Json<People>> {
    Ok(Json(app.kernel.people(&who)?))
}

/// Invite a person, or give one who has no password yet a new link.
#[utoipa::path(
    post, path = "/v1/users", tag = "users", request_body = NewUser,
    responses((status = 201, description = "The link that sets their password", body = Link)),
)]
async fn invite_user(
    State(app): Shared,
    Who(who): Who,
    headers: HeaderMap,
    JsonBody(request): JsonBody<NewUser>,
) -> Reply<(StatusCode, Json<Link>)> {
    let link = app.kernel.invite(&who, request, &(app.site(&headers) + INVITATION_PAGE)).await?;
    Ok((StatusCode::CREATED, Json(link)))
}

/// Disable or enable a user, or change whether they administer the host.
#[utoipa::path(
    patch, path = "/v1/users/{user}", tag = "users", params(OfUser), request_body = UserChange,
    responses((status = 204, description = "In force, also on open connections")),
)]
async fn change_user(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfUser>,
    JsonBody(change): JsonBody<UserChange>,
) -> Reply<StatusCode> {
    app.kernel.change_user(&who, &at.user.parse()?, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a user, with their roles, tokens and personal secrets.
#[utoipa::path(
    delete, path = "/v1/users/{user}", tag = "users", params(OfUser),
    responses((status = 204, description = "Removed")),
)]
async fn remove_user(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfUser>,
) -> Reply<StatusCode> {
    app.kernel.remove_user(&who, &at.user.parse()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// End a user's password and sign-ins. Their API tokens stay.
#[utoipa::path(
    post, path = "/v1/users/{user}/reset-password", tag = "users", params(OfUser),
    responses((status = 200, description = "The link that sets a new one", body = Link)),
)]
async fn reset_password(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfUser>,
    headers: HeaderMap,
) -> Reply<Json<Link>> {
    let link_base = app.site(&headers) + INVITATION_PAGE;
    Ok(Json(app.kernel.reset_password(&who, &at.user.parse()?, &link_base).await?))
}

/// Give a user or a group a role in the workspace.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/members/{member}", tag = "users", params(OfMember), request_body = NewRole,
    responses((status = 204, description = "In force, also on open connections")),
)]
async fn set_role(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfMember>,
    JsonBody(new): JsonBody<NewRole>,
) -> Reply<StatusCode> {
    app.kernel.set_role(&who, &at.workspace, at.member.parse()?, Some(new.role)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take a role away.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/members/{member}", tag = "users", params(OfMember),
    responses((status = 204, description = "In force, also on open connections")),
)]
async fn remove_role(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfMember>,
) -> Reply<StatusCode> {
    app.kernel.set_role(&who, &at.workspace, at.member.parse()?, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
