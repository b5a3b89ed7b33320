//! `W/openai`: a base URL for OpenAI's clients, whichever provider is behind a model's name.

mod audio;
mod carried;
mod chat;
mod content;
mod embeddings;
mod error;
mod exchange;
mod responses;
mod tools;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::text::excerpt;
use tenon_types::{Error, Timestamp};
use utoipa::IntoParams;
use utoipa_axum::routes;

pub(crate) use self::chat::complete;
use self::error::Reply;
pub(crate) use self::error::{OpenAiFailure, Refusal};
use crate::Shared;
use crate::extract::{Path, Who};
use crate::routes::{InWorkspace, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_openai_models))
        .routes(routes!(get_openai_model))
        .routes(routes!(chat::complete_chat))
        .routes(routes!(responses::create_response))
        .routes(routes!(embeddings::embed))
        .routes(routes!(audio::transcribe))
        .routes(routes!(audio::speak))
}

/// Whether a refusal of this path should be in OpenAI's shape.
pub(crate) fn is_its_path(path: &str) -> bool {
    path.strip_prefix("/v1/workspaces/").and_then(|rest| rest.split('/').nth(1)) == Some("openai")
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfModel {
    /// The workspace's name.
    workspace: String,
    /// The model's name.
    model: String,
}

/// List the models that this token may ask.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/openai/models", tag = "openai", params(InWorkspace),
    responses((status = 200, description = "As OpenAI lists them", body = Object)),
)]
async fn list_openai_models(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Value>> {
    let names = app.kernel.model_names(&who, &at.workspace)?;
    let models: Vec<Value> = names.iter().map(|name| describe(name, &at.workspace)).collect();
    Ok(Json(json!({ "object": "list", "data": models })))
}

/// Show one of them.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/openai/models/{*model}", tag = "openai", params(OfModel),
    responses((status = 200, description = "As OpenAI shows it", body = Object)),
)]
async fn get_openai_model(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfModel>,
) -> Reply<Json<Value>> {
    match app.kernel.model_names(&who, &at.workspace)?.iter().any(|name| **name == at.model) {
        true => Ok(Json(describe(&at.model, &at.workspace))),
        false => {
            Err(Error::not_found(format!("there is no model `{}`", excerpt(&at.model))).into())
        }
    }
}

fn describe(name: &str, workspace: &str) -> Value {
    json!({ "id": name, "object": "model", "created": 0, "owned_by": workspace })
}

fn now() -> u64 {
    Timestamp::now().millis() / 1000
}

/// It names nothing that could be fetched, so it need not be secret.
fn new_id(prefix: &str) -> String {
    format!("{prefix}{:032x}", fastrand::u128(..))
}
