use serde::Deserialize;
use serde_json::{Map, Value};
use tenon_types::model::{Chat, Content, Message, Part, Speaker, ToolCall};
use tenon_types::{Error, Result};

use crate::openai::{carried, content, tools};

/// Each asks for what a reply here could not hold, with the value that asks for nothing.
const UNSUPPORTED: [(&str, &str); 6] = [
    ("n", "1"),
    ("logprobs", "false"),
    ("audio", "null"),
    ("modalities", r#"["text"]"#),
    ("functions", "[]"),
    ("function_call", "null"),
];

#[derive(Deserialize)]
pub(super) struct Request {
    pub(super) model: String,
    pub(super) stream: Option<bool>,
    #[serde(default)]
    pub(super) stream_options: Value,
    messages: Vec<Turn>,
    tools: Option<Vec<Value>>,
    #[serde(default)]
    tool_choice: Value,
    parallel_tool_calls: Option<bool>,
    #[serde(default)]
    response_format: Value,
    max_completion_tokens: Option<u32>,
    max_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    #[serde(default)]
    stop: Value,
    reasoning_effort: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Turn {
    role: String,
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    tool_calls: Option<Vec<Call>>,
    tool_call_id: Option<String>,
    provider_data: Option<String>,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: String,
}

impl TryFrom<Request> for Chat {
    type Error = Error;

    fn try_from(mut request: Request) -> Result<Self> {
        request.rest.retain(|_, value| !value.is_null());
        for (key, harmless) in UNSUPPORTED {
            if request.rest.remove(key).is_some_and(|value| harmless.parse().ok() != Some(value)) {
                return Err(Error::invalid(format!(
                    "`{key}` is not supported, other than as {harmless}"
                )));
            }
        }
        let message = |(turn, index): (Turn, usize)| {
            turn.read().map_err(|it| it.context(format_args!("messages[{index}]")))
        };
        Ok(Self {
            messages: request.messages.into_iter().zip(0..).map(message).collect::<Result<_>>()?,
            tools: tools::tools(request.tools)?,
            tool_choice: tools::choice(request.tool_choice)?,
            parallel_tool_calls: request.parallel_tool_calls,
            format: tools::format(request.response_format)?,
            max_output_tokens: request.max_completion_tokens.or(request.max_tokens),
            temperature: request.temperature,
            top_p: request.top_p,
            stop: match request.stop {
                Value::Null => Vec::new(),
                Value::String(one) => vec![one],
                several => serde_json::from_value(several)
                    .map_err(|_| Error::invalid("`stop` is a text or a list of them"))?,
            },
            reasoning_effort: request.reasoning_effort,
            extra: request.rest,
        })
    }
}

impl Turn {
    fn read(self) -> Result<Message> {
        if self.role == "tool" {
            let id = self
                .tool_call_id
                .ok_or_else(|| Error::invalid("a tool's message needs `tool_call_id`"))?;
            return Ok(Message {
                speaker: Speaker::User,
                parts: vec![content::tool_result(id, self.content)?],
            });
        }
        let (speaker, said) = (content::speaker(&self.role)?, content::parts(self.content)?);
        if speaker != Speaker::Assistant {
            return Ok(Message { speaker, parts: said });
        }
        let reasoning = self.reasoning_content.or(self.reasoning).map(Content::Reasoning);
        let calls = self.tool_calls.into_iter().flatten().map(|Call { id, function }| {
            Content::ToolCall(ToolCall {
                id,
                name: function.name,
                arguments: tools::arguments(function.arguments),
            })
        });
        let after = self.refusal.map(Content::Refusal).into_iter().chain(calls).map(Part::from);
        let parts = reasoning.map(Part::from).into_iter().chain(said).chain(after).collect();
        Ok(Message { speaker, parts: carried::restore(self.provider_data.as_deref(), parts) })
    }
}
