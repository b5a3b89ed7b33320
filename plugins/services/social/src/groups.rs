//! Groups. Each has exactly one owner, who stays until they have handed it over.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, conflict, ensure, forbidden};
use tenon_plugin_service::{Collection, Transaction, method, new_id, transaction, words};

use crate::party::{LONGEST_NAME, PARTIES, Party, pick};

pub(crate) const GROUPS: Collection<Group> = Collection::new("groups");
const MOST_MEMBERS: usize = 50;
/// Of one party.
const MOST_GROUPS: usize = 50;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Group {
    pub(crate) id: String,
    pub(crate) name: String,
    /// By their ids.
    pub(crate) members: BTreeMap<String, Member>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Member {
    name: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Role {
    Member,
    Admin,
    Owner,
}

/// Lists your groups, with their members.
#[method(read_only)]
fn groups() -> Result<Vec<Group>> {
    all_of(&PARTIES.get(&tenon_plugin_service::caller().id)?.unwrap_or_default())
}

/// Makes a group that you own.
#[method]
fn create_group(name: String) -> Result<Group> {
    let (id, name) = (format!("group:{}", new_id()), words::label("a name", &name, LONGEST_NAME)?);
    transaction(|tx| {
        let (me, mut group) = (
            Party::of_caller(tx)?,
            Group { id: id.clone(), name: name.clone(), members: BTreeMap::new() },
        );
        group.admit(tx, me, Role::Owner)?;
        tx.put(GROUPS, &id, &group).map(|()| group)
    })
}

/// Adds a friend of yours to a group that you own or administer.
#[method(idempotent)]
fn add_member(group: String, contact: String) -> Result<Group> {
    change(&group, |tx, me, group| {
        ensure!(
            group.role_of(&me.id) >= Some(Role::Admin),
            forbidden!("only the group's owner and admins may add members")
        );
        let id = me.find(&contact)?;
        ensure!(me.is_friend_of(&id), forbidden!("only a friend of yours can be added"));
        let friend = Party::read(tx, &id)?;
        if group.members.contains_key(&id) { Ok(()) } else { group.admit(tx, friend, Role::Member) }
    })
}

/// For the owner. Making another the owner makes you an admin.
#[method(idempotent)]
fn set_role(group: String, member: String, role: Role) -> Result<Group> {
    change(&group, |_, me, group| {
        ensure!(
            group.role_of(&me.id) == Some(Role::Owner),
            forbidden!("only the group's owner may give roles")
        );
        let id = group.find(&member)?;
        ensure!(
            id != me.id || role == Role::Owner,
            forbidden!("a group needs its owner: make another the owner")
        );
        if role == Role::Owner {
            group.members.entry(me.id.clone()).and_modify(|it| it.role = Role::Admin);
        }
        group.members.entry(id).and_modify(|it| it.role = role);
        Ok(())
    })
}

/// Removes someone of a lower role than yours, or yourself.
#[method]
fn remove_member(
    group: String,
    /// Absent, you.
    member: Option<String>,
) -> Result<Group> {
    change(&group, |tx, me, group| {
        let id = group.find(member.as_deref().unwrap_or(&me.id))?;
        let [own, theirs] = [&me.id, &id].map(|it| group.role_of(it));
        ensure!(
            theirs != Some(Role::Owner),
            forbidden!("the owner cannot be removed, but can hand the group over or delete it")
        );
        ensure!(
            id == me.id || own > theirs,
            forbidden!("you may remove only those of a lower role")
        );
        group.dismiss(tx, &id)
    })
}

/// For the owner. Messages that have been sent stay.
#[method]
fn delete_group(group: String) -> Result<Group> {
    change(&group, |tx, me, group| {
        ensure!(
            group.role_of(&me.id) == Some(Role::Owner),
            forbidden!("only the group's owner may delete it")
        );
        Vec::from_iter(group.members.keys().cloned())
            .iter()
            .try_for_each(|id| group.dismiss(tx, id))
    })
}

/// The highest who is left takes over a group that it has owned.
pub(crate) fn leave_all(id: &str) -> Result<()> {
    transaction(|tx| {
        for key in Party::read(tx, id)?.groups {
            let Some(mut group) = tx.get(GROUPS, &key)? else { continue };
            group.dismiss(tx, id)?;
            group
                .members
                .values_mut()
                .max_by_key(|it| it.role)
                .into_iter()
                .for_each(|it| it.role = Role::Owner);
            group.save(tx)?;
        }
        Ok(())
    })
}

/// The id and the name of someone else in a group of `me`'s.
pub(crate) fn fellow(me: &Party, given: &str) -> Result<Option<(String, String)>> {
    let members =
        all_of(me)?.into_iter().flat_map(|group| group.members).filter(|(id, _)| *id != me.id);
    let mut names = BTreeMap::from_iter(members.map(|(id, member)| (id, member.name)));
    Ok(pick("member", given, names.iter()).ok().and_then(|id| names.remove_entry(&id)))
}

pub(crate) fn all_of(party: &Party) -> Result<Vec<Group>> {
    Ok(GROUPS
        .get_many(&Vec::from_iter(party.groups.iter().cloned()))?
        .into_iter()
        .flatten()
        .collect())
}

fn change(
    given: &str,
    edit: impl Fn(&mut Transaction, &Party, &mut Group) -> Result<()>,
) -> Result<Group> {
    transaction(|tx| {
        let me = Party::of_caller(tx)?;
        let id = pick("group", given, all_of(&me)?.iter().map(|it| (&it.id, &it.name)))?;
        let mut group =
            tx.get(GROUPS, &id)?.ok_or_else(|| conflict!("the group has been deleted"))?;
        edit(tx, &me, &mut group)?;
        group.save(tx).map(|()| group)
    })
}

impl Group {
    fn role_of(&self, id: &str) -> Option<Role> {
        self.members.get(id).map(|member| member.role)
    }

    fn find(&self, given: &str) -> Result<String> {
        pick("fellow member", given, self.members.iter().map(|(id, it)| (id, &it.name)))
    }

    fn admit(&mut self, tx: &mut Transaction, mut party: Party, role: Role) -> Result<()> {
        ensure!(
            self.members.len() < MOST_MEMBERS,
            conflict!("a group may have {MOST_MEMBERS} members")
        );
        ensure!(
            party.groups.len() < MOST_GROUPS,
            conflict!("`{}` is in {MOST_GROUPS} groups, which is the most", party.name)
        );
        party.groups.insert(self.id.clone());
        self.members.insert(party.id.clone(), Member { name: party.name.clone(), role });
        party.save(tx)
    }

    fn dismiss(&mut self, tx: &mut Transaction, id: &str) -> Result<()> {
        let mut party = Party::read(tx, id)?;
        party.groups.remove(&self.id);
        self.members.remove(id);
        party.save(tx)
    }

    fn save(&self, tx: &mut Transaction) -> Result<()> {
        if self.members.is_empty() {
            tx.delete(GROUPS, &self.id);
            return Ok(());
        }
        tx.put(GROUPS, &self.id, self)
    }
}
