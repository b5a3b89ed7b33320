//! `tenon:host/models`: the workspace's models, as far as the grant lists them.

use tenon_types::Error;
use tenon_types::json::variant_name;
use tenon_types::model::{Answer, Chat, Content, Format, Message, ModelError, Question, Speaker};
use wasmtime::component::{HasSelf, Linker};

use self::bindings::tenon::host::models::{self, Role};
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/host",
        interfaces: "import tenon:host/models@0.1.0;",
        imports: { default: async },
    });
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    models::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl State {
    async fn ask(&mut self, model: &str, question: Question) -> Result<Answer, ModelError> {
        match &self.host {
            Some(host) => host.ask_model(model, question).await,
            None => {
                Err(Error::forbidden("a plugin cannot use models while it lists its tools").into())
            }
        }
    }
}

impl models::Host for State {
    async fn chat(
        &mut self,
        model: String,
        prompt: models::Prompt,
    ) -> Result<models::Answer, models::Error> {
        let message = |models::Message { role, text }| Message {
            speaker: match role {
                Role::System => Speaker::System,
                Role::User => Speaker::User,
                Role::Assistant => Speaker::Assistant,
            },
            parts: vec![Content::Text(text).into()],
        };
        let format = |schema| Format::JsonSchema { name: "answer".into(), schema, strict: false };
        let chat = Chat {
            messages: prompt.messages.into_iter().map(message).collect(),
            format: prompt.schema.map(format).unwrap_or_default(),
            max_output_tokens: prompt.max_output_tokens,
            temperature: prompt.temperature,
            ..Chat::default()
        };
        let reply =
            self.ask(&model, Question::Chat(chat)).await?.into_chat().map_err(ModelError::from)?;
        Ok(models::Answer { text: reply.text(), finish: variant_name(reply.finish), extra: None })
    }

    async fn embed(
        &mut self,
        model: String,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<f32>>, models::Error> {
        Ok(self
            .ask(&model, Question::Embed { texts, dimensions: None })
            .await?
            .into_vectors()
            .map_err(ModelError::from)?)
    }
}

impl From<ModelError> for models::Error {
    fn from(error: ModelError) -> Self {
        Self { code: error.code(), message: error.message() }
    }
}
