//! Use sandboxes from a tool, and write [drivers](driver) that make them.
//!
//! ```no_run
//! use tenon_plugin_sandbox::{Command, Error, Transcript};
//!
//! fn count_lines(path: &str) -> Result<Transcript, Error> {
//!     let command = Command::new(r#"wc -l -- "$1""#).arguments([path]);
//!     tenon_plugin_sandbox::run("linux", &command)
//! }
//! ```

mod bindings;
pub mod driver;
mod error;
mod job;
mod lease;
pub mod process;
mod transcript;

pub use crate::bindings::jobs::{Channel, Chunk, Command, Ending, News};
pub use crate::error::{Error, Result};
pub use crate::job::{Job, Output, Pipe};
pub use crate::lease::{Lease, open, open_private, run};
pub use crate::transcript::Transcript;

/// What the export macro refers to.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings::driver as world;
}
