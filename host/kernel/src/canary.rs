//! A new version that takes a share of the calls, until it is promoted or proves worse.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use tenon_types::view::{Calls, Canary, Installed};
use tenon_types::{Actor, CanaryShare, Code, Digest, Error, Outcome, PluginName, Result};

use crate::call::Offer;
use crate::plugin::{Plugin, describe};
use crate::{Action, Kernel, Principal};

/// Fewer could be one caller's mistake.
const FEWEST_FAILURES: u64 = 5;
/// Wider than the usual two, since the counts are looked at after every failure.
const STANDARD_ERRORS: f64 = 3.0;

/// How both versions have fared since the canary, or this host, started.
#[derive(Default)]
pub(crate) struct Tally(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    current: Calls,
    canary: Calls,
    is_lost: bool,
}

/// The canary's version of one tool.
pub(crate) struct Rival {
    pub(crate) plugin: PluginName,
    pub(crate) share: CanaryShare,
    pub(crate) tally: Arc<Tally>,
    pub(crate) offer: Offer,
    /// For each tool by itself, or a client that alternates two would send the canary only one.
    pub(crate) drawn: AtomicU64,
}

/// A call that counts for one of the two versions.
pub(crate) struct Drawn {
    rival: Arc<Rival>,
    is_canary: bool,
}

impl Offer {
    /// The version that this call goes to.
    pub(crate) fn draw(&self) -> (&Self, Option<Drawn>) {
        let Some(rival) = &self.rival else { return (self, None) };
        let number = rival.drawn.fetch_add(1, Relaxed) + 1;
        let is_canary = rival.share.takes(number) && !rival.tally.0.lock().is_lost;
        let offer = if is_canary { &rival.offer } else { self };
        (offer, Some(Drawn { rival: rival.clone(), is_canary }))
    }
}

impl Drawn {
    pub(crate) fn count(self, kernel: &Arc<Kernel>, outcome: &Outcome) {
        let has_failed = match outcome.result.as_ref().map_err(|error| error.code) {
            Ok(_) => false,
            // A version that refuses the arguments which callers are used to is worse too.
            Err(Code::ToolFailed | Code::InvalidArguments) => true,
            Err(_) => return,
        };
        let Counts { current, canary, is_lost, .. } = &mut *self.rival.tally.0.lock();
        let side = if self.is_canary { &mut *canary } else { &mut *current };
        side.ended += 1;
        side.failed += u64::from(has_failed);
        if *is_lost || !is_worse(*canary, *current) {
            return;
        }
        *is_lost = true;
        let reason = format!(
            "{canary}, against {} of {} of the current version's",
            current.failed, current.ended
        );
        let (kernel, rival) = (kernel.clone(), self.rival.clone());
        tokio::spawn(async move {
            if let Err(error) = kernel.withdraw(&rival, reason).await {
                tracing::warn!("cannot end the canary of `{}`: {error}", rival.plugin);
            }
        });
    }
}

/// A one-sided test of two proportions.
fn is_worse(canary: Calls, current: Calls) -> bool {
    let rate = |failed: u64, ended: u64| failed as f64 / ended as f64;
    let pooled = rate(canary.failed + current.failed, canary.ended + current.ended);
    let variance = pooled * (1.0 - pooled) * (rate(1, canary.ended) + rate(1, current.ended));
    let excess = rate(canary.failed, canary.ended) - rate(current.failed, current.ended);
    canary.failed >= FEWEST_FAILURES && excess > STANDARD_ERRORS * variance.sqrt()
}

impl Kernel {
    /// Gives the canary all the calls.
    pub async fn promote(self: &Arc<Self>, principal: &Principal, name: &str) -> Result<Installed> {
        self.authorise_host(principal, Action::ManagePlugins)?;
        let mut change = self.begin(principal.actor()).await?;
        let before = change.next.plugin(name)?.clone();
        let mut plugin = Plugin::clone(&before);
        let (digest, _) = plugin.record.canary.ok_or_else(|| {
            Error::conflict(format!("`{name}` has no canary"))
                .hint(format!("`tenon plugin inspect {name}` tells if one was withdrawn"))
        })?;
        self.ensure_built(&mut plugin, digest).await?;
        plugin.make_current(digest);
        plugin.record.signer = plugin.version(digest)?.signer;
        self.follow(&mut change, "plugin.promote", plugin, |_, _| false).await?;
        let after = self.commit_plugins(change).await?.snapshot;
        after.installed(&before.record.name, Some(&before), principal)
    }

    async fn withdraw(self: &Arc<Self>, rival: &Rival, reason: String) -> Result<()> {
        let mut change = self.begin(&Actor::host()).await?;
        let mut plugin = Plugin::clone(change.next.plugin(&rival.plugin)?);
        // An operator may have been quicker.
        if !Arc::ptr_eq(&plugin.tally, &rival.tally) || plugin.record.canary.take().is_none() {
            return Ok(());
        }
        tracing::warn!("the canary of `{}` is withdrawn: {reason}", rival.plugin);
        let mut versions = plugin.record.versions.iter_mut();
        if let Some(version) = versions.find(|version| version.digest == rival.offer.digest) {
            version.withdrawn = Some(reason);
        }
        self.follow(&mut change, "plugin.withdraw", plugin, |_, _| false).await?;
        self.commit_plugins(change).await.map(drop)
    }
}

impl Plugin {
    /// Turns this, whose current version is the new one, into `before` with that as its canary.
    pub(crate) fn hold_back(&mut self, before: Option<&Self>, share: CanaryShare) -> Result<()> {
        let (name, new) = (&self.record.name, self.record.current);
        let current = before.map(|it| it.record.current).filter(|current| *current != new);
        let current = current.ok_or_else(|| {
            Error::conflict(format!("no other version of `{name}` is running to compare it with"))
                .hint("install it without --canary")
        })?;
        (self.record.current, self.record.canary) = (current, Some((new, share)));
        // The pin moves when the canary is promoted.
        self.record.signer = before.map(|it| it.record.signer).unwrap_or_default();
        self.tally = Arc::default();
        Ok(())
    }

    pub(crate) fn canary(&self) -> Option<Canary> {
        let ((digest, share), counts) = (self.record.canary?, self.tally.0.lock());
        let version = describe(self.version(digest).ok()?);
        Some(Canary { version, share, calls: counts.canary, other_calls: counts.current })
    }

    /// The canary's version, or else the current one.
    pub(crate) fn newest(&self) -> Digest {
        self.record.canary.map_or(self.record.current, |(digest, _)| digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 200 canaries are withdrawn within 5,000 calls, of which they take a tenth.
    fn withdrawn(usual_rate: f64, canary_rate: f64) -> usize {
        let mut random = fastrand::Rng::with_seed(4);
        let is_withdrawn = |_: &u32| {
            let mut sides = [Calls::default(); 2];
            (1..=5000).any(|call| {
                let side = usize::from(call % 10 == 0);
                sides[side].ended += 1;
                sides[side].failed += u64::from(random.f64() < [usual_rate, canary_rate][side]);
                is_worse(sides[1], sides[0])
            })
        };
        (0..200).filter(is_withdrawn).count()
    }

    #[test]
    fn a_worse_version_is_caught_and_an_equal_one_seldom_blamed() {
        assert!(withdrawn(0.0, 0.05) == 200 && withdrawn(0.05, 0.2) == 200);
        assert!(withdrawn(0.05, 0.05) <= 16 && withdrawn(0.5, 0.5) <= 16);
        assert_eq!((withdrawn(1.0, 1.0), withdrawn(0.2, 0.0)), (0, 0));
    }
}
