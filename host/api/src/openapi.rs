//! The router, and the OpenAPI document that is made from the same handlers.

use std::sync::{Arc, LazyLock};

use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use http::{Method, Uri, header};
use tenon_types::text::excerpt;
use tenon_types::{Code, Error};
use utoipa::PartialSchema;
use utoipa::openapi::path::Operation;
use utoipa::openapi::schema::AnyOfBuilder;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder, Schema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::failure::Failure;
use crate::guard::needs_no_token;
use crate::{App, console, mcp, openai, peers, routes, unread, visit};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Tenon", description = "A plugin host for AI agents."),
    components(schemas(Failure, openai::OpenAiFailure, mcp::McpFailure))
)]
struct Outline;

pub(crate) fn router() -> Router<Arc<App>> {
    Router::from(described_routes())
        .merge(console::routes())
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .route_layer(middleware::from_fn(visit::tell_route))
        .layer(middleware::map_request(unread::let_linger))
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
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);
    if let Some(update) = components.schemas.get_mut("ThreadUpdate") {
        let_alternatives_overlap(update);
    }
    for (path, mut item) in std::mem::take(&mut document.paths.paths) {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]
                .into_iter()
                .flatten()
        {
            let failure = failure_of(&path, operation).build();
            operation.responses.responses.insert("default".into(), RefOr::T(failure));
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

/// Routes that speak another's protocol, or to a person, also refuse in that way.
fn failure_of(path: &str, operation: &Operation) -> ResponseBuilder {
    let named = |name: &str| Ref::from_schema_name(name);
    let text = || Content::new(Some(<String as PartialSchema>::schema()));
    let failed = |json: RefOr<Schema>| {
        ResponseBuilder::new()
            .description("The request failed")
            .content("application/json", Content::new(Some(json)))
    };
    let is_page = matches!(
        operation.responses.responses.get("200"),
        Some(RefOr::T(success)) if success.content.contains_key("text/html")
    );
    let usual = failed(named("Failure").into());
    match path.strip_prefix("/v1/workspaces/{workspace}/") {
        Some("mcp") => {
            let either = AnyOfBuilder::new().item(named("Failure")).item(named("McpFailure"));
            failed(either.into()).content("text/plain", text())
        }
        Some("services/{service}/http/{*path}") => usual
            .description("The request failed, or the service answered with another status")
            .content("*/*", Content::new(Some(<routes::Binary as PartialSchema>::schema()))),
        _ if openai::is_its_path(path) => failed(named("OpenAiFailure").into()),
        _ if is_page => usual.content("text/html", text()),
        _ => usual,
    }
}

/// An untagged enum is derived as `oneOf`, which refuses a value that fits two of its variants.
fn let_alternatives_overlap(schema: &mut RefOr<Schema>) {
    if let RefOr::T(Schema::OneOf(one)) = schema {
        let any = AnyOfBuilder::new().description(one.description.take());
        *schema = std::mem::take(&mut one.items).into_iter().fold(any, AnyOfBuilder::item).into();
    }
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
