//! Who is connected now.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_store::{DeviceRecord, Holder, Mandate};
use tenon_types::device::{Device, DeviceConnection};
use tenon_types::peer::Welcome;
use tenon_types::{Actor, Code, Digest, Error, Result, Timestamp, random};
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
    pub(super) id: u64,
    /// The other node that it is connected to.
    pub(super) node: Option<Arc<str>>,
    pub(super) toolbox: Mutex<Toolbox>,
    /// The key of its principal, and that of the runs which it begins.
    pub(super) keys: [Digest; 2],
    pub(super) since: Timestamp,
    pub(super) replaced: CancellationToken,
}

/// One connection. Dropping it takes the peer and its tools away.
pub struct Presence {
    pub(super) kernel: Arc<Kernel>,
    principal: Principal,
    pub(super) live: Arc<Live>,
    pub(super) visitor: Arc<Visitor>,
}

impl Kernel {
    /// A device's earlier connection ends, since it may not have noticed losing that.
    pub fn attend(self: &Arc<Self>, principal: &Principal, workspace: &str) -> Result<Presence> {
        let snapshot = self.snapshot.load();
        let live = snapshot.authorise(principal, workspace, Action::ListTools)?.live.clone();
        let in_runs = match snapshot.mandate(principal) {
            // An MCP client's. Its runs cannot be told from its person's own.
            Mandate { holder: Holder::Person { only_in: Some(_), .. }, .. } => principal.key(),
            mandate => snapshot.resume(&mandate)?.key(),
        };
        let (keys, (toolbox, replaced)) = ([principal.key(), in_runs], Default::default());
        let (id, since) = (u64::from_le_bytes(random()?), Timestamp::now());
        let visitor = Arc::new(Visitor { id, node: None, toolbox, keys, since, replaced });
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
        let presence =
            Presence { kernel: self.clone(), principal: principal.clone(), live, visitor };
        presence.report(true);
        Ok(presence)
    }
}

impl Presence {
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn welcome(&self) -> Welcome {
        let who = self.principal.actor().who.to_string();
        let (name, agent) =
            self.device().map(|it| (it.name.clone(), it.terms.agent.clone())).unzip();
        Welcome { who, name, agent: agent.flatten() }
    }

    pub(super) fn report(&self, stays: bool) {
        self.kernel.report_visitor(&self.live.id, &self.principal.owner(), &self.visitor, stays);
    }

    fn device(&self) -> Option<Arc<DeviceRecord>> {
        self.live.fleet.get(self.principal.actor().who.strip_prefix("device:")?)
    }

    /// Waits until it may no longer stay.
    pub async fn dismissed(&self) -> Error {
        let check = || {
            let snapshot = self.kernel.snapshot.load();
            snapshot.still(&self.live.id)?;
            snapshot.authorise(&self.principal, &self.live.name, Action::ListTools).map(drop)
        };
        let expire = async {
            let sponsor =
                self.device().and_then(|it| self.kernel.resume(it.sponsor.as_ref()?).ok());
            let Some(end) = sponsor.as_ref().unwrap_or(&self.principal).expires_at() else {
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
        self.live.fleet.see_off(&self.principal.owner(), self.visitor.id);
        self.report(false);
    }
}

impl Fleet {
    pub(super) fn see_off(&self, who: &str, id: u64) {
        let is_known = who.strip_prefix("device:").is_some_and(|id| self.get(id).is_some());
        let mut present = self.present.lock();
        let Some(own) = present.visitors.get_mut(who) else { return };
        own.retain(|visitor| visitor.id != id);
        if own.is_empty() {
            present.visitors.remove(who);
            if is_known {
                present.last_seen.insert(who.into(), Timestamp::now());
            }
        }
    }

    /// Of a device's connections, only the newest stays.
    pub(super) fn see_elsewhere(&self, who: String, visitor: Visitor) {
        let (is_device, mut present) = (who.starts_with("device:"), self.present.lock());
        let own = present.visitors.entry(who).or_default();
        own.retain(|known| known.id != visitor.id);
        own.insert(own.partition_point(|known| known.since <= visitor.since), visitor.into());
        if is_device {
            own.drain(..own.len() - 1).for_each(|earlier| earlier.replaced.cancel());
        }
    }

    /// `None` is this one.
    pub(super) fn visitors_on(&self, node: Option<&str>) -> Vec<(String, Arc<Visitor>)> {
        let present = self.present.lock();
        let all =
            present.visitors.iter().flat_map(|(who, own)| own.iter().map(move |it| (who, it)));
        all.filter(|(_, it)| it.node.as_deref() == node)
            .map(|(who, it)| (who.clone(), it.clone()))
            .collect()
    }

    pub(super) fn forget_last_seen(&self, id: &str) {
        self.present.lock().last_seen.remove(&*Actor::device(id).who);
    }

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
