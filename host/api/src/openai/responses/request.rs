use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::model::{Chat, Content, Message, Part, Speaker, ToolCall};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

use crate::openai::{carried, content, tools};

#[derive(Deserialize)]
pub(super) struct Request {
    pub(super) model: String,
    pub(super) stream: Option<bool>,
    input: Value,
    instructions: Option<String>,
    tools: Option<Vec<Value>>,
    #[serde(default)]
    tool_choice: Value,
    parallel_tool_calls: Option<bool>,
    #[serde(default)]
    text: Value,
    #[serde(default)]
    reasoning: Value,
    max_output_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    #[serde(default)]
    metadata: Value,
    previous_response_id: Option<Value>,
    conversation: Option<Value>,
    prompt: Option<Value>,
    background: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    r#type: Option<String>,
    role: String,
    content: Value,
    call_id: String,
    name: String,
    arguments: String,
    output: Value,
    summary: Vec<Value>,
    encrypted_content: Option<String>,
}

/// The assistant's items in a row make one turn.
#[derive(Default)]
struct History {
    messages: Vec<Message>,
    turn: Vec<Part>,
    packed: Option<String>,
}

impl Request {
    /// What a response repeats of its request.
    pub(super) fn echo(&self) -> Value {
        json!({
            "model": self.model,
            "instructions": self.instructions,
            "tools": self.tools.as_deref().unwrap_or_default(),
            "tool_choice": if self.tool_choice.is_null() { "auto".into() } else { self.tool_choice.clone() },
            "parallel_tool_calls": self.parallel_tool_calls.unwrap_or(true),
            "text": self.text,
            "reasoning": self.reasoning,
            "max_output_tokens": self.max_output_tokens,
            "temperature": self.temperature,
            "top_p": self.top_p,
            "metadata": self.metadata,
            "store": false,
        })
    }
}

impl TryFrom<Request> for Chat {
    type Error = Error;

    fn try_from(request: Request) -> Result<Self> {
        let Request { previous_response_id: previous, conversation, prompt, background, .. } =
            &request;
        if previous.is_some()
            || conversation.is_some()
            || prompt.is_some()
            || *background == Some(true)
        {
            return Err(Error::invalid("nothing is stored here, so `previous_response_id`, `conversation`, `prompt` and `background` cannot be used")
                .hint("send the earlier output items as part of `input`"));
        }
        let mut history = History::default();
        if let Some(text) = request.instructions {
            history.add(Speaker::System, vec![Content::Text(text).into()]);
        }
        match request.input {
            Value::Array(items) => items.into_iter().zip(0..).try_for_each(|(item, index)| {
                history.read(item).map_err(|error| error.context(format_args!("input[{index}]")))
            })?,
            text => history.add(Speaker::User, content::parts(text)?),
        }
        history.end_turn();
        Ok(Self {
            messages: history.messages,
            tools: tools::tools(request.tools)?,
            tool_choice: tools::choice(request.tool_choice)?,
            parallel_tool_calls: request.parallel_tool_calls,
            format: tools::format(request.text["format"].clone())?,
            max_output_tokens: request.max_output_tokens,
            temperature: request.temperature,
            top_p: request.top_p,
            reasoning_effort: request.reasoning["effort"].as_str().map(Into::into),
            ..Self::default()
        })
    }
}

impl History {
    fn read(&mut self, mut item: Value) -> Result<()> {
        // Clients write an optional field that is unset as null.
        if let Value::Object(fields) = &mut item {
            fields.retain(|_, value| !value.is_null());
        }
        let item: Item =
            serde_json::from_value(item).map_err(|it| Error::invalid(it.to_string()))?;
        match item.r#type.as_deref().unwrap_or("message") {
            "message" => self.add(content::speaker(&item.role)?, content::parts(item.content)?),
            "function_call_output" => {
                self.add(Speaker::User, vec![content::tool_result(item.call_id, item.output)?])
            }
            "function_call" => {
                let call = ToolCall {
                    id: item.call_id,
                    name: item.name,
                    arguments: tools::arguments(item.arguments),
                };
                self.turn.push(Content::ToolCall(call).into());
            }
            "reasoning" => {
                let text: String =
                    item.summary.iter().filter_map(|it| it["text"].as_str()).collect();
                self.turn.extend((!text.is_empty()).then(|| Content::Reasoning(text).into()));
                self.packed = item.encrypted_content.or(self.packed.take());
            }
            other => {
                return Err(Error::invalid(format!(
                    "items of the type `{}` are not supported",
                    excerpt(other)
                )));
            }
        }
        Ok(())
    }

    fn add(&mut self, speaker: Speaker, parts: Vec<Part>) {
        if speaker == Speaker::Assistant {
            return self.turn.extend(parts);
        }
        self.end_turn();
        self.messages.push(Message { speaker, parts });
    }

    fn end_turn(&mut self) {
        let parts = carried::restore(self.packed.take().as_deref(), std::mem::take(&mut self.turn));
        self.messages
            .extend((!parts.is_empty()).then_some(Message { speaker: Speaker::Assistant, parts }));
    }
}
