use serde::Deserialize;
use serde_json::{Value, json};
use tenon_plugin_provider::embed::{Reply, Request};
use tenon_plugin_provider::json::Lenient;
use tenon_plugin_provider::{Embed, Endpoint, Failure, Result, Usage};

use crate::Gemini;
use crate::model::Model;

/// The most that the API takes at once.
const BATCH: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Embeddings {
    embeddings: Vec<Embedding>,
    usage_metadata: Value,
    error: Value,
}

#[derive(Deserialize)]
struct Embedding {
    values: Vec<f32>,
}

impl Embed for Gemini {
    fn embed(endpoint: Endpoint, request: Request) -> Result<Reply> {
        let model = Model::at(&endpoint)?;
        let post = model.post("batchEmbedContents");
        Reply::in_batches(&request.texts, BATCH, |texts| {
            read(post.json(&body(&model, texts, request.dimensions))?.json()?)
        })
    }
}

fn body(model: &Model, texts: &[String], dimensions: Option<u32>) -> Value {
    let requests = texts.iter().map(|text| {
        let mut request = json!({"model": model.resource, "content": {"parts": [{"text": text}]}});
        request.set("outputDimensionality", dimensions);
        request.set("taskType", model.task_type);
        request
    });
    json!({"requests": requests.collect::<Value>()})
}

fn read(embeddings: Embeddings) -> Result<Reply> {
    Failure::check(&embeddings.error)?;
    let tokens = embeddings.usage_metadata["promptTokenCount"].as_u64();
    Ok(Reply {
        vectors: embeddings.embeddings.into_iter().map(|it| it.values).collect(),
        usage: tokens.map(|input_tokens| Usage { input_tokens, ..Usage::default() }),
        extra: None,
    })
}

#[cfg(test)]
mod tests {
    use tenon_plugin_provider::testing::endpoint;

    use super::*;

    #[test]
    fn each_text_is_a_request_of_its_own() {
        let endpoint = endpoint("https://a.test", &[("task_type", "CLUSTERING")]);
        let expected = json!({
            "model": "models/model", "content": {"parts": [{"text": "b"}]},
            "outputDimensionality": 8, "taskType": "CLUSTERING",
        });
        let body = body(&Model::at(&endpoint).unwrap(), &["a".into(), "b".into()], Some(8));
        assert_eq!(body["requests"][1], expected);
    }
}
