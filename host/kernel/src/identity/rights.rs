//! The one table of rights, and the role that a principal has now.

use std::sync::Arc;

use tenon_store::Person;
use tenon_types::text::{excerpt, shell_word};
use tenon_types::{Error, Member, Result, Role, WorkspaceId};

use super::principal::Source;
use super::tokens;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Kernel, Principal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    ListTools,
    ReadOwnRecords,
    Call,
    KeepOwnSecrets,
    View,
    KeepOwnTokens,
    WriteFiles,
    ReadThreads,
    Chat,
    EditAgents,
    KeepProjects,
    KeepTriggers,
    UseSandboxes,
    KeepDevices,
    Manage,
    Approve,
    ReadRecords,
    ManagePlugins,
    ManageWorkspaces,
    ManageUsers,
    SetQuotas,
    GrantPrivileged,
    ReadHostRecords,
    RotateKey,
    ApplyPlans,
    BackUp,
}

enum Needs {
    /// Also with a token that is for some tools only.
    AnyToken(Role),
    Role(Role),
    HostAdmin,
}

impl Action {
    /// A host administrator is also an admin of every workspace.
    fn rule(self) -> (Needs, &'static str) {
        use Role::{Admin, Member, Viewer};
        match self {
            Self::ListTools => (Needs::AnyToken(Viewer), "list tools"),
            Self::ReadOwnRecords => (Needs::AnyToken(Viewer), "see their own calls"),
            Self::Call => (Needs::AnyToken(Member), "call tools"),
            Self::KeepOwnSecrets => (Needs::AnyToken(Member), "use secrets"),
            Self::View => (Needs::Role(Viewer), "see this workspace's files and set-up"),
            Self::KeepOwnTokens => (Needs::Role(Viewer), "manage tokens"),
            Self::WriteFiles => (Needs::Role(Member), "change files"),
            Self::ReadThreads => (Needs::AnyToken(Viewer), "read threads"),
            Self::Chat => (Needs::AnyToken(Member), "talk to agents"),
            Self::EditAgents => (Needs::Role(Member), "create and edit agents"),
            Self::KeepProjects => (Needs::Role(Member), "create and share projects"),
            Self::KeepTriggers => (Needs::Role(Member), "use triggers"),
            Self::UseSandboxes => (Needs::Role(Member), "use sandboxes"),
            Self::KeepDevices => (Needs::Role(Member), "manage devices"),
            Self::Manage => (Needs::Role(Admin), "manage this workspace"),
            Self::Approve => (Needs::Role(Admin), "decide approvals"),
            Self::ReadRecords => (Needs::Role(Admin), "read this workspace's records"),
            Self::ManagePlugins => (Needs::HostAdmin, "install, roll back and remove plugins"),
            Self::ManageWorkspaces => (Needs::HostAdmin, "create and delete workspaces"),
            Self::ManageUsers => (Needs::HostAdmin, "manage users"),
            Self::SetQuotas => (Needs::HostAdmin, "set quotas"),
            Self::GrantPrivileged => {
                (Needs::HostAdmin, "grant host folders, private addresses and commands")
            }
            Self::ReadHostRecords => (Needs::HostAdmin, "read the host's metrics and audit log"),
            Self::BackUp => (Needs::HostAdmin, "take a backup"),
            Self::RotateKey => (Needs::HostAdmin, "rotate the master key"),
            Self::ApplyPlans => (Needs::HostAdmin, "apply and export the host's set-up"),
        }
    }
}

/// What a principal is, on the host and in one workspace.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub(crate) is_host_admin: bool,
    pub(crate) role: Option<Role>,
}

impl Standing {
    const HOST_ADMIN: Self = Self { is_host_admin: true, role: Some(Role::Admin) };

    fn of(role: Option<Role>) -> Self {
        Self { is_host_admin: false, role }
    }

