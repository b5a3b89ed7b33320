//! What operators ask of the host and are told by it. These types are the public JSON.

mod identity;
mod models;
mod nodes;
mod plan;
mod plugins;
mod records;
mod sandboxes;
mod secrets;
mod services;
mod workspaces;

pub use identity::*;
pub use models::*;
pub use nodes::*;
pub use plan::*;
pub use plugins::*;
pub use records::*;
pub use sandboxes::*;
pub use secrets::*;
pub use services::*;
pub use workspaces::*;
