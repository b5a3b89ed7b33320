//! The built-in `social` service.
//!
//! All of a [`party`]'s ties are one document, which each message's transaction reads. So a removal or a
//! block holds from the very next message, and no message that began before it arrives after it.

mod contacts;
mod groups;
mod inbox;
mod invites;
mod party;
mod sending;
mod voice;

use tenon_plugin::Result;
use tenon_plugin_service::{Event, Hooks, Timer};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Social);
tenon_plugin_service::site!(voice::answer);
tenon_plugin_service::check_settings!(invites::life);

struct Social;

impl Hooks for Social {
    fn on_event(event: Event) -> Result<()> {
        let Some(id) = event.removed() else { return Ok(()) };
        // In this order nothing new can reach it, once a step has begun.
        contacts::part_from_all(&id)?;
        groups::leave_all(&id)?;
        inbox::clear(&id, u64::MAX)?;
        inbox::MAILBOXES.delete(&id).and(party::PARTIES.delete(&id))
    }

    /// It has an invite's code as its name.
    fn on_timer(timer: Timer) -> Result<()> {
        invites::INVITES.delete(&timer.name)
    }
}
