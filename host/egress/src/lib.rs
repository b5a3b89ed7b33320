//! The one way out of the host. Every outbound request is checked against a list of
//! [`HostPattern`](tenon_types::HostPattern)s: the name before it is looked up, then each address
//! it resolves to. The connection goes to an address that passed, so a second lookup cannot differ.
//!
//! A [`Client`] never follows a redirect. Its caller sends the next hop, which is checked anew.

mod body;
mod client;
mod download;
mod error;
mod policy;
mod resolver;
mod tls;

pub use body::Body;
pub use client::{Client, Timeouts};
pub use download::download;
pub use error::Error;
pub use tls::client_config_for;

/// Bytes in the body of one request, and of one response.
pub const LARGEST_BODY: u64 = tenon_types::limits::GIB;
