//! Budgets in a cluster. A node spends only within a slice that it has leased, so most requests ask no
//! other node, and all of them together stay within the limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_store::{Direction, Document, Documents, Write, under};
use tenon_types::model::Money;
use tenon_types::{Digest, Result, Timestamp};
use tokio::time::Instant;

use super::Account;
use super::account::Pot;
use crate::Kernel;
use crate::cluster::Node;

const USED_FOR: Duration = Duration::from_secs(3);
/// The difference allows for the nodes' clocks.
const HONOURED_FOR: Duration = Duration::from_secs(6);
/// All nodes' slices together take at most this part of what is left.
const PARTS: u32 = 4;

/// One node's part of one pot, under the pot's name and the node's id. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Tally {
    /// With what is reserved.
    spent: Money,
    /// How far it may go, until then.
    slice: Option<(Money, Timestamp)>,
}

impl Document for Tally {
    const KIND: &'static str = "tally";
}

/// Of one workspace on this node.
pub(super) struct Slices {
    pub(super) node: Arc<str>,
    holdings: HashMap<Pot, Holding>,
}

#[derive(Default)]
struct Holding {
    spent: Money,
    /// What the other nodes had spent or leased at the last look.
    of_others: Money,
    lease: Option<Lease>,
    is_unsaved: bool,
}

struct Lease {
    /// `None` where its budgets only warn.
    limit: Option<Money>,
    ceiling: Money,
    used_until: Instant,
    honoured_until: Timestamp,
}

impl Slices {
    pub(super) fn of(node: &Node) -> Self {
        Self { node: node.id().clone(), holdings: HashMap::new() }
    }

    pub(super) fn adjust(&mut self, pot: Pot, less: Money, more: Money) {
        let holding = self.holdings.entry(pot).or_default();
        (holding.spent, holding.is_unsaved) = (holding.spent.less(less) + more, true);
    }

    pub(super) fn of_others(&self, pot: &Pot) -> Money {
        self.holdings.get(pot).map(|it| it.of_others).unwrap_or_default()
    }

    /// A slice that was cut from another limit is void.
    pub(super) fn covers(&self, pot: &Pot, limit: Option<Money>, cost: Money) -> bool {
        let Some(Holding { spent, lease: Some(lease), .. }) = self.holdings.get(pot) else {
            return false;
        };
        lease.limit == limit
            && Instant::now() < lease.used_until
            && (limit.is_none() || *spent + cost <= lease.ceiling)
    }

    pub(super) fn take_writes(&mut self, documents: &Documents) -> Result<Vec<Write>> {
        let unsaved = self.holdings.iter_mut().filter(|(_, it)| it.is_unsaved);
        let write = |(pot, holding): (&Pot, &mut Holding)| {
            holding.is_unsaved = false;
            let slice = holding.lease.as_ref().map(|it| (it.ceiling, it.honoured_until));
            documents.put(&(prefix(pot) + &self.node), &Tally { spent: holding.spent, slice })
        };
        unsaved.map(write).collect()
    }

    /// After a write has failed. The others may not know of its slices.
    pub(super) fn doubt(&mut self) {
        self.holdings.values_mut().for_each(|it| (it.lease, it.is_unsaved) = (None, true));
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.holdings.retain(|(span, _), holding| holding.is_unsaved || is_kept(span));
    }
}

impl Account {
    /// Reads what the others have of each pot, and takes a slice of what is left, if that covers `cost`.
    pub(super) async fn lease(
        &self,
        kernel: &Kernel,
        pots: HashMap<Pot, Option<Money>>,
        cost: Money,
    ) -> Result<()> {
        let Some(node) = &kernel.node else { return Ok(()) };
        let _claim = node.cluster.claim(&format!("budgets/{}", self.workspace)).await?;
        let (documents, books) =
            (kernel.store.documents(Some(&self.workspace)), self.open(kernel).await?);
        let nodes = node.cluster.membership.roster.borrow().0.len() as u32;
        // Those who were waiting for the claim find that the first has done it.
        for (pot, limit) in pots {
            if books.lock().slices.as_ref().is_some_and(|it| it.covers(&pot, limit, cost)) {
                continue;
            }
            let (used_until, honoured_until) =
                (Instant::now() + USED_FOR, Timestamp::now() + HONOURED_FOR);
            let tallies = documents
                .list::<Tally>(under(&prefix(&pot)), Direction::Forward, u32::MAX as usize)
                .await?;
            let others = tallies.iter().filter(|(key, _)| !key.ends_with(&**node.id()));
            let of_others = others.fold(Money::ZERO, |sum, (_, Tally { spent, slice })| {
                sum + slice
                    .filter(|(_, end)| !end.has_passed())
                    .map_or(*spent, |(it, _)| it.max(*spent))
            });
            let books = &mut *books.lock();
            let known_here = books.known_here(&pot);
            let Some(slices) = &mut books.slices else { continue };
            let room =
                limit.map(|limit| limit.less(known_here + of_others)).filter(|room| *room >= cost);
            let slice = room.map(|room| room.share(PARTS * nodes).max(cost)).unwrap_or_default();
            let holding = slices.holdings.entry(pot).or_default();
            holding.lease =
                Some(Lease { limit, ceiling: holding.spent + slice, used_until, honoured_until });
            (holding.of_others, holding.is_unsaved) = (of_others, true);
        }
        self.save(kernel).await
    }
}

/// Of the months that have ended.
pub(crate) async fn drop_old_tallies(documents: &Documents) -> Result<()> {
    documents.clear::<Tally>(String::new()..super::account::first_kept_month()).await
}

fn prefix((span, scope): &Pot) -> String {
    format!("{span}/{}/", Digest::of(scope.name()).short())
}
