//! Who is asking, and what they may do.

use std::sync::Arc;

use tenon_store::TokenRecord;
use tenon_types::text::{excerpt, nearest, shell_word};
use tenon_types::{Code, Digest, Error, Result, Role};

use crate::Kernel;
use crate::snapshot::{Snapshot, Workspace};

/// The holder of a token. Its rights are looked up at each use, so a revocation also reaches
/// connections that are already open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Principal {
    token: Digest,
    member_at_most: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    View,
    Call,
    WriteFiles,
    /// Enable and disable plugins, and make and revoke tokens.
    Manage,
}

impl Action {
    /// The table of rights. A host administrator has them all, in every workspace.
    fn rule(self) -> (Role, &'static str) {
        match self {
            Self::View => (Role::Viewer, "see this workspace"),
            Self::Call => (Role::Member, "call tools"),
            Self::WriteFiles => (Role::Member, "change files"),
            Self::Manage => (Role::Admin, "manage this workspace"),
        }
    }
}

impl Principal {
    pub(crate) fn of(token: Digest) -> Self {
        Self { token, member_at_most: false }
    }

    /// The same holder, with no right to administer anything.
    #[must_use]
    pub fn as_member(self) -> Self {
        Self { member_at_most: true, ..self }
    }
}

impl Kernel {
    pub fn authenticate(&self, token: &str) -> Result<Principal> {
        let principal = Principal::of(Digest::of(token));
        self.snapshot.load().token(principal).map(|_| principal)
    }

    /// For work that the host starts on its operator's order, such as `--watch`.
    pub fn administrator(&self) -> Principal {
        Principal::of(self.snapshot.load().admin_token)
    }

    /// Lets a transport refuse early, before it reads a body or opens a session.
    pub fn authorise(&self, principal: Principal, workspace: &str, action: Action) -> Result<()> {
        self.snapshot.load().authorise(principal, workspace, action).map(drop)
    }

    pub fn authorise_host(&self, principal: Principal, to: &str) -> Result<()> {
        self.snapshot.load().authorise_host(principal, to)
    }
}

impl Snapshot {
    pub(crate) fn authorise(
        &self,
        principal: Principal,
        name: &str,
        action: Action,
    ) -> Result<&Arc<Workspace>> {
        let workspace = self.workspaces.get(name);
        let role = match self.token(principal)? {
            None => Role::Admin,
            Some(token) if workspace.is_some_and(|found| found.record.id == token.workspace) => {
                token.role
            }
            // The same whether or not it exists.
            Some(_) => {
                return Err(Error::forbidden(format!(
                    "this token is not for the workspace `{}`",
                    excerpt(name)
                ))
                .hint("name its own workspace with -w or TENON_WORKSPACE"));
            }
        };
        let role = if principal.member_at_most { role.min(Role::Member) } else { role };
        let workspace = workspace.ok_or_else(|| self.no_workspace(name))?;
        let (needed, to) = action.rule();
        if role < needed {
            let flag = workspace.record.name.flag();
            return Err(Error::forbidden(format!("a {role} token may not {to}")).hint(format!(
                "an administrator can make one that may: `tenon token create --role {needed}{flag}`"
            )));
        }
        Ok(workspace)
    }

    pub(crate) fn authorise_host(&self, principal: Principal, to: &str) -> Result<()> {
        if self.token(principal)?.is_none() && !principal.member_at_most {
            return Ok(());
        }
        Err(Error::forbidden(format!("only the host's administrator may {to}"))
            .hint("use the token in `admin.token` in the host's data folder"))
    }

    /// The workspaces that `principal` may see, by name.
    pub(crate) fn visible_to(
        &self,
        principal: Principal,
    ) -> Result<impl Iterator<Item = &Arc<Workspace>>> {
        let token = self.token(principal)?;
        Ok(self
            .workspaces
            .values()
            .filter(move |found| token.is_none_or(|token| token.workspace == found.record.id)))
    }

    /// `None` for the host's administrator.
    fn token(&self, principal: Principal) -> Result<Option<&TokenRecord>> {
        // These are hashes, so the time that a comparison takes tells nothing of a token.
        if principal.token == self.admin_token {
            return Ok(None);
        }
        let token = self.tokens.get(&principal.token).ok_or_else(|| {
            Error::new(Code::Unauthorized, "the token is unknown to this host, or has been revoked")
                .hint("an administrator can make one with `tenon token create --role member`")
        })?;
        Ok(Some(token))
    }

    pub(crate) fn no_workspace(&self, name: &str) -> Error {
        let name = excerpt(name);
        let hint = match nearest(&name, self.workspaces.keys().map(|known| &**known)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("create it with `tenon workspace create {}`", shell_word(&name)),
        };
        Error::not_found(format!("there is no workspace `{name}`")).hint(hint)
    }
}
