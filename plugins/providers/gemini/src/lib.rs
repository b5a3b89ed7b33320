//! The built-in `gemini` provider. Transcription and speech are chats with audio in them.

mod embed;
mod model;
mod reply;
mod request;
mod speak;
mod transcribe;

use tenon_plugin_provider::chat::{Reply, Request};
use tenon_plugin_provider::{Chat, Endpoint, Result, Sink};

use crate::model::Model;

pub struct Gemini;

tenon_plugin_provider::manifest!();
tenon_plugin_provider::export_chat!(Gemini);
tenon_plugin_provider::export_embed!(Gemini);
tenon_plugin_provider::export_transcribe!(Gemini);
tenon_plugin_provider::export_speak!(Gemini);

impl Chat for Gemini {
    fn chat(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let (model, streamed) = (Model::at(&endpoint)?, request.streamed);
        model.generate(request::body(&model, request)?, streamed, sink)
    }
}
