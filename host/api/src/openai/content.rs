//! A message's `content`. Chat Completions and Responses spell its parts differently, and either is read.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use serde_json::Value;
use tenon_types::model::{Content, Media, Part, Speaker, ToolResult};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

pub(super) fn speaker(role: &str) -> Result<Speaker> {
    match role {
        "system" | "developer" => Ok(Speaker::System),
        "user" => Ok(Speaker::User),
        "assistant" => Ok(Speaker::Assistant),
        _ => Err(Error::invalid(format!("there is no role `{}`", excerpt(role)))),
    }
}

/// From nothing, a text, or a list of parts.
pub(super) fn parts(content: Value) -> Result<Vec<Part>> {
    let mut parts = match content {
        Value::Null => Vec::new(),
        Value::String(text) => vec![Content::Text(text).into()],
        Value::Array(parts) => parts.into_iter().map(part).collect::<Result<_>>()?,
        _ => return Err(Error::invalid("content is a text or a list of parts")),
    };
    parts.retain(|part| part.text() != Some(""));
    Ok(parts)
}

pub(super) fn tool_result(call_id: String, content: Value) -> Result<Part> {
    let (mut texts, mut media, mut cache) = (Vec::new(), Vec::new(), false);
    for part in parts(content)? {
        cache |= part.cache;
        match part.content {
            Content::Text(text) | Content::ImageUrl(text) => texts.push(text),
            Content::Media(file) => media.push(file),
            _ => return Err(Error::invalid("a tool's result holds texts and files")),
        }
    }
    let result = ToolResult { call_id, text: texts.join("\n"), media, is_error: false };
    Ok(Part { cache, ..Content::ToolResult(result).into() })
}

fn part(mut part: Value) -> Result<Part> {
    let kind = part["type"].as_str().unwrap_or_default().to_owned();
    let cache = !(part["cache_control"].is_null() && part["prompt_cache_breakpoint"].is_null());
    let mut text = |pointers: &[&str]| {
        let found = pointers.iter().find_map(|pointer| match part.pointer_mut(pointer)? {
            Value::String(text) => Some(std::mem::take(text)),
            _ => None,
        });
        let key =
            pointers.first().copied().unwrap_or_default().trim_start_matches('/').replace('/', ".");
        found.ok_or_else(|| Error::invalid(format!("a part of the type `{kind}` needs `{key}`")))
    };
    let content = match kind.as_str() {
        "text" | "input_text" | "output_text" => Content::Text(text(&["/text"])?),
        "refusal" => Content::Refusal(text(&["/refusal"])?),
        "image_url" | "input_image" => match text(&["/image_url", "/image_url/url"])? {
            url if url.starts_with("https://") || url.starts_with("http://") => {
                Content::ImageUrl(url)
            }
            url => Content::Media(from_data_url(&url, None)?),
        },
        "input_audio" => {
            let mime_type = match text(&["/input_audio/format"])?.as_str() {
                "mp3" => "audio/mpeg".into(),
                format => format!("audio/{format}"),
            };
            Content::Media(Media {
                mime_type,
                data: decode(&text(&["/input_audio/data"])?)?,
                name: None,
            })
        }
        "file" | "input_file" => {
            let name = text(&["/filename", "/file/filename"]).ok();
            Content::Media(from_data_url(&text(&["/file_data", "/file/file_data"])?, name)?)
        }
        _ => {
            return Err(Error::invalid(format!(
                "parts of the type `{}` are not supported",
                excerpt(&kind)
            )));
        }
    };
    Ok(Part { content, opaque: None, cache })
}

fn from_data_url(url: &str, name: Option<String>) -> Result<Media> {
    let split = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    let (media_type, data) = split.ok_or_else(|| {
        Error::invalid("a file has to be a URL of the form data:TYPE;base64,DATA")
    })?;
    let mime_type = media_type.split(';').next().unwrap_or_default().to_ascii_lowercase();
    Ok(Media { mime_type, data: decode(data)?, name })
}

fn decode(data: &str) -> Result<Vec<u8>> {
    let joined = || data.split_ascii_whitespace().collect::<String>();
    let decoded = BASE64.decode(data).or_else(|_| BASE64.decode(joined()));
    decoded.map_err(|_| Error::invalid("a file's data is not base64"))
}
