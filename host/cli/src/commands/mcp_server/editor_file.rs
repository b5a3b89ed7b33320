//! Reads the servers in an editor's settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::{Error, Result};

use crate::input;

const LIMIT: SizeLimit = SizeLimit { what: "an editor's settings", bytes: 16 * MIB, flag: None };
const PLACES: [&str; 3] = ["/mcpServers", "/servers", "/mcp/servers"];

/// Editors add keys of their own, which are passed over.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Entry {
    pub(super) r#type: String,
    pub(super) command: Option<String>,
    pub(super) args: Vec<Value>,
    pub(super) env: Map<String, Value>,
    pub(super) cwd: Option<String>,
    pub(super) env_file: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    pub(super) url: Option<String>,
    pub(super) headers: BTreeMap<String, String>,
}

/// Each is left as JSON, so that a bad one spoils only itself.
pub(super) fn servers(path: &str) -> Result<Map<String, Value>> {
    let file: Value = serde_json::from_slice(&plain_json(&input::text(path, LIMIT)?))
        .map_err(|cause| Error::invalid(format!("{path} is not JSON: {cause}")))?;
    let servers = PLACES.iter().find_map(|place| file.pointer(place)?.as_object());
    servers.filter(|servers| !servers.is_empty()).cloned().ok_or_else(|| {
        Error::invalid(format!("{path} has no servers under `mcpServers` or `servers`"))
    })
}

/// Blanks out comments and trailing commas, so that an error's line and column stay true.
fn plain_json(text: &str) -> Vec<u8> {
    let (mut bytes, mut at, mut comma) = (text.as_bytes().to_vec(), 0_usize, None::<usize>);
    while at < bytes.len() {
        let rest = &text.as_bytes()[at..];
        let comment = match rest {
            [b'/', b'/', ..] => rest.iter().position(|it| *it == b'\n').or(Some(rest.len())),
            [b'/', b'*', inner @ ..] => {
                inner.windows(2).position(|it| it == b"*/").map(|it| it + 4)
            }
            _ => None,
        };
        if let Some(length) = comment {
            bytes[at..at + length].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
            at += length;
            continue;
        }
        match (rest[0], comma) {
            (b'}' | b']', Some(trailing)) => bytes[trailing] = b' ',
            (b'"', _) => {
                at += 1;
                while let Some(byte) = bytes.get(at).filter(|it| **it != b'"') {
                    at += if *byte == b'\\' { 2 } else { 1 };
                }
            }
            _ => {}
        }
        if !rest[0].is_ascii_whitespace() {
            comma = (rest[0] == b',').then_some(at);
        }
        at += 1;
    }
    bytes
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_and_trailing_commas_go_and_strings_stay() {
        let text = "{/* é\n */\"a\": [\"//\\\",]\", 1, // b\n],} // c";
        let parsed: Value = serde_json::from_slice(&plain_json(text)).unwrap();
        assert_eq!(parsed, json!({"a": ["//\",]", 1]}));
        for end in (0..text.len()).filter(|end| text.is_char_boundary(*end)) {
            assert_eq!(plain_json(&text[..end]).len(), end);
        }
    }
}
