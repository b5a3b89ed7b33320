//! Hands a request for a service's origin to that service. No route of the host is reached from there.

use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::header;
use http_body_util::Limited;
use tenon_kernel::{HttpBody, ServiceSite};
use tenon_types::Result;

use crate::App;
use crate::failure::Failure;
use crate::preview::confine;

/// It fails only where the request is at fault before it has reached the service.
pub(crate) async fn answer(app: &App, site: ServiceSite, request: Request) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    // The service is told who it is, and never gets a token of the host's.
    let credentials =
        head.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    let is_the_hosts = |(scheme, token): &(&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer") && app.kernel.may_be_its_token(token.trim())
    };
    let principal = match credentials.filter(is_the_hosts) {
        Some((_, token)) => Some(app.kernel.authenticate(token.trim()).await?),
        None => None,
    };
    if principal.is_some() {
        head.headers.remove(header::AUTHORIZATION);
    }
    Ok(match site.serve(principal, Request::from_parts(head, limited(app, body)?)).await {
        Ok(mut response) => {
            confine(response.headers_mut());
            response.map(Body::new)
        }
        Err(error) => Failure::from(error).into_response(),
    })
}

pub(crate) fn limited(app: &App, body: Body) -> Result<HttpBody> {
    let limit = app.kernel.limits().upload_limit();
    limit.check(http_body::Body::size_hint(&body).lower())?;
    Ok(HttpBody::new(Body::new(Limited::new(body, limit.bytes as usize))))
}
