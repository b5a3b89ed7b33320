//! Finds out which of MCP's two forms a server speaks.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin::{Error, Result, anyhow, http};

use crate::endpoint::Endpoint;
use crate::message::Raw;
use crate::refusal::Refusal;
use crate::{session, stateless};

const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_VERSION: i64 = -32022;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Era {
    /// See [`stateless`].
    Stateless,
    /// See [`session`].
    Sessions,
}

impl Era {
    /// Not with `tools/list`, which a lenient server of the older era would answer too.
    pub(crate) fn probe(endpoint: &Endpoint) -> Result<Self> {
        Self::judge(stateless::request(endpoint, "server/discover", json!({}), Vec::new()))
    }

    pub(crate) fn judge(discovery: Result<Raw>) -> Result<Self> {
        match discovery {
            Ok(result) => {
                let result: Value = serde_json::from_str(result.get()).unwrap_or_default();
                let is_stateless = lists(&result["supportedVersions"], stateless::VERSION);
                Ok(if is_stateless { Self::Stateless } else { Self::Sessions })
            }
            Err(error) if error.is::<http::Error>() => Err(error),
            Err(error) if error.downcast_ref().is_some_and(rules_out_handshake) => Err(error),
            // Older servers fail in every way at a method that they do not know.
            Err(_) => Ok(Self::Sessions),
        }
    }
}

/// The headers and the revision of a call are those of the pin, which only the operator renews.
pub(crate) fn blame_pin(error: Error) -> Error {
    match error.downcast_ref::<Refusal>().and_then(|refusal| refusal.code) {
        Some(HEADER_MISMATCH | UNSUPPORTED_VERSION) => {
            anyhow!("{error:#}; if the server has changed, run `tenon mcp-server accept NAME`")
        }
        _ => error,
    }
}

fn rules_out_handshake(refusal: &Refusal) -> bool {
    match refusal.code {
        Some(HEADER_MISMATCH | MISSING_CAPABILITY) => true,
        Some(UNSUPPORTED_VERSION) => {
            !session::VERSIONS.iter().any(|version| lists(&refusal.data["supported"], version))
        }
        _ => refusal.is_unauthorised(),
    }
}

fn lists(versions: &Value, wanted: &str) -> bool {
    versions.as_array().is_some_and(|versions| versions.iter().any(|version| version == wanted))
}

#[cfg(test)]
mod tests {
    use serde_json::value::to_raw_value;

    use super::*;

    #[test]
    fn a_discovery_names_the_era() {
        let era = |result| Era::judge(Ok(to_raw_value(&result).unwrap())).unwrap();
        assert_eq!(era(json!({"supportedVersions": ["2025-11-25", "2026-07-28"]})), Era::Stateless);
        assert_eq!(era(json!({"supportedVersions": ["2025-11-25"]})), Era::Sessions);
        assert_eq!(era(json!({})), Era::Sessions);
    }

    #[test]
    fn a_handshake_follows_only_a_failure_that_it_could_mend() {
        let falls_back = |status: u16, code: i64, supported: &str| {
            let body = json!({"error": {"code": code, "data": {"supported": [supported]}}});
            let refusal =
                Refusal::of_status(status.try_into().unwrap(), body.to_string().as_bytes());
            Era::judge(Err(refusal.into())).is_ok()
        };
        assert!(falls_back(400, -32000, "") && falls_back(404, -32601, ""));
        assert!(falls_back(400, -32022, "2025-06-18") && !falls_back(400, -32022, "2030-01-01"));
        assert!(!falls_back(400, -32020, "") && !falls_back(400, -32021, ""));
        assert!(!falls_back(401, -32000, ""));
    }
}
