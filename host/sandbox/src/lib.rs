//! The pool of sandboxes. It knows neither WebAssembly nor rights: a [`Driver`] makes the real
//! things, and a [`Grantor`] says what they may touch.
//!
//! A [`Template`] is a driver under one grant. A [`Claim`] on the pool gives a [`Lease`] of one of
//! its sandboxes, and a [`Visit`] to the lease starts jobs there.

mod command;
mod driver;
mod gate;
mod job;
mod keeper;
mod lease;
mod output;
mod permit;
mod pool;
mod previews;
mod process;
mod sandbox;
mod site;
mod streams;
mod supply;
mod sync;
mod template;
mod tree;
mod upkeep;
mod visit;

pub use command::Command;
pub use driver::{Driver, Stamp};
pub use gate::Witness;
pub use job::{Job, JobHandle};
pub use keeper::{KEEPER_COMMAND, keep_sandbox};
pub use lease::{Claim, Holder, Lease};
pub use output::{Channel, Ending, News};
pub use permit::{Grantor, Permit};
pub use pool::Sandboxes;
pub use previews::Connection;
pub use process::run_program;
pub use site::{Orphan, Site};
pub use template::{Settings, Template};
pub use tree::{delete_folder, delete_within, open_unlocked};
pub use visit::Visit;

use tenon_types::{Code, Error, Result, random};

fn new_id() -> Result<String> {
    Ok(hex::encode(random::<8>()?))
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(Code::Unavailable, message)
}

async fn blocking<T: Send + 'static>(
    action: &str,
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other);
    done.flatten().map_err(|cause| Error::internal(action, cause))
}
