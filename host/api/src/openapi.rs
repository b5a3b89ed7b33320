//! The router, and the OpenAPI document that is made from the same handlers.

use std::sync::{Arc, LazyLock};

use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use http::{Method, Uri, header};
use tenon_types::text::excerpt;
use tenon_types::{Code, Error};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::failure::Failure;
use crate::guard::needs_no_token;
use crate::{App, console, mcp, openai, peers, routes, visit};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Tenon", description = "A plugin host for AI agents."),
    components(schemas(Failure))
)]
struct Outline;

pub(crate) fn router() -> Router<Arc<App>> {
    Router::from(described_routes())
        .merge(console::routes())
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .route_layer(middleware::from_fn(visit::tell_route))
}

fn described_routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(<Outline as utoipa::OpenApi>::openapi())
        .routes(routes!(document))
        .merge(routes::all())
        .merge(mcp::routes())
        .merge(openai::routes())
        .merge(peers::routes())
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", tag = "host", responses((status = 200, description = "OpenAPI 3.1", body = Object)))]
async fn document() -> impl IntoResponse {
    static DOCUMENT: LazyLock<String> =
        LazyLock::new(|| serde_json::json!(finish(described_routes().into_openapi())).to_string());
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}

/// Adds what all routes share: the token, and the format of errors.
fn finish(mut document: OpenApi) -> OpenApi {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let failure = ResponseBuilder::new()
        .description("The request failed")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Failure"))))
        .build();
    for (path, mut item) in std::mem::take(&mut document.paths.paths) {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]
                .into_iter()
                .flatten()
        {
            operation.responses.responses.insert("default".into(), failure.clone().into());
            if !needs_no_token(&path) {
                operation.security =
                    Some(vec![SecurityRequirement::new("token", Vec::<String>::new())]);
            }
        }
        // OpenAPI has no mark for a parameter that spans slashes.
        document.paths.paths.insert(path.replace("{*", "{"), item);
    }
    document
}

async fn no_route(uri: Uri) -> Response {
    let error = Error::not_found(format!("there is no route {}", excerpt(uri.path())));
    match openai::is_its_path(uri.path()) || uri.path().ends_with("/chat/completions") {
        true => {
            openai::Refusal::from(error.hint("the base URL ends in /v1/workspaces/NAME/openai"))
                .into_response()
        }
        false => Failure::from(error.hint("/openapi.json lists the routes")).into_response(),
    }
}

async fn no_method(method: Method, uri: Uri) -> Failure {
    Error::new(Code::MethodNotAllowed, format!("{} does not take {method}", excerpt(uri.path())))
        .hint("/openapi.json lists the routes")
        .into()
}
