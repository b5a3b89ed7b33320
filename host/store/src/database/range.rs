//! Ranges of ids, which are read and deleted with work that grows with the page and not with the range.

use std::ops::Range;

use surrealdb::types::{SurrealValue, Value};
use tenon_types::Result;

use super::Database;
use crate::Direction;

/// The fewest rows that a page is cut from, going back.
const SHORTEST_TAIL: usize = 64;
/// Reading so many more costs about as much as asking once more where the tail begins.
const SPARE_ROWS: usize = 512;
const ROWS_PER_SUM: usize = 500;
/// It sorts after every string and number.
const PAST_ALL: &str = "..";
const DELETE: &str = "DELETE $rows.id;";

type Variables = Vec<(&'static str, Value)>;

/// Gives a key about midway between two. A poor one only costs time.
pub(crate) type Halve<K> = fn(&K, &K) -> K;

/// Those of a table whose ids begin with `prefix`. A row's key is the last part of its id.
pub(crate) struct Rows<'a> {
    pub(crate) database: &'a Database,
    pub(crate) table: &'static str,
    pub(crate) prefix: Vec<String>,
}

/// Given a range itself, SurrealDB reads all of it and then applies the `LIMIT`, so paging takes
/// quadratic time. It stops early only where a function gives the range.
pub(crate) fn start_of(range: &str) -> String {
    format!("array::first([{range}])")
}

impl Rows<'_> {
    /// The first few within `keys`, going in `direction`, each with the value of the expression `item`.
    pub(crate) async fn page<K: SurrealValue + Ord + Clone, T: SurrealValue>(
        &self,
        item: &str,
        keys: Range<K>,
        direction: Direction,
        most: usize,
        halve: Halve<K>,
    ) -> Result<Vec<(K, T)>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let source = match direction {
            Direction::Forward => format!("{} ORDER BY id ASC", start_of(&self.range())),
            Direction::Back => format!("{} ORDER BY id DESC", self.range()),
        };
        let select = format!(
            "(SELECT id, {item} AS item FROM {source} LIMIT {most})
                .map(|$row| [record::id($row.id).last(), $row.item])"
        );
        loop {
            let first = match direction {
                Direction::Forward => keys.start.clone(),
                Direction::Back => self.start_of_tail(&keys, most, halve).await?,
            };
            let is_whole = first == keys.start;
            let variables = self.variables_within(first..keys.end.clone());
            let rows: Vec<(K, T)> = self.database.run(&select, variables).await?;
            // Otherwise some of the tail has been deleted meanwhile.
            if is_whole || rows.len() == most {
                return Ok(rows);
            }
        }
    }

    /// The keys alone, from `first` on.
    pub(crate) async fn keys(&self, first: &str, skip: u32, most: usize) -> Result<Vec<String>> {
        let range =
            start_of(&format!("{}:{}..{}", self.table, self.id("$first"), self.id(PAST_ALL)));
        let select =
            format!("SELECT VALUE record::id(id).last() FROM {range} LIMIT {most} START {skip}");
        let mut variables = self.variables();
        variables.push(("first", first.to_owned().into_value()));
        self.database.run(&select, variables).await
    }

    /// Of the expression `weight`. Not at one moment, since SurrealDB would hold all the rows at once.
    pub(crate) async fn sum(&self, weight: &str) -> Result<u64> {
        self.walk("$prefix", PAST_ALL, self.variables(), ROWS_PER_SUM, weight, "").await
    }

    /// `batch` in each transaction.
    pub(crate) async fn delete_all(&self, batch: usize) -> Result<()> {
        self.walk("$prefix", PAST_ALL, self.variables(), batch, "0", DELETE).await.map(drop)
    }

    pub(crate) async fn delete<K: SurrealValue>(&self, keys: Range<K>, batch: usize) -> Result<()> {
        let (first, variables) = (self.id("$first"), self.variables_within(keys));
        self.walk(&first, "$end", variables, batch, "0", DELETE).await.map(drop)
    }

    /// A key from which on there are at least `most` and not many more, or else the start of `keys`.
    ///
    /// No statement goes back through a range of ids and stops early: given `ORDER BY id DESC`, SurrealDB
    /// reads all of it, or within [`start_of`] reverses its first rows. So this halves the range.
    async fn start_of_tail<K: SurrealValue + Ord + Clone>(
        &self,
        keys: &Range<K>,
        most: usize,
        halve: Halve<K>,
    ) -> Result<K> {
        let (enough, source) = (most.max(SHORTEST_TAIL), start_of(&self.range()));
        // `START` passes over keys without reading their rows.
        let [last_needed, one_too_many] = [enough - 1, 2 * enough + SPARE_ROWS].map(|place| {
            format!("(SELECT VALUE record::id(id).last() FROM {source} LIMIT 1 START {place})")
        });
        let probe = format!(
            "LET $found = {last_needed}; IF $found {{ $found.concat({one_too_many}) }} ELSE {{ [] }}"
        );
        let (mut unsure, mut first) = (keys.clone(), keys.start.clone());
        loop {
            let variables = self.variables_within(first.clone()..keys.end.clone());
            let found: Vec<K> = self.database.run(&probe, variables).await?;
            match &found[..] {
                [later, _] => unsure.start = later.clone(),
                [] if first > unsure.start => unsure.end = first,
                _ => return Ok(first),
            }
            let middle = halve(&unsure.start, &unsure.end);
            first = if unsure.contains(&middle) { middle } else { unsure.start.clone() };
        }
    }

    /// Does `action` to the `$rows` of each batch, and sums their `weight`. Each goes on after the one
    /// before, since a scan has to step over all that has lately been deleted.
    async fn walk(
        &self,
        first: &str,
        end: &str,
        variables: Variables,
        batch: usize,
        weight: &str,
        action: &str,
    ) -> Result<u64> {
        let (table, end, mut after, mut total) = (self.table, self.id(end), Value::None, 0);
        loop {
            let start = if after == Value::None { first } else { "$after>" };
            let step = format!(
                "LET $rows = SELECT id, {weight} AS weight
                    FROM type::record('{table}', {start}..{end}) LIMIT {batch};
                {action}
                [math::sum($rows.weight), IF $rows.len() = {batch} {{ record::id($rows.last().id) }}]"
            );
            let mut variables = variables.clone();
            variables.push(("after", after));
            let (sum, last): (i64, Value) = self.database.run(&step, variables).await?;
            total += sum as u64;
            if last == Value::None {
                return Ok(total);
            }
            after = last;
        }
    }

    fn range(&self) -> String {
        format!("{}:{}..{}", self.table, self.id("$first"), self.id("$end"))
    }

    fn id(&self, key: &str) -> String {
        let parts = (0..self.prefix.len()).map(|place| format!("$prefix[{place}]"));
        format!("[{}, {key}]", Vec::from_iter(parts).join(", "))
    }

    fn variables(&self) -> Variables {
        vec![("prefix", self.prefix.clone().into_value())]
    }

    fn variables_within<K: SurrealValue>(&self, keys: Range<K>) -> Variables {
        let mut variables = self.variables();
        variables.extend([("first", keys.start.into_value()), ("end", keys.end.into_value())]);
        variables
    }
}

