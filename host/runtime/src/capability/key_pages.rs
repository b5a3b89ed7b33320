//! The pages of `list-keys`.
//!
//! A cursor counts the keys before it, and that count changes when keys are set or deleted between two
//! pages. So a bucket's handle also keeps the last key that it gave, and the next page begins after that.

use tenon_types::Result;

use super::KeyValues;

const KEYS_PER_PAGE: usize = 1000;
/// With the last key of the page before, and the first of the next.
const WINDOW: usize = KEYS_PER_PAGE + 2;

#[derive(Clone)]
pub(super) struct Bookmark {
    pub(super) cursor: u64,
    last: String,
}

/// A page, and where the next begins if there is one.
pub(super) async fn read(
    storage: &dyn KeyValues,
    bucket: &str,
    cursor: u64,
    left: Option<Bookmark>,
) -> Result<(Vec<String>, Option<Bookmark>)> {
    let last = left.filter(|left| left.cursor == cursor).map(|left| left.last);
    let mut start = cursor.saturating_sub(u64::from(last.is_some()));
    let mut keys = storage.keys(bucket, start, WINDOW).await?;
    let mut given = 0;
    if let Some(last) = &last {
        while start > 0 && keys.first().is_none_or(|first| first > last) {
            start = start.saturating_sub(KEYS_PER_PAGE as u64);
            keys = storage.keys(bucket, start, WINDOW).await?;
        }
        given = keys.partition_point(|key| key <= last);
    }
    let has_more = keys.len() == WINDOW || keys.len() - given > KEYS_PER_PAGE;
    let page: Vec<String> = keys.into_iter().skip(given).take(KEYS_PER_PAGE).collect();
    let cursor = start + (given + page.len()) as u64;
    let next = page.last().cloned().or(last).filter(|_| has_more);
    Ok((page, next.map(|last| Bookmark { cursor, last })))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use parking_lot::Mutex;

    use super::*;

    struct Keys(Mutex<BTreeSet<String>>);

    #[async_trait::async_trait]
    impl KeyValues for Keys {
        async fn get(&self, _: &str, _: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
            unreachable!()
        }

        async fn write(&self, _: &str, _: Vec<(String, Option<Vec<u8>>)>) -> Result<()> {
            unreachable!()
        }

        async fn increment(&self, _: &str, _: &str, _: u64) -> Result<u64> {
            unreachable!()
        }

        async fn keys(&self, _: &str, skip: u64, most: usize) -> Result<Vec<String>> {
            Ok(self.0.lock().iter().skip(skip as usize).take(most).cloned().collect())
        }
    }

    async fn check(count: usize, between_pages: impl Fn(&mut BTreeSet<String>, &[String])) {
        let all: Vec<String> = (0..count).map(|index| format!("key {index:04}")).collect();
        let storage = Keys(Mutex::new(all.iter().cloned().collect()));
        let (mut seen, mut next) = read(&storage, "", 0, None).await.unwrap();
        while let Some(left) = next {
            between_pages(&mut storage.0.lock(), &seen);
            let (page, after) = read(&storage, "", left.cursor, Some(left)).await.unwrap();
            seen.extend(page);
            next = after;
        }
        assert_eq!(seen, all);
    }

    #[tokio::test]
    async fn each_key_is_listed_once_whatever_happens_to_those_before_it() {
        for count in [0, 1000, 1001, 1002, 2000, 2001, 3500] {
            check(count, |_, _| {}).await;
            check(count, |keys, seen| keys.retain(|key| Some(key) > seen.last())).await;
            check(count, |keys, _| drop(keys.pop_first())).await;
            check(count, |keys, _| keys.extend((0..2500).map(|index| index.to_string()))).await;
        }
    }
}
