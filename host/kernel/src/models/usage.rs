//! Sums of what models were used for.

use std::collections::BTreeMap;
use std::sync::Arc;

use tenon_types::model::UsageRow;
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Result, Timestamp};

use super::account::day_of;
use crate::{Action, Kernel, Principal};

const MOST_ROWS: usize = 200_000;
const GROUPS: [&str; 4] = ["day", "person", "token", "model"];

pub struct UsageQuery {
    /// Absent, the start of this month.
    pub since: Option<Timestamp>,
    /// Its day is included.
    pub until: Option<Timestamp>,
    /// Some of `day`, `person`, `token` and `model`.
    pub by: Vec<String>,
}

impl Kernel {
    /// Everyone's for an admin, and for others their own. What running calls have reserved counts as cost.
    pub async fn model_usage(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        UsageQuery { since, until, by }: UsageQuery,
    ) -> Result<Vec<UsageRow>> {
        let id = self
            .snapshot
            .load()
            .authorise(principal, workspace, Action::ReadOwnRecords)?
            .record
            .id
            .clone();
        let sees_all = self.authorise(principal, workspace, Action::ReadRecords).is_ok();
        if let Some(unknown) = by.iter().find(|group| !GROUPS.contains(&group.as_str())) {
            return Err(Error::invalid(format!("usage is not summed by `{}`", excerpt(unknown)))
                .hint("choose among day, person, token and model"));
        }
        self.flush_records().await?;
        let first = since.map_or_else(|| day_of(Timestamp::now())[..7].into(), day_of);
        let last = until.map_or_else(|| "~".into(), day_of);
        let records = self.store.usage(&id, [&first, &last], MOST_ROWS + 1).await?;
        if records.len() > MOST_ROWS {
            return Err(Error::new(
                Code::TooLarge,
                format!("those days have over {MOST_ROWS} rows"),
            )
            .hint("ask for fewer, with --since and --until"));
        }
        let mut sums = BTreeMap::<_, UsageRow>::new();
        for mut record in records {
            record.charge_reserved();
            let row = record.row;
            if !sees_all && row.person.as_deref() != Some(&principal.actor().who) {
                continue;
            }
            let mut key = [&row.day, &row.person, &row.token, &row.model].map(Clone::clone);
            for (value, group) in key.iter_mut().zip(GROUPS) {
                value.take_if(|_| !by.iter().any(|wanted| wanted == group));
            }
            let [day, person, token, model] = key.clone();
            let empty = UsageRow { day, person, token, model, ..UsageRow::default() };
            sums.entry(key).or_insert(empty).add(&row);
        }
        Ok(sums.into_values().collect())
    }
}
