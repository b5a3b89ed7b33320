//! The sessions of revisions before 2026-07-28. Each token has its own set in each workspace, so a
//! session's id is worth nothing to anyone else.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tenon_kernel::{Kernel, Principal};
use tenon_types::Digest;

use super::server::Holder;

/// Many clients never end theirs, so past this number the longest unused makes way.
const MOST_PER_TOKEN: usize = 256;
/// An editor may sit idle overnight, and few clients recover from an expired session.
const LONGEST_IDLE: Duration = Duration::from_secs(24 * 60 * 60);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<(Digest, String), Arc<SessionSet>>>);

pub(super) struct SessionSet {
    pub(super) holder: Holder,
    pub(super) manager: Arc<LocalSessionManager>,
    last_used: Mutex<HashMap<Arc<str>, Instant>>,
}

impl Sessions {
    pub(super) fn of(&self, principal: &Principal, workspace: &str) -> Arc<SessionSet> {
        let mut sets = self.0.lock();
        let key = (principal.key(), workspace.to_owned());
        if !sets.contains_key(&key) {
            sets.retain(|_, set| Arc::strong_count(set) > 1 || !set.is_empty());
        }
        let set = sets.entry(key).or_insert_with(|| Arc::new(SessionSet::new(principal)));
        set.holder.renew(principal);
        set.clone()
    }

    /// Ends the sessions that nobody can come back to, since their token is revoked or their
    /// workspace deleted. It never returns.
    pub(crate) async fn sweep(&self, kernel: &Kernel) {
        loop {
            tokio::time::sleep(BETWEEN_SWEEPS).await;
            for set in self.take_orphans(kernel) {
                set.close().await;
            }
        }
    }

    fn take_orphans(&self, kernel: &Kernel) -> Vec<Arc<SessionSet>> {
        let mut sets = self.0.lock();
        // One that a request is using may be about to get another session.
        let orphans = sets.extract_if(|(_, workspace), set| {
            Arc::strong_count(set) == 1 && !kernel.has_role(&set.holder.get(), workspace)
        });
        orphans.map(|(_, set)| set).collect()
    }
}

impl SessionSet {
    fn new(principal: &Principal) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(LONGEST_IDLE);
        Self {
            holder: Holder::new(principal),
            manager: Arc::new(manager),
            last_used: Mutex::default(),
        }
    }

    fn is_empty(&self) -> bool {
        self.manager.sessions.try_read().is_ok_and(|sessions| sessions.is_empty())
    }

    async fn close(&self) {
        let ids: Vec<_> = self.manager.sessions.read().await.keys().cloned().collect();
        for id in ids {
            let _ = self.manager.close_session(&id).await;
        }
    }

    pub(super) fn touch(&self, id: &str) {
        if let Some(last_used) = self.last_used.lock().get_mut(id) {
            *last_used = Instant::now();
        }
    }

    pub(super) async fn opened(&self, id: &str) {
        let evicted = {
            let open = self.manager.sessions.read().await;
            let mut last_used = self.last_used.lock();
            last_used.retain(|id, _| open.contains_key(id));
            last_used.insert(id.into(), Instant::now());
            let oldest = last_used.iter().min_by_key(|(_, at)| **at).map(|(id, _)| id.clone());
            oldest
                .filter(|_| last_used.len() > MOST_PER_TOKEN)
                .inspect(|id| _ = last_used.remove(id))
        };
        if let Some(id) = evicted {
            let _ = self.manager.close_session(&id).await;
        }
    }
}
