//! Text files, in whichever encoding they were saved.

mod encoding;
mod lines;

pub(crate) use self::encoding::Encoding;
pub(crate) use self::lines::{Lines, without_line_end};
