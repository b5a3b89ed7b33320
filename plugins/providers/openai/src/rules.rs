//! What differs between servers and models. Well-known servers need no options.

use tenon_plugin_provider::chat::Request;
use tenon_plugin_provider::{Endpoint, Post, Result, openai};

const OPTIONS: [&str; 8] = [
    "api_version",
    "auth",
    "cache_markers",
    "cap_field",
    "language_field",
    "reasoning_field",
    "sampling",
    "stream_usage",
];

pub(crate) struct Rules {
    pub(crate) cache_markers: bool,
    pub(crate) cap_field: &'static str,
    /// Where earlier reasoning goes, or `none`. Without it, it goes back as it came.
    pub(crate) reasoning_field: Option<&'static str>,
    pub(crate) sampling: bool,
    pub(crate) stream_usage: bool,
}

impl Rules {
    pub(crate) fn of(endpoint: &Endpoint, request: &Request) -> Result<Self> {
        let options = endpoint.options(&OPTIONS)?;
        let is_openai = endpoint.is_at("openai.com") || endpoint.is_at("azure.com");
        // Several imitators ignore the newer name, which would leave the output with no cap.
        let usual_cap = if is_openai { "max_completion_tokens" } else { "max_tokens" };
        Ok(Self {
            cache_markers: options
                .flag("cache_markers")?
                .unwrap_or(endpoint.is_at("openrouter.ai")),
            cap_field: options
                .choice("cap_field", &["max_completion_tokens", "max_tokens"])?
                .unwrap_or(usual_cap),
            reasoning_field: options
                .choice("reasoning_field", &["reasoning", "reasoning_content", "none"])?
                .or(endpoint.is_at("deepseek.com").then_some("reasoning_content")),
            sampling: options.flag("sampling")?.unwrap_or(!(is_openai && request.reasons())),
            stream_usage: options.flag("stream_usage")?.unwrap_or(!endpoint.is_at("mistral.ai")),
        })
    }
}

/// The field of a transcription's form that takes the language.
pub(crate) fn language_field(endpoint: &Endpoint) -> Result<&'static str> {
    let chosen =
        endpoint.options(&OPTIONS)?.choice("language_field", &["language", "languages"])?;
    let is_list = chosen.map_or(endpoint.model.contains("gpt-transcribe"), |it| it == "languages");
    Ok(if is_list { "languages[]" } else { "language" })
}

pub(crate) fn post(endpoint: &Endpoint, path: &str) -> Result<Post> {
    openai::post(endpoint, endpoint.options(&OPTIONS)?, path)
}
