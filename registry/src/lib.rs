//! How a plugin travels from its author to a host: as one signed file, through an OCI registry or
//! a catalog.

pub mod catalog;
mod key_file;
mod keys;
pub mod oci;
mod package;
pub mod remote;
mod signature;

pub use keys::{PublicKey, SigningKey};
pub use package::{Docs, Package};
pub use signature::Signature;
