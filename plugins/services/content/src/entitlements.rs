//! Who may have what. A device has its own, and its owner's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, conflict, ensure, invalid, not_found};
use tenon_plugin_service::{
    Collection, Moment, Page, caller, in_rfc3339, method, now, transaction, words,
};

use crate::item::{ITEMS, Item, id_of};

/// Each pattern, with its end.
type Held = BTreeMap<String, Option<Moment>>;

pub(crate) const ENTITLEMENTS: Collection<Held> = Collection::new("entitlements");
const MOST_HELD: usize = 1000;
const LONGEST_TERM: u64 = 100 * 365 * 86_400;

/// The patterns that hold for the caller now. Someone with no token has not even what is free.
pub(crate) struct Rights(Option<Vec<String>>);

#[derive(Serialize, JsonSchema)]
struct Holding {
    holder: String,
    entitlements: Vec<Entitlement>,
}

#[derive(Serialize, JsonSchema)]
struct Entitlement {
    items: String,
    expires_at: Option<String>,
}

impl Rights {
    pub(crate) fn of_caller() -> Result<Self> {
        let who = caller();
        if who.is_anonymous() {
            return Ok(Self(None));
        }
        let holders =
            Vec::from_iter(who.device().and_then(|it| it.owner).into_iter().chain([who.id]));
        let held = ENTITLEMENTS.get_many(&holders)?.into_iter().flatten().flatten();
        Ok(Self(Some(held.filter(|(_, end)| holds(*end)).map(|(pattern, _)| pattern).collect())))
    }

    pub(crate) fn cover(&self, item: &Item) -> bool {
        let names = |pattern: &String| {
            pattern.strip_suffix('*').map_or(*pattern == item.id, |it| item.id.starts_with(it))
        };
        self.0.as_ref().is_some_and(|patterns| item.free || patterns.iter().any(names))
    }
}

/// Entitles a device, or a person and their devices, to items.
#[method(idempotent)]
fn entitle(
    /// As records name them, such as `ada` or `device:9c1d…`.
    holder: String,
    /// An id, or the start of some with `*` after it.
    items: String,
    /// As in `30d`. Absent, for ever.
    term: Option<String>,
) -> Result<Holding> {
    let pattern = pattern_of(&items)?;
    ensure!(
        pattern.ends_with('*') || ITEMS.get(&pattern)?.is_some(),
        not_found!("there is no item `{pattern}`")
    );
    let end = term.map(|term| {
        let length = words::length_of_time(&term).filter(|it| it.as_secs() <= LONGEST_TERM);
        length
            .map(|it| now() + it.as_millis() as u64)
            .ok_or_else(|| invalid!("a term is written as in 30d, and has up to 100 years"))
    });
    let end = end.transpose()?;
    change(&holder, |held| {
        held.insert(pattern.clone(), end);
        ensure!(held.len() <= MOST_HELD, conflict!("one holder may have {MOST_HELD} entitlements"));
        Ok(())
    })
}

/// Takes an entitlement back. A device drops those items at its next sync.
#[method]
fn revoke(holder: String, items: String) -> Result<Holding> {
    let pattern = pattern_of(&items)?;
    change(&holder, |held| {
        held.remove(&pattern)
            .map(drop)
            .ok_or_else(|| not_found!("they have no entitlement `{pattern}`"))
    })
}

/// Lists who is entitled to what.
#[method(read_only)]
fn entitlements(after: Option<String>) -> Result<Page<Holding>> {
    Ok(ENTITLEMENTS.by_key().page(after, 100)?.map(|entry| holding(entry.key, entry.value)))
}

fn change(holder: &str, edit: impl Fn(&mut Held) -> Result<()>) -> Result<Holding> {
    let holder = words::label("a holder", holder, 300)?;
    transaction(|tx| {
        let mut held = tx.get(ENTITLEMENTS, &holder)?.unwrap_or_default();
        held.retain(|_, end| holds(*end));
        edit(&mut held)?;
        match held.is_empty() {
            true => tx.delete(ENTITLEMENTS, &holder),
            false => tx.put(ENTITLEMENTS, &holder, &held)?,
        }
        Ok(holding(holder.clone(), held))
    })
}

fn pattern_of(given: &str) -> Result<String> {
    match given.trim().strip_suffix('*') {
        Some("") => Ok("*".into()),
        Some(start) => Ok(id_of(start)? + "*"),
        None => id_of(given),
    }
}

fn holds(end: Option<Moment>) -> bool {
    end.is_none_or(|end| end > now())
}

fn holding(holder: String, held: Held) -> Holding {
    let held = held.into_iter().filter(|(_, end)| holds(*end));
    Holding {
        holder,
        entitlements: held
            .map(|(items, end)| Entitlement { items, expires_at: end.map(in_rfc3339) })
            .collect(),
    }
}
