//! The built-in `content` service.
//!
//! It keeps no record of what a device has. The device says so, and the [`manifest`] is the difference from
//! what it should have. So that is right whatever has changed: an item, a locale or an entitlement.

mod catalog;
mod entitlements;
mod files;
mod item;
mod manifest;

use tenon_plugin::Result;
use tenon_plugin_service::{Event, Hooks};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Content);
tenon_plugin_service::site!(files::answer);

struct Content;

impl Hooks for Content {
    fn on_event(event: Event) -> Result<()> {
        event.removed().map_or(Ok(()), |holder| entitlements::ENTITLEMENTS.delete(&holder))
    }
}
