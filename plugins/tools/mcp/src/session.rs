//! The revisions that begin with `initialize`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin::http::StatusCode;
use tenon_plugin::{Context, Error, Result, ensure, log};

use crate::endpoint::{Endpoint, Headers, Pending, VERSION_HEADER, client_info};
use crate::message::Raw;
use crate::refusal::Refusal;

/// The client offers the first, and the server may answer with any.
pub(crate) const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const ID_HEADER: &str = "mcp-session-id";
const LONGEST_ID: usize = 4096;

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Session {
    /// `None` where the server keeps no state.
    id: Option<String>,
    version: String,
}

impl Session {
    pub(crate) fn open(endpoint: &Endpoint) -> Result<Self> {
        let open = || {
            let pending = endpoint.start("initialize", offer(), &Vec::new())?;
            let mut session = Self { id: issued_id(&pending)?, version: VERSIONS[0].into() };
            session.agree(endpoint, pending).inspect_err(|_| session.close(endpoint))?;
            Ok::<_, Error>(session)
        };
        open().context("cannot start a session")
    }

    fn agree(&mut self, endpoint: &Endpoint, pending: Pending) -> Result<()> {
        self.version = agreed_version(&endpoint.finish(pending, &self.headers())?)?;
        endpoint.post(&initialized(), &self.headers()).map(drop)
    }

    pub(crate) fn request(&self, endpoint: &Endpoint, method: &str, params: Value) -> Result<Raw> {
        endpoint.request(method, params, &self.headers())
    }

    /// Whether `error` says that the server has forgotten this session.
    pub(crate) fn was_lost(&self, error: &Error) -> bool {
        error.downcast_ref().is_some_and(|it: &Refusal| it.is_lost_session(self.id.is_some()))
    }

    /// Any 404 ends a session, even one that leaves it open whether the request has run.
    pub(crate) fn was_ended(&self, error: &Error) -> bool {
        let status = error.downcast_ref::<Refusal>().and_then(|refusal| refusal.status);
        self.id.is_some() && status == Some(StatusCode::NOT_FOUND)
    }

    /// A courtesy, which a server is free to refuse.
    pub(crate) fn close(&self, endpoint: &Endpoint) {
        if self.id.is_some()
            && let Err(error) = endpoint.delete(&self.headers())
        {
            log::debug(format_args!("cannot end the session: {error:#}"));
        }
    }

    fn headers(&self) -> Headers {
        let id = self.id.clone().map(|id| (ID_HEADER.into(), id));
        id.into_iter().chain([(VERSION_HEADER.into(), self.version.clone())]).collect()
    }
}

/// The parameters of `initialize`.
pub(crate) fn offer() -> Value {
    json!({"protocolVersion": VERSIONS[0], "capabilities": {}, "clientInfo": client_info()})
}

pub(crate) fn agreed_version(result: &Raw) -> Result<String> {
    let result: Value = serde_json::from_str(result.get())?;
    let version = result["protocolVersion"].as_str().unwrap_or_default();
    ensure!(
        VERSIONS.contains(&version),
        "the server speaks the revision `{version:.32}` of MCP, which is none of {}",
        VERSIONS.join(", ")
    );
    Ok(version.into())
}

pub(crate) fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

fn issued_id(pending: &Pending) -> Result<Option<String>> {
    let Some(id) = pending.response.headers().get(ID_HEADER) else { return Ok(None) };
    ensure!(id.len() <= LONGEST_ID, "the session's id is longer than {LONGEST_ID} bytes");
    Ok(Some(id.to_str().context("the session's id is not ASCII")?.into()))
}