    pub(crate) fn check(
        self,
        principal: &Principal,
        workspace: Option<&Workspace>,
        action: Action,
    ) -> Result<()> {
        let (needed, to) = match action.rule() {
            (Needs::HostAdmin, _) if self.is_host_admin => return Ok(()),
            (Needs::HostAdmin, to) => {
                return Err(Error::forbidden(format!("only a host administrator may {to}"))
                    .hint("ask one, or use the token in `admin.token` in the host's data folder"));
            }
            (Needs::Role(_), to) if principal.is_device() => {
                return Err(Error::forbidden(format!("a device may not {to}")));
            }
            (Needs::Role(_), to) if principal.is_for_tools_only() => {
                return Err(Error::forbidden(format!("a token for some tools only may not {to}")));
            }
            (Needs::AnyToken(needed) | Needs::Role(needed), to) => (needed, to),
        };
        if self.role >= Some(needed) {
            return Ok(());
        }
        let holder = self.role.map_or("someone with no role".into(), |role| format!("a {role}"));
        let flag = workspace.map(|it| it.record.name.flag()).unwrap_or_default();
        Err(Error::forbidden(format!("{holder} may not {to}")).hint(format!(
            "that needs the role {needed}, from `tenon user role NAME {needed}{flag}` \
             or `tenon token create --role {needed}{flag}`"
        )))
    }
}

impl Kernel {
    /// Lets a transport refuse early, before it reads a body or opens a session.
    pub fn authorise(&self, principal: &Principal, workspace: &str, action: Action) -> Result<()> {
        self.snapshot.load().authorise(principal, workspace, action).map(drop)
    }

    /// It does not look at the clock, so it holds for a token that has only to be renewed.
    pub fn has_role(&self, principal: &Principal, workspace: &str) -> bool {
        let snapshot = self.snapshot.load();
        let Some(workspace) = snapshot.workspaces.get(workspace) else { return false };
        snapshot.standing(principal, Some(&**workspace)).is_ok_and(|it| it.role.is_some())
    }

    pub fn authorise_host(&self, principal: &Principal, action: Action) -> Result<()> {
        self.snapshot.load().authorise_host(principal, action)
    }
}

impl Snapshot {
    pub(crate) fn authorise(
        &self,
        principal: &Principal,
        name: &str,
        action: Action,
    ) -> Result<&Arc<Workspace>> {
        let (workspace, standing) = self.enter(principal, name)?;
        standing.check(principal, Some(workspace), action).map(|()| workspace)
    }

    pub(crate) fn authorise_host(&self, principal: &Principal, action: Action) -> Result<()> {
        principal.check_expiry()?;
        self.standing(principal, None)?.check(principal, None, action)
    }

    /// For what belongs to no workspace, and is open to those who may do `action` in any.
    pub(crate) fn authorise_somewhere(&self, principal: &Principal, action: Action) -> Result<()> {
        let best = self.roles_of(principal)?.map(|(_, role)| role).max();
        Standing::of(best).check(principal, None, action)
    }

    /// The workspace `name`, if `principal` has any role in it.
    pub(crate) fn enter(
        &self,
        principal: &Principal,
        name: &str,
    ) -> Result<(&Arc<Workspace>, Standing)> {
        principal.check_expiry()?;
        let workspace = self.workspaces.get(name);
        let standing = self.standing(principal, workspace.map(|found| &**found))?;
        match standing.role {
            Some(_) => Ok((workspace.map_or_else(|| self.workspace(name), Ok)?, standing)),
            // The same whether or not it exists.
            None => Err(stranger(principal, &excerpt(name))),
        }
    }

    /// The workspaces where `principal` has a role, by name.
    pub(crate) fn roles_of(
        &self,
        principal: &Principal,
    ) -> Result<impl Iterator<Item = (&Arc<Workspace>, Role)>> {
        principal.check_expiry()?;
        self.standing(principal, None)?;
        Ok(self.workspaces.values().filter_map(move |workspace| {
            Some((workspace, self.standing(principal, Some(workspace)).ok()?.role?))
        }))
    }

