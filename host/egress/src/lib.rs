//! The one way out of the host. Every outbound request is checked against a list of
//! [`HostPattern`](tenon_types::HostPattern)s: the name before it is looked up, then each address
//! it resolves to. The connection goes to an address that passed, so a second lookup cannot differ.
//!
//! A [`Client`] never follows a redirect. Its caller sends the next hop, which is checked anew.

mod ask;
mod body;
mod checked;
mod client;
mod download;
mod error;
mod policy;
mod proxy;
mod relay;
mod resolver;
mod secret;
mod tape;
mod tls;

pub use ask::{Reach, ask};
pub use body::Body;
pub use checked::Checked;
pub use client::{Client, Timeouts};
pub use download::{Progress, download};
pub use error::Error;
pub use relay::{Patron, Relay, RelayTerms};
pub use secret::{Scrubber, SecretValue, Sieve};
pub use tape::{Exchange, Question, Tape};
pub use tls::{client_config_for, trust_also, trusted_certificates};

pub const USER_AGENT: &str = concat!("tenon/", env!("CARGO_PKG_VERSION"));

/// Bytes in the body of one request, and of one response.
pub const LARGEST_BODY: u64 = tenon_types::limits::GIB;
