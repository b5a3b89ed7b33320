//! Write Tenon services: tools with storage, events and timers.
//!
//! ```no_run
//! use tenon_plugin::Result;
//! use tenon_plugin_service::{Collection, method, transaction};
//!
//! const VOTES: Collection<u64> = Collection::new("votes");
//!
//! /// Adds a vote, and gives how many the choice has now.
//! #[method]
//! fn vote(choice: String) -> Result<u64> {
//!     transaction(|tx| {
//!         let votes = tx.get(VOTES, &choice)?.unwrap_or(0) + 1;
//!         tx.put(VOTES, &choice, &votes)?;
//!         Ok(votes)
//!     })
//! }
//! ```
//!
//! Its manifest declares the collections, and who may call each method.

mod bindings;
pub mod blobs;
mod caller;
mod collection;
mod download;
pub mod edges;
mod hooks;
mod query;
mod search;
mod series;
mod settings;
pub mod site;
mod transaction;
pub mod words;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Makes a documented function a method. It is [`tenon_plugin::tool`], with the same options.
pub use tenon_plugin::tool as method;

pub use crate::bindings::storage::{Audience, Point, Window};
pub use crate::caller::{Caller, Device, caller};
pub use crate::collection::{Collection, Entry};
pub use crate::hooks::{Event, Hooks, Timer};
pub use crate::query::{Page, Query};
pub use crate::search::{Hit, Search};
pub use crate::series::Series;
pub use crate::transaction::{Transaction, transaction};

/// Milliseconds since 1970, in UTC.
pub type Moment = u64;

pub fn now() -> Moment {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// As the host's own JSON has a moment: in RFC 3339, to the second.
pub fn in_rfc3339(moment: Moment) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(moment)).to_string()
}

/// One that nobody can guess.
pub fn random() -> u64 {
    wasip2::random::random::get_random_u64()
}

/// A key that no other has, and that sorts after those of earlier milliseconds.
pub fn new_id() -> String {
    format!("{:011x}{:013x}", now(), random() >> 12)
}

/// What the macros refer to.
#[doc(hidden)]
pub mod __private {
    pub use {tenon_plugin, wasip2};

    pub use crate::bindings::service;
    pub use crate::hooks::Exported;
    pub use crate::settings::{Check, Checked};
    pub use crate::site::answer;
}
