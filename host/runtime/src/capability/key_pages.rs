//! The pages of `list-keys`.
//!
//! A cursor counts the keys before it, and that count changes when keys are set or deleted between two
//! pages. So a bucket's handle also keeps the last key that it gave, and the next page begins after that.

use tenon_types::Result;

use super::KeyValues;

const KEYS_PER_PAGE: usize = 1000;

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
    let (first, skip) = match left.filter(|left| left.cursor == cursor) {
        Some(left) => (left.last + "\0", 0),
        None => (String::new(), cursor),
    };
    let mut keys = storage.keys(bucket, &first, skip, KEYS_PER_PAGE + 1).await?;
    let has_more = keys.len() > KEYS_PER_PAGE;
    keys.truncate(KEYS_PER_PAGE);
    let cursor = cursor.saturating_add(keys.len() as u64);
    let next = keys.last().filter(|_| has_more).map(|last| Bookmark { cursor, last: last.clone() });
    Ok((keys, next))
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

        async fn keys(&self, _: &str, first: &str, skip: u64, most: usize) -> Result<Vec<String>> {
            Ok(self
                .0
                .lock()
                .range(first.to_owned()..)
                .skip(skip as usize)
                .take(most)
                .cloned()
                .collect())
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
