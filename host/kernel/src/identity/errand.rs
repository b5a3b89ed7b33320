//! Work that goes on after its request has ended: an agent's run, or a trigger's firing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tenon_store::{Holder, Mandate};
use tenon_types::{AgentName, Digest, Error, ModelName, Result, WorkspaceId};

use super::principal::{Proof, Reach, Source};
use super::tokens;
use crate::snapshot::Snapshot;
use crate::{Kernel, Principal};

/// What holds for the calls of one run, and for those that they make in turn.
#[derive(Clone, Serialize, Deserialize)]
pub struct Errand {
    pub workspace: WorkspaceId,
    /// Its folder stands in for the workspace's.
    pub project: Arc<str>,
    /// Whose sandbox its tools get.
    pub thread: Arc<str>,
    pub agent: AgentName,
    /// The agent's, which whoever may use the agent may thereby ask.
    pub model: ModelName,
    /// How many runs lie above this one.
    pub depth: u32,
    pub consent: Consent,
}

/// A run keeps its approvals itself, since it may wait for them for days.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Consent {
    #[default]
    None,
    /// The call is checked, and then fails with `approval_required` whatever the policy.
    Wanted,
    /// For this version of the plugin.
    Given(Digest),
}

impl Principal {
    /// It never administers anything.
    #[must_use]
    pub fn on(&self, errand: Errand) -> Self {
        Self { errand: Some(Arc::new(errand)), ..self.as_member() }
    }

    /// Marks its work as the effect of an event, which then causes no further work.
    #[must_use]
    pub(crate) fn reacting(self, is_reaction: bool) -> Self {
        Self { is_reaction, ..self }
    }

    pub(crate) fn is_reaction(&self) -> bool {
        self.is_reaction
    }

    pub fn errand(&self) -> Option<&Errand> {
        self.errand.as_deref()
    }
}

impl Kernel {
    /// What lets work go on with the rights of `principal`.
    pub fn mandate(&self, principal: &Principal) -> Mandate {
        self.snapshot.load().mandate(principal)
    }

    /// Its rights are looked up at each use, as anyone's are.
    pub fn resume(&self, mandate: &Mandate) -> Result<Principal> {
        self.snapshot.load().resume(mandate)
    }
}

impl Snapshot {
    /// An API token's work ends with the token. A sign-in, an issuer's token and an end user's are
    /// short-lived, so their work ends only when the person, or the minter, loses the right.
    pub(crate) fn mandate(&self, principal: &Principal) -> Mandate {
        let holder = match principal.source() {
            Source::AdminToken => Holder::Administrator,
            Source::Plugin(workspace) => Holder::Plugin { workspace: workspace.clone() },
            Source::Device { workspace, id, revision } => {
                Holder::Device { workspace: workspace.clone(), id: id.clone(), revision: *revision }
            }
            Source::StoredToken => {
                let sign_in = self.tokens.get(&principal.key()).filter(|it| it.is_sign_in());
                match sign_in.map(|token| token.record.owner.clone()) {
                    Some(Some(person)) => Holder::Person { person, only_in: None },
                    Some(None) => Holder::Administrator,
                    None => Holder::Token { hash: principal.key() },
                }
            }
            Source::Issuer { person, only_in } => {
                Holder::Person { person: person.clone(), only_in: only_in.clone() }
            }
            Source::EndUser { minter, workspace, master_key, tools } => Holder::EndUser {
                minter: *minter,
                workspace: workspace.clone(),
                master_key: master_key.clone(),
                tools: tools.clone(),
            },
        };
        let (actor, member_at_most) = (principal.actor().clone(), principal.member_at_most);
        Mandate { actor, holder, member_at_most, is_reaction: principal.is_reaction }
    }

    pub(crate) fn resume(&self, mandate: &Mandate) -> Result<Principal> {
        let Mandate { actor, holder, member_at_most, is_reaction } = mandate.clone();
        let lasting = |source, tools| {
            let key = Digest::of(&*actor.who);
            Principal::from(Proof { source, actor: actor.clone(), key, tools, expires_at: None })
        };
        let principal = match holder {
            Holder::Administrator => self.administrator.clone(),
            Holder::Plugin { workspace } => lasting(Source::Plugin(workspace), None),
            Holder::Device { workspace, id, revision } => {
                Principal::of_device(&*self.working_device(&workspace, &id, revision)?)?
            }
            Holder::Token { hash } => self.principal(hash).ok_or_else(tokens::revoked)?.clone(),
            Holder::Person { person, .. }
                if !person.name.is_from_issuer() && !self.users.contains_key(&person.name) =>
            {
                return Err(Error::unauthorized(format!("`{}` has been deleted", person.name)));
            }
            Holder::Person { person, only_in } => lasting(Source::Issuer { person, only_in }, None),
            Holder::EndUser { minter, workspace, master_key, tools } => {
                let reach = Some(Reach::of(&tools)?);
                lasting(Source::EndUser { minter, workspace, master_key, tools }, reach)
            }
        };
        principal.check_expiry()?;
        Ok(Principal { member_at_most, is_reaction, ..principal })
    }
}
