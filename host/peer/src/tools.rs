//! The host's calls of the tools that a peer serves.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::Value;
use tenon_kernel::Remote;
use tenon_link::{Head, Link};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::truncate;
use tenon_types::{Error, Output, Part, Reason, Result};
use tokio::time::timeout;

const RESULT: SizeLimit =
    SizeLimit { what: "the result of a peer's tool", bytes: 4 * MIB, flag: None };
const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_ERROR: usize = 4096;

pub(crate) struct PeerTools(pub(crate) Link);

/// As the host itself would answer.
#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    result: Value,
    #[serde(default)]
    content: Vec<Part>,
}

impl Remote for PeerTools {
    fn call(&self, tool: &str, arguments: Value) -> BoxFuture<'static, Result<Output>> {
        let (link, head) = (self.0.clone(), Head::new(format_args!("POST tools/{tool}")));
        let call = async move {
            let call = link.call(head, arguments.to_string().into(), true).await?;
            // The peer's own code could pass for the host's, and have a run ask for an approval.
            let failed =
                |it: Error| Error::tool_failed(Reason::Error, truncate(&it.message, LONGEST_ERROR));
            let Answer { result, content } = call.read_json(RESULT).await.map_err(failed)?;
            Ok(Output { value: result, parts: content })
        };
        let late = || {
            Error::tool_failed(
                Reason::Timeout,
                format!("the peer has not answered in {PATIENCE:?}"),
            )
        };
        timeout(PATIENCE, call)
            .map(move |answered| answered.unwrap_or_else(|_| Err(late())))
            .boxed()
    }
}
