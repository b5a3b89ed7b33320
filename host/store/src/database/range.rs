//! Sources for a `SELECT` that takes a few rows from one end of a range of ids.

use crate::Direction;

/// Given a range itself, SurrealDB reads all of it and then applies the `LIMIT`, so paging takes
/// quadratic time. It stops early only where a function gives the range.
pub(crate) fn start_of(range: &str) -> String {
    format!("array::first([{range}])")
}

/// The other end has no such way: stopping early, SurrealDB would reverse the first rows.
pub(crate) fn in_order(range: &str, direction: Direction) -> String {
    match direction {
        Direction::Forward => format!("{} ORDER BY id ASC", start_of(range)),
        Direction::Back => format!("{range} ORDER BY id DESC"),
    }
}

#[cfg(test)]
mod tests {
    use surrealdb::types::Value;

    use super::*;
    use crate::database::{Database, Memory};

    #[tokio::test(flavor = "multi_thread")]
    async fn either_end_gives_its_own_rows_and_the_start_reads_no_others() {
        let folder = tempfile::tempdir().unwrap();
        let database =
            Database::open(folder.path(), Memory::FOR_RECORDS, Default::default()).await.unwrap();
        let fill = "FOR $number IN 0..100 { CREATE type::record('row', [$number]) }";
        database.run::<Value>(fill, Vec::new()).await.unwrap();
        let select = |direction| {
            let source = in_order("row:[10]..[87]", direction);
            format!("SELECT id FROM {source} LIMIT 2")
        };
        for (direction, expected) in [(Direction::Forward, [10, 11]), (Direction::Back, [86, 85])] {
            let numbers = format!("({}).map(|$row| record::id($row.id)[0])", select(direction));
            assert_eq!(database.run::<Vec<i64>>(&numbers, Vec::new()).await.unwrap(), expected);
        }
        let explain = format!("EXPLAIN ANALYZE {}", select(Direction::Forward));
        let plan: String = database.run(&explain, Vec::new()).await.unwrap();
        assert!(plan.contains("rows: 2") && !plan.contains("rows: 77"), "{plan}");
    }
}
