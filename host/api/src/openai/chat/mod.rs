mod reply;
mod request;

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use tenon_kernel::Principal;
use tenon_types::model::Question;

use self::reply::{Chunks, completion};
use self::request::Request;
use super::error::Reply;
use super::exchange::{EVENT_STREAM, Exchange};
use crate::extract::{Path, Upload, Who};
use crate::routes::InWorkspace;
use crate::{App, Shared};

/// Ask a model, as with OpenAI's Chat Completions.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/openai/chat/completions", tag = "openai", params(InWorkspace),
    request_body = Object,
    responses((status = 200, description = "A completion, or with `stream` its chunks", content((Object = "application/json"), (String = "text/event-stream")))),
)]
pub(super) async fn complete_chat(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    body: Upload,
) -> Reply<Response> {
    complete(app, who, at.workspace, body).await
}

pub(crate) async fn complete(
    app: Arc<App>,
    who: Principal,
    workspace: String,
    body: Upload,
) -> Reply<Response> {
    let exchange = Exchange::begin(app, who, workspace)?;
    let request: Request = exchange.read(body).await?;
    let (model, is_streamed) = (request.model.clone(), request.stream == Some(true));
    let wants_usage = request.stream_options["include_usage"] == true;
    let question = Question::Chat(request.try_into()?);
    if is_streamed {
        let chunks = Chunks::new(&model, wants_usage);
        return exchange.streamed(model, question, EVENT_STREAM, chunks).await;
    }
    exchange.whole(&model, question, completion).await
}
