//! The built-in `fetch` plugin.
//!
//! [`request`] and [`redirect`] get a response, [`compression`] and [`tenon_text`] make text of
//! it, and the two tools in [`view`] and [`download`] deliver it.

mod compression;
mod download;
mod redirect;
mod request;
mod view;

tenon_plugin::manifest!();

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
