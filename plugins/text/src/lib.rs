//! What the built-in tools share to make readable text of bytes.
//!
//! [`Encoding`] judges a file by its bytes alone, and [`charset`] also by what it declares.

pub mod charset;
mod encoding;
pub mod html;
mod page;
mod table;

pub use crate::encoding::Encoding;
pub use crate::page::Page;

const KIB: usize = 1024;
