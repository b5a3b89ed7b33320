use axum::Json;
use axum::extract::State;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use tenon_types::text::excerpt;
use tenon_types::view::{Link, NewSecret, Rotation, SecretSummary};
use tenon_types::{Concealed, Error};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Who};
use crate::failure::Reply;
use crate::page::Page;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_secrets))
        .routes(routes!(set_secret, delete_secret))
        .routes(routes!(set_own_value, delete_own_value))
        .routes(routes!(delete_value_of))
        .routes(routes!(connect_secret))
        .routes(routes!(oauth_callback))
        .routes(routes!(rotate_key))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfSecret {
    /// The workspace's name.
    workspace: String,
    /// The secret's name.
    secret: String,
}

#[derive(Serialize, ToSchema)]
struct Secrets {
    secrets: Vec<SecretSummary>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OwnValue {
    value: Concealed,
}

/// List the workspace's secrets, without their values.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/secrets", tag = "secrets", params(InWorkspace),
    responses((status = 200, description = "By name", body = Secrets)),
)]
async fn list_secrets(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Secrets>> {
    Ok(Json(Secrets { secrets: app.kernel.secrets(&who, &at.workspace)? }))
}

/// Set a secret, or replace it.
///
/// New terms delete the personal values and authorisations that were given under the old.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/secrets/{secret}", tag = "secrets", params(OfSecret), request_body = NewSecret,
    responses((status = 200, description = "In use from the next request on", body = SecretSummary)),
)]
async fn set_secret(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfSecret>,
    JsonBody(request): JsonBody<NewSecret>,
) -> Reply<Json<SecretSummary>> {
    Ok(Json(app.kernel.set_secret(&who, &at.workspace, at.secret.parse()?, request).await?))
}

/// Delete a secret, with everyone's values of it.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/secrets/{secret}", tag = "secrets", params(OfSecret),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_secret(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfSecret>,
) -> Reply<StatusCode> {
    app.kernel.delete_secret(&who, &at.workspace, &at.secret.parse()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set your own value of a personal secret.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/secrets/{secret}/mine", tag = "secrets", params(OfSecret), request_body = OwnValue,
    responses((status = 200, description = "Your calls use it", body = SecretSummary)),
)]
async fn set_own_value(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfSecret>,
    JsonBody(own): JsonBody<OwnValue>,
) -> Reply<Json<SecretSummary>> {
    Ok(Json(
        app.kernel.set_own_value(&who, &at.workspace, &at.secret.parse()?, Some(own.value)).await?,
    ))
}

/// Delete your own value, or your authorisation, of a personal secret.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/secrets/{secret}/mine", tag = "secrets", params(OfSecret),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_own_value(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfSecret>,
) -> Reply<StatusCode> {
    app.kernel.set_own_value(&who, &at.workspace, &at.secret.parse()?, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfHolder {
    /// The workspace's name.
    workspace: String,
    /// The secret's name.
    secret: String,
    /// As `who` names them in records.
    holder: String,
}

/// Delete someone's value of a personal secret, such as that of an end user who has left.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/secrets/{secret}/values/{holder}", tag = "secrets", params(OfHolder),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_value_of(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfHolder>,
) -> Reply<StatusCode> {
    app.kernel.delete_value_of(&who, &at.workspace, &at.secret.parse()?, &at.holder).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Begin the OAuth authorisation of a secret.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/secrets/{secret}/connect", tag = "secrets", params(OfSecret),
    responses((status = 200, description = "The page to open in a browser", body = Link)),
)]
async fn connect_secret(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfSecret>,
    headers: HeaderMap,
) -> Reply<Json<Link>> {
    let callback = app.site(&headers) + "/oauth/callback";
    Ok(Json(app.kernel.connect_secret(&who, &at.workspace, at.secret.parse()?, callback)?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Callback {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
}

/// Where an OAuth server sends the browser back to.
#[utoipa::path(
    get, path = "/oauth/callback", tag = "pages", params(Callback),
    responses((status = 200, description = "The tokens are stored", body = String, content_type = "text/html")),
)]
async fn oauth_callback(State(app): Shared, Query(callback): Query<Callback>) -> Page {
    let finished = match callback {
        Callback { state: Some(state), code: Some(code), .. } => {
            app.kernel.finish_connecting(&state, &code).await
        }
        Callback { error, .. } => {
            // Anyone can make this link, so it shows a code and never a sentence of theirs.
            let code =
                error.filter(|code| code.bytes().all(|it| it.is_ascii_lowercase() || it == b'_'));
            let answer = code.map_or("with no code".into(), |code| format!("`{}`", excerpt(&code)));
            Err(Error::invalid(format!("the OAuth server answered {answer}"))
                .hint("run `tenon secret connect NAME` again"))
        }
    };
    match finished {
        Ok((secret, who)) => Page::new("Connected").say(&format!(
            "The secret `{secret}` is ready. This link was made by `{who}`. You can close this page."
        )),
        Err(error) => Page::new("This link did not connect").fail(&error),
    }
}

/// Make a new master key, and encrypt everything under it.
#[utoipa::path(
    post, path = "/v1/master-key/rotate", tag = "secrets",
    responses((status = 200, description = "The key's file holds the new key alone", body = Rotation)),
)]
async fn rotate_key(State(app): Shared, Who(who): Who) -> Reply<Json<Rotation>> {
    Ok(Json(app.kernel.rotate_key(&who).await?))
}
