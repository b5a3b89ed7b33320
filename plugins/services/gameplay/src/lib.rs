//! The built-in `gameplay` service.
//!
//! A [`player`] is one document, and whatever changes their points is one transaction with an entry of the
//! [`ledger`], whose key is the request. A [`pet`] is stored as it was at its last care, and what it needs now
//! follows from the time since. So nothing runs while nobody plays.

mod games;
mod keeping;
mod ledger;
mod pet;
mod player;
mod rules;

use tenon_plugin::Result;
use tenon_plugin_service::{Collection, Event, Hooks, transaction};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Gameplay);
tenon_plugin_service::check_settings!(rules::Rules::configured);

struct Gameplay;

impl Hooks for Gameplay {
    fn on_event(event: Event) -> Result<()> {
        let Some(id) = event.removed() else { return Ok(()) };
        delete_all(games::SCORES, "player", &id)?;
        delete_all(ledger::LEDGER, "history", &id)?;
        player::PLAYERS.delete(&id)
    }
}

fn delete_all<T: serde::Serialize + serde::de::DeserializeOwned>(
    collection: Collection<T>,
    index: &str,
    player: &str,
) -> Result<()> {
    loop {
        let page = collection.by(index).equal(player).page(None, 256)?;
        transaction(|tx| {
            page.items.iter().for_each(|entry| tx.delete(collection, &entry.key));
            Ok(())
        })?;
        if page.next.is_none() {
            return Ok(());
        }
    }
}
