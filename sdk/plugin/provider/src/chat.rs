//! The types of [`Chat`](crate::Chat).

use serde_json::Value;

pub use crate::bindings::chat::exports::tenon::provider::chat::{
    Content, Finish, Format, Message, OutputSchema, Part, Reply, Request, Role, Tool, ToolCall,
    ToolChoice, ToolResult,
};
use crate::{Failure, Result, json};

impl Request {
    /// These messages, with everything else left to the vendor.
    pub fn new(messages: Vec<Message>) -> Self {
        Self {
            messages,
            tools: Vec::new(),
            tool_choice: ToolChoice::Auto,
            parallel_tool_calls: None,
            format: Format::Text,
            max_output_tokens: None,
            temperature: None,
            top_p: None,
            stop: Vec::new(),
            reasoning_effort: None,
            streamed: false,
            extra: None,
        }
    }

    /// Whether the caller asked for reasoning.
    pub fn reasons(&self) -> bool {
        self.reasoning_effort.as_deref().is_some_and(|effort| effort != "none")
    }
}

/// The tokens that an effort stands for, where a model takes a budget.
pub fn thinking_budget(effort: &str) -> Result<u32> {
    Ok(match effort {
        "none" => 0,
        "minimal" => 1024,
        "low" => 2048,
        "medium" => 8192,
        "high" => 16_384,
        "xhigh" | "max" => 24_576,
        _ => return Err(Failure::bad_request(format!("`{effort}` is not a reasoning effort"))),
    })
}

impl Message {
    pub fn new(role: Role, contents: impl IntoIterator<Item = Content>) -> Self {
        Self { role, parts: contents.into_iter().map(Part::from).collect() }
    }
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self { content, opaque: None, cache: false, extra: None }
    }
}

impl Part {
    /// The object in `opaque`, or an empty one.
    pub fn kept(&self) -> Value {
        json::object(self.opaque.as_deref()).into()
    }
}

impl ToolCall {
    pub fn parsed_arguments(&self) -> Result<Value> {
        json::given("the arguments of an earlier call", &self.arguments)
    }
}

impl Reply {
    /// All of its text, without the reasoning.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match &part.content {
            Content::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}
