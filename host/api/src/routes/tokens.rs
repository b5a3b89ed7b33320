use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_types::view::{ExpiringToken, IssuedToken, NewEndUserToken, NewToken, TokenSummary};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(mint_end_user_token))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfToken {
    /// The workspace's name.
    workspace: String,
    /// The token's id, as listed.
    id: String,
}

#[derive(Serialize, ToSchema)]
struct Tokens {
    tokens: Vec<TokenSummary>,
}

/// List the workspace's tokens, without their values: all for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/tokens", tag = "tokens", params(InWorkspace),
    responses((status = 200, description = "Oldest first", body = Tokens)),
)]
async fn list_tokens(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Tokens>> {
    Ok(Json(Tokens { tokens: app.kernel.tokens(&who, &at.workspace)? }))
}

/// Make a token for this workspace.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/tokens", tag = "tokens", params(InWorkspace), request_body = NewToken,
    responses((status = 201, description = "The only time that its value is shown", body = IssuedToken)),
)]
async fn create_token(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(request): JsonBody<NewToken>,
) -> Reply<(StatusCode, Json<IssuedToken>)> {
    Ok((StatusCode::CREATED, Json(app.kernel.create_token(&who, &at.workspace, request).await?)))
}

/// Mint a short-lived token for one of your application's users.
///
/// It reaches the tools named and that person's own data, and ends with the token that mints it.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/end-user-tokens", tag = "tokens", params(InWorkspace), request_body = NewEndUserToken,
    responses((status = 201, description = "The host keeps no list of these", body = ExpiringToken)),
)]
async fn mint_end_user_token(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(request): JsonBody<NewEndUserToken>,
) -> Reply<(StatusCode, Json<ExpiringToken>)> {
    Ok((StatusCode::CREATED, Json(app.kernel.mint_end_user_token(&who, &at.workspace, request)?)))
}

/// Revoke a token, which also ends its open connections and running calls.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/tokens/{id}", tag = "tokens", params(OfToken),
    responses((status = 204, description = "Revoked")),
)]
async fn revoke_token(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfToken>,
) -> Reply<StatusCode> {
    app.kernel.revoke_token(&who, &at.workspace, &at.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
