//! What nodes tell and ask each other. Nodes of two releases exchange these types.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_store::{DEPOT_NEWS, DepotRecord, Inquiry, Unanswered};
use tenon_types::view::NodeState;
use tenon_types::{Code, Concealed, Digest, Error, Result, WorkspaceId};
use tokio::time::{Instant, sleep, timeout};

use super::Node;
use crate::Kernel;
use crate::devices::PeerCall;
use crate::sandboxes::Unwanted;
use crate::stored_file::package_in;

const NOTICES: &str = "notices";
/// Longer than a lease, so that a node which has died is gone by then.
const UNREACHABLE_FOR: Duration = Duration::from_secs(15);
const USUAL_PATIENCE: Duration = Duration::from_secs(45);

/// Whoever misses one finds out by itself, a little later.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Notice {
    Roster,
    JobsAreDue,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Question {
    CatchUp,
    Compile(Digest),
    /// Keep calls away from this data for as long as the claim of the turn has this token.
    Shut {
        depot: DepotRecord,
        turn: String,
    },
    NoteRemovals(WorkspaceId),
    StopSandboxes(WorkspaceId, Unwanted),
    Thread {
        workspace: WorkspaceId,
        thread: String,
        order: Value,
    },
    Sightings,
    Pairings(WorkspaceId),
    CallPeer(PeerCall),
    /// Here and in the next, only the node that has made the link answers with anything.
    SignIn(Concealed),
    FinishConnecting {
        state: String,
        code: String,
    },
}

impl Node {
    pub(crate) fn tell(&self, notice: &Notice) {
        self.cluster.bus.tell(NOTICES, notice);
    }

    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        node: &str,
        question: &Question,
    ) -> Result<Result<T>, Unanswered> {
        self.ask_within(USUAL_PATIENCE, node, question).await
    }

    /// Succeeds once each other node has either succeeded or left.
    pub(crate) async fn ask_all(&self, question: &Question) -> Result<()> {
        self.ask_all_within(USUAL_PATIENCE, question).await
    }

    pub(crate) async fn ask_all_within(
        &self,
        patience: Duration,
        question: &Question,
    ) -> Result<()> {
        self.answers::<()>(patience, question).try_collect::<Vec<_>>().await.map(drop)
    }

    /// The first answer that is not `null`.
    pub(crate) async fn ask_around<T: DeserializeOwned + Send>(
        &self,
        question: &Question,
    ) -> Result<Option<T>> {
        let (mut answers, mut outcome) =
            (self.answers::<Option<T>>(USUAL_PATIENCE, question), Ok(None));
        while let Some(answer) = answers.next().await {
            match answer.map(Option::flatten) {
                Ok(None) => {}
                Err(error) if error.code == Code::Unavailable => outcome = Err(error),
                decided => return decided,
            }
        }
        outcome
    }

    /// One for each other node. That of one which leaves is `None`.
    pub(crate) fn answers<'a, T: DeserializeOwned + Send + 'a>(
        &'a self,
        patience: Duration,
        question: &'a Question,
    ) -> BoxStream<'a, Result<Option<T>>> {
        let (membership, began) = (&self.cluster.membership, Instant::now());
        let answer_of = |node: String| async move {
            loop {
                match self.ask_within(patience, &node, question).await {
                    Ok(answer) => return answer.map(Some),
                    Err(_) if !membership.has(&node).await? => return Ok(None),
                    Err(Unanswered::NotSent) if began.elapsed() < UNREACHABLE_FOR.min(patience) => {
                        sleep(Duration::from_millis(100)).await;
                    }
                    Err(_) => return Err(unanswered(&node)),
                }
            }
        };
        // One that is starting has yet to load anything.
        let roster = membership.roster.borrow();
        let others =
            roster.0.iter().filter(|it| it.state != NodeState::Starting && *it.id != **self.id());
        others.map(|it| answer_of(it.id.clone())).collect::<FuturesUnordered<_>>().boxed()
    }

    async fn ask_within<T: DeserializeOwned>(
        &self,
        patience: Duration,
        node: &str,
        question: &Question,
    ) -> Result<Result<T>, Unanswered> {
        let topic = topic_of(node);
        tokio::select! {
            answer = timeout(patience, self.cluster.bus.ask(&topic, question)) => answer.unwrap_or(Err(Unanswered::Lost)),
            () = self.cluster.membership.until_gone(node) => Err(Unanswered::Lost),
        }
    }
}

