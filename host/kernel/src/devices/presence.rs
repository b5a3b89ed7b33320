//! Who is connected now.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_store::DeviceRecord;
use tenon_types::device::{Device, DeviceConnection};
use tenon_types::peer::Welcome;
use tenon_types::{Actor, Code, Error, Result, Timestamp};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::Fleet;
use super::tools::Toolbox;
use crate::live::Live;
use crate::{Action, Kernel, Principal};

const MOST_PER_HOLDER: usize = 2000;

#[derive(Default)]
pub(super) struct Present {
    /// Oldest first, by [`Principal::owner`].
    visitors: HashMap<String, Vec<Arc<Visitor>>>,
    /// Of devices.
    last_seen: HashMap<String, Timestamp>,
}

pub(super) struct Visitor {
    pub(super) toolbox: Mutex<Toolbox>,
    since: Timestamp,
    replaced: CancellationToken,
}

/// One connection. Dropping it takes the peer and its tools away.
pub struct Presence {
    kernel: Arc<Kernel>,
    principal: Principal,
    pub(super) live: Arc<Live>,
    pub(super) visitor: Arc<Visitor>,
}

impl Kernel {
    /// A device's earlier connection ends, since it may not have noticed losing that.
    pub fn attend(self: &Arc<Self>, principal: &Principal, workspace: &str) -> Result<Presence> {
        let live =
            self.snapshot.load().authorise(principal, workspace, Action::ListTools)?.live.clone();
        let (toolbox, replaced) = Default::default();
        let visitor = Arc::new(Visitor { toolbox, since: Timestamp::now(), replaced });
        let mut present = live.fleet.present.lock();
        let own = present.visitors.entry(principal.owner()).or_default();
        if principal.is_device() {
            own.drain(..).for_each(|earlier| earlier.replaced.cancel());
        } else if own.len() >= MOST_PER_HOLDER {
            return Err(Error::new(
                Code::TooManyCalls,
                format!("one person may have {MOST_PER_HOLDER} connections"),
            ));
        }
        own.push(visitor.clone());
        drop(present);
        Ok(Presence { kernel: self.clone(), principal: principal.clone(), live, visitor })
    }
}

impl Presence {
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn welcome(&self) -> Welcome {
        let who = self.principal.actor().who.to_string();
        let device = who.strip_prefix("device:").and_then(|id| self.live.fleet.get(id));
        let (name, agent) = device.map(|it| (it.name.clone(), it.terms.agent.clone())).unzip();
        Welcome { who, name, agent: agent.flatten() }
    }

    /// Waits until it may no longer stay.
    pub async fn dismissed(&self) -> Error {
        let check = || {
            let snapshot = self.kernel.snapshot.load();
            snapshot.still(&self.live.id)?;
            snapshot.authorise(&self.principal, &self.live.name, Action::ListTools).map(drop)
        };
        let expire = async {
            let Some(end) = self.principal.expires_at() else {
                return std::future::pending().await;
            };
            loop {
                let left = end.millis().saturating_sub(Timestamp::now().millis());
                sleep(Duration::from_millis(left + 1)).await;
                if let Err(expired) = check() {
                    return expired;
                }
            }
        };
        tokio::select! {
            refusal = self.live.until_refused(check) => refusal,
            expired = expire => expired,
            () = self.visitor.replaced.cancelled() => Error::forbidden("this device has connected again"),
        }
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let (who, mut present) = (self.principal.owner(), self.live.fleet.present.lock());
        let Some(own) = present.visitors.get_mut(&who) else { return };
        own.retain(|visitor| !Arc::ptr_eq(visitor, &self.visitor));
        if own.is_empty() {
            present.visitors.remove(&who);
            if self.principal.is_device() {
                present.last_seen.insert(who, Timestamp::now());
            }
        }
    }
}

impl Fleet {
    /// Newest first.
    pub(super) fn visitors(&self, who: &str) -> Vec<Arc<Visitor>> {
        self.present.lock().visitors.get(who).into_iter().flatten().rev().cloned().collect()
    }

    pub(super) fn describe(&self, record: &DeviceRecord) -> Device {
        let DeviceRecord { key, name, terms, blocked_by, accepted, created_at, .. } =
            record.clone();
        let (id, who) = (key.id(), Actor::device(&key.id()).who);
        let connection = self.visitors(&who).first().map(|visitor| {
            let (tools, digest) = visitor.toolbox.lock().declaration();
            let is_accepted = tools.is_empty() || accepted == Some(digest);
            DeviceConnection { since: visitor.since, tools, digest, is_accepted }
        });
        let last_seen = self.present.lock().last_seen.get(&*who).copied();
        Device { id, name, key, terms, created_at, blocked_by, connection, last_seen }
    }
}
