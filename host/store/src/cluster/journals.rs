//! Several nodes write to one journal of calls, and a reader who has seen a number must never miss a
//! smaller one. So the database places each row after the last, and the row notes that as its floor.

use surrealdb::types::{SurrealValue, Value};
use tenon_types::Result;

use super::Cluster;
use crate::journal::Entries;

/// `mark` finds a row that is there already, after an answer has been lost.
const APPEND: &str = "FOR $row IN $rows {
    LET $name = $row[0]; LET $last = $row[1]; LET $tail = type::record('tail', $name);
    LET $floor = $tail.document ?? 0;
    LET $mark = $node + <string> $last;
    IF $floor < $last OR !(SELECT VALUE id FROM journal:[$name, $last]..[$name, ..] WHERE mark = $mark) {
        LET $number = math::max([$last, $floor + $row[2]]);
        UPSERT $tail SET document = $number RETURN NONE;
        CREATE type::record('journal', [$name, $number])
            SET document = $row[3], floor = $floor, mark = $mark RETURN NONE
    }
}";

impl Cluster {
    pub(crate) async fn append(&self, rows: &[Entries]) -> Result<()> {
        let rows: Vec<_> = rows.iter().map(Entries::columns).collect();
        let node = self.membership.id.to_string().into_value();
        self.database
            .insist::<Value>(APPEND, vec![("rows", rows.into_value()), ("node", node)])
            .await
            .map(drop)
    }
}
