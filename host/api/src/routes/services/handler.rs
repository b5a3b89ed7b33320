//! A service's HTTP handler, on the host's own origin and for peers. It suits bytes that are too many for a
//! method. Nothing that it answers may pass for one of the host's pages.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use serde::Deserialize;
use tenon_types::{Code, Error};
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::extract::Path;
use crate::failure::Reply;
use crate::guard::{Address, session};
use crate::routes::{Binary, Routes};
use crate::{App, Shared, service_site};

const LARGEST_REFUSAL: usize = 4096;
const PASSED_ON: [HeaderName; 6] = [
    header::ACCEPT_RANGES,
    header::CONTENT_LENGTH,
    header::CONTENT_RANGE,
    header::ETAG,
    header::LAST_MODIFIED,
    header::RETRY_AFTER,
];
/// No browser runs these.
const HARMLESS_TYPES: [&str; 7] = [
    "application/json",
    "text/plain",
    "audio/",
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfPath {
    /// The workspace's name.
    workspace: String,
    /// The name that the service is enabled as.
    service: String,
    /// What the service is asked for. It may hold slashes.
    #[expect(dead_code, reason = "the service gets it as it was written")]
    path: String,
}

macro_rules! pass_on {
    ($(#[$about:meta])* $name:ident, $method:ident $(, $($body:tt)+)?) => {
        $(#[$about])*
        #[utoipa::path(
            $method, path = "/v1/workspaces/{workspace}/services/{service}/http/{*path}",
            tag = "services", params(OfPath), $($($body)+,)?
            responses((status = 200, description = "What the service answers", body = inline(Binary), content_type = "*/*")),
        )]
        async fn $name(State(app): Shared, Path(at): Path<OfPath>, request: Request) -> Reply<Response> {
            serve(&app, at, request).await
        }
    };
}

pass_on!(
    /// Download from a service.
    ///
    /// Its manifest says who may, and can do without a token.
    get_from_service, get
);
pass_on!(
    /// Upload to a service.
    put_to_service, put, request_body(content = inline(Binary), content_type = "application/octet-stream")
);

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_from_service, put_to_service))
}

pub(crate) fn is_a_services_path(path: &str) -> bool {
    within_service(path).is_some()
}

/// From the slash that follows `http`.
fn within_service(target: &str) -> Option<&str> {
    let services =
        target.strip_prefix("/v1/workspaces/")?.split_once('/')?.1.strip_prefix("services/")?;
    services.split_once('/')?.1.strip_prefix("http").filter(|rest| rest.starts_with('/'))
}

async fn serve(app: &App, at: OfPath, request: Request) -> Reply<Response> {
    let (mut head, body) = request.into_parts();
    let (principal, stranger) = (head.extensions.remove(), head.extensions.remove::<Address>());
    let site = app.kernel.open_service(principal.as_ref(), (&at.workspace, &at.service)).await?;
    let target = head.uri.path_and_query().and_then(|it| within_service(it.as_str())?.parse().ok());
    head.uri = target.ok_or_else(|| Error::invalid("the path is not valid"))?;
    for name in [header::AUTHORIZATION.as_str(), header::COOKIE.as_str(), session::KEY_HEADER] {
        head.headers.remove(name);
    }
    let request = Request::from_parts(head, service_site::limited(app, body)?);
    let (mut head, body) = site.serve(principal, request).await?.into_parts();
    if head.status.as_u16() >= 400 && head.status != StatusCode::RANGE_NOT_SATISFIABLE {
        let said = Limited::new(body, LARGEST_REFUSAL).collect().await.map(|it| it.to_bytes());
        return Err(refusal(head.status, &said.unwrap_or_default()).into());
    }
    // A whole fleet may be behind one address.
    stranger.into_iter().for_each(|address| app.anonymous.give_back(address));
    head.headers = confined(&head.headers);
    Ok(Response::from_parts(head, Body::new(body)))
}

fn refusal(status: StatusCode, said: &[u8]) -> Error {
    use Code::*;
    let codes =
        [InvalidArguments, Forbidden, NotFound, MethodNotAllowed, Conflict, TooLarge, TooManyCalls];
    let code = codes.into_iter().find(|code| status == code.status()).unwrap_or(ToolFailed);
    match String::from_utf8_lossy(said).trim() {
        "" => Error::new(code, format!("the service has answered {status}")),
        words => Error::new(code, words),
    }
}

fn confined(given: &HeaderMap) -> HeaderMap {
    let kept = PASSED_ON.into_iter().filter_map(|name| Some((given.get(&name)?.clone(), name)));
    let mut headers = HeaderMap::from_iter(kept.map(|(value, name)| (name, value)));
    // Of a list of types, a browser takes the last.
    let is_harmless = |kind: &str| {
        !kind.contains([',', '+']) && HARMLESS_TYPES.iter().any(|it| kind.starts_with(it))
    };
    let kind = given.get(header::CONTENT_TYPE).filter(|it| it.to_str().is_ok_and(is_harmless));
    headers.insert(
        header::CONTENT_TYPE,
        kind.cloned().unwrap_or(HeaderValue::from_static("application/octet-stream")),
    );
    let fixed = [
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::CONTENT_SECURITY_POLICY, "sandbox"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    headers.extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    headers
}
