//! An OpenAPI 3 document as a tree, and the references within it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use tenon_plugin::{Context, Error, Result, anyhow, bail, ensure};
use url::Url;

use crate::source::Source;

const MOST_YAML_NODES: usize = 1_000_000;
const MOST_YAML_ALIASES: usize = 50_000;
const MOST_YAML_TEXT: usize = 32 << 20;
const DEEPEST_YAML: usize = 64;
/// serde_json's own, which cannot be set.
const DEEPEST_JSON: usize = 127;
/// Both parsers say this, and neither has a public type for it.
const TOO_DEEP: &str = "recursion limit exceeded";
/// References that lead straight to further references.
const MOST_HOPS: usize = 16;

pub(crate) struct Document {
    pub(crate) root: Value,
    pub(crate) url: Option<Url>,
}

impl Document {
    pub(crate) fn parse(source: &Source) -> Result<Self> {
        let text = decode(&source.bytes).context("the document is neither UTF-8 nor UTF-16")?;
        let root = match text.trim_start().chars().next() {
            None => bail!("the document is empty"),
            Some('<') => bail!("that is a web page; give the JSON or YAML file that it shows"),
            Some('{') => from_json(&text)?,
            Some(_) => from_yaml(&text).context("the document cannot be read as YAML")?,
        };
        check_version(&root)?;
        Ok(Self { root, url: source.url.clone() })
    }

    /// What `value` stands for, which is `value` itself unless it has a `$ref`.
    pub(crate) fn resolve<'a>(&'a self, mut value: &'a Value) -> Result<&'a Value> {
        for _ in 0..=MOST_HOPS {
            let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
            value = self.target(reference)?;
        }
        bail!("a `$ref` leads in a circle, or through more than {MOST_HOPS} others")
    }

    pub(crate) fn target(&self, reference: &str) -> Result<&Value> {
        let pointer = reference.strip_prefix('#').with_context(|| {
            format!("`{reference}` is in another file; bundle the document into one")
        })?;
        let target = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        target.with_context(|| format!("`{reference}` is not in the document"))
    }
}

/// The elements of a list. What is not a list has none.
pub(crate) fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The fields of an object. What is not an object has none.
pub(crate) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A string as it is, and anything else as JSON. YAML makes a number of an unquoted `8080`.
pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// `encoding_rs` would do this, and add its tables for every other encoding to the component.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units).collect::<Result<_, _>>().ok().map(Cow::Owned)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(Cow::Borrowed),
    }
}

fn from_json(text: &str) -> Result<Value> {
    match serde_json::from_str(text) {
        Err(error) if error.to_string().starts_with(TOO_DEEP) => {
            bail!("the document is more than {DEEPEST_JSON} levels deep, at line {}", error.line())
        }
        read => read.context("the document is not valid JSON"),
    }
}

fn from_yaml(text: &str) -> Result<Value> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MOST_YAML_NODES,
            max_events: 2 * MOST_YAML_NODES,
            max_depth: DEEPEST_YAML,
            max_aliases: MOST_YAML_ALIASES,
            max_total_scalar_bytes: MOST_YAML_TEXT,
            // One anchor for an error response may well have an alias in every operation.
            enforce_alias_anchor_ratio: false,
        },
        // OpenAPI is YAML 1.2, where `NO` is a country and `on` is a word.
        strict_booleans: true,
        // As in JSON.
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(name_limit)
}

fn name_limit(error: serde_saphyr::Error) -> Error {
    let too_deep = || anyhow!("it is more than {DEEPEST_YAML} levels deep");
    let too_many =
        || anyhow!("it has more than {MOST_YAML_NODES} nodes, with its aliases expanded");
    match error.original_error() {
        serde_saphyr::Error::Budget { breach, .. } => match breach {
            BudgetBreach::Depth { .. } => too_deep(),
            BudgetBreach::Nodes { .. } | BudgetBreach::Events { .. } => too_many(),
            BudgetBreach::Aliases { .. } => anyhow!("it has more than {MOST_YAML_ALIASES} aliases"),
            BudgetBreach::ScalarBytes { .. } => anyhow!(
                "it has more than {} MiB of text, with its aliases expanded",
                MOST_YAML_TEXT >> 20
            ),
            _ => anyhow!("{error}"),
        },
        other if other.to_string().contains(TOO_DEEP) => too_deep(),
        _ => anyhow!("{error}"),
    }
}

