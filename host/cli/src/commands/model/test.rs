use std::time::Instant;

use clap::Args;
use reqwest::Method;
use serde_json::json;
use tenon_types::{Code, Error, ModelName, Result};

use crate::client::Client;
use crate::terminal::{self, Spinner};

#[derive(Args)]
pub(crate) struct Test {
    name: ModelName,
    #[arg(default_value = "Say hello in five words or fewer.")]
    prompt: String,
    /// Ask for an embedding, and not an answer
    #[arg(long)]
    embed: bool,
}

impl Test {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { name, prompt, embed } = self;
        let (path, body) = match embed {
            true => (&["openai", "embeddings"][..], json!({ "model": name, "input": prompt })),
            false => {
                let messages = json!([{ "role": "user", "content": prompt }]);
                (
                    &["openai", "chat", "completions"][..],
                    json!({ "model": name, "messages": messages }),
                )
            }
        };
        let (began, spinner) = (Instant::now(), Spinner::start(format!("Asking {name}")));
        let response = client.exchange(client.in_workspace(Method::POST, path).json(&body)).await?;
        let reply = client.body(response).await?;
        drop(spinner);
        if let Some(said) = reply["error"]["message"].as_str() {
            let (message, hint) =
                said.split_once("\nhint: ").map_or((said, None), |(a, b)| (a, Some(b.into())));
            return Err(Error { hint, ..Error::new(Code::Unavailable, message) });
        }
        client.show(&reply, "model", |answered: String| {
            let message = &reply["choices"][0]["message"];
            match reply["data"][0]["embedding"].as_array() {
                Some(vector) => {
                    terminal::line(format_args!("A vector of {} numbers", vector.len()))
                }
                None => terminal::line(
                    message["content"].as_str().or(message["refusal"].as_str()).unwrap_or_default(),
                ),
            }
            let tokens =
                reply["usage"]["total_tokens"].as_u64().map(|it| format!(", with {it} tokens"));
            terminal::remark(format_args!(
                "{answered} answered in {:.1?}{}",
                began.elapsed(),
                tokens.unwrap_or_default()
            ));
            if answered != *name {
                terminal::warning(&format!("{name} itself failed, and that is its fallback"));
            }
        })
    }
}
