//! The built-in `knowledge` service.
//!
//! A method only notes what is wanted of a [`document`], and sets its timer. The timer does the work
//! a part at a time ([`ingest`]): it [`convert`]s the source, cuts it into [`passages`] and stores
//! those. Another timer gives a vector to each passage that lacks one from the present model
//! ([`embed`]), so a first embedding and a change of model are the same thing.

mod adding;
mod convert;
mod document;
mod embed;
mod ingest;
mod manage;
mod passages;
mod search;

use tenon_plugin::Result;
use tenon_plugin_service::{Event, Hooks, Timer};

tenon_plugin::manifest!();

struct Knowledge;

tenon_plugin_service::hooks!(Knowledge);

impl Hooks for Knowledge {
    fn on_event(event: Event) -> Result<()> {
        match &*event.name {
            "host:configured" => embed::choose_model(event.data()?),
            _ => Ok(()),
        }
    }

    fn on_timer(timer: Timer) -> Result<()> {
        match &*timer.name {
            embed::TIMER => embed::go_on(),
            id => ingest::go_on(id, timer.attempt),
        }
    }
}
