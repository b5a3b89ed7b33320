//! Plugins that keep state: what they declare, what they ask of their storage, and what they hear.

mod declaration;
mod delivery;
mod layout;
mod storage;

pub use declaration::*;
pub use delivery::*;
pub use layout::*;
pub use storage::*;
