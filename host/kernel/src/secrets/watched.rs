//! The secrets of a plugin that discovers its tools.

use std::sync::Arc;

use tenon_egress::Checked;
use tenon_runtime::Secrets;
use tenon_types::{Error, Grant, Result};

use super::Secret;
use super::for_call::known_values;
use crate::snapshot::Workspace;

/// None is sent, since nobody is calling. Responses are still searched for them, or the plugin
/// could have a server keep a key during a call, and read it back here.
pub(crate) struct WatchedSecrets(Vec<Arc<Secret>>);

impl WatchedSecrets {
    pub(crate) fn of(workspace: &Workspace, grant: &Grant) -> Option<Arc<dyn Secrets>> {
        let granted = grant.secrets.values().filter_map(|name| workspace.secret(name).ok());
        let secrets: Vec<Arc<Secret>> = granted.cloned().collect();
        if secrets.is_empty() {
            return None;
        }
        Some(Arc::new(Self(secrets)))
    }
}

#[async_trait::async_trait]
impl Secrets for WatchedSecrets {
    async fn fill(&self, request: &mut Checked) -> Result<Vec<Error>> {
        for secret in &self.0 {
            // Nobody's personal value, only what the workspace shares.
            let Some(source) = secret.source("") else { continue };
            for value in known_values(secret, &source) {
                request.watch_for(&secret.record.terms, &value);
            }
        }
        Ok(Vec::new())
    }

    fn were_refused(&self, _: &str) {}
}
