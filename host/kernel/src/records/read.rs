//! Who may read which call records and audit entries, and which of them a filter picks.

use std::sync::Arc;

use globset::GlobSet;
use tenon_store::{Journal, Row};
use tenon_types::text::{excerpt, quoted};
use tenon_types::view::{AuditEntry, CallFacts, CallRecord, Filter, Page};
use tenon_types::{Actor, Code, Error, Reason, Result};

use super::batch::Batch;
use super::pages::{Search, search};
use super::{AUDIT, moment_of};
use crate::patterns::globs;
use crate::{Action, Kernel, Principal};

struct Criteria {
    filter: Filter,
    names: Option<GlobSet>,
}

impl Criteria {
    fn new(filter: &Filter) -> Result<Self> {
        Ok(Self {
            filter: filter.clone(),
            names: filter.name.as_ref().map(|it| globs([it])).transpose()?,
        })
    }

    fn admits(&self, actor: &Actor, name: &str) -> bool {
        let is_meant = |who: &String| {
            actor.who.eq_ignore_ascii_case(who)
                || actor.token.as_deref() == Some(who.trim_start_matches("token:"))
        };
        self.filter.who.iter().all(is_meant) && self.names.iter().all(|names| names.is_match(name))
    }

    fn admits_call(&self, facts: &CallFacts) -> bool {
        let Filter { outcome, host, denied, .. } = &self.filter;
        let ended = |wanted: &String| {
            wanted.eq_ignore_ascii_case(&facts.outcome)
                || wanted.eq_ignore_ascii_case("failed") && facts.outcome != "ok"
        };
        let reached = |wanted: &String| {
            let mut with_and_without_port = facts.hosts.iter().flat_map(|host| {
                [host.as_str(), host.rsplit_once(':').map_or("", |(name, _)| name)]
            });
            with_and_without_port.any(|host| host.eq_ignore_ascii_case(wanted))
        };
        self.admits(&facts.actor, &facts.tool)
            && outcome.iter().all(ended)
            && host.iter().all(reached)
            && denied.is_none_or(|denied| denied != facts.denials.is_empty())
    }
}

fn check_outcome(outcome: &str) -> Result<()> {
    const OWN: [&str; 3] = ["ok", "failed", "cancelled"];
    let name = serde_json::json!(outcome.to_ascii_lowercase());
    if OWN.iter().any(|own| name == *own)
        || serde_json::from_value::<Reason>(name.clone()).is_ok()
        || serde_json::from_value::<Code>(name).is_ok_and(|code| code != Code::ToolFailed)
    {
        return Ok(());
    }
    Err(Error::invalid(format!("`{}` is not an outcome", excerpt(outcome))).hint(format!(
        "give {}, a reason such as `trap` or `timeout`, or a code such as `forbidden`",
        quoted(OWN)
    )))
}

impl Kernel {
    pub async fn call_records(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        filter: Filter,
    ) -> Result<Page<CallRecord>> {
        let (journal, may_see) = self.calls_open_to(principal, workspace).await?;
        filter.outcome.as_deref().map(check_outcome).transpose()?;
        let criteria = Criteria::new(&filter)?;
        let select = move |row: &Row, search: &Search<_>| {
            let batch = Batch::of(row)?;
            let calls = batch.calls(|it| may_see(it) && criteria.admits_call(it));
            // A row can hold thousands, so only those of the page are copied.
            let taken =
                search.takes(calls.map(|(id, duration_us, facts)| (id, (duration_us, facts))));
            let record = |(id, (duration_us, facts)): (_, (_, &CallFacts))| {
                (id, CallRecord { id, at: moment_of(id), duration_us, facts: facts.clone() })
            };
            Ok(taken.into_iter().map(record).collect())
        };
        search(&self.store, &journal, self.recorder.newest(), &filter, Arc::new(select)).await
    }

    /// Those who may not read the workspace's records get their own.
    pub(super) async fn calls_open_to(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
    ) -> Result<(Journal, impl Fn(&CallFacts) -> bool + Clone + Send + Sync + use<>)> {
        let sees_all = self.authorise(principal, workspace, Action::ReadRecords).is_ok();
        let snapshot = self.snapshot.load_full();
        let workspace = snapshot.authorise(principal, workspace, Action::ReadOwnRecords)?;
        let principal = principal.clone();
        let may_see = move |it: &CallFacts| {
            sees_all || it.actor.who == principal.actor().who && principal.reaches(&it.tool)
        };
        self.flush_records().await?;
        Ok((Journal::calls(&workspace.record.id), may_see))
    }

    /// One workspace's, or with `None` the whole host's.
    pub async fn audit_log(
        &self,
        principal: &Principal,
        workspace: Option<&str>,
        filter: Filter,
    ) -> Result<Page<AuditEntry>> {
        let id = match workspace {
            Some(name) => Some(
                self.snapshot
                    .load()
                    .authorise(principal, name, Action::ReadRecords)?
                    .record
                    .id
                    .clone(),
            ),
            None => self.authorise_host(principal, Action::ReadHostRecords).map(|()| None)?,
        };
        if filter.outcome.is_some() || filter.host.is_some() || filter.denied.is_some() {
            return Err(Error::invalid(
                "`outcome`, `host` and `denied` filter calls, and not the audit log",
            ));
        }
        let criteria = Criteria::new(&filter)?;
        let select = move |row: &Row, search: &Search<_>| {
            let entries = row.unpack::<Vec<AuditEntry>>()?.into_iter();
            let matching = entries.filter(|it| criteria.admits(&it.actor, &it.event.action));
            Ok(search.takes(matching.map(|it| (it.id, it))))
        };
        let newest = self.store.last_mark(AUDIT).await?;
        search(&self.store, &Journal::audit(id.as_ref()), newest, &filter, Arc::new(select)).await
    }
}
