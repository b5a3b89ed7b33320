//! Text files, in whichever encoding they were saved.

mod lines;

pub(crate) use tenon_text::Encoding;

pub(crate) use self::lines::{Lines, without_line_end};
