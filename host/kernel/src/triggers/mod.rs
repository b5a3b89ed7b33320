//! Triggers, and the durable queue of jobs that fires them and wakes waiting threads.

mod fire;
mod history;
mod hooks;
mod jobs;
mod manage;
mod schedule;

use std::sync::Arc;

use globset::GlobSet;
use tenon_store::TriggerRecord;
use tenon_types::agent::TriggerSummary;
use tenon_types::text::excerpt;
use tenon_types::{Concealed, Error, Result, Timestamp};

pub use self::fire::Occasion;
pub use self::hooks::Hook;
pub(crate) use self::jobs::{FIRINGS_AT_ONCE, FIRINGS_PER_WORKSPACE, is_job};
use self::schedule::Schedule;
use crate::patterns::globs;
use crate::secrets::{Keys, Purpose};
use crate::snapshot::Workspace;

/// A trigger, ready to fire.
pub(crate) struct Armed {
    pub(crate) record: TriggerRecord,
    schedule: Option<Schedule>,
    events: GlobSet,
    secret: Option<Concealed>,
}

impl Armed {
    pub(crate) fn new(record: TriggerRecord, keys: &Keys) -> Result<Arc<Self>> {
        let open = |sealed| keys.open(sealed, Purpose::Trigger(&record.id));
        Ok(Arc::new(Self {
            schedule: Schedule::of(&record.definition)?,
            events: globs(&record.definition.event).map_err(|it| it.at(&["event"]))?,
            secret: record.secret.as_ref().map(open).transpose()?,
            record,
        }))
    }

    fn next_slot(&self, after: Timestamp) -> Option<Timestamp> {
        self.schedule.as_ref().filter(|_| !self.record.definition.paused)?.next(after)
    }

    /// Its `hook_url` is only a path.
    fn summary(&self) -> TriggerSummary {
        let TriggerRecord { workspace, name, definition, creator, .. } = self.record.clone();
        TriggerSummary {
            hook_url: definition.webhook.then(|| format!("/v1/hooks/{}/{name}", workspace.name())),
            name,
            definition,
            created_by: creator.actor.who.to_string(),
            next: self.next_slot(Timestamp::now()),
            secret: None,
        }
    }
}

impl Workspace {
    fn trigger(&self, name: &str) -> Result<&Arc<Armed>> {
        self.triggers.get(name).ok_or_else(|| {
            Error::not_found(format!("there is no trigger `{}`", excerpt(name)))
                .hint(format!("see `tenon trigger list{}`", self.record.name.flag()))
        })
    }
}
