use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tenon_plugin_provider::embed::{Reply, Request};
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{Embed, Endpoint, Failure, Result, from_base64, openai};

use crate::{OpenAi, rules};

/// Keeps a response within the limit on a document, even as 4,096 decimal numbers for each text.
const BATCH: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Embeddings {
    data: Vec<Embedding>,
    usage: Value,
    error: Value,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Box<RawValue>,
}

impl Embed for OpenAi {
    fn embed(endpoint: Endpoint, request: Request) -> Result<Reply> {
        let post = rules::post(&endpoint, "/embeddings")?;
        Reply::in_batches(&request.texts, BATCH, |texts| {
            let mut body =
                json!({"model": endpoint.model, "input": texts, "encoding_format": "base64"});
            body.set("dimensions", request.dimensions);
            read(post.json(&body)?.json()?)
        })
    }
}

fn read(mut embeddings: Embeddings) -> Result<Reply> {
    Failure::check(&embeddings.error)?;
    embeddings.data.sort_by_key(|it| it.index);
    let vectors =
        embeddings.data.iter().map(|it| vector(it.embedding.get())).collect::<Result<_>>()?;
    Ok(Reply { vectors, usage: openai::usage(&embeddings.usage), extra: None })
}

/// Some servers answer with numbers whatever was asked.
fn vector(embedding: &str) -> Result<Vec<f32>> {
    if embedding.starts_with('[') {
        return json::received(embedding);
    }
    match from_base64(&json::received::<String>(embedding)?)?.as_chunks() {
        (numbers, []) => Ok(numbers.iter().copied().map(f32::from_le_bytes).collect()),
        _ => Err(Failure::botched("a vector is not made of 32-bit numbers")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_come_as_base64_or_as_numbers_in_any_order() {
        let body = r#"{"data": [{"index": 1, "embedding": [0.5]}, {"index": 0, "embedding": "AACAPw=="}]}"#;
        assert_eq!(read(json::received(body).unwrap()).unwrap().vectors, [[1.0], [0.5]]);
        assert!(vector("\"AQID\"").is_err());
    }
}
