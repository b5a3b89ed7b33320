//! A person or a device.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, conflict, ensure, invalid, not_found};
use tenon_plugin_service::{Collection, Moment, Transaction, caller};

pub(crate) const PARTIES: Collection<Party> = Collection::new("parties");
pub(crate) const LONGEST_NAME: usize = 64;
const MOST_CONTACTS: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Party {
    pub(crate) id: String,
    /// As it has last introduced itself.
    pub(crate) name: String,
    pub(crate) contacts: BTreeMap<String, Contact>,
    pub(crate) groups: BTreeSet<String>,
    /// When each that it has made expires, by its code.
    pub(crate) invites: BTreeMap<String, Moment>,
    /// When it has lately tried a code that does not exist.
    pub(crate) guesses: Vec<Moment>,
}

/// Only its holder sees it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub(crate) name: String,
    pub(crate) note: String,
    pub(crate) friend: bool,
    pub(crate) blocked: bool,
}

impl Party {
    pub(crate) fn read(tx: &mut Transaction, id: &str) -> Result<Self> {
        Ok(tx.get(PARTIES, id)?.unwrap_or_else(|| Self { id: id.into(), ..Self::default() }))
    }

    pub(crate) fn of_caller(tx: &mut Transaction) -> Result<Self> {
        let who = caller();
        let mut party = Self::read(tx, &who.id)?;
        if party.name.is_empty() {
            party.name = who.device().map_or(who.id, |device| device.name);
        }
        Ok(party)
    }

    pub(crate) fn save(&self, tx: &mut Transaction) -> Result<()> {
        tx.put(PARTIES, &self.id, self)
    }

    pub(crate) fn is_friend_of(&self, id: &str) -> bool {
        self.contacts.get(id).is_some_and(|it| it.friend)
    }

    pub(crate) fn blocks(&self, id: &str) -> bool {
        self.contacts.get(id).is_some_and(|it| it.blocked)
    }

    /// One that is new gets `name`.
    pub(crate) fn contact(&mut self, id: &str, name: &str) -> Result<&mut Contact> {
        let has_room = self.contacts.len() < MOST_CONTACTS || self.contacts.contains_key(id);
        ensure!(
            has_room,
            conflict!("`{}` has {MOST_CONTACTS} contacts, which is the most", self.name)
        );
        Ok(self
            .contacts
            .entry(id.into())
            .or_insert_with(|| Contact { name: name.into(), ..Contact::default() }))
    }

    /// The id of a contact, by that or by its name.
    pub(crate) fn find(&self, given: &str) -> Result<String> {
        pick("contact", given, self.contacts.iter().map(|(id, it)| (id, &it.name)))
    }
}

/// An id comes before any name, so nobody can take another's place by how they call themselves.
pub(crate) fn pick<'a>(
    what: &str,
    given: &str,
    known: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<String> {
    let (given, known) = (given.trim(), Vec::from_iter(known));
    if let Some((id, _)) = known.iter().find(|(id, _)| *id == given || **id == given.to_lowercase())
    {
        return Ok((*id).clone());
    }
    let mut named = known.iter().filter(|(_, name)| name.to_lowercase() == given.to_lowercase());
    match (named.next(), named.next()) {
        (Some((id, _)), None) => Ok((*id).clone()),
        (Some(_), Some(_)) => {
            Err(invalid!("more than one {what} is called `{given:.64}`: give the id"))
        }
        _ => Err(not_found!("there is no {what} `{given:.64}` of yours")),
    }
}
