//! The only way to become friends: a code that one shows, and the other enters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin::{Context, Result, config, conflict, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::{
    Audience, Collection, Moment, Transaction, in_rfc3339, method, now, random, transaction, words,
};

use crate::contacts::Listed;
use crate::party::{LONGEST_NAME, Party};

pub(crate) const INVITES: Collection<Invite> = Collection::new("invites");

/// No two look alike, and they spell no word.
const LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const LENGTH: u32 = 8;
const HOUR: Moment = 3_600_000;
const DAY: Moment = 24 * HOUR;
const MOST_OPEN: usize = 10;
const GUESSES_AN_HOUR: usize = 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Invite {
    from: String,
    expires_at: Moment,
    used_by: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    code: String,
    /// In seconds, since a device may have no clock.
    expires_in: u64,
}

/// In milliseconds.
pub(crate) fn life() -> Result<u64> {
    let life = words::length_of_time(&config::require::<String>("invite_life")?);
    let life = life
        .and_then(|it| u64::try_from(it.as_millis()).ok())
        .filter(|it| (1000..=DAY).contains(it));
    life.context("`invite_life` is from 1s to 1d, as in 10m")
}

/// Makes a code by which one other person or device can become your friend.
#[method]
fn invite(
    /// What others are to call you from now on.
    name: Option<String>,
) -> Result<Shown> {
    let life = life()?;
    transaction(|tx| {
        let mut me = introduced(tx, name.as_deref())?;
        me.invites.retain(|_, end| *end > now());
        ensure!(
            me.invites.len() < MOST_OPEN,
            conflict!("you have {MOST_OPEN} invites open, which is the most")
        );
        let code = loop {
            let (number, base) = (random(), LETTERS.len() as u64);
            let code: String = (0..LENGTH)
                .map(|place| char::from(LETTERS[(number / base.pow(place) % base) as usize]))
                .collect();
            if tx.get(INVITES, &code)?.is_none() {
                break code;
            }
        };
        let expires_at = now() + life;
        me.invites.insert(code.clone(), expires_at);
        tx.put(INVITES, &code, &Invite { from: me.id.clone(), expires_at, used_by: None })?;
        // Until then, whoever is too late is told so.
        tx.set_timer(&code, expires_at + DAY, &())?;
        me.save(tx).map(|()| Shown {
            code: format!("{}-{}", &code[..4], &code[4..]),
            expires_in: life / 1000,
        })
    })
}

/// Becomes the friend of whoever has made the code.
#[method(idempotent)]
fn accept(
    code: String,
    /// What others are to call you from now on.
    name: Option<String>,
) -> Result<Listed> {
    let code: String =
        code.to_ascii_uppercase().chars().filter(char::is_ascii_alphanumeric).collect();
    ensure!(
        code.len() == LENGTH as usize,
        invalid!("a code has {LENGTH} letters, as in WDJB-MJHT")
    );
    let befriended = transaction(|tx| {
        let mut me = introduced(tx, name.as_deref())?;
        me.guesses.retain(|at| at + HOUR > now());
        ensure!(
            me.guesses.len() < GUESSES_AN_HOUR,
            forbidden!("you have tried {GUESSES_AN_HOUR} wrong codes: wait an hour")
        );
        let known = tx
            .get(INVITES, &code)?
            .map(|it| Party::read(tx, &it.from).map(|inviter| (it, inviter)));
        let befriended = match known.transpose()?.filter(|(_, inviter)| !inviter.blocks(&me.id)) {
            Some((invite, inviter)) => Some(befriend(tx, &mut me, inviter, &code, invite)?),
            // No error yet, since that would not be stored.
            None => None,
        };
        me.guesses.extend(befriended.is_none().then(now));
        me.save(tx).map(|()| befriended)
    });
    befriended?.ok_or_else(|| not_found!("there is no such invite"))
}

fn befriend(
    tx: &mut Transaction,
    me: &mut Party,
    mut inviter: Party,
    code: &str,
    invite: Invite,
) -> Result<Listed> {
    ensure!(inviter.id != me.id, invalid!("this invite is your own"));
    // The reply to its first use may have been lost.
    if invite.used_by.as_ref() == Some(&me.id) && me.is_friend_of(&inviter.id) {
        return Ok(Listed::of(&inviter.id, &me.contacts[&inviter.id]));
    }
    ensure!(invite.used_by.is_none(), conflict!("this invite has been used"));
    ensure!(
        invite.expires_at > now(),
        conflict!("this invite expired at {}", in_rfc3339(invite.expires_at))
    );
    ensure!(!me.blocks(&inviter.id), conflict!("you have blocked whoever made this invite"));
    me.contact(&inviter.id, &inviter.name)?.friend = true;
    inviter.contact(&me.id, &me.name)?.friend = true;
    inviter.invites.remove(code);
    inviter.save(tx)?;
    tx.put(INVITES, code, &Invite { used_by: Some(me.id.clone()), ..invite })?;
    tx.publish("friend.added", &json!({}), Audience::Only(vec![inviter.id.clone()]))?;
    Ok(Listed::of(&inviter.id, &me.contacts[&inviter.id]))
}

fn introduced(tx: &mut Transaction, name: Option<&str>) -> Result<Party> {
    let me = Party::of_caller(tx)?;
    let name = name.map(|name| words::label("a name", name, LONGEST_NAME)).transpose()?;
    Ok(Party { name: name.unwrap_or(me.name), ..me })
}
