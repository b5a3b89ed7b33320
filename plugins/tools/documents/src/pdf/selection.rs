//! Lists of pages, as a print dialog takes them.

use std::collections::BTreeSet;

use tenon_plugin::{Result, ensure, invalid};

/// Pages count from 1. A range may reach past the end, but not begin there.
pub(super) fn parse(list: &str, total: usize) -> Result<BTreeSet<usize>> {
    let mut pages = BTreeSet::new();
    for range in list.split(',').map(str::trim).collect::<BTreeSet<_>>() {
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
        let (first, last) = match (first.trim().parse(), last) {
            (Ok(first @ 1..), Ok(last)) if first <= last => (first, last),
            _ => return Err(invalid!("`{range}` is not a page or a range, as in `1-5,9,20-`")),
        };
        ensure!(first <= total, invalid!("it has no page {first}: the last is {total}"));
        pages.extend(first..=last.min(total));
    }
    Ok(pages)
}

/// Of ascending `pages`, in the form that [`parse`] reads.
pub(super) fn spell(pages: &[usize]) -> String {
    let ranges = pages.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_spelled_parses_to_the_same_pages() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1000 {
            let pages: Vec<usize> = (1..=12).filter(|page| *page == 12 || random.bool()).collect();
            assert_eq!(Vec::from_iter(parse(&spell(&pages), 12).unwrap()), pages);
        }
    }

    #[test]
    fn ranges_stop_at_the_end_and_nonsense_is_refused() {
        assert_eq!(Vec::from_iter(parse("4- , 1, 3 - 99", 5).unwrap()), [1, 3, 4, 5]);
        for list in ["", "0", "3-2", "6", "-1", "a", "1,,2"] {
            assert!(parse(list, 5).is_err(), "{list}");
        }
    }
}
