//! The built-in `openai` provider: Chat Completions, embeddings and audio, from any server that
//! speaks them.

mod embed;
mod reply;
mod request;
mod rules;
mod speak;
mod transcribe;

use tenon_plugin_provider::chat::{Reply, Request};
use tenon_plugin_provider::{Chat, Endpoint, Failure, FailureKind, Result, Sink};

use crate::reply::Completion;
use crate::rules::Rules;

pub struct OpenAi;

tenon_plugin_provider::manifest!();
tenon_plugin_provider::export_chat!(OpenAi);
tenon_plugin_provider::export_embed!(OpenAi);
tenon_plugin_provider::export_transcribe!(OpenAi);
tenon_plugin_provider::export_speak!(OpenAi);

impl Chat for OpenAi {
    fn chat(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let (rules, streamed) = (Rules::of(&endpoint, &request)?, request.streamed);
        let post = rules::post(&endpoint, "/chat/completions")?;
        let response =
            post.json(&request::body(&endpoint.model, &rules, request)?).map_err(advise)?;
        response.decode(&mut Completion::default(), streamed, sink)
    }
}

/// OpenAI's newer models take tools only through its other API.
fn advise(mut failure: Failure) -> Failure {
    if failure.kind == FailureKind::BadRequest && failure.message.contains("/responses") {
        failure.message += " (give this model the provider `openai-responses`)";
    }
    failure
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_that_needs_the_responses_api_is_pointed_to_its_provider() {
        let advised = |message| advise(Failure::bad_request(message)).message;
        assert!(advised("For tools, use /v1/responses.").contains("`openai-responses`"));
        assert_eq!(advised("No such model."), "No such model.");
    }
}
