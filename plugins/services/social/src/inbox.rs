//! Messages that wait. They stay until their recipient says that it has them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::Result;
use tenon_plugin_service::{Collection, caller, method, transaction};

use crate::party::Party;

pub(crate) const MESSAGES: Collection<Message> = Collection::new("messages");
const USUAL_LIMIT: u32 = 50;
/// Each takes two writes.
const DELETED_AT_ONCE: u64 = 250;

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
        let party = transaction(|tx| {
            let mut party = Party::read(tx, recipient)?;
            let end = last.min(party.received).min(party.acknowledged + DELETED_AT_ONCE);
            if end > party.acknowledged {
                for key in (party.acknowledged + 1..=end).map(|id| key_of(recipient, id)) {
                    tx.delete(MESSAGES, &key);
                    tx.delete_blob(&key);
                }
                party.acknowledged = end;
                party.save(tx)?;
            }
            Ok(party)
        })?;
        if party.acknowledged >= last.min(party.received) {
            return Ok(party.received - party.acknowledged);
        }
    }
}
