//! The log of what a service has published. Its numbers have no gaps, and are stored in their order,
//! so a reader who has one has all before it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::service::{Audience, ServiceEvent};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result, Timestamp};

use super::Depot;
use super::batch::Batch;
use super::read::{Scan, own};
use super::table::parse;

pub(super) const TABLE: (&str, &str, &[&str]) = ("_events", "id", &["event.id"]);
pub(super) const DATA: SizeLimit =
    SizeLimit { what: "the data of an event or a timer", bytes: 64 * KIB, flag: None };

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const PAGE: usize = 64;
const LARGEST_AUDIENCE: usize = 1000;
/// The keys of two numbers beside the events: the last, and the last that subscribers have been given.
const LAST: &str = "last";
const PASSED_ON: &str = "passed-on";

/// This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct Published {
    pub event: ServiceEvent,
    pub audience: Audience,
    /// An event caused it.
    pub is_reaction: bool,
}

impl Published {
    /// It has no number yet.
    pub(super) fn draft(
        topic: String,
        data: &str,
        audience: Audience,
        is_reaction: bool,
    ) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c);
        if !(1..=64).contains(&topic.len()) || !topic.chars().all(is_plain) {
            return Err(Error::invalid(format!(
                "`{}` is not a valid topic: use up to 64 lower-case letters, digits, `.`, `_` and `-`",
                excerpt(&topic)
            )));
        }
        if let Audience::Only(people) = &audience
            && (people.len() > LARGEST_AUDIENCE || people.iter().any(|it| it.len() > 300))
        {
            return Err(Error::invalid(format!(
                "an audience is up to {LARGEST_AUDIENCE} callers' ids"
            )));
        }
        DATA.check(data.len() as u64)?;
        let event = ServiceEvent { id: 0, topic, at: Timestamp::now(), data: nested(data)? };
        Ok(Self { event, audience, is_reaction })
    }
}

/// Parses what will be stored within another document, which then has to be readable too.
pub(super) fn nested(data: &str) -> Result<serde_json::Value> {
    parse(data)?;
    Ok(parse(&format!("[[[[{data}]]]]"))?[0][0][0][0].take())
}

impl Depot {
    /// The next few.
    pub async fn events_after(&self, id: u64) -> Result<Vec<Published>> {
        let table = &self.tables[TABLE.0];
        let scan =
            Scan::between(table, Some(TABLE.1), &[], [Some(json!(id.saturating_add(1))), None])?;
        self.page(table, scan, PAGE).await?.items.iter().map(own).collect()
    }

    pub async fn last_event(&self) -> Result<u64> {
        Ok(self.number(LAST).await?.0)
    }

    pub async fn last_passed_on(&self) -> Result<u64> {
        Ok(self.number(PASSED_ON).await?.0)
    }

    pub async fn note_passed_on(self: &Arc<Self>, id: u64) -> Result<()> {
        let mut batch = Batch::new()?;
        batch.put(&self.tables[TABLE.0], PASSED_ON, &id)?;
        self.apply(batch).await.map(drop)
    }

    pub(super) async fn apply_publishing(
        self: &Arc<Self>,
        batch: Batch,
        mut events: Vec<Published>,
    ) -> Result<bool> {
        let _turn = self.publishing.lock().await;
        let mut last = self.number(LAST).await?;
        if !self.is_shared() {
            return self.apply_numbered(batch, &mut events, last).await;
        }
        // That another node has taken the numbers is no conflict of the service's.
        while !self.apply_numbered(batch.clone(), &mut events, last).await? {
            if std::mem::replace(&mut last, self.number(LAST).await?) == last {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn apply_numbered(
        self: &Arc<Self>,
        mut batch: Batch,
        events: &mut [Published],
        (mut last, version): (u64, u64),
    ) -> Result<bool> {
        let table = &self.tables[TABLE.0];
        batch.rests_on(table, LAST, version);
        for published in events {
            last += 1;
            published.event.id = last;
            batch.put(table, &last.to_string(), published)?;
        }
        batch.put(table, LAST, &last)?;
        let is_applied = self.apply(batch).await?;
        if is_applied {
            self.announce(&self.published);
        }
        Ok(is_applied)
    }

    pub(super) async fn drop_old_events(self: &Arc<Self>) -> Result<()> {
        let (passed_on, mut dropped) = (self.last_passed_on().await?, 0);
        loop {
            let (mut batch, oldest) = (Batch::new()?, self.events_after(dropped).await?);
            let is_old =
                |it: &&Published| it.event.id <= passed_on && (it.event.at + KEPT_FOR).has_passed();
            let old: Vec<_> = oldest.iter().take_while(is_old).collect();
            let Some(last) = old.last() else { return Ok(()) };
            dropped = last.event.id;
            old.iter().for_each(|it| batch.delete(&self.tables[TABLE.0], &it.event.id.to_string()));
            self.apply(batch).await?;
        }
    }

    /// With its version.
    async fn number(&self, key: &str) -> Result<(u64, u64)> {
        Ok(self.fetch_own(&self.tables[TABLE.0], key).await?.unwrap_or_default())
    }
}
