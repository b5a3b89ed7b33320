//! The routes by which a person comes to have a token.

use axum::Json;
use axum::extract::{Extension, State};
use axum::response::IntoResponse;
use http::{HeaderMap, StatusCode, header};
use serde::{Deserialize, Serialize};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::text::shell_word;
use tenon_types::view::{Credentials, ExpiringToken, Identity, Login};
use tenon_types::{Code, Concealed, Error, UserName};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::console::SIGN_IN_PAGE;
use crate::extract::{Path, Upload, Who};
use crate::failure::Reply;
use crate::guard::{Address, session};
use crate::page::Page;
use crate::{App, Shared};

pub(crate) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub(super) const INVITATION_PAGE: &str = "/invite/";
/// Anyone may send these.
pub(super) const SMALL: SizeLimit =
    SizeLimit { what: "this request's body", bytes: 16 * KIB, flag: None };

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(identity))
        .routes(routes!(accept_invitation))
        .routes(routes!(invitation_page, submit_invitation_page))
        .routes(routes!(resource_metadata))
        .routes(routes!(endpoint_metadata))
}

/// Sign in with a password.
#[utoipa::path(
    post, path = "/v1/login", tag = "identity", request_body = Login,
    responses((status = 200, description = "A token with the person's rights, for a week", body = ExpiringToken)),
)]
async fn sign_in(
    State(app): Shared,
    Extension(address): Extension<Address>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<Json<ExpiringToken>> {
    let login = Credentials::Password(body.json(SMALL).await?);
    Ok(Json(token_for(&app, login, address, &headers).await?))
}

pub(super) async fn token_for(
    app: &App,
    credentials: Credentials,
    address: Address,
    headers: &HeaderMap,
) -> Result<ExpiringToken, Error> {
    // Taken first, so that guesses sent all at once count too.
    app.sign_ins.take(address)?;
    let signed_in = match credentials {
        Credentials::Password(login) => app.kernel.sign_in(login).await,
        Credentials::Link(code) => app.kernel.sign_in_by_link(&code).await,
        Credentials::Oidc(answer) => {
            app.kernel.sign_in_by_issuer(answer, &(app.site(headers) + SIGN_IN_PAGE)).await
        }
    };
    match &signed_in {
        Err(error) if error.code == Code::Unauthorized => {
            tracing::warn!("a sign-in from {} failed", address.0)
        }
        _ => app.sign_ins.give_back(address),
    }
    signed_in
}

/// End the token that came from signing in.
#[utoipa::path(post, path = "/v1/logout", tag = "identity", responses((status = 204, description = "Ended")))]
async fn sign_out(
    State(app): Shared,
    Who(who): Who,
    headers: HeaderMap,
) -> Reply<impl IntoResponse> {
    app.kernel.sign_out(&who).await?;
    let cookie = session::end(&headers).map(|cookie| [(header::SET_COOKIE, cookie)]);
    Ok((StatusCode::NO_CONTENT, cookie, ()))
}

/// Who holds this token, and their roles.
#[utoipa::path(get, path = "/v1/me", tag = "identity", responses((status = 200, description = "As of now", body = Identity)))]
async fn identity(State(app): Shared, Who(who): Who) -> Reply<Json<Identity>> {
    Ok(Json(app.kernel.identity(&who)?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfInvitation {
    /// The end of the link.
    code: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPassword {
    password: Concealed,
    /// If given, it must be the same.
    again: Option<Concealed>,
}

#[derive(Serialize, ToSchema)]
struct Accepted {
    user: UserName,
}

impl NewPassword {
    fn confirmed(self) -> Result<Concealed, Error> {
        match self.again {
            Some(again) if again != self.password => {
                Err(Error::invalid("the two passwords differ"))
            }
            _ => Ok(self.password),
        }
    }
}

/// Set a password, with the code of an invitation or a reset.
#[utoipa::path(
    post, path = "/v1/invitations/{code}", tag = "identity", params(OfInvitation), request_body = NewPassword,
    responses((status = 200, description = "Set. The code works no more", body = Accepted)),
)]
async fn accept_invitation(
    State(app): Shared,
    Path(at): Path<OfInvitation>,
    body: Upload,
) -> Reply<Json<Accepted>> {
    let password = body.json::<NewPassword>(SMALL).await?.confirmed()?;
    Ok(Json(Accepted { user: app.kernel.accept_invitation(&at.code, password).await? }))
}

/// The page that an invitation's link opens.
#[utoipa::path(
    get, path = "/invite/{code}", tag = "pages", params(OfInvitation),
    responses((status = 200, description = "A form", body = String, content_type = "text/html")),
)]
async fn invitation_page(State(app): Shared, Path(at): Path<OfInvitation>) -> Page {
    form(app.kernel.invited(&at.code), None)
}

/// What that page's form sends.
#[utoipa::path(
    post, path = "/invite/{code}", tag = "pages", params(OfInvitation),
    request_body(content = NewPassword, content_type = "application/x-www-form-urlencoded"),
    responses((status = 200, description = "The password is set", body = String, content_type = "text/html")),
)]
async fn submit_invitation_page(
    State(app): Shared,
    Path(at): Path<OfInvitation>,
    headers: HeaderMap,
    body: Upload,
) -> Page {
    let accepted = async {
        let fields = serde_urlencoded::from_bytes::<NewPassword>(&body.whole(SMALL).await?);
        let fields = fields.map_err(|_| Error::invalid("the form needs a password"))?;
        app.kernel.accept_invitation(&at.code, fields.confirmed()?).await
    };
    match accepted.await {
        Ok(user) => Page::new("Your password is set")
            .lead_to(SIGN_IN_PAGE, "Sign in")
            .say("Or, in a terminal:")
            .say(&format!(
                "`tenon login --user {} {}`",
                shell_word(&user),
                shell_word(&app.site(&headers))
            )),
        Err(error) => form(app.kernel.invited(&at.code), Some(error)),
    }
}

