//! The built-in `telemetry` service.
//!
//! A [`batch`] is one transaction, of a row for each metric and one [`device`] document, however many
//! readings it has. Each point's moment follows from the reading alone ([`clock`]), so one that comes twice
//! replaces itself.

mod alerts;
mod batch;
mod clock;
mod device;
mod history;
mod reading;

use tenon_plugin::Result;
use tenon_plugin_service::{Event, Hooks};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Telemetry);
tenon_plugin_service::check_settings!(history::retention);

struct Telemetry;

impl Hooks for Telemetry {
    fn on_event(event: Event) -> Result<()> {
        event.removed().map_or(Ok(()), |device| device::DEVICES.delete(&device))
    }
}
