//! The cursors of a depot's pages.

#[path = "../../../host/store/src/depot/cursor.rs"]
mod subject;

/// No cursor widens a range, and an entry's own leaves just the entries that come after it.
pub(crate) fn rest(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let lines = Vec::from_iter(text.split('\n').map(String::from));
    let Ok([start, end, last, other]) = <[String; 4]>::try_from(lines) else { return };
    let entries = start..end;
    for descending in [false, true] {
        if let Ok(rest) = subject::rest(entries.clone(), &last, descending) {
            assert!(entries.start <= rest.start && rest.end <= entries.end, "{rest:?}");
        }
        // An index escapes NUL, so no entry has one.
        if text.contains('\0') {
            continue;
        }
        let rest = subject::rest(entries.clone(), &subject::of(&last), descending);
        let rest = rest.expect("an entry's cursor is taken");
        let comes_after = if descending { other < last } else { other > last };
        assert_eq!(rest.contains(&other), comes_after && entries.contains(&other), "{rest:?}");
    }
}
