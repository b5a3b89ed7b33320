//! From a sender to each inbox.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid};
use tenon_plugin_service::blobs::Uploaded;
use tenon_plugin_service::{Audience, Transaction, in_rfc3339, method, now, transaction};

use crate::groups::{self, GROUPS, Group};
use crate::inbox::{MAILBOXES, MESSAGES, Message, Named, Receipt, Voice, key_of};
use crate::party::{Party, pick};

const LONGEST_TEXT: usize = 2000;
/// That one party has not acknowledged.
const MOST_WAITING: u64 = 500;
const REQUESTS_KEPT: usize = 32;

pub(crate) enum Content {
    Text(String),
    Voice(Voice, Uploaded),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Sent {
    /// The id of the friend or the group.
    to: String,
    at: String,
}

/// Sends a text to a friend or a group. It is kept for whoever is offline.
#[method]
fn send(
    /// Its id or name.
    to: String,
    text: String,
    /// Any text that is new for each message. With it, sending again does not deliver twice.
    request: Option<String>,
) -> Result<Sent> {
    ensure!(
        !text.trim().is_empty() && text.chars().count() <= LONGEST_TEXT,
        invalid!("a text has 1 to {LONGEST_TEXT} letters")
    );
    deliver(&to, &Content::Text(text), request.as_deref())
}

pub(crate) fn deliver(to: &str, content: &Content, request: Option<&str>) -> Result<Sent> {
    ensure!(
        request.is_none_or(|it| (1..=64).contains(&it.len())),
        invalid!("a `request` has 1 to 64 bytes")
    );
    let (Content::Text(said) | Content::Voice(_, Uploaded { sha256: said })) = content;
    let digest = hex::encode(&Sha256::digest(format!("{to}\n{said}"))[..16]);
    transaction(|tx| {
        let me = Party::of_caller(tx)?;
        let mut own = tx.get(MAILBOXES, &me.id)?.unwrap_or_default();
        if let Some(earlier) = own.receipts.iter().find(|it| Some(&*it.request) == request) {
            ensure!(earlier.digest == digest, invalid!("that `request` was for another message"));
            return Ok(earlier.sent.clone());
        }
        let (groups, contacts) =
            (groups::all_of(&me)?, me.contacts.iter().map(|(id, it)| (id, &it.name)));
        let to = pick(
            "contact or group",
            to,
            contacts.chain(groups.iter().map(|it| (&it.id, &it.name))),
        )?;
        let group = if me.groups.contains(&to) { tx.get(GROUPS, &to)? } else { None };
        ensure!(
            group.is_some() || me.is_friend_of(&to),
            forbidden!("only a friend can be sent a message")
        );
        let recipients =
            group.as_ref().map_or(vec![to.clone()], |it| it.members.keys().cloned().collect());
        let (sent, mut reached) = (Sent { to, at: in_rfc3339(now()) }, Vec::new());
        for id in recipients.into_iter().filter(|id| *id != me.id) {
            let (recipient, mut mailbox) =
                (Party::read(tx, &id)?, tx.get(MAILBOXES, &id)?.unwrap_or_default());
            let is_full = mailbox.received - mailbox.acknowledged >= MOST_WAITING;
            ensure!(
                !is_full || group.is_some(),
                conflict!("their inbox is full: it has {MOST_WAITING} messages")
            );
            if !is_full && !recipient.blocks(&me.id) {
                mailbox.received += 1;
                tx.put(MAILBOXES, &id, &mailbox)?;
                put_in(
                    tx,
                    (&recipient, mailbox.received),
                    (&me, group.as_ref()),
                    content,
                    &sent.at,
                )?;
                reached.push(id);
            }
        }
        // Admins and triggers see every event, so it tells nothing of the message.
        if !reached.is_empty() {
            tx.publish("message", &json!({}), Audience::Only(reached))?;
        }
        if let Some(request) = request {
            own.receipts.push_front(Receipt {
                request: request.into(),
                digest: digest.clone(),
                sent: sent.clone(),
            });
            own.receipts.truncate(REQUESTS_KEPT);
            tx.put(MAILBOXES, &me.id, &own)?;
        }
        Ok(sent)
    })
}

fn put_in(
    tx: &mut Transaction,
    (recipient, id): (&Party, u64),
    (sender, group): (&Party, Option<&Group>),
    content: &Content,
    at: &str,
) -> Result<()> {
    let key = key_of(&recipient.id, id);
    let (text, voice) = match content {
        Content::Text(text) => (Some(text.clone()), None),
        Content::Voice(voice, sound) => {
            tx.keep(&key, sound);
            (None, Some(Voice { path: format!("voice/{id}"), ..voice.clone() }))
        }
    };
    let name = recipient.contacts.get(&sender.id).map_or(&sender.name, |it| &it.name).clone();
    let (from, group) = (
        Named { id: sender.id.clone(), name },
        group.map(|it| Named { id: it.id.clone(), name: it.name.clone() }),
    );
    tx.put(MESSAGES, &key, &Message { id, from, group, at: at.into(), text, voice })
}