fn check_version(root: &Value) -> Result<()> {
    ensure!(
        root["swagger"].is_null(),
        "the document is Swagger 2; convert it to OpenAPI 3, as with swagger2openapi"
    );
    let version = root.get("openapi").map(text_of);
    let version = version.context("the document is not OpenAPI: it has no field `openapi`")?;
    ensure!(version.split('.').next() == Some("3"), "the document is OpenAPI {version}, not 3");
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const YAML: &str =
        "openapi: 3.0\nbase: &base {200: thé}\ncopy:\n  <<: *base\n  enum: [NO, on]\n";

    fn parse(bytes: impl Into<Vec<u8>>) -> Result<Document> {
        Document::parse(&Source { bytes: bytes.into(), url: None })
    }

    fn complaint(text: &str) -> String {
        format!("{:#}", parse(text).err().unwrap())
    }

    #[test]
    fn a_document_reads_the_same_however_it_was_saved() {
        let copy = json!({"200": "thé", "enum": ["NO", "on"]});
        let tree = json!({"openapi": 3.0, "base": {"200": "thé"}, "copy": copy});
        for text in [YAML.into(), format!("{tree:#}")] {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
            let forms: [Vec<u8>; 4] =
                [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.into(), text.into()];
            for bytes in forms {
                assert_eq!(parse(bytes).unwrap().root, tree);
            }
        }
    }

    #[test]
    fn what_is_not_openapi_3_is_called_by_its_name() {
        for (text, saying) in [
            ("swagger: '2.0'", "Swagger 2"),
            ("openapi: 4.0.0", "OpenAPI 4.0.0"),
            ("<!doctype html>", "web page"),
            ("Not Found", "no field `openapi`"),
            ("{\n\"openapi\": }", "line 2"),
            (" \n", "empty"),
        ] {
            assert!(complaint(text).contains(saying), "{}", complaint(text));
        }
    }

    #[test]
    fn aliases_cannot_multiply_without_end() {
        let level = |n| format!("a{}: &a{0} [{}]\n", n + 1, vec![format!("*a{n}"); 9].join(","));
        let laughs: String = (0..12).map(level).collect();
        let text = format!("openapi: 3.1.0\na0: &a0 {}\n{laughs}", "ha".repeat(5000));
        assert!(complaint(&text).contains("YAML"));
    }

    #[test]
    fn a_limit_is_named_with_its_value() {
        let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let json = |depth| format!(r#"{{"openapi": "3.1.0", "a": {}}}"#, nested(depth));
        assert!(parse(json(DEEPEST_JSON - 1)).is_ok());
        for (text, saying) in [
            (json(DEEPEST_JSON), "more than 127 levels"),
            (format!("a: {}", nested(DEEPEST_YAML)), "more than 64 levels"),
            (format!("a: {}", nested(1000)), "more than 64 levels"),
            (format!("a: [&a 1{}]", ",*a".repeat(50_001)), "more than 50000 aliases"),
            (format!("a: [&a {}{}]", "x".repeat(1 << 20), ",*a".repeat(32)), "more than 32 MiB"),
        ] {
            let said = complaint(&text);
            assert!(said.contains(saying), "{said}");
        }
    }

    #[test]
    fn a_reference_is_a_pointer_in_a_url() {
        let text = r##"{"openapi": "3.1.0", "/a/{b}": 1, "loop": {"$ref": "#/loop"}}"##;
        let document = parse(text).unwrap();
        let resolve = |reference| document.resolve(&json!({"$ref": reference})).cloned();
        assert_eq!(resolve("#/~1a~1%7Bb%7D").unwrap(), 1);
        for (reference, saying) in [("#/loop", "circle"), ("#/x", "not in"), ("a.yaml", "bundle")] {
            assert!(resolve(reference).unwrap_err().to_string().contains(saying));
        }
    }
}
