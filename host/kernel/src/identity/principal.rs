//! What a request has proved about itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::GlobSet;
use tenon_store::{DeviceRecord, Person};
use tenon_types::agent::AGENT_PREFIX;
use tenon_types::service::Callers;
use tenon_types::{Actor, Digest, Error, Result, Timestamp, WorkspaceId};

use super::Errand;
use crate::agents::agent_of_tool;
use crate::patterns::globs;
use crate::policy::MODELS;

/// The holder of a token. Its rights are looked up at each use, so a revocation also reaches
/// connections that are already open.
#[derive(Clone)]
pub struct Principal {
    pub(super) proof: Arc<Proof>,
    pub(super) member_at_most: bool,
    pub(super) is_reaction: bool,
    /// A service acts for someone who has come to its site with no token.
    pub(crate) is_anonymous: bool,
    pub(super) errand: Option<Arc<Errand>>,
}

pub(super) struct Proof {
    pub(super) source: Source,
    pub(super) actor: Actor,
    /// The hash of a stored token. Otherwise, the same for all tokens that give the same rights.
    pub(super) key: Digest,
    /// With these, it reaches nothing but them and its holder's own data.
    pub(super) tools: Option<Reach>,
    pub(super) expires_at: Option<Timestamp>,
}

/// The tools that a token is for.
pub(super) struct Reach {
    patterns: GlobSet,
    as_written: Vec<String>,
}

impl Reach {
    pub(super) fn of(tools: &[String]) -> Result<Self> {
        Ok(Self { patterns: globs(tools)?, as_written: tools.into() })
    }
}

pub(super) enum Source {
    AdminToken,
    StoredToken,
    Issuer {
        person: Person,
        /// Where the token was issued for one workspace's MCP endpoint.
        only_in: Option<String>,
    },
    EndUser {
        minter: Digest,
        workspace: WorkspaceId,
        master_key: String,
        tools: Vec<String>,
    },
    /// A service, at its own events and timers.
    Plugin(WorkspaceId),
    Device {
        workspace: WorkspaceId,
        id: String,
        revision: u64,
    },
}

impl From<Proof> for Principal {
    fn from(proof: Proof) -> Self {
        Self {
            proof: Arc::new(proof),
            member_at_most: false,
            is_reaction: false,
            is_anonymous: false,
            errand: None,
        }
    }
}

impl Principal {
    pub(crate) fn of_admin_token(hash: Digest) -> Self {
        let (source, actor) = (Source::AdminToken, Actor::administrator());
        Proof { source, actor, key: hash, tools: None, expires_at: None }.into()
    }

    /// A member of its workspace. The plugin's grant narrows that.
    pub(crate) fn of_plugin(workspace: &WorkspaceId, name: &str) -> Self {
        let (source, actor) = (Source::Plugin(workspace.clone()), Actor::plugin(name));
        Proof { source, key: Digest::of(&*actor.who), actor, tools: None, expires_at: None }.into()
    }

    pub(crate) fn of_stranger(workspace: &WorkspaceId, service: &str) -> Self {
        Self { is_anonymous: true, ..Self::of_plugin(workspace, service) }
    }

    pub(crate) fn of_device(device: &DeviceRecord) -> Result<Self> {
        let DeviceRecord { workspace, key, terms, revision, .. } = device;
        let agent = terms.agent.iter().map(|agent| [AGENT_PREFIX, agent].concat());
        let tools = Some(Reach::of(&Vec::from_iter(agent.chain(terms.tools.iter().cloned())))?);
        let (id, actor) = (key.id(), Actor::device(&key.id()));
        let source = Source::Device { workspace: workspace.clone(), id, revision: *revision };
        Ok(Proof { source, key: Digest::of(&*actor.who), actor, tools, expires_at: None }.into())
    }

    pub fn is_device(&self) -> bool {
        matches!(self.source(), Source::Device { .. })
    }

    /// Its workspace and its id.
    pub(crate) fn device(&self) -> Option<(&WorkspaceId, &str)> {
        let Source::Device { workspace, id, .. } = self.source() else { return None };
        Some((workspace, id))
    }

    pub(crate) fn is_plugin(&self) -> bool {
        matches!(self.source(), Source::Plugin(_))
    }

    /// The same holder, with no right to administer anything.
    #[must_use]
    pub fn as_member(&self) -> Self {
        Self { member_at_most: true, ..self.clone() }
    }

    /// Stays the same when a short-lived token is replaced by one like it.
    pub fn key(&self) -> Digest {
        self.proof.key
    }

    pub fn actor(&self) -> &Actor {
        &self.proof.actor
    }

    /// Whose projects and threads it has. A token for some tools only does not get its person's.
    pub fn owner(&self) -> String {
        match self.source() {
            Source::StoredToken if self.is_for_tools_only() => {
                format!("token:{}", self.key().short())
            }
            _ => self.actor().who.to_string(),
        }
    }

    pub fn reaches(&self, tool: &str) -> bool {
        let Some(Reach { patterns: tools, .. }) = &self.proof.tools else { return true };
        let is_its_model = |errand: &Errand| tool.strip_prefix(MODELS) == Some(&errand.model);
        tools.is_match(tool)
            || agent_of_tool(tool).is_some_and(|it| tools.is_match([AGENT_PREFIX, it].concat()))
            || self.errand().is_some_and(|errand| self.is_device() || is_its_model(errand))
    }

    /// Whoever has given a device its agent has thereby given its runs that agent's tools.
    pub(crate) fn reaches_in_a_run(&self, tool: &str) -> bool {
        self.is_device() || self.reaches(tool)
    }

    /// Whoever writes `notes_*` thinks of the tools, and not of the methods that only people get.
    pub(crate) fn reaches_method(&self, tool: &str, callers: &BTreeSet<Callers>) -> bool {
        match &self.proof.tools {
            _ if self.is_device() && callers.contains(&Callers::Device) => true,
            Some(reach) if !callers.contains(&Callers::Agent) => {
                reach.as_written.iter().any(|name| name == tool)
            }
            _ => self.reaches(tool),
        }
    }

    pub fn is_for_tools_only(&self) -> bool {
        self.proof.tools.is_some()
    }

    pub(super) fn source(&self) -> &Source {
        &self.proof.source
    }

    pub(crate) fn expires_at(&self) -> Option<Timestamp> {
        self.proof.expires_at
    }

    pub(super) fn check_expiry(&self) -> Result<()> {
        match self.proof.expires_at.filter(|end| end.has_passed()) {
            Some(end) => {
                Err(Error::unauthorized(format!("the token expired at {}", end.to_the_second()))
                    .hint("get a new one where this one came from"))
            }
            None => Ok(()),
        }
    }
}
