//! People, and their roles.

use std::collections::BTreeMap;
use std::sync::Arc;

use tenon_store::UserRecord;
use tenon_types::text::{nearest, shell_word};
use tenon_types::view::{GroupSummary, People, UserChange, UserStatus, UserSummary};
use tenon_types::{Error, Member, Result, Role, UserName, WorkspaceName};

use crate::change::Change;
use crate::snapshot::Snapshot;
use crate::{Action, Kernel, Principal, now};

const MOST_USERS: usize = 100_000;
const MOST_MEMBERS: usize = 10_000;

impl Kernel {
    /// An admin of a workspace sees those who have a role there.
    pub fn people(&self, principal: &Principal) -> Result<People> {
        let snapshot = self.snapshot.load();
        snapshot.authorise_somewhere(principal, Action::Manage)?;
        let mut roles: BTreeMap<Member, BTreeMap<WorkspaceName, Role>> = BTreeMap::new();
        if snapshot.authorise_host(principal, Action::ManageUsers).is_ok() {
            roles.extend(snapshot.users.keys().map(|name| (Member::User(name.clone()), [].into())));
        }
        for (workspace, _) in snapshot.roles_of(principal)?.filter(|(_, role)| *role == Role::Admin)
        {
            for (member, role) in &workspace.record.members {
                roles
                    .entry(member.clone())
                    .or_default()
                    .insert(workspace.record.name.clone(), *role);
            }
        }
        let mut people = People::default();
        for (member, roles) in roles {
            match member {
                Member::Group(name) => people.groups.push(GroupSummary { name, roles }),
                Member::User(name) => {
                    let user = snapshot.user(&name)?;
                    let (status, host_admin) = (status(&user), user.host_admin);
                    people.users.push(UserSummary { name, status, host_admin, roles });
                }
            }
        }
        Ok(people)
    }

    pub async fn change_user(
        self: &Arc<Self>,
        principal: &Principal,
        name: &UserName,
        wanted: UserChange,
    ) -> Result<()> {
        self.authorise_host(principal, Action::ManageUsers)?;
        let mut change = self.begin_now(principal.actor()).await?;
        change.next.user(name)?;
        change.change_user(name, &wanted)?;
        change.commit().await.map(drop)
    }

    /// Their name stays in the records, which a later user of that name would see as their own.
    pub async fn remove_user(
        self: &Arc<Self>,
        principal: &Principal,
        name: &UserName,
    ) -> Result<()> {
        self.authorise_host(principal, Action::ManageUsers)?;
        let mut change = self.begin_now(principal.actor()).await?;
        let user = change.next.user(name)?;
        for (workspace, found) in &self.snapshot.load_full().workspaces {
            change.set_role(workspace, Member::User(name.clone()), None)?;
            change.writes.push(self.farewell(&found.record.id, name)?);
            self.remove_devices_of(&mut change, found, name).await?;
            if found.approvals.values().any(|approval| *approval.who == **name) {
                change.drop_approvals(workspace, |approval| *approval.who == **name)?;
            }
        }
        change.drop_tokens(|token| token.is_owned_by(name));
        change.drop_values_of(name)?;
        change.pause_triggers_of(name)?;
        change.writes.push(user.delete());
        Arc::make_mut(&mut change.next.users).remove(name);
        change.narrowed.push(None);
        change.note("user.remove", name);
        change.commit().await.map(drop)
    }

    /// `None` takes the role away.
    pub async fn set_role(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        member: Member,
        role: Option<Role>,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        if let Member::User(name) = &member {
            // Its hint would name people of other workspaces.
            let sees_all = change.next.authorise_host(principal, Action::ManageUsers).is_ok();
            change.next.user(name).map_err(|error| {
                if sees_all { error } else { error.hint("a host administrator can invite them") }
            })?;
        }
        change.set_role(&workspace, member, role)?;
        change.commit().await.map(drop)
    }
}

fn status(user: &UserRecord) -> UserStatus {
    match user.invitation {
        _ if user.disabled => UserStatus::Disabled,
        _ if user.password.is_some() || user.name.is_from_issuer() => UserStatus::Active,
        Some((_, end)) if !end.has_passed() => UserStatus::Invited,
        _ => UserStatus::NoPassword,
    }
}

fn newcomer(name: &UserName) -> UserRecord {
    UserRecord {
        name: name.clone(),
        password: None,
        invitation: None,
        host_admin: false,
        disabled: false,
        created_at: now(),
    }
}

impl Snapshot {
    /// Someone whom the issuer vouches for needs no record to be known.
    pub(super) fn user(&self, name: &UserName) -> Result<UserRecord> {
        let stored = self.users.get(name).map(|user| UserRecord::clone(user));
        stored.or_else(|| name.is_from_issuer().then(|| newcomer(name))).ok_or_else(|| {
            let hint = match nearest(name, self.users.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => {
                    format!("a host administrator can run `tenon user invite {}`", shell_word(name))
                }
            };
            Error::not_found(format!("there is no user `{name}`")).hint(hint)
        })
    }
}

impl Change {
    pub(super) fn put_user(&mut self, user: UserRecord) {
        self.writes.push(user.save());
        Arc::make_mut(&mut self.next.users).insert(user.name.clone(), Arc::new(user));
    }

    /// Adds the user, with no password, if there is none of that name.
    pub(crate) fn change_user(&mut self, name: &UserName, wanted: &UserChange) -> Result<()> {
        let stored = self.next.users.get(name).cloned();
        if stored.is_none() && self.next.users.len() >= MOST_USERS {
            return Err(Error::conflict(format!("a host may have at most {MOST_USERS} users")));
        }
        let before = stored.as_deref().cloned().unwrap_or_else(|| newcomer(name));
        let mut user = before.clone();
        user.host_admin = wanted.host_admin.unwrap_or(user.host_admin);
        user.disabled = wanted.disabled.unwrap_or(user.disabled);
        let noted = self.notes.len();
        if stored.is_none() {
            self.note("user.create", name);
        }
        if user.host_admin != before.host_admin {
            self.note(if user.host_admin { "user.promote" } else { "user.demote" }, name);
            self.narrowed.push(None);
        }
        if user.disabled != before.disabled {
            self.note(if user.disabled { "user.disable" } else { "user.enable" }, name);
            self.narrowed.push(None);
        }
        if user.disabled {
            user.invitation = None;
            self.drop_tokens(|token| token.is_owned_by(name));
            self.drop_values_of(name)?;
            self.pause_triggers_of(name)?;
        }
        if self.notes.len() > noted {
            self.put_user(user);
        }
        Ok(())
    }

    pub(crate) fn set_role(
        &mut self,
        workspace: &WorkspaceName,
        member: Member,
        role: Option<Role>,
    ) -> Result<()> {
        let members = &self.workspace(workspace)?.record.members;
        let before = members.get(&member).copied();
        if before == role {
            return Ok(());
        }
        if before.is_none() && members.len() >= MOST_MEMBERS {
            return Err(Error::conflict(format!(
                "a workspace may have at most {MOST_MEMBERS} members"
            )));
        }
        let workspace = self.edit_record(workspace, |record| match role {
            Some(role) => record.members.insert(member.clone(), role),
            None => record.members.remove(&member),
        })?;
        self.narrowed.push(Some(workspace.record.id.clone()));
        let action = if role.is_some() { "role.set" } else { "role.remove" };
        self.note(action, member).within(&workspace).between(before, role);
        Ok(())
    }
}
