//! Threads in a cluster. While a run is in flight, the node that its head names owns it, for as long as
//! that node is a member. Any other thread belongs to whoever next writes its head.

mod order;
mod relay;

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_store::Unanswered;
use tenon_types::{Code, Error, Result};
use tokio::time::{Instant, sleep};

pub(crate) use self::order::{Order, Wish};
pub(crate) use self::relay::{Pulse, Relay};
use crate::Engine;
use crate::head::Head;
use crate::slot::Slot;

const CONTENDED: &str = "another node is working on this thread";
/// Longer than a lease, so that the run of a node which has died is taken over by then.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Nothing has been stored, and the same may be tried again.
pub(crate) fn contended() -> Error {
    Error::new(Code::Unavailable, CONTENDED).hint("try again shortly")
}

pub(crate) fn is_contended(error: &Error) -> bool {
    error.code == Code::Unavailable && error.message == CONTENDED
}

impl Engine {
    pub(crate) fn node(&self) -> Option<&Arc<str>> {
        self.kernel.cluster().map(|cluster| &cluster.membership.id)
    }

    /// Whether `node` is another member.
    pub(crate) async fn is_elsewhere(&self, node: Option<&Arc<str>>) -> Result<bool> {
        match self.kernel.cluster().zip(node).filter(|_| node != self.node()) {
            Some((cluster, node)) => cluster.membership.has(node).await,
            None => Ok(false),
        }
    }
}

impl Slot {
    /// Has `order` obeyed by the node that owns the thread, or else here.
    pub(crate) async fn order<T: DeserializeOwned>(self: &Arc<Self>, order: Order) -> Result<T> {
        let answer = match self.engine.node() {
            Some(_) => Box::pin(self.order_anywhere(order)).await?,
            None => self.obey(order).await?,
        };
        T::deserialize(answer).map_err(|cause| Error::internal("read another node's answer", cause))
    }

    pub(crate) async fn obey_node(self: &Arc<Self>, order: Value) -> Result<Value> {
        let unknown =
            |_| Error::new(Code::Unavailable, "the node that runs this thread is too old for this");
        self.obey(serde_json::from_value(order).map_err(unknown)?).await
    }

    async fn order_anywhere(self: &Arc<Self>, order: Order) -> Result<Value> {
        let (began, mut pause) = (Instant::now(), Duration::from_millis(2));
        loop {
            let mut answer = self.obey(order.clone()).await;
            if answer.as_ref().is_err_and(is_contended)
                && let Some(owner) = self.owner().await?
            {
                answer = self.ask(&owner, &order).await;
            }
            if !answer.as_ref().is_err_and(is_contended) || began.elapsed() > PATIENCE {
                return answer;
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Where that is another node.
    async fn owner(&self) -> Result<Option<Arc<str>>> {
        let head = self.place.documents.get::<Head>(&self.id).await?;
        let node = head.filter(Head::is_in_flight).and_then(|head| head.node);
        Ok(self.engine.is_elsewhere(node.as_ref()).await?.then_some(node).flatten())
    }

    async fn ask(&self, node: &str, order: &Order) -> Result<Value> {
        match self.engine.kernel.ask_runner(node, (&self.place.id, &self.id), json!(order)).await {
            Ok(answer) => answer,
            Err(Unanswered::Lost) if !order.may_be_repeated() => Err(Error::new(
                Code::Unavailable,
                "the node that runs this thread has not answered",
            )
            .hint(
                "it may have done it: look at the thread, or repeat it under an idempotency key",
            )),
            Err(_) => Err(contended()),
        }
    }
}