/// For keys that count in decimal or hexadecimal digits, from where they differ.
pub(crate) fn halve_digits<K: AsRef<str>>(low: &K, high: &K) -> String {
    let (low, high) = (low.as_ref(), high.as_ref());
    let same = low.chars().zip(high.chars()).take_while(|(one, other)| one == other);
    let shared: String = same.map(|(one, _)| one).collect();
    let [low, high] = [low, high].map(|key| {
        let letters = key[shared.len()..].chars().chain(std::iter::repeat('0')).take(16);
        let digits = letters.map(|it| it.to_digit(16).unwrap_or(if it < '0' { 0 } else { 16 }));
        digits.fold(0_u128, |number, digit| number * 16 + u128::from(digit))
    });
    format!("{shared}{:016x}", low.midpoint(high))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Memory;
    use crate::under;

    const COUNT: usize = 1000;

    /// Between two other prefixes' rows, with a gap amid them.
    async fn filled(folder: &std::path::Path) -> (Database, Vec<String>) {
        let database =
            Database::open(folder, Memory::FOR_RECORDS, Default::default()).await.unwrap();
        let keys =
            Vec::from_iter((0..COUNT).map(|it| format!("{:012}", it + it / 700 * 1_000_000)));
        let fill = "CREATE row:['a', '1'], row:['c', '1'] SET size = 7;
            FOR $key IN $keys { CREATE type::record('row', ['b', $key]) SET size = 2 }";
        database.run::<Value>(fill, vec![("keys", keys.clone().into_value())]).await.unwrap();
        (database, keys)
    }

    fn rows<'a>(database: &'a Database, prefix: &str) -> Rows<'a> {
        Rows { database, table: "row", prefix: vec![prefix.into()] }
    }

    async fn page(rows: &Rows<'_>, keys: Range<String>, direction: Direction) -> Vec<String> {
        let page = rows.page::<String, i64>("size", keys, direction, 90, halve_digits).await;
        page.unwrap().into_iter().map(|(key, _)| key).collect()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn either_end_gives_its_own_rows_and_reads_few_others() {
        let folder = tempfile::tempdir().unwrap();
        let (database, keys) = filled(folder.path()).await;
        let rows = rows(&database, "b");
        assert_eq!(page(&rows, under(""), Direction::Forward).await, keys[..90]);
        for end in [COUNT, 900, 710, 50, 0] {
            let within = String::new()..keys.get(end).cloned().unwrap_or(under("").end);
            let expected = Vec::from_iter(keys[..end].iter().rev().take(90).cloned());
            assert_eq!(page(&rows, within, Direction::Back).await, expected);
        }
        let poor: Halve<String> = |_, _| String::new();
        for halve in [poor, halve_digits::<String>] {
            let first = rows.start_of_tail(&under(""), 90, halve).await.unwrap();
            let tail = keys.iter().filter(|key| **key >= first).count();
            assert!((90..=180 + SPARE_ROWS).contains(&tail), "{tail}");
        }
        let explain =
            format!("EXPLAIN ANALYZE SELECT id FROM {} LIMIT 2", start_of("row:[]..[..]"));
        let plan: String = database.run(&explain, Vec::new()).await.unwrap();
        assert!(plan.contains("rows: 2") && !plan.contains("rows: 1002"), "{plan}");
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn batches_take_in_each_row_of_their_range_once_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let (database, keys) = filled(folder.path()).await;
        let own = rows(&database, "b");
        assert_eq!(own.sum("size").await.unwrap(), 2 * COUNT as u64);
        own.delete(keys[2].clone()..keys[800].clone(), 100).await.unwrap();
        assert_eq!(own.keys("", 1, 2).await.unwrap(), [keys[1].clone(), keys[800].clone()]);
        own.delete_all(100).await.unwrap();
        for (prefix, left) in [("a", 7), ("b", 0), ("c", 7)] {
            assert_eq!(rows(&database, prefix).sum("size").await.unwrap(), left);
        }
    }
}