    /// Fails once the token is revoked or its person disabled. It does not look at the clock.
    pub(crate) fn standing(
        &self,
        principal: &Principal,
        workspace: Option<&Workspace>,
    ) -> Result<Standing> {
        let is_here =
            |id: &WorkspaceId| workspace.is_some_and(|workspace| workspace.record.id == *id);
        let standing = match principal.source() {
            Source::AdminToken => Standing::HOST_ADMIN,
            Source::StoredToken => {
                let token = &self.tokens.get(&principal.key()).ok_or_else(tokens::revoked)?.record;
                let owner = token.owner.as_ref().map(|it| self.standing_of(it, workspace));
                match (&token.workspace, owner.transpose()?) {
                    (None, Some(owner)) => owner,
                    (None, None) if token.administrator == Some(self.administrator.key()) => {
                        Standing::HOST_ADMIN
                    }
                    (None, None) => return Err(tokens::revoked()),
                    (Some(id), None) if is_here(id) => Standing::of(Some(token.role)),
                    (Some(id), Some(owner)) if is_here(id) => {
                        Standing::of(owner.role.min(Some(token.role)))
                    }
                    _ => Standing::of(None),
                }
            }
            Source::Issuer { person, only_in } => {
                let standing = self.standing_of(person, workspace)?;
                let is_meant = |name: &str| workspace.is_some_and(|it| *it.record.name == *name);
                match only_in.as_deref() {
                    Some(name) => Standing::of(
                        standing.role.min(Some(Role::Member)).filter(|_| is_meant(name)),
                    ),
                    None => standing,
                }
            }
            Source::Plugin(id) => Standing::of(is_here(id).then_some(Role::Member)),
            Source::Device { workspace: place, id, revision } => {
                self.working_device(place, id, *revision)?;
                Standing::of(is_here(place).then_some(Role::Member))
            }
            Source::EndUser { minter, workspace: id, master_key, .. } => {
                let minter = self.principal(*minter).filter(|_| master_key == self.keys.id());
                let minter = minter.ok_or_else(tokens::revoked)?;
                let may_mint = self.standing(minter, workspace)?.role == Some(Role::Admin);
                Standing::of((may_mint && is_here(id)).then_some(Role::Member))
            }
        };
        Ok(match principal.member_at_most {
            _ if principal.errand().is_some_and(|it| !is_here(&it.workspace)) => Standing::of(None),
            true => Standing::of(standing.role.min(Some(Role::Member))),
            false => standing,
        })
    }

    pub(super) fn standing_of(
        &self,
        person: &Person,
        workspace: Option<&Workspace>,
    ) -> Result<Standing> {
        let Person { name, groups } = person;
        let user = self.users.get(name);
        if user.is_some_and(|user| user.disabled) {
            return Err(Error::unauthorized(format!("the user `{name}` is disabled")));
        }
        if user.is_some_and(|user| user.host_admin)
            || groups.iter().any(|group| self.admin_groups.contains(group))
        {
            return Ok(Standing::HOST_ADMIN);
        }
        let names = groups.iter().cloned().map(Member::Group).chain([Member::User(name.clone())]);
        let role =
            |it: &Workspace| names.filter_map(|name| it.record.members.get(&name).copied()).max();
        Ok(Standing::of(workspace.and_then(role)))
    }
}

fn stranger(principal: &Principal, workspace: &str) -> Error {
    let who = &principal.actor().who;
    match (principal.source(), &principal.actor().token) {
        (Source::Issuer { only_in: None, .. }, _) | (Source::StoredToken, None) => {
            Error::forbidden(format!("`{who}` has no role in the workspace `{workspace}`")).hint(
                format!(
                    "name another with -w, or have an admin run `tenon user role {} member -w {}`",
                    shell_word(who),
                    shell_word(workspace)
                ),
            )
        }
        _ => Error::forbidden(format!("this token has no role in the workspace `{workspace}`"))
            .hint("name its own workspace with -w or TENON_WORKSPACE"),
    }
}
