mod items;
mod request;
mod stream;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use tenon_types::model::Question;

use self::request::Request;
use self::stream::Progress;
use super::error::Reply;
use super::exchange::{EVENT_STREAM, Exchange};
use crate::Shared;
use crate::extract::{Path, Upload, Who};
use crate::routes::InWorkspace;

/// Ask a model, as with OpenAI's Responses. Nothing is stored.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/openai/responses", tag = "openai", params(InWorkspace),
    request_body = Object,
    responses((status = 200, description = "A response, or with `stream` its events", content((Object = "application/json"), (String = "text/event-stream")))),
)]
pub(super) async fn create_response(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    body: Upload,
) -> Reply<Response> {
    let exchange = Exchange::begin(app, who, at.workspace)?;
    let request: Request = exchange.read(body).await?;
    let (model, is_streamed) = (request.model.clone(), request.stream == Some(true));
    let progress = Progress::new(request.echo());
    let question = Question::Chat(request.try_into()?);
    if is_streamed {
        return exchange.streamed(model, question, EVENT_STREAM, progress).await;
    }
    exchange.whole(&model, question, |answered| Ok(Json(progress.whole(answered)))).await
}
