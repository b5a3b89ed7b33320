//! Peers that are connected to other nodes. Each node tells of its own in numbered notices, and whoever
//! finds a number missing asks it for all of them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_types::peer::PeerTool;
use tenon_types::{Digest, Error, Output, Part, Reason, Result, Timestamp, WorkspaceId};
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::Remote;
use super::presence::Visitor;
use super::tools::Toolbox;
use crate::Kernel;
use crate::cluster::{Node, Question, unanswered};

const TOPIC: &str = "presence";
/// The last number is repeated, or the loss of the last notice would go unseen.
const REPEATED_EVERY: Duration = Duration::from_secs(1);
const LONGEST_SURVEY: Duration = Duration::from_secs(5);

/// The number of this node's last notice. Its lock keeps notices in order.
#[derive(Default)]
pub(crate) struct Sightings(Mutex<u64>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    node: Arc<str>,
    number: u64,
    sightings: Vec<Sighting>,
}

#[derive(Serialize, Deserialize)]
struct Sighting {
    peer: Whereabouts,
    /// Absent once it has left.
    stay: Option<Stay>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Whereabouts {
    workspace: WorkspaceId,
    who: String,
    connection: u64,
}

#[derive(Serialize, Deserialize)]
struct Stay {
    keys: [Digest; 2],
    since: Timestamp,
    declared: Vec<PeerTool>,
    lent: Option<PeerTool>,
}

/// It has passed every check on the node that asks.
#[derive(Serialize, Deserialize)]
pub(crate) struct PeerCall {
    peer: Whereabouts,
    is_lent: bool,
    tool: String,
    arguments: Value,
}

struct Proxy {
    kernel: Arc<Kernel>,
    node: Arc<str>,
    peer: Whereabouts,
    is_lent: bool,
}

impl Sighting {
    fn of(workspace: &WorkspaceId, who: &str, visitor: &Visitor) -> Self {
        let (declared, lent) = visitor.toolbox.lock().tools();
        let peer =
            Whereabouts { workspace: workspace.clone(), who: who.into(), connection: visitor.id };
        Self { peer, stay: Some(Stay { keys: visitor.keys, since: visitor.since, declared, lent }) }
    }
}

impl Remote for Proxy {
    fn call(&self, tool: &str, arguments: Value) -> BoxFuture<'static, Result<Output>> {
        let call = PeerCall {
            peer: self.peer.clone(),
            is_lent: self.is_lent,
            tool: tool.into(),
            arguments,
        };
        let (kernel, node) = (self.kernel.clone(), self.node.clone());
        async move {
            let own = kernel.node.as_ref().ok_or_else(has_left)?;
            // Not `unavailable`, which a run would repeat: the peer may have acted.
            let lost = |_| Error::tool_failed(Reason::Error, unanswered(&node).message);
            let (value, parts) =
                own.ask(&node, &Question::CallPeer(call)).await.map_err(lost)??;
            Ok(Output { value, parts })
        }
        .boxed()
    }
}

impl Kernel {
    pub(super) fn report_visitor(
        &self,
        workspace: &WorkspaceId,
        who: &str,
        visitor: &Visitor,
        stays: bool,
    ) {
        let Some(node) = &self.node else { return };
        let mut number = node.sightings.0.lock();
        *number += 1;
        let mut sighting = Sighting::of(workspace, who, visitor);
        sighting.stay.take_if(|_| !stays);
        let report = Report { node: node.id().clone(), number: *number, sightings: vec![sighting] };
        node.cluster.bus.tell(TOPIC, &report);
    }

    /// It may be ahead of its number, which does no harm: a sighting can be heard twice.
    pub(crate) fn all_sightings(&self) -> Option<Report> {
        let node = self.node.as_ref()?;
        let (number, mut sightings) = (*node.sightings.0.lock(), Vec::new());
        for workspace in self.snapshot.load().workspaces.values() {
            let own = workspace.live.fleet.visitors_on(None);
            sightings
                .extend(own.iter().map(|(who, it)| Sighting::of(&workspace.record.id, who, it)));
        }
        Some(Report { node: node.id().clone(), number, sightings })
    }

