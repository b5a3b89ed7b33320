//! Work that is due at some moment. A job is stored with what causes it and deleted with what it
//! causes, so a crash can repeat one but never lose it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_store::{Direction, Document, Write};
use tenon_types::{Result, Timestamp, TriggerName, WorkspaceId};
use tokio::task::JoinSet;

use super::fire::Shot;
use crate::{FinishedRun, Kernel};

const JOBS_AT_ONCE: usize = 256;
/// A firing may last minutes, so firings leave room for other jobs, and for each other's.
pub(crate) const FIRINGS_AT_ONCE: usize = 192;
pub(crate) const FIRINGS_PER_WORKSPACE: usize = 16;
/// Timers do not follow the wall clock when it is set, so it is read at least this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

/// Its key is its moment, and then a name. This is a stored format.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub(super) workspace: WorkspaceId,
    pub(super) task: Task,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    /// Of the schedule that the trigger had in this revision.
    Slot {
        trigger: TriggerName,
        revision: String,
        at: Timestamp,
    },
    Fire(Shot),
    /// Deletes the note that a webhook's id has been seen.
    Forget {
        seen: String,
    },
    Wake {
        thread: String,
    },
    /// Deletes what a removed person had.
    Farewell {
        person: String,
    },
    /// Tells services what was said in a run that has ended.
    Report(FinishedRun),
}

impl Document for Job {
    const KIND: &'static str = "job";
}

pub(crate) fn is_job(write: &Write) -> bool {
    write.puts::<Job>()
}

pub(super) fn key(at: Timestamp, name: &str) -> String {
    format!("{:015}/{name}", at.millis())
}

impl Kernel {
    pub(super) fn job(&self, key: &str, workspace: &WorkspaceId, task: Task) -> Result<Write> {
        self.host_documents().put(key, &Job { workspace: workspace.clone(), task })
    }

    pub(super) fn job_done(&self, key: &str) -> Write {
        self.host_documents().delete::<Job>(key)
    }

    /// Has the runner look at `thread` at that moment. `why` keeps it apart from other reasons.
    pub fn wake_at(
        &self,
        at: Timestamp,
        workspace: &WorkspaceId,
        thread: &str,
        why: &str,
    ) -> Result<Write> {
        let task = Task::Wake { thread: thread.into() };
        self.job(&key(at, &format!("{thread}/{why}")), workspace, task)
    }

    pub fn wake_no_more(&self, at: Timestamp, thread: &str, why: &str) -> Write {
        self.job_done(&key(at, &format!("{thread}/{why}")))
    }

    pub(crate) fn farewell(&self, workspace: &WorkspaceId, person: &str) -> Result<Write> {
        let task = Task::Farewell { person: person.into() };
        self.job(&key(Timestamp::now(), &format!("{workspace}/{person}")), workspace, task)
    }

    pub fn report_run(&self, workspace: &WorkspaceId, run: FinishedRun) -> Result<Write> {
        let key = key(run.ended_at, &format!("{}/report-{}", run.thread, run.events[0]));
        self.job(&key, workspace, Task::Report(run))
    }

    /// For whoever has stored one that may be due within seconds.
    pub fn jobs_are_due(&self) {
        self.new_jobs.notify_one();
    }

    pub(crate) async fn keep_working(self: Arc<Self>) {
        self.until_ready().await;
        let (mut tasks, mut underway, mut last_look) = (JoinSet::new(), HashMap::new(), None);
        loop {
            // Only here, or a job that ends during the read below could be begun again.
            while let Some(ended) = tasks.try_join_next_with_id() {
                underway.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            let now = Timestamp::now();
            if last_look.replace(now).is_none_or(|last| now + LONGEST_SLEEP < last)
                && let Err(error) = self.rearm(now).await
            {
                tracing::warn!("cannot schedule the triggers: {error}");
            }
            let soon = String::new()..key(now + LONGEST_SLEEP, "~");
            let jobs =
                self.host_documents().list::<Job>(soon, Direction::Forward, JOBS_AT_ONCE).await;
            let jobs = jobs.inspect_err(|error| tracing::warn!("cannot read the jobs: {error}"));
            let mut sleep = LONGEST_SLEEP;
            for (key, job) in jobs.unwrap_or_default() {
                let due: u64 = key.get(..15).and_then(|it| it.parse().ok()).unwrap_or_default();
                if due > now.millis() {
                    sleep = Duration::from_millis(due.saturating_sub(Timestamp::now().millis()));
                    break;
                }
                if self.is_draining() && matches!(job.task, Task::Fire(_)) {
                    continue;
                }
                if underway.len() < JOBS_AT_ONCE && !underway.values().any(|it| *it == key) {
                    underway.insert(tasks.spawn(self.clone().work(key.clone(), job)).id(), key);
                }
            }
            tokio::select! {
                Some(ended) = tasks.join_next_with_id() => {
                    underway.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
                }
                () = self.new_jobs.notified() => {}
                () = tokio::time::sleep(sleep) => {}
            }
        }
    }

    /// The clock may have been ahead, and the slots that were stored then would be far off.
    async fn rearm(&self, now: Timestamp) -> Result<()> {
        let snapshot = self.snapshot.load_full();
        let triggers = snapshot.workspaces.values().flat_map(|place| place.triggers.values());
        let slots: Vec<Write> = triggers
            .filter_map(|it| self.next_slot_job(it, now).transpose())
            .collect::<Result<_>>()?;
        for batch in slots.chunks(JOBS_AT_ONCE) {
            self.store.apply(batch.into()).await?;
        }
        Ok(())
    }

    async fn work(self: Arc<Self>, key: String, Job { workspace, task }: Job) {
        let _held = self.hold_drain();
        let last_writes = async {
            if matches!(task, Task::Slot { .. }) {
                // The change that stored it may not have reached the snapshot yet.
                drop(self.changing.lock().await);
            }

            let Ok(place) = self.snapshot.load().still(&workspace).cloned() else {
                return Ok(Vec::new());
            };
            match task {
                Task::Slot { trigger, revision, at } => {
                    self.reach_slot(&place, &trigger, &revision, at).await
                }
                Task::Fire(shot) => self.fire(&key, &place, shot).await,
                Task::Farewell { person } => {
                    self.tell_services_of_removal(&workspace, &person).await?;
                    self.runner()?.forget(&workspace, &person).await?;
                    Ok(vec![
                        self.store
                            .documents(Some(&workspace))
                            .delete::<tenon_store::Leaving>(&person),
                    ])
                }
                Task::Report(run) => self.tell_of_run(&workspace, run).await.map(|()| Vec::new()),
                Task::Forget { seen } => Ok(vec![self.forget_hook(&workspace, &seen)]),
                Task::Wake { thread } => {
                    self.runner()?.wake(&workspace, &thread).await.map(|()| Vec::new())
                }
            }
        };
        let done = async {
            let writes = last_writes.await?;
            self.store.apply([self.job_done(&key)].into_iter().chain(writes).collect()).await
        };
        if let Err(error) = done.await {
            tracing::warn!(
                "a job of workspace `{}` will be tried again: {error}",
                workspace.name()
            );
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
        }
    }
}