impl Kernel {
    /// Has the [`Runner`](crate::Runner) of `node` obey `order`.
    pub async fn ask_runner(
        &self,
        node: &str,
        (workspace, thread): (&WorkspaceId, &str),
        order: Value,
    ) -> Result<Result<Value>, Unanswered> {
        let question =
            Question::Thread { workspace: workspace.clone(), thread: thread.into(), order };
        self.node.as_ref().ok_or(Unanswered::NotSent)?.ask(node, &question).await
    }

    pub(super) async fn keep_listening(self: &Arc<Self>, node: &Node) {
        let bus = &node.cluster.bus;
        let (Ok(mut questions), Ok(mut notices), Ok(mut depots)) = (
            bus.listen(&topic_of(node.id())).await,
            bus.listen(NOTICES).await,
            bus.listen(DEPOT_NEWS).await,
        ) else {
            return;
        };
        let answer = async {
            while let Some(inquiry) = questions.next().await {
                tokio::spawn(self.clone().attend_to(inquiry));
            }
        };
        let heed = async {
            while let Some(notice) = notices.next().await {
                match notice.read().await {
                    Some(Notice::Roster) => drop(node.cluster.membership.renew().await),
                    Some(Notice::JobsAreDue) => self.new_jobs.notify_one(),
                    None => {}
                }
            }
        };
        let touch = async {
            while let Some(notice) = depots.next().await {
                notice.read::<String>().await.inspect(|id| self.store.touch_depots(Some(id)));
            }
        };
        tokio::join!(answer, heed, touch);
    }

    async fn attend_to(self: Arc<Self>, inquiry: Inquiry) {
        let answer = match inquiry.read().await {
            Some(question) => self.answer(question).boxed().await,
            None => {
                Err(Error::new(Code::Unavailable, "another node runs a release too old for this"))
            }
        };
        inquiry.answer(&answer).await;
    }

    async fn answer(self: &Arc<Self>, question: Question) -> Result<Value> {
        Ok(match question {
            Question::CatchUp => json!(self.catch_up().await?),
            Question::Compile(digest) => json!(self.compile_stored(digest).await?),
            Question::Shut { depot, turn } => json!(self.keep_shut(depot, turn).await),
            Question::NoteRemovals(workspace) => json!(self.note_removals(&workspace).await?),
            Question::StopSandboxes(workspace, which) => {
                json!(self.stop_own_sandboxes(&workspace, &which).await)
            }
            Question::Thread { workspace, thread, order } => {
                self.check_in_touch()?;
                self.runner()?.obey(&workspace, &thread, order).await?
            }
            Question::Sightings => json!(self.all_sightings()),
            Question::Pairings(workspace) => json!(self.own_pairings(&workspace)?),
            Question::CallPeer(call) => json!(self.call_own_peer(call).await?),
            Question::SignIn(code) => json!(self.sign_in_by_own_link(&code).await?),
            Question::FinishConnecting { state, code } => {
                json!(self.finish_own_connecting(&state, &code).await?)
            }
        })
    }

    async fn compile_stored(&self, digest: Digest) -> Result<()> {
        if !self.runtime.is_compiled(digest) {
            let package = package_in(&self.store.blobs(), digest).await?;
            self.check_trusted(package.digest, package.signer())?;
            self.runtime.compile(&package).await?;
        }
        Ok(())
    }
}

pub(crate) fn unanswered(node: &str) -> Error {
    Error::new(Code::Unavailable, format!("the node {node} has not answered"))
        .hint("try again; if it lasts, check that node and NATS")
}

fn topic_of(node: &str) -> String {
    format!("node.{node}")
}
