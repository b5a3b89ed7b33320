//! The built-in `documents` plugin.
//!
//! [`read`] is the tool. [`format`] tells what a file is, and the module of that format writes it
//! into a [`document::Document`]. [`csv`] and [`xlsx`] share [`grid`], and [`docx`] and [`xlsx`]
//! share [`package`].

mod csv;
mod document;
mod docx;
mod format;
mod grid;
mod markdown;
mod package;
mod pdf;
mod read;
#[cfg(test)]
mod samples;
mod text;
mod xlsx;

tenon_plugin::manifest!();

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
