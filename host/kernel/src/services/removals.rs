//! A name can pass to someone else: a device to its next owner, or a user's to a new user. A service
//! serves nobody of that name until it has heard that the last one has gone.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;
use tenon_types::service::{Delivery, PERSON_REMOVED};
use tenon_types::{Code, Error, Result, WorkspaceId};
use tokio::sync::RwLock;
use tokio::time::{Instant, sleep};

use super::Premises;
use super::deliver::from_host;
use crate::cluster::Question;
use crate::{Kernel, Principal};

/// Of the events' ids, by which they are found in a queue.
const PREFIX: &str = "removal-";
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(50);

/// Those whose removal is in the queue. `None` once that has changed.
#[derive(Default)]
pub(super) struct Removals(RwLock<Option<HashSet<String>>>);

impl Removals {
    pub(super) async fn have_changed(&self) {
        *self.0.write().await = None;
    }
}

impl Kernel {
    /// Also those that are disabled.
    pub(crate) async fn tell_services_of_removal(
        &self,
        workspace: &WorkspaceId,
        person: &str,
    ) -> Result<()> {
        let event = from_host(PERSON_REMOVED, json!({ "id": person }))?;
        let event = Delivery { id: [PREFIX, &event.id].concat(), ..event };
        for depot in self.store.depots_in(workspace).await? {
            let premises = self.premises_of(depot);
            let replaced = |_| Error::conflict("a service has been migrated meanwhile");
            let _place = premises.door.acquire().await.map_err(replaced)?;
            premises.depot.queue(vec![(event.clone(), false)]).await?;
            premises.removals.have_changed().await;
        }
        match &self.node {
            Some(node) => node.ask_all(&Question::NoteRemovals(workspace.clone())).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn note_removals(&self, workspace: &WorkspaceId) -> Result<()> {
        for depot in self.store.depots_in(workspace).await? {
            self.premises_of(depot).removals.have_changed().await;
        }
        Ok(())
    }
}

impl Premises {
    /// Nearly always so, and then it costs a call next to nothing.
    pub(crate) fn has_no_removals(&self) -> bool {
        self.removals.0.try_read().is_ok_and(|known| known.as_ref().is_some_and(HashSet::is_empty))
    }

    pub(crate) async fn until_cleared_of(&self, principal: &Principal) -> Result<()> {
        let (person, start) = (principal.owner(), Instant::now());
        while self.is_removing(&person).await? {
            if start.elapsed() > LONGEST_WAIT {
                let message =
                    format!("`{}` is still deleting an earlier `{person}`", self.depot.record.name);
                return Err(Error::new(Code::Unavailable, message).hint("try again shortly"));
            }
            sleep(PAUSE).await;
            // Its courier may be on another node.
            self.removals.have_changed().await;
        }
        Ok(())
    }

    async fn is_removing(&self, person: &str) -> Result<bool> {
        let mut known = self.removals.0.write().await;
        if known.is_none() {
            let queued = self.depot.queued_under(PREFIX).await?;
            *known = Some(
                queued.iter().filter_map(|it| it.data["id"].as_str().map(Into::into)).collect(),
            );
        }
        Ok(known.iter().any(|people| people.contains(person)))
    }
}
