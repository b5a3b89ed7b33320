//! Turns the result of `tools/call` into a value and parts.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use tenon_plugin::{Context, Media, Reply, Result, bail};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    content: Option<Vec<Value>>,
    #[serde(default, deserialize_with = "even_null")]
    structured_content: Option<Value>,
    is_error: Option<bool>,
}

enum Part {
    Text(String),
    Media(Media),
}

fn even_null<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

pub(crate) fn reply(result: &RawValue, has_schema: bool) -> Result<Reply<Value>> {
    let Outcome { content, structured_content, is_error } =
        serde_json::from_str(result.get()).context("the tool ran, but its result is not MCP's")?;
    // Null is a value where a schema may ask for it. Elsewhere servers write it for none.
    let structured_content = structured_content.filter(|value| has_schema || !value.is_null());
    let parts: Vec<Part> = content.iter().flatten().map(part).collect();
    // Without this, a program that calls the tool would get nothing from most servers.
    let text = || text_of(&parts).map(Value::from);
    if is_error == Some(true) {
        match text().or(structured_content) {
            Some(Value::String(text)) => bail!(text),
            None | Some(Value::Null) => bail!("the tool failed, and the server did not say why"),
            Some(details) => bail!("the tool failed: {details}"),
        }
    }
    let reply = Reply::new(structured_content.or_else(text).unwrap_or_default());
    Ok(parts.into_iter().fold(reply, |reply, part| match part {
        Part::Text(text) => reply.text(text),
        Part::Media(media) => reply.media(media),
    }))
}

fn text_of(parts: &[Part]) -> Option<String> {
    let texts = parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::Media(_) => None,
    });
    Some(texts.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// The tool has run by now, so a block that cannot be read does not fail the call.
fn part(block: &Value) -> Part {
    let kind = block["type"].as_str().unwrap_or_default();
    let part = match kind {
        "text" => block["text"].as_str().map(|text| Part::Text(text.into())),
        "image" | "audio" => media(block, "data").map(Part::Media),
        "resource" => resource(&block["resource"]),
        "resource_link" => link(block).map(Part::Text),
        _ => None,
    };
    part.unwrap_or_else(|| Part::Text(format!("[unreadable content of the type `{kind:.64}`]")))
}

fn resource(resource: &Value) -> Option<Part> {
    let uri = resource["uri"].as_str()?;
    match resource["text"].as_str() {
        // As text, which every model reads, and not as a file.
        Some(text) => Some(Part::Text(format!("Resource <{uri}>:\n{text}"))),
        None => Some(Part::Media(media(resource, "blob")?.named(uri))),
    }
}

fn link(link: &Value) -> Option<String> {
    let mut text = format!("Link to <{}>", link["uri"].as_str()?);
    for detail in ["name", "mimeType", "description"].iter().filter_map(|key| link[key].as_str()) {
        text.extend([", ", detail]);
    }
    Some(text)
}

fn media(block: &Value, key: &str) -> Option<Media> {
    // Some encoders break lines, and some leave the padding out.
    let digits = block[key].as_str()?.bytes().filter(|it| !it.is_ascii_whitespace() && *it != b'=');
    let data = BASE64_STANDARD_NO_PAD.decode(digits.collect::<Vec<_>>()).ok()?;
    Some(Media::new(block["mimeType"].as_str().unwrap_or("application/octet-stream"), data))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    fn reply_to(result: Value) -> Result<Reply<Value>> {
        reply(&to_raw_value(&result).unwrap(), false)
    }

    #[test]
    fn every_kind_of_content_is_a_part_in_its_place() {
        let content = json!([
            {"type": "text", "text": "a"},
            {"type": "image", "mimeType": "image/png", "data": "AQ=="},
            {"type": "audio", "mimeType": "audio/wav", "data": "A\ng"},
            {"type": "resource", "resource": {"uri": "x:1", "text": "b"}},
            {"type": "resource", "resource": {"uri": "x:2", "blob": "Aw=="}},
            {"type": "resource_link", "uri": "x:3", "name": "c"},
            {"type": "image", "data": "!"},
        ]);
        let expected = Reply::new(json!([1]))
            .text("a")
            .media(Media::new("image/png", [1]))
            .media(Media::new("audio/wav", [2]))
            .text("Resource <x:1>:\nb")
            .media(Media::new("application/octet-stream", [3]).named("x:2"))
            .text("Link to <x:3>, c")
            .text("[unreadable content of the type `image`]");
        let reply = reply_to(json!({"content": content, "structuredContent": [1]})).unwrap();
        assert_eq!(format!("{reply:?}"), format!("{expected:?}"));
    }

    #[test]
    fn the_text_stands_in_for_a_value_and_explains_a_failure() {
        let content = json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]);
        assert_eq!(reply_to(json!({"content": content})).unwrap().value, "a\nb");
        assert_eq!(reply_to(json!({})).unwrap().value, Value::Null);
        let with_null = json!({"content": content, "structuredContent": null});
        assert_eq!(reply_to(with_null).unwrap().value, "a\nb");
        let failure = reply_to(json!({"content": content, "isError": true})).unwrap_err();
        assert_eq!(failure.to_string(), "a\nb");
        assert!(reply_to(json!({"isError": true})).is_err());
    }
}
