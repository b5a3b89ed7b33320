//! Who made the call that is running.

use std::cell::RefCell;

use serde_json::Value;

thread_local! {
    /// Left as text, so that a tool which never asks does not pay for parsing it.
    static EXTRA: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// An opaque pseudonym of the caller, by which a plugin keeps people's state apart.
///
/// `None` while tools are listed, and where the host names no caller.
pub fn caller() -> Option<String> {
    let extra: Value = EXTRA.with_borrow(|extra| serde_json::from_str(extra.as_ref()?).ok())?;
    extra["caller"].as_str().filter(|caller| !caller.is_empty()).map(Into::into)
}

pub(crate) fn remember(extra: Option<String>) {
    EXTRA.set(extra);
}
