//! The audit log. An entry is stored in the transaction of the change that it tells of, and nothing
//! but its age removes it.

use std::collections::BTreeMap;
use std::fmt::Display;

use tenon_store::{Journal, Write};
use tenon_types::view::{AuditEntry, Event};
use tenon_types::{Actor, Result, WorkspaceId};

use super::Numbers;
use crate::snapshot::Workspace;

/// The name of its numbers' mark.
pub(crate) const AUDIT: &str = "audit";

/// An entry in the making. It must never be given a secret's value, or a setting's.
pub(crate) struct Note {
    pub(crate) event: Event,
    workspace: Option<WorkspaceId>,
}

impl Note {
    pub(crate) fn new(action: &str, target: impl Display) -> Self {
        let (action, target) = (action.into(), target.to_string());
        Self {
            event: Event { action, workspace: None, target, before: None, after: None },
            workspace: None,
        }
    }

    pub(crate) fn within(&mut self, workspace: &Workspace) -> &mut Self {
        self.event.workspace = Some(workspace.record.name.clone());
        self.workspace = Some(workspace.record.id.clone());
        self
    }

    pub(crate) fn from(&mut self, before: impl Display) -> &mut Self {
        self.event.before = Some(before.to_string());
        self
    }

    pub(crate) fn to(&mut self, after: impl Display) -> &mut Self {
        self.event.after = Some(after.to_string());
        self
    }

    pub(crate) fn between<T: Display>(&mut self, before: Option<T>, after: Option<T>) {
        [self.event.before, self.event.after] = [before, after].map(|it| Some(it?.to_string()));
    }
}

/// Each entry goes to the host's log, and to its workspace's.
pub(crate) fn audit_writes(
    numbers: &mut Numbers,
    by: &Actor,
    notes: Vec<Note>,
) -> Result<Vec<Write>> {
    let mut batches: BTreeMap<Option<WorkspaceId>, Vec<AuditEntry>> = BTreeMap::new();
    for Note { event, workspace } in notes {
        let id = numbers.next();
        let entry = AuditEntry { id, at: super::moment_of(id), actor: by.clone(), event };
        if workspace.is_some() {
            batches.entry(workspace).or_default().push(entry.clone());
        }
        batches.entry(None).or_default().push(entry);
    }
    let mark = (!batches.is_empty()).then(|| Ok(Journal::mark(AUDIT, numbers.last)));
    let append = |(workspace, entries): (&Option<WorkspaceId>, &Vec<AuditEntry>)| {
        let last = entries.last().map_or(0, |last| last.id);
        Ok(Journal::audit(workspace.as_ref()).pack(last, entries.len(), entries)?.write())
    };
    batches.iter().map(append).chain(mark).collect()
}
