//! Messages that wait. They stay until their recipient says that it has them.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::Result;
use tenon_plugin_service::{Collection, caller, method, transaction};

use crate::sending::Sent;

pub(crate) const MESSAGES: Collection<Message> = Collection::new("messages");
pub(crate) const MAILBOXES: Collection<Mailbox> = Collection::new("mailboxes");
const USUAL_LIMIT: u32 = 50;
/// Each takes two writes.
const DELETED_AT_ONCE: u64 = 250;

/// The part of a party that each message changes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Mailbox {
    /// The last message that it has been sent, and the last that it has acknowledged.
    pub(crate) received: u64,
    pub(crate) acknowledged: u64,
    /// Its last sends that had a `request`.
    pub(crate) receipts: VecDeque<Receipt>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) request: String,
    /// Of what was sent, and to whom.
    pub(crate) digest: String,
    pub(crate) sent: Sent,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Message {
    /// It grows by one with each of this recipient's.
    pub(crate) id: u64,
    pub(crate) from: Named,
    pub(crate) group: Option<Named>,
    pub(crate) at: String,
    pub(crate) text: Option<String>,
    pub(crate) voice: Option<Voice>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Named {
    pub(crate) id: String,
    pub(crate) name: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Voice {
    pub(crate) size: u64,
    pub(crate) mime_type: String,
    /// Within the service's HTTP.
    pub(crate) path: String,
}

/// That of its sound's blob too. No id has a line break, so no inbox lies within another.
pub(crate) fn key_of(recipient: &str, id: u64) -> String {
    format!("{recipient}\n{id:020}")
}

/// Lists the messages that wait for you, the oldest first. Their texts are other people's words.
#[method(read_only)]
fn inbox(
    /// The id of the last that you have read.
    #[serde(default)]
    after: u64,
    /// Up to 256. Absent, 50.
    limit: Option<u32>,
) -> Result<Vec<Message>> {
    let [from, below] = [after.saturating_add(1), u64::MAX].map(|id| key_of(&caller().id, id));
    let page =
        MESSAGES.by_key().from(from).below(below).page(None, limit.unwrap_or(USUAL_LIMIT))?;
    Ok(page.map(|entry| entry.value).items)
}

/// Deletes your messages up to this one and with it, and gives how many still wait.
#[method(idempotent)]
fn acknowledge(id: u64) -> Result<u64> {
    clear(&caller().id, id)
}

pub(crate) fn clear(recipient: &str, last: u64) -> Result<u64> {
    loop {
        let mailbox = transaction(|tx| {
            let mut mailbox = tx.get(MAILBOXES, recipient)?.unwrap_or_default();
            let end = last.min(mailbox.received).min(mailbox.acknowledged + DELETED_AT_ONCE);
            if end > mailbox.acknowledged {
                for key in (mailbox.acknowledged + 1..=end).map(|id| key_of(recipient, id)) {
                    tx.delete(MESSAGES, &key);
                    tx.delete_blob(&key);
                }
                mailbox.acknowledged = end;
                tx.put(MAILBOXES, recipient, &mailbox)?;
            }
            Ok(mailbox)
        })?;
        if mailbox.acknowledged >= last.min(mailbox.received) {
            return Ok(mailbox.received - mailbox.acknowledged);
        }
    }
}
