//! The built-in `anthropic` provider: chat through the Messages API.

mod reply;
mod request;
mod rules;
mod stale;

use tenon_plugin_provider::chat::{Reply, Request};
use tenon_plugin_provider::{Chat, Endpoint, Post, Result, Sink};

use crate::reply::Blocks;
use crate::rules::Rules;

pub struct Anthropic;

tenon_plugin_provider::manifest!();
tenon_plugin_provider::export_chat!(Anthropic);

impl Chat for Anthropic {
    fn chat(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let (rules, streamed) = (Rules::of(&endpoint)?, request.streamed);
        let post = Post::to(&endpoint, "/v1/messages")
            .header("x-api-key", endpoint.key.as_deref())
            .header("anthropic-version", Some(rules.version))
            .header("anthropic-beta", rules.beta);
        let body = request::body(&endpoint.model, &rules, request)?;
        let response = stale::send(body, |body| post.json(body))?;
        response.decode(&mut Blocks::default(), streamed, sink)
    }
}
