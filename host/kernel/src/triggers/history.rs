//! The last firings of each trigger.

use tenon_store::{Direction, TriggerRecord, Write, under};
use tenon_types::agent::Firing;
use tenon_types::{Result, Timestamp};

use crate::{Kernel, Principal};

const KEPT: usize = 100;

impl Kernel {
    /// Newest first.
    pub async fn firings(
        &self,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<Vec<Firing>> {
        let trigger = self.snapshot.load().own_trigger(who, workspace, name)?.clone();
        let firings = self.latest_firings(&trigger.record).await?;
        Ok(firings.into_iter().map(|(_, firing)| firing).collect())
    }

    pub(super) fn note_firing(&self, trigger: &TriggerRecord, firing: &Firing) -> Result<Write> {
        let key = key(trigger, firing.due_at, &firing.id);
        self.store.documents(Some(&trigger.workspace)).put(&key, firing)
    }

    /// A slot that is older than all the history may have.
    pub(super) async fn has_fired(
        &self,
        trigger: &TriggerRecord,
        due_at: Timestamp,
        id: &str,
    ) -> Result<bool> {
        let kept = self.latest_firings(trigger).await?;
        let is_forgotten = kept.get(KEPT - 1).is_some_and(|(_, oldest)| due_at < oldest.due_at);
        Ok(is_forgotten || kept.iter().any(|(_, firing)| firing.id == id))
    }

    /// Does so for one firing in sixteen, whose ids are random, since it reads the whole history.
    pub(super) async fn trim_firings(
        &self,
        trigger: &TriggerRecord,
        firing: &Firing,
    ) -> Result<()> {
        if !firing.id.ends_with('0') {
            return Ok(());
        }
        let Some((oldest, _)) = self.latest_firings(trigger).await?.into_iter().nth(KEPT - 1)
        else {
            return Ok(());
        };
        let documents = self.store.documents(Some(&trigger.workspace));
        documents.clear::<Firing>(format!("{}/", trigger.id)..oldest).await
    }

    pub(super) async fn forget_firings(&self, trigger: &TriggerRecord) -> Result<()> {
        let documents = self.store.documents(Some(&trigger.workspace));
        documents.clear::<Firing>(under(&format!("{}/", trigger.id))).await
    }

    async fn latest_firings(&self, trigger: &TriggerRecord) -> Result<Vec<(String, Firing)>> {
        let documents = self.store.documents(Some(&trigger.workspace));
        documents.list(under(&format!("{}/", trigger.id)), Direction::Back, KEPT).await
    }
}

fn key(trigger: &TriggerRecord, due_at: Timestamp, id: &str) -> String {
    format!("{}/{:015}/{id}", trigger.id, due_at.millis())
}
