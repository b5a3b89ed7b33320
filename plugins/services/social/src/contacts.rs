//! A party's own list: friends, those whom it has blocked, and entries that are only notes.

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, ensure, invalid};
use tenon_plugin_service::{Transaction, caller, method, new_id, transaction, words};

use crate::groups;
use crate::party::{Contact, LONGEST_NAME, PARTIES, Party};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    id: String,
    name: String,
    note: String,
    /// Only a friend can be sent a message.
    friend: bool,
    blocked: bool,
}

impl Listed {
    pub(crate) fn of(id: &str, contact: &Contact) -> Self {
        let Contact { name, note, friend, blocked } = contact.clone();
        Self { id: id.into(), name, note, friend, blocked }
    }
}

/// Lists your contacts, who can be sent messages if they are friends.
#[method(read_only)]
fn contacts() -> Result<Vec<Listed>> {
    let own = PARTIES.get(&caller().id)?.unwrap_or_default().contacts;
    Ok(own.iter().map(|(id, contact)| Listed::of(id, contact)).collect())
}

/// Gives a contact a name or a note, which only you see.
#[method]
fn save_contact(
    /// Its id or name. Absent, it adds an entry that stands for nobody here, as for a phone number.
    contact: Option<String>,
    name: Option<String>,
    note: Option<String>,
) -> Result<Listed> {
    let name = name.map(|name| words::label("a name", &name, LONGEST_NAME)).transpose()?;
    ensure!(contact.is_some() || name.is_some(), invalid!("a new entry needs a name"));
    ensure!(
        note.as_ref().is_none_or(|it| it.chars().count() <= 120),
        invalid!("a note may have 120 letters")
    );
    transaction(|tx| {
        let mut me = Party::of_caller(tx)?;
        let id =
            contact.as_ref().map_or_else(|| Ok(format!("entry:{}", new_id())), |it| me.find(it))?;
        let entry = me.contact(&id, "")?;
        name.iter().for_each(|name| entry.name.clone_from(name));
        note.iter().for_each(|note| entry.note.clone_from(note));
        let listed = Listed::of(&id, entry);
        me.save(tx).map(|()| listed)
    })
}

/// Deletes a contact. It ends a friendship for both, or lifts a block.
#[method]
fn remove_contact(contact: String) -> Result<Listed> {
    transaction(|tx| {
        let mut me = Party::of_caller(tx)?;
        let id = me.find(&contact)?;
        unfriend(tx, &mut me, &id)?;
        let removed = me.contacts.remove(&id).unwrap_or_default();
        me.save(tx).map(|()| Listed::of(&id, &removed))
    })
}

/// Ends any friendship, and lets nothing of theirs reach you, also in a group. They are not told.
#[method(idempotent)]
fn block(
    /// The id or the name of a contact, or of someone in a group of yours.
    contact: String,
) -> Result<Listed> {
    transaction(|tx| {
        let mut me = Party::of_caller(tx)?;
        let (id, name) = match me.find(&contact) {
            Ok(id) => (id, String::new()),
            Err(unknown) => groups::fellow(&me, &contact)?.ok_or(unknown)?,
        };
        unfriend(tx, &mut me, &id)?;
        me.contact(&id, &name)?.blocked = true;
        me.save(tx).map(|()| Listed::of(&id, &me.contacts[&id]))
    })
}

/// Lifts a block. A friendship takes a new invite.
#[method(idempotent)]
fn unblock(contact: String) -> Result<Listed> {
    transaction(|tx| {
        let mut me = Party::of_caller(tx)?;
        let id = me.find(&contact)?;
        me.contact(&id, "")?.blocked = false;
        me.save(tx).map(|()| Listed::of(&id, &me.contacts[&id]))
    })
}

/// A device's next owner has its id, and must not have its friends.
pub(crate) fn part_from_all(id: &str) -> Result<()> {
    transaction(|tx| {
        let mut gone = Party::read(tx, id)?;
        Vec::from_iter(gone.contacts.keys().cloned())
            .iter()
            .try_for_each(|other| unfriend(tx, &mut gone, other))?;
        gone.invites.keys().for_each(|code| tx.delete(crate::invites::INVITES, code));
        gone.save(tx)
    })
}

/// The other keeps its entry, with its own note.
fn unfriend(tx: &mut Transaction, me: &mut Party, id: &str) -> Result<()> {
    if me.contacts.get_mut(id).is_some_and(|it| std::mem::take(&mut it.friend)) {
        let mut other = Party::read(tx, id)?;
        other.contacts.entry(me.id.clone()).and_modify(|it| it.friend = false);
        other.save(tx)?;
    }
    Ok(())
}