fn form(invited: Result<UserName, Error>, fault: Option<Error>) -> Page {
    match invited {
        Ok(user) => {
            let page =
                Page::new("Choose a password").say(&format!("You will sign in as `{user}`."));
            fault.iter().fold(page, Page::fail).ask_for_password(&user)
        }
        Err(error) => Page::new("This link does not work").fail(&error),
    }
}

/// As RFC 9728 has it.
#[derive(Serialize, ToSchema)]
struct ResourceMetadata {
    resource: String,
    authorization_servers: Vec<String>,
    scopes_supported: Vec<String>,
    bearer_methods_supported: Vec<&'static str>,
}

/// Which OIDC issuer gives tokens for this host.
#[utoipa::path(
    get, path = "/.well-known/oauth-protected-resource", tag = "identity",
    responses((status = 200, description = "With no issuer it is 404", body = ResourceMetadata)),
)]
async fn resource_metadata(
    State(app): Shared,
    headers: HeaderMap,
) -> Reply<Json<ResourceMetadata>> {
    let issuer = app.kernel.issuer().ok_or_else(|| {
        Error::not_found("this host has no OIDC issuer")
            .hint("use a token from `tenon token create`, or see `tenon serve --oidc-issuer`")
    })?;
    Ok(Json(ResourceMetadata {
        resource: app.site(&headers),
        authorization_servers: vec![issuer.url.clone()],
        scopes_supported: issuer.scopes.clone(),
        bearer_methods_supported: vec!["header"],
    }))
}

/// The same for one MCP endpoint, whether or not its workspace exists.
#[utoipa::path(
    get, path = "/.well-known/oauth-protected-resource/v1/workspaces/{workspace}/mcp", tag = "identity", params(InWorkspace),
    responses((status = 200, description = "With no issuer it is 404", body = ResourceMetadata)),
)]
async fn endpoint_metadata(
    app: Shared,
    Path(at): Path<InWorkspace>,
    headers: HeaderMap,
) -> Reply<Json<ResourceMetadata>> {
    let mut metadata = resource_metadata(app, headers).await?;
    metadata.resource += &format!("/v1/workspaces/{}/mcp", at.workspace);
    Ok(metadata)
}