    pub(crate) async fn call_own_peer(&self, call: PeerCall) -> Result<(Value, Vec<Part>)> {
        let PeerCall { peer, is_lent, tool, arguments } = call;
        self.check_in_touch()?;
        let visitors = self.snapshot.load().still(&peer.workspace)?.live.fleet.visitors(&peer.who);
        let visitor = visitors.iter().find(|it| it.id == peer.connection && it.node.is_none());
        let remote = visitor.and_then(|it| it.toolbox.lock().remote_of(&tool, is_lent));
        let Output { value, parts } = remote.ok_or_else(has_left)?.call(&tool, arguments).await?;
        Ok((value, parts))
    }

    pub(crate) async fn keep_sighting(self: &Arc<Self>, node: &Node) {
        let Ok(mut reports) = node.cluster.bus.listen(TOPIC).await else { return };
        let (mut heard, mut tick) = (HashMap::<Arc<str>, u64>::new(), interval(REPEATED_EVERY));
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(notice) = reports.next() => {
                    if let Some(report) = notice.read().await {
                        self.hear(node, report, &mut heard).await;
                    }
                }
                _ = tick.tick() => {
                    let (number, own) = (node.sightings.0.lock(), node.id().clone());
                    node.cluster.bus.tell(TOPIC, &Report { node: own, number: *number, sightings: Vec::new() });
                    drop(number);
                    let roster = node.cluster.membership.roster.borrow().clone();
                    for (gone, _) in heard.extract_if(|other, _| !roster.has(other)) {
                        self.forget_visitors_on(&gone, &[]);
                    }
                }
            }
        }
    }

    /// Later notices wait meanwhile, and so follow on from the survey.
    async fn hear(
        self: &Arc<Self>,
        node: &Node,
        mut report: Report,
        heard: &mut HashMap<Arc<str>, u64>,
    ) {
        let last = heard.entry(report.node.clone()).or_default();
        if report.number <= *last {
            return;
        }
        if report.number != *last + report.sightings.len() as u64 {
            let surveyed =
                timeout(LONGEST_SURVEY, node.ask(&report.node, &Question::Sightings)).await;
            let Ok(Ok(Ok(Some(all)))) = surveyed else { return };
            report = all;
            self.forget_visitors_on(&report.node, &report.sightings);
        }
        *last = report.number;
        for sighting in report.sightings {
            if let Err(error) = self.note_sighting(&report.node, sighting) {
                tracing::debug!("a peer of the node {} is passed over: {error}", report.node);
            }
        }
    }

    fn note_sighting(
        self: &Arc<Self>,
        node: &Arc<str>,
        Sighting { peer, stay }: Sighting,
    ) -> Result<()> {
        let live = self.snapshot.load().still(&peer.workspace)?.live.clone();
        let Some(Stay { keys, since, declared, lent }) = stay else {
            live.fleet.see_off(&peer.who, peer.connection);
            return Ok(());
        };
        let [of_peer, of_host] = [false, true].map(|is_lent| -> Arc<dyn Remote> {
            Arc::new(Proxy {
                kernel: self.clone(),
                node: node.clone(),
                peer: peer.clone(),
                is_lent,
            })
        });
        let toolbox = Toolbox::of(declared, &of_peer, lent.map(|tool| (tool, of_host)))?.into();
        let (id, node, replaced) = (peer.connection, Some(node.clone()), Default::default());
        live.fleet.see_elsewhere(peer.who, Visitor { id, node, toolbox, keys, since, replaced });
        Ok(())
    }

    fn forget_visitors_on(&self, node: &str, but: &[Sighting]) {
        let staying: std::collections::HashSet<u64> =
            but.iter().map(|it| it.peer.connection).collect();
        for fleet in self.snapshot.load().workspaces.values().map(|it| &it.live.fleet) {
            let gone = fleet
                .visitors_on(Some(node))
                .into_iter()
                .filter(|(_, it)| !staying.contains(&it.id));
            gone.for_each(|(who, visitor)| fleet.see_off(&who, visitor.id));
        }
    }
}

fn has_left() -> Error {
    Error::tool_failed(Reason::Error, "the peer has left, or no longer has this tool")
}
