//! The built-in `fetch` plugin.
//!
//! [`request`] and [`redirect`] get a response, [`compression`], [`charset`] and [`markdown`] make
//! text of it, and the two tools in [`view`] and [`download`] deliver it.

mod charset;
mod compression;
mod download;
mod markdown;
mod page;
mod redirect;
mod request;
mod view;

tenon_plugin::manifest!();

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
