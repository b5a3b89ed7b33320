//! Where a request carries the key.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_plugin::http::HeaderName;
use tenon_plugin::{Context, Error, Result, bail};

use crate::document::{Document, elements, fields};
use crate::operation::Place;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Credential {
    Bearer,
    Basic,
    Header(String),
    Query(String),
}

impl Credential {
    /// `None` where the operation takes no key. An error where it needs what one key cannot give.
    pub(crate) fn of(document: &Document, operation: &Value) -> Result<Option<Self>> {
        let schemes = &document.root["components"]["securitySchemes"];
        let supported = |scheme| Self::from_scheme(document.resolve(scheme).ok()?);
        let Some(ways) = operation.get("security").or(document.root.get("security")) else {
            // Many documents leave it to their prose to say that a key is needed.
            let declared = fields(schemes).find_map(|(_, scheme)| supported(scheme));
            return Ok(Some(declared.unwrap_or(Self::Bearer)));
        };
        let mut lone = elements(ways).filter(|way| fields(way).count() == 1).flat_map(fields);
        if let Some(credential) = lone.find_map(|(name, _)| supported(&schemes[name])) {
            return Ok(Some(credential));
        }
        let is_open = elements(ways).next().is_none()
            || elements(ways).any(|way| fields(way).next().is_none());
        is_open.then_some(None).context(
            "its security is not one key in a header or the query; \
             the setting `auth` can say where one goes",
        )
    }

    fn from_scheme(scheme: &Value) -> Option<Self> {
        let word = |key: &str| scheme[key].as_str().unwrap_or_default().to_ascii_lowercase();
        match word("type").as_str() {
            "oauth2" | "openidconnect" => Some(Self::Bearer),
            "http" => word("scheme").parse().ok(),
            "apikey" => format!("{}:{}", word("in"), scheme["name"].as_str()?).parse().ok(),
            _ => None,
        }
    }

    /// Some documents list the key as a parameter too, which is not the caller's to give.
    pub(crate) fn occupies(&self, place: Place, name: &str) -> bool {
        match (self, place) {
            (Self::Header(own), Place::Header) => own.eq_ignore_ascii_case(name),
            (Self::Query(own), Place::Query) => own == name,
            _ => false,
        }
    }
}

impl FromStr for Credential {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, name) = text.split_once(':').unwrap_or((text, ""));
        Ok(match (kind.to_ascii_lowercase().as_str(), name.trim()) {
            ("bearer", "") => Self::Bearer,
            ("basic", "") => Self::Basic,
            ("header", name) if name.parse::<HeaderName>().is_ok() => Self::Header(name.into()),
            ("query", name) if !name.is_empty() => Self::Query(name.into()),
            _ => bail!("`{text}` is none of bearer, basic, header:NAME and query:NAME"),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_first_way_that_one_key_satisfies_is_taken() {
        let schemes = json!({
            "cookie": {"type": "apiKey", "in": "cookie", "name": "id"},
            "key": {"type": "apiKey", "in": "query", "name": "Key"},
            "login": {"type": "http", "scheme": "Basic"},
            "oauth": {"type": "oauth2"},
        });
        let root = json!({"components": {"securitySchemes": schemes}});
        let document = Document { root, url: None };
        let under = |ways| Credential::of(&document, &json!({"security": ways})).ok();
        let unstated = Credential::of(&document, &json!({})).unwrap();
        assert_eq!(unstated, Some(Credential::Query("Key".into())));
        assert_eq!(under(json!([{"cookie": []}, {"login": []}])), Some(Some(Credential::Basic)));
        assert_eq!(under(json!([{}, {"oauth": ["read"]}])), Some(Some(Credential::Bearer)));
        assert_eq!(under(json!([{"cookie": []}, {}])), Some(None));
        assert_eq!(under(json!([])), Some(None));
        assert_eq!(under(json!([{"key": [], "login": []}])), None);
    }
}
