//! Chooses how an operation's body is sent, and writes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use tenon_plugin::{Result, bail, ensure, invalid};

use crate::document::{elements, fields, text_of};
use crate::media_type::{essence, is_json};
use crate::operation::Place;
use crate::style::{Style, query_string, spread};

/// The argument that holds it.
pub(crate) const BODY: &str = "body";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Body {
    /// With its media type.
    Json(String),
    /// With the fields that have a style of their own.
    Form(Vec<(String, Style)>),
    Multipart,
    /// With its media type.
    Text(String),
}

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

impl Body {
    /// The best of the media types in `content`, and its schema.
    pub(crate) fn choose(content: &Value) -> Result<(Self, &Value)> {
        let find = |suits: fn(&str) -> bool| fields(content).find(|(it, _)| suits(&essence(it)));
        let (body, chosen) = if let Some((kind, it)) = find(|it| is_json(it) && !it.contains('*')) {
            (Self::Json(kind.clone()), it)
        } else if let Some((_, it)) = find(|kind| is_json(kind) || kind == "*/*") {
            (Self::Json("application/json".into()), it)
        } else if let Some((_, it)) = find(|kind| kind == FORM) {
            (Self::Form(field_styles(it)?), it)
        } else if let Some((_, it)) = find(|kind| kind == MULTIPART) {
            (Self::Multipart, it)
        } else if let Some((kind, it)) = find(|it| it.starts_with("text/") && !it.contains('*')) {
            (Self::Text(kind.clone()), it)
        } else {
            let kinds: Vec<&str> = fields(content).map(|(kind, _)| kind.as_str()).collect();
            bail!("a body of {} is not supported", kinds.join(" or "));
        };
        Ok((body, &chosen["schema"]))
    }

    /// Gives the `Content-Type` and the content.
    pub(crate) fn write(&self, value: &Value) -> Result<(String, String)> {
        Ok(match self {
            Self::Json(media_type) => (media_type.clone(), value.to_string()),
            Self::Text(media_type) => (media_type.clone(), text_of(value)),
            _ if !value.is_object() => bail!(invalid!("`{BODY}` is a form, and must be an object")),
            Self::Form(styles) => (FORM.into(), form(value, styles)),
            Self::Multipart => multipart(value),
        })
    }

    /// A caller has no way to give a file's bytes.
    pub(crate) fn refuse_files(&self, schema: &Value) -> Result<()> {
        let is_upload = matches!(self, Self::Multipart) && mentions_a_file(schema);
        ensure!(!is_upload, "uploading a file is not supported");
        Ok(())
    }
}

fn field_styles(form: &Value) -> Result<Vec<(String, Style)>> {
    let styled = fields(&form["encoding"])
        .filter(|(_, encoding)| encoding.get("style").or(encoding.get("explode")).is_some());
    styled.map(|(name, encoding)| Ok((name.clone(), Style::of(encoding, Place::Query)?))).collect()
}

fn mentions_a_file(schema: &Value) -> bool {
    let mut within = fields(schema).map(|(_, field)| field).chain(elements(schema));
    schema["format"] == "binary"
        || schema["contentMediaType"].is_string()
        || within.any(mentions_a_file)
}

fn form(value: &Value, styles: &[(String, Style)]) -> String {
    let pairs = fields(value).flat_map(|(name, field)| {
        let usual = if field.is_object() { Style::Json } else { Style::Exploded };
        let own = styles.iter().find(|(styled, _)| styled == name);
        own.map_or(usual, |(_, style)| *style).pairs(name, field)
    });
    query_string(&pairs.collect::<Vec<_>>())
}

fn multipart(value: &Value) -> (String, String) {
    // No text can hold its own digest.
    let digest = Sha256::digest(value.to_string());
    let boundary: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut content = String::new();
    for (name, field) in fields(value) {
        // As browsers do.
        let name = name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        for item in spread(field) {
            let kind = if item.is_object() { "Content-Type: application/json\r\n" } else { "" };
            let head = format!("Content-Disposition: form-data; name=\"{name}\"\r\n{kind}");
            content += &format!("--{boundary}\r\n{head}\r\n{}\r\n", text_of(item));
        }
    }
    (format!("{MULTIPART}; boundary={boundary}"), format!("{content}--{boundary}--\r\n"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn written(content: Value, value: Value) -> (String, String) {
        Body::choose(&content).unwrap().0.write(&value).unwrap()
    }

    #[test]
    fn a_body_is_written_as_the_best_of_its_media_types() {
        let patch = "application/merge-patch+json";
        let styled = json!({MULTIPART: {}, FORM: {"encoding": {"b": {"style": "deepObject"}}}});
        let fields = json!({"a": ["x&y", 2], "b": {"c": true}, "d": {}});
        for (content, value, media_type, text) in [
            (json!({FORM: {}, patch: {}}), json!({"a": null}), patch, r#"{"a":null}"#),
            (json!({"*/*": {}}), json!([1]), "application/json", "[1]"),
            (json!({"text/csv": {}}), json!("a,b"), "text/csv", "a,b"),
            (styled, fields, FORM, "a=x%26y&a=2&b%5Bc%5D=true&d=%7B%7D"),
        ] {
            assert_eq!(written(content, value), (media_type.into(), text.into()));
        }
    }

    #[test]
    fn any_field_is_one_part_with_one_header() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces = ["a", "\"", "\r\n", "--", "é"];
        let mut text = || -> String { (0..5).map(|_| random.choice(pieces).unwrap()).collect() };
        for _ in 0..500 {
            let (name, value) = (text(), text());
            let (media_type, content) = written(json!({MULTIPART: {}}), json!({name: value}));
            let delimiter = format!("--{}", media_type.split_once('=').unwrap().1);
            let ["", part, "--\r\n"] = content.split(&delimiter).collect::<Vec<_>>()[..] else {
                panic!("{content}")
            };
            let (head, rest) = part.trim_start().split_once("\r\n").unwrap();
            assert_eq!((head.matches('"').count(), rest), (2, &*format!("\r\n{value}\r\n")));
        }
    }
}
