//! All that is done to a thread from outside its run, as a value that can go to the thread's owner.
//! Nodes of two releases exchange these types.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_kernel::{Action, Errand, Principal};
use tenon_store::Mandate;
use tenon_types::Result;
use tenon_types::agent::NewMessage;

use crate::slot::{Slot, no_thread};
use crate::{Agents, is_id};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    /// Whoever obeys it checks the person's rights.
    Of {
        mandate: Box<Mandate>,
        errand: Option<Errand>,
        wish: Wish,
    },
    Wake,
    Discard,
    Entitle {
        stand_in: String,
        title: String,
    },
    /// The caller whose message is the event `own` has stopped waiting.
    Leave {
        own: u64,
    },
    /// Gives all of the reply that is arriving.
    Peek,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wish {
    Send { message: NewMessage, key: Option<String> },
    Rename(String),
    Cancel,
    Retry,
    Delete,
    KeepOnlyHeard { after: u64, heard: usize },
    CreateLink,
    RevokeLink(String),
    Decide { approval: String, approved: bool },
}

impl Wish {
    /// Checked before the thread is looked for, so that a refusal does not depend on its id.
    fn action(&self) -> Action {
        match self {
            Self::Decide { .. } => Action::Approve,
            Self::CreateLink => Action::KeepProjects,
            _ => Action::Chat,
        }
    }
}

impl Order {
    pub(super) fn may_be_repeated(&self) -> bool {
        match self {
            Self::Of { wish: Wish::Send { key, .. }, .. } => key.is_some(),
            Self::Of { wish, .. } => matches!(wish, Wish::Rename(_) | Wish::Cancel),
            _ => true,
        }
    }
}

impl Agents {
    pub(crate) async fn wish<T: DeserializeOwned>(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        wish: Wish,
    ) -> Result<T> {
        let place = self.0.kernel.enter(who, workspace, wish.action())?;
        if !is_id(id) {
            return Err(no_thread(id));
        }
        let (mandate, errand) = (self.0.kernel.mandate(who).into(), who.errand().cloned());
        self.0.slot(&place, id).order(Order::Of { mandate, errand, wish }).await
    }

    async fn fulfil(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        wish: Wish,
    ) -> Result<Value> {
        Ok(match wish {
            Wish::Send { message, key } => {
                json!(self.send_here(who, workspace, id, message, key.as_deref()).boxed().await?)
            }
            Wish::Rename(title) => {
                json!(self.rename_here(who, workspace, id, &title).boxed().await?)
            }
            Wish::Cancel => json!(self.cancel_here(who, workspace, id).boxed().await?),
            Wish::Retry => json!(self.retry_here(who, workspace, id).boxed().await?),
            Wish::Delete => json!(self.delete_here(who, workspace, id).boxed().await?),
            Wish::KeepOnlyHeard { after, heard } => {
                json!(self.keep_heard_here(who, workspace, id, after, heard).boxed().await?)
            }
            Wish::CreateLink => json!(self.create_link_here(who, workspace, id).boxed().await?),
            Wish::RevokeLink(link) => {
                json!(self.revoke_link_here(who, workspace, id, &link).boxed().await?)
            }
            Wish::Decide { approval, approved } => {
                json!(self.decide_here(who, workspace, &approval, approved).boxed().await?)
            }
        })
    }
}

impl Slot {
    /// On this node, or not at all.
    pub(super) fn obey(self: &Arc<Self>, order: Order) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            Ok(match order {
                Order::Of { mandate, errand, wish } => {
                    let person = self.engine.kernel.resume(&mandate)?;
                    let who = errand.map(|errand| person.on(errand)).unwrap_or(person);
                    Agents(self.engine.clone())
                        .fulfil(&who, &self.place.name, &self.id, wish)
                        .await?
                }
                Order::Wake => json!(self.wake().await?),
                Order::Discard => json!(self.draft().await?.delete().await?),
                Order::Entitle { stand_in, title } => json!(self.entitle(&stand_in, title).await?),
                Order::Leave { own } => json!(self.leave(own).await?),
                Order::Peek => json!(self.feed.borrow().pulse_from((0, 0))),
            })
        })
    }
}
