//! One transaction puts a thread out of reach. A job then deletes what it held, however much.

use std::sync::Arc;

use tenon_kernel::{Place, Principal, Unwanted};
use tenon_types::{Code, Error, Result};

use super::links;
use super::listing::some_of;
use super::send::Receipts;
use crate::cluster::{Order, Wish};
use crate::draft::Draft;
use crate::head::Head;
use crate::slot::Slot;
use crate::{Agents, Engine};

impl Agents {
    pub async fn delete_thread(&self, who: &Principal, workspace: &str, id: &str) -> Result<()> {
        self.wish(who, workspace, id, Wish::Delete).await
    }

    pub(crate) async fn delete_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<()> {
        let draft = self.edit_own(who, workspace, id, "delete").await?;
        if let Some(parent) = &draft.head.origin.parent {
            return Err(Error::conflict(format!(
                "a sub-agent's thread goes with its parent, {}",
                parent.thread
            )));
        }
        draft.delete().await
    }

    pub(crate) async fn delete_threads_of(&self, place: &Place, project: &str) -> Result<()> {
        self.0.delete_listed(place, project).await
    }
}

impl Engine {
    async fn delete_listed(self: &Arc<Self>, place: &Place, list: &str) -> Result<()> {
        let mut last_round = Vec::new();
        loop {
            let threads = some_of(place, list).await?;
            if threads == last_round {
                return Ok(());
            }
            for thread in &threads {
                match self.slot(place, thread).order::<()>(Order::Discard).await {
                    Err(error) if error.code != Code::NotFound => return Err(error),
                    _ => {}
                }
            }
            last_round = threads;
        }
    }
}

impl Draft {
    pub(crate) async fn delete(mut self) -> Result<()> {
        self.cancel().await?;
        self.unlist();
        for (_, code) in std::mem::take(&mut self.head.links) {
            self.writes.push(links::revoked(self.kernel(), code));
        }
        self.head.is_deleted = true;
        self.nudge(&self.slot.clone().id)?;
        self.commit().await.map(drop)
    }
}

impl Slot {
    pub(crate) async fn sweep(&self, head: &Head) -> Result<()> {
        self.place.stop_sandboxes(Unwanted::OfThread(self.id.clone())).await;
        self.engine.delete_listed(&self.place, &self.id).await?;
        self.log().clear().await?;
        Receipts::clear(&self.place, &self.id).await?;
        self.place.blobs(&head.project, &self.id).delete_all().await?;
        self.engine.kernel.write(vec![self.place.documents.delete::<Head>(&self.id)]).await
    }
}
