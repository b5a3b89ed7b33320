use axum::Json;
use axum::extract::State;
use axum::response::Response;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_kernel::Answered;
use tenon_types::model::BYTES_PER_TOKEN;
use tenon_types::model::Question;
use tenon_types::{Error, ModelName};

use super::error::Reply;
use super::exchange::Exchange;
use crate::Shared;
use crate::extract::{Path, Upload, Who};
use crate::routes::InWorkspace;

#[derive(Deserialize)]
struct Request {
    model: String,
    input: Value,
    dimensions: Option<u32>,
    encoding_format: Option<Encoding>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    Float,
    Base64,
}

/// Not a `Value`, which would print each number as a double, twice as long.
#[derive(Serialize)]
struct Embeddings {
    object: &'static str,
    data: Vec<Embedding>,
    model: ModelName,
    usage: Value,
}

#[derive(Serialize)]
struct Embedding {
    object: &'static str,
    index: usize,
    embedding: Vector,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Vector {
    Numbers(Vec<f32>),
    Packed(String),
}

/// Turn texts into vectors.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/openai/embeddings", tag = "openai", params(InWorkspace),
    request_body = Object, responses((status = 200, description = "One for each text", body = Object)),
)]
pub(super) async fn embed(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    body: Upload,
) -> Reply<Response> {
    let exchange = Exchange::begin(app, who, at.workspace)?;
    let Request { model, input, dimensions, encoding_format } = exchange.read(body).await?;
    let texts = match input {
        Value::String(text) => vec![text],
        several => serde_json::from_value(several).map_err(|_| {
            Error::invalid("`input` is a text or a list of texts")
                .hint("tokens mean nothing to another vendor's model")
        })?,
    };
    // OpenAI's clients need a count, and not every vendor gives one.
    let estimate = texts.iter().map(String::len).sum::<usize>().div_ceil(BYTES_PER_TOKEN) as u64;
    let embedding = |(index, numbers): (usize, Vec<f32>)| {
        let embedding = match encoding_format {
            None | Some(Encoding::Float) => Vector::Numbers(numbers),
            Some(Encoding::Base64) => {
                let bytes: Vec<u8> = numbers.into_iter().flat_map(f32::to_le_bytes).collect();
                Vector::Packed(BASE64_STANDARD.encode(bytes))
            }
        };
        Embedding { object: "embedding", index, embedding }
    };
    let respond = |Answered { answer, tokens, model, .. }| {
        let data = answer.into_vectors()?.into_iter().enumerate().map(embedding).collect();
        let tokens = tokens.map_or(estimate, |tokens| tokens.input);
        let usage = json!({ "prompt_tokens": tokens, "total_tokens": tokens });
        Ok(Json(Embeddings { object: "list", data, model, usage }))
    };
    exchange.whole(&model, Question::Embed { texts, dimensions }, respond).await
}
