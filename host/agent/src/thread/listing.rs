//! The lists that a thread stands in: its creator's and its project's, or else its parent's.

use serde::{Deserialize, Serialize};
use tenon_kernel::{Action, Place, Principal};
use tenon_store::{Direction, Document, under};
use tenon_types::agent::Threads;
use tenon_types::{Code, Digest, Error, Result};

use super::check_access;
use crate::draft::Draft;
use crate::head::Head;
use crate::{Agents, projects};

/// A thread's id. Its key is the list, and then a cursor. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Listed(String);

impl Document for Listed {
    const KIND: &'static str = "listed";
}

fn list_of_person(owner: &str) -> String {
    Digest::of(owner).hex()
}

fn keys(head: &Head) -> Vec<String> {
    let lists = match &head.origin.parent {
        Some(parent) => vec![parent.thread.clone()],
        None => vec![list_of_person(&head.origin.owner), head.project.clone()],
    };
    lists
        .iter()
        .map(|list| format!("{list}/{:012x}{}", head.created_at.millis(), head.id))
        .collect()
}

/// The first few threads of a project, or sub-agents of a thread.
pub(super) async fn some_of(place: &Place, list: &str) -> Result<Vec<String>> {
    let listed = place.documents.list(under(&format!("{list}/")), Direction::Forward, 100).await?;
    Ok(listed.into_iter().map(|(_, Listed(id))| id).collect())
}

impl Draft {
    pub(crate) fn list(&mut self) -> Result<()> {
        for key in keys(&self.head) {
            self.writes.push(self.slot.place.documents.put(&key, &Listed(self.head.id.clone()))?);
        }
        Ok(())
    }

    pub(super) fn unlist(&mut self) {
        let documents = &self.slot.place.documents;
        self.writes.extend(keys(&self.head).iter().map(|key| documents.delete::<Listed>(key)));
    }
}

impl Agents {
    /// Newest first: those of `project`, or else those that the caller has created.
    pub async fn threads(
        &self,
        who: &Principal,
        workspace: &str,
        project: Option<&str>,
        before: Option<&str>,
        most: usize,
    ) -> Result<Threads> {
        let place = self.0.kernel.enter(who, workspace, Action::ReadThreads)?;
        let prefix = match project {
            Some(_) => projects::find(&place, who, project).await?.id + "/",
            None => list_of_person(&who.owner()) + "/",
        };
        let mut keys = under(&prefix);
        if let Some(cursor) = before {
            if cursor.len() != 36 || !cursor.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(Error::invalid("`before` has to be the `next` of an earlier page"));
            }
            keys.end = prefix.clone() + cursor;
        }
        let listed = place.documents.list::<Listed>(keys, Direction::Back, most + 1).await?;
        let last = listed.get(most.saturating_sub(1)).filter(|_| listed.len() > most);
        let (next, mut threads) = (last.map(|(key, _)| key[prefix.len()..].into()), Vec::new());
        for (_, Listed(id)) in listed.iter().take(most) {
            let Some(head) = place.documents.get::<Head>(id).await? else { continue };
            match check_access(&place, who, id, &head.project, &head.origin.agent).await {
                Ok(()) => threads.push(head.view()),
                Err(error) if error.code == Code::Internal => return Err(error),
                Err(_) => {}
            }
        }
        Ok(Threads { threads, next })
    }
}
