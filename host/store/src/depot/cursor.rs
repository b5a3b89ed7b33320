//! A cursor is the last entry that was read, in hex. `tests/fuzz` compiles this file without the store.

use std::ops::Range;

use tenon_types::{Error, Result};

pub(super) fn of(entry: &str) -> String {
    hex::encode(entry)
}

/// It only ever narrows, so a cursor from another query shows nothing outside this one.
pub(super) fn rest(
    entries: Range<String>,
    cursor: &str,
    descending: bool,
) -> Result<Range<String>> {
    let last = hex::decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let last = last.filter(|it| it.len() < 8192 && !it.contains('\0'));
    let last = last.ok_or_else(|| Error::invalid("`after` is not the `next` of a page"))?;
    Ok(match descending {
        true => entries.start..entries.end.min(last),
        false => entries.start.max(last + "\u{1}")..entries.end,
    })
}
