//! The host's own behaviour, with fixtures as its plugins.

mod access;
mod bad_components;
mod capabilities;
mod concurrency;
mod data_folder;
mod editors;
mod exports;
mod file_grants;
mod file_routes;
mod grants;
mod layers;
mod limits;
mod mcp;
mod network;
mod run;
mod versions;
mod watch;
