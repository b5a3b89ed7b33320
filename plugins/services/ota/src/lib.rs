//! The built-in `ota` service.
//!
//! A device asks, and the service never pushes. So what a device should run is a pure function of the
//! [`release`]s of its model and of what it has tried ([`choice`]), and a rollout needs no timer.

mod choice;
mod device;
mod images;
mod operating;
mod release;
mod signing;
mod version;

use tenon_plugin::Result;
use tenon_plugin_service::{Event, Hooks};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Ota);
tenon_plugin_service::site!(images::answer);
tenon_plugin_service::check_settings!(signing::check_keys);

struct Ota;

impl Hooks for Ota {
    fn on_event(event: Event) -> Result<()> {
        event.removed().map_or(Ok(()), |device| device::DEVICES.delete(&device))
    }
}
