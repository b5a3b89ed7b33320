//! The events and timers that a service has yet to take, and those that it never did.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_types::service::{Delivery, DeliveryKind, Page};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result, Timestamp};

use super::Depot;
use super::batch::Batch;
use super::events::{DATA, nested};
use super::read::{Scan, own};
use super::table::KEY;

pub(super) const TABLE: (&str, &str, &[&str]) = ("_queue", "due", &["lane", "due"]);

const DEAD: &str = "dead";
const LETTERS_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LETTERS_PER_PAGE: usize = 100;
/// The key of what the service was last told of its set-up.
const SET_UP: &str = "set-up";

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct Queued {
    /// Its kind, or `dead`.
    lane: String,
    due: u64,
    delivery: Delivery,
    is_reaction: bool,
}

/// The delivery at the head of its queue. Its moment may not have come yet.
pub struct Due {
    pub at: Timestamp,
    pub delivery: Delivery,
    pub is_reaction: bool,
    key: String,
    version: u64,
}

impl Queued {
    fn new(delivery: Delivery, due: Timestamp, is_reaction: bool) -> Self {
        Self { lane: lane(delivery.kind).into(), due: due.millis(), delivery, is_reaction }
    }

    fn key(&self) -> String {
        match (&*self.lane, self.delivery.kind) {
            (DEAD, _) => format!("dead/{}", self.delivery.id),
            (_, DeliveryKind::Event) => format!("event/{}", self.delivery.id),
            (_, DeliveryKind::Timer) => timer_key(&self.delivery.name),
        }
    }
}

impl Depot {
    /// Each is with whether an event has caused it. Of one moment, they are due in the order of their ids.
    pub async fn queue(self: &Arc<Self>, events: Vec<(Delivery, bool)>) -> Result<()> {
        let mut batch = Batch::new()?;
        for (delivery, is_reaction) in events {
            self.push(&mut batch, &Queued::new(delivery, Timestamp::now(), is_reaction))?;
        }
        self.apply(batch).await.map(drop)
    }

    /// Queues `event`, unless `set_up` is what it was the last time.
    pub async fn queue_if_changed(self: &Arc<Self>, set_up: &str, event: Delivery) -> Result<()> {
        let (table, mut batch) = (&self.tables[TABLE.0], Batch::new()?);
        if self.fetch_own::<String>(table, SET_UP).await?.is_some_and(|(last, _)| last == set_up) {
            return Ok(());
        }
        batch.put(table, SET_UP, &set_up)?;
        self.push(&mut batch, &Queued::new(event, Timestamp::now(), false))?;
        self.apply(batch).await.map(drop)
    }

    /// The events that are still to be delivered, and whose ids begin with `prefix`.
    pub async fn queued_under(&self, prefix: &str) -> Result<Vec<Delivery>> {
        let (table, mut found, mut after) = (&self.tables[TABLE.0], Vec::new(), None);
        let bounds = ["", "~"].map(|end| Some(json!(format!("event/{prefix}{end}"))));
        let scan = Scan::between(table, None, &[], bounds)?;
        loop {
            let page =
                self.page(table, scan.clone().after(after.as_deref())?, LETTERS_PER_PAGE).await?;
            for stored in &page.items {
                found.push(own::<Queued>(stored)?.delivery);
            }
            after = page.next;
            if after.is_none() {
                return Ok(found);
            }
        }
    }

    pub async fn next_due(&self, kind: DeliveryKind) -> Result<Option<Due>> {
        let table = &self.tables[TABLE.0];
        let scan = Scan::of(table, Some(TABLE.1), &[json!(lane(kind))])?;
        let Some(stored) = self.page(table, scan, 1).await?.items.pop() else { return Ok(None) };
        let Queued { due, delivery, is_reaction, .. } = own(&stored)?;
        let (at, key, version) = (Timestamp::from_millis(due), stored.key, stored.version);
        Ok(Some(Due { at, delivery, is_reaction, key, version }))
    }

    /// Here and in the next two, a timer that has been set again or cancelled meanwhile stays so.
    pub async fn note_delivered(self: &Arc<Self>, due: Due) -> Result<()> {
        self.apply(self.without(&due)?).await.map(drop)
    }

