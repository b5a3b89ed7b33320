//! The built-in `openai-responses` provider. It stores nothing with the vendor, so each request
//! replays the whole conversation.

mod reply;
mod request;

use tenon_plugin_provider::chat::{Reply, Request};
use tenon_plugin_provider::{Chat, Endpoint, Result, Sink, openai};

use crate::reply::Output;

const OPTIONS: [&str; 5] = ["api_version", "auth", "include_reasoning", "sampling", "summary"];

pub struct Responses;

tenon_plugin_provider::manifest!();
tenon_plugin_provider::export_chat!(Responses);

impl Chat for Responses {
    fn chat(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let (options, streamed) = (endpoint.options(&OPTIONS)?, request.streamed);
        let post = openai::post(&endpoint, options, "/responses")?;
        let response = post.json(&request::body(&endpoint.model, options, request)?)?;
        response.decode(&mut Output::default(), streamed, sink)
    }
}
