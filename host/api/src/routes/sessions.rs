//! The routes by which a browser signs in.

use axum::Json;
use axum::extract::{Extension, State};
use axum::response::IntoResponse;
use http::{HeaderMap, header};
use serde::Serialize;
use tenon_types::Timestamp;
use tenon_types::view::{Credentials, ExpiringToken, IssuerVisit, Link};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::sign_in::{SMALL, token_for};
use crate::Shared;
use crate::console::{SIGN_IN_LINK, SIGN_IN_PAGE};
use crate::extract::{Upload, Who};
use crate::failure::Reply;
use crate::guard::{Address, session};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_ways_in, begin_session))
        .routes(routes!(visit_issuer))
        .routes(routes!(make_sign_in_link))
}

#[derive(Serialize, ToSchema)]
struct WaysIn {
    oidc: bool,
}

/// How people can sign in, beside a password and a link.
#[utoipa::path(get, path = "/v1/session", tag = "identity", responses((status = 200, description = "The ways", body = WaysIn)))]
async fn list_ways_in(State(app): Shared) -> Json<WaysIn> {
    Json(WaysIn { oidc: app.kernel.issuer().is_some_and(|issuer| issuer.client.is_some()) })
}

#[derive(Serialize, ToSchema)]
struct Session {
    /// Send it with each request as `Tenon-Session`. It works only beside the cookie.
    key: String,
    expires_at: Timestamp,
}

/// Sign a browser in, on the host's own origin.
#[utoipa::path(
    post, path = "/v1/session", tag = "identity", request_body = Credentials,
    responses((status = 200, description = "With a cookie", body = Session)),
)]
async fn begin_session(
    State(app): Shared,
    Extension(address): Extension<Address>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<impl IntoResponse> {
    let credentials = body.json(SMALL).await?;
    let ExpiringToken { token, expires_at } =
        token_for(&app, credentials, address, &headers).await?;
    let (cookie, key) = session::split(&token, expires_at, &headers);
    Ok(([(header::SET_COOKIE, cookie)], Json(Session { key, expires_at })))
}

/// Begin to sign in at the OIDC issuer, which returns to `/console/sign-in`.
#[utoipa::path(post, path = "/v1/session/oidc", tag = "identity", responses((status = 200, description = "Where to go, and what to keep meanwhile", body = IssuerVisit)))]
async fn visit_issuer(State(app): Shared, headers: HeaderMap) -> Reply<Json<IssuerVisit>> {
    Ok(Json(app.kernel.begin_issuer_sign_in(&(app.site(&headers) + SIGN_IN_PAGE)).await?))
}

/// Make a link that signs a browser in as you, once.
#[utoipa::path(post, path = "/v1/session/link", tag = "identity", responses((status = 200, description = "Good for an hour", body = Link)))]
async fn make_sign_in_link(
    State(app): Shared,
    Who(who): Who,
    headers: HeaderMap,
) -> Reply<Json<Link>> {
    Ok(Json(app.kernel.sign_in_link(&who, &(app.site(&headers) + SIGN_IN_LINK))?))
}