    pub async fn postpone(self: &Arc<Self>, due: Due, until: Timestamp) -> Result<()> {
        let mut batch = self.without(&due)?;
        self.push(&mut batch, &Queued::new(due.delivery, until, due.is_reaction))?;
        self.apply(batch).await.map(drop)
    }

    pub async fn give_up(self: &Arc<Self>, due: Due) -> Result<()> {
        let mut batch = self.without(&due)?;
        let letter = Queued::new(due.delivery, Timestamp::now(), due.is_reaction);
        self.push(&mut batch, &Queued { lane: DEAD.into(), ..letter })?;
        self.apply(batch).await.map(drop)
    }

    /// Oldest first.
    pub async fn dead_letters(&self, after: Option<&str>) -> Result<Page<Delivery>> {
        let table = &self.tables[TABLE.0];
        let scan = Scan::of(table, Some(TABLE.1), &[json!(DEAD)])?.after(after)?;
        let Page { items, next } = self.page(table, scan, LETTERS_PER_PAGE).await?;
        let letters = items.iter().map(|it| Ok(own::<Queued>(it)?.delivery));
        Ok(Page { items: letters.collect::<Result<_>>()?, next })
    }

    /// Deletes a dead letter, and with `retry` queues it afresh.
    pub async fn settle_dead_letter(self: &Arc<Self>, id: &str, retry: bool) -> Result<()> {
        let (table, key, mut batch) = (&self.tables[TABLE.0], format!("dead/{id}"), Batch::new()?);
        let letter = self.fetch_own::<Queued>(table, &key).await?;
        let (letter, _) = letter.ok_or_else(|| {
            Error::not_found(format!("there is no dead letter `{}`", excerpt(id)))
        })?;
        batch.delete(table, &key);
        if retry {
            let delivery = Delivery { attempts: 0, error: None, ..letter.delivery };
            let queued = Queued::new(delivery, Timestamp::now(), letter.is_reaction);
            batch.rests_on(table, &queued.key(), 0);
            self.push(&mut batch, &queued)?;
        }
        match self.apply(batch).await? {
            true => Ok(()),
            false => Err(Error::conflict("the service has set that timer again since")),
        }
    }

    pub(super) async fn drop_old_letters(self: &Arc<Self>) -> Result<()> {
        let oldest = Timestamp::now().millis().saturating_sub(LETTERS_KEPT_FOR.as_millis() as u64);
        let table = &self.tables[TABLE.0];
        let old = Scan::between(table, Some(TABLE.1), &[json!(DEAD)], [None, Some(json!(oldest))])?;
        self.clear(table, old).await
    }

    pub(super) fn set_timer(
        &self,
        batch: &mut Batch,
        name: String,
        at: u64,
        data: &str,
        is_reaction: bool,
    ) -> Result<()> {
        KEY.check(name.len() as u64).and(DATA.check(data.len() as u64))?;
        let (id, at) = (hex::encode(tenon_types::random::<8>()?), Timestamp::from_millis(at));
        let (kind, data) = (DeliveryKind::Timer, nested(data)?);
        let timer = Delivery { id, kind, name, data, at, attempts: 0, error: None };
        self.push(batch, &Queued::new(timer, at, is_reaction))
    }

    pub(super) fn cancel_timer(&self, batch: &mut Batch, name: &str) -> Result<()> {
        KEY.check(name.len() as u64).map(|()| batch.delete(&self.tables[TABLE.0], &timer_key(name)))
    }

    fn without(&self, due: &Due) -> Result<Batch> {
        let (table, mut batch) = (&self.tables[TABLE.0], Batch::new()?);
        batch.rests_on(table, &due.key, due.version);
        batch.delete(table, &due.key);
        Ok(batch)
    }

    fn push(&self, batch: &mut Batch, queued: &Queued) -> Result<()> {
        batch.queues = true;
        batch.put(&self.tables[TABLE.0], &queued.key(), queued)
    }
}

fn lane(kind: DeliveryKind) -> &'static str {
    match kind {
        DeliveryKind::Event => "event",
        DeliveryKind::Timer => "timer",
    }
}

pub(super) fn timer_key(name: &str) -> String {
    format!("timer/{name}")
}
