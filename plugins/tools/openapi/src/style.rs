//! Writes a value in one of OpenAPI's parameter styles.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_plugin::{Result, bail};

use crate::document::text_of;
use crate::operation::Place;

/// All but what RFC 3986 calls unreserved.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Style {
    Simple {
        explode: bool,
    },
    Label {
        explode: bool,
    },
    Matrix {
        explode: bool,
    },
    /// `form`, `spaceDelimited` and `pipeDelimited` do not differ once they are exploded.
    Exploded,
    Commas,
    Spaces,
    Pipes,
    DeepObject,
    /// For a parameter that has JSON `content` in place of a style.
    Json,
}

/// A name as it is, and its value percent-encoded.
pub(crate) type Pair = (String, String);

impl Style {
    /// Reads a parameter, or the encoding of a form's field.
    pub(crate) fn of(parameter: &Value, place: Place) -> Result<Self> {
        let usual = if place == Place::Query { "form" } else { "simple" };
        let style = parameter["style"].as_str().unwrap_or(usual);
        let explode = parameter["explode"].as_bool().unwrap_or(style == "form");
        Ok(match (place, style) {
            (Place::Path | Place::Header, "simple") => Self::Simple { explode },
            (Place::Path, "label") => Self::Label { explode },
            (Place::Path, "matrix") => Self::Matrix { explode },
            (Place::Query, "form" | "spaceDelimited" | "pipeDelimited") if explode => {
                Self::Exploded
            }
            (Place::Query, "form") => Self::Commas,
            (Place::Query, "spaceDelimited") => Self::Spaces,
            (Place::Query, "pipeDelimited") => Self::Pipes,
            (Place::Query, "deepObject") => Self::DeepObject,
            _ => bail!("the style `{style}` does not suit the place of its parameter"),
        })
    }

    /// For a path or a header. `escape` sees each piece of data, and no delimiter.
    pub(crate) fn text(self, name: &str, value: &Value, escape: fn(&str) -> String) -> String {
        let words = |explode| words(value, explode, escape);
        match self {
            Self::Json => escape(&value.to_string()),
            Self::Label { explode: true } => format!(".{}", words(true).join(".")),
            Self::Label { explode: false } => format!(".{}", words(false).join(",")),
            Self::Matrix { explode: true } if value.is_object() => {
                words(true).iter().flat_map(|field| [";", field]).collect()
            }
            Self::Matrix { explode: true } => {
                let name = escape(name);
                words(true).iter().flat_map(|word| [";", &name, "=", word]).collect()
            }
            Self::Matrix { explode: false } => {
                format!(";{}={}", escape(name), words(false).join(","))
            }
            _ => words(self == Self::Simple { explode: true }).join(","),
        }
    }

    /// For a query or a form. A null gives nothing, and so does an empty list.
    pub(crate) fn pairs(self, name: &str, value: &Value) -> Vec<Pair> {
        let joined = |delimiter| match words(value, false, encode) {
            words if words.is_empty() => Vec::new(),
            words => vec![(name.into(), words.join(delimiter))],
        };
        match (self, value) {
            (_, Value::Null) => Vec::new(),
            (Self::Json, _) => vec![(name.into(), encode(&value.to_string()))],
            (Self::Exploded, Value::Object(fields)) => {
                fields.iter().flat_map(|(key, field)| repeated(key, field)).collect()
            }
            (Self::Exploded, _) => repeated(name, value),
            // OpenAPI stops at one level. Below it, this is what Rails, PHP and Stripe read.
            (Self::DeepObject, Value::Object(fields)) => {
                let nested = |(key, field)| self.pairs(&format!("{name}[{key}]"), field);
                fields.iter().flat_map(nested).collect()
            }
            (Self::DeepObject, Value::Array(items)) => {
                let nested = |(index, item)| self.pairs(&format!("{name}[{index}]"), item);
                items.iter().enumerate().flat_map(nested).collect()
            }
            (Self::Spaces, _) => joined("%20"),
            (Self::Pipes, _) => joined("%7C"),
            _ => joined(","),
        }
    }
}

pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) fn query_string(pairs: &[Pair]) -> String {
    let pairs = pairs.iter().map(|(name, value)| format!("{}={value}", encode(name)));
    pairs.collect::<Vec<_>>().join("&")
}

/// A list's elements, or any other value itself, without nulls.
pub(crate) fn spread(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter(|item| !item.is_null())
}

fn repeated(name: &str, value: &Value) -> Vec<Pair> {
    spread(value).map(|item| (name.into(), encode(&text_of(item)))).collect()
}

/// The pieces that a style puts delimiters between. What lies deeper is written as JSON.
fn words(value: &Value, explode: bool, escape: fn(&str) -> String) -> Vec<String> {
    let word = |value| escape(&text_of(value));
    match value {
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            let pairs = present.map(|(key, field)| [escape(key), word(field)]);
            if explode {
                pairs.map(|pair| pair.join("=")).collect()
            } else {
                pairs.flatten().collect()
            }
        }
        _ => spread(value).map(word).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use url::form_urlencoded;

    use super::*;

    #[test]
    fn each_style_writes_a_word_a_list_and_an_object() {
        use Place::{Path, Query};
        for (place, style, explode, expected) in [
            (Path, "simple", false, ["a", "a,b", "R,1,G,2"]),
            (Path, "simple", true, ["a", "a,b", "R=1,G=2"]),
            (Path, "label", false, [".a", ".a,b", ".R,1,G,2"]),
            (Path, "label", true, [".a", ".a.b", ".R=1.G=2"]),
            (Path, "matrix", false, [";c=a", ";c=a,b", ";c=R,1,G,2"]),
            (Path, "matrix", true, [";c=a", ";c=a;c=b", ";R=1;G=2"]),
            (Query, "form", false, ["c=a", "c=a,b", "c=R,1,G,2"]),
            (Query, "form", true, ["c=a", "c=a&c=b", "R=1&G=2"]),
            (Query, "spaceDelimited", false, ["c=a", "c=a%20b", "c=R%201%20G%202"]),
            (Query, "pipeDelimited", false, ["c=a", "c=a%7Cb", "c=R%7C1%7CG%7C2"]),
            (Query, "deepObject", true, ["c=a", "c%5B0%5D=a&c%5B1%5D=b", "c%5BR%5D=1&c%5BG%5D=2"]),
        ] {
            let style = Style::of(&json!({"style": style, "explode": explode}), place).unwrap();
            let write = |value| match place {
                Query => query_string(&style.pairs("c", &value)),
                _ => style.text("c", &value, encode),
            };
            let values = [json!("a"), json!(["a", "b"]), json!({"R": 1, "G": 2, "B": null})];
            assert_eq!(values.map(write), expected, "{style:?}");
        }
    }

    #[test]
    fn a_server_reads_back_any_text_in_a_query() {
        let mut random = fastrand::Rng::with_seed(2);
        let letters: Vec<char> = "a&=+%#?;, \r\n\0é🍵".chars().collect();
        let mut text = || -> String { (0..6).map(|_| random.choice(&letters).unwrap()).collect() };
        for _ in 0..1000 {
            let (name, first, second) = (text(), text(), text());
            let query = query_string(&Style::Exploded.pairs(&name, &json!([first, second])));
            let read: Vec<_> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
            assert_eq!(read, [(name.clone(), first), (name, second)]);
        }
    }
}
