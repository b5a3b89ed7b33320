//! Logs that only grow at one end and expire at the other: call records and the audit log.
//!
//! A row costs more than a tool call does, so one holds a whole batch of entries, as deflated JSON.
//! Its id is `[journal, number]`, with the number of its last entry.

use std::io::Read;
use std::ops::Range;

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use surrealdb::types::{Array, Bytes, RecordId, SurrealValue, Value};
use tenon_types::{Error, Result, Timestamp, WorkspaceId};

use crate::Write;
use crate::database::{Database, Rows};

const ROWS_PER_READ: usize = 64;
const ROWS_PER_DELETE: usize = 500;

#[derive(Clone, Debug)]
pub struct Journal(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// A row that has yet to be stored.
pub struct Entries {
    journal: Journal,
    last: u64,
    count: usize,
    deflated: Bytes,
}

pub struct Row {
    pub number: u64,
    /// In a cluster, the number of the row before. Each entry counts as at least one past that, and
    /// past the entry before it.
    pub floor: u64,
    deflated: Vec<u8>,
}

impl Journal {
    pub fn calls(workspace: &WorkspaceId) -> Self {
        Self(format!("calls/{workspace}"))
    }

    /// One workspace's, or with `None` the whole host's.
    pub fn audit(workspace: Option<&WorkspaceId>) -> Self {
        Self(workspace.map_or_else(|| "audit".into(), |workspace| format!("audit/{workspace}")))
    }

    /// `last` is the number of the last of them, and greater than any before it.
    pub fn pack(&self, last: u64, count: usize, batch: &impl Serialize) -> Result<Entries> {
        let failed = |cause: &dyn std::fmt::Display| Error::internal("pack the entries", cause);
        let json = serde_json::to_vec(batch).map_err(|cause| failed(&cause))?;
        let mut deflated = Vec::new();
        let packed = ZlibEncoder::new(&json[..], Compression::new(2)).read_to_end(&mut deflated);
        packed.map_err(|cause| failed(&cause))?;
        Ok(Entries { journal: self.clone(), last, count, deflated: deflated.into() })
    }

    /// Keeps the greatest number in use, so that numbers also grow after the clock is set back.
    pub fn mark(series: &str, number: u64) -> Write {
        Write { id: RecordId::new("meta", series), document: signed(number) }
    }

    pub(crate) async fn last_mark(database: &Database, series: &str) -> Result<u64> {
        let id = RecordId::new("meta", series).into_value();
        Ok(database.run::<i64>("RETURN $id.document ?? 0", vec![("id", id)]).await? as u64)
    }

    pub(crate) async fn read(
        &self,
        database: &Database,
        numbers: Range<u64>,
        direction: Direction,
    ) -> Result<Vec<Row>> {
        let (all, keys) = (self.rows(database), key(numbers.start)..key(numbers.end));
        let rows: Vec<(i64, (i64, Bytes))> =
            all.page("[floor ?? 0, document]", keys, direction, ROWS_PER_READ, halve).await?;
        let row = |(number, (floor, bytes)): (i64, (i64, Bytes))| Row {
            number: number as u64,
            floor: floor as u64,
            deflated: bytes.to_vec(),
        };
        Ok(rows.into_iter().map(row).collect())
    }

    pub(crate) async fn trim(&self, database: &Database, end: u64) -> Result<()> {
        let (all, old) = (self.rows(database), 0..key(end));
        // Most have nothing to delete, and a statement that may write waits for the disk.
        let first: Vec<(i64, bool)> =
            all.page("true", old.clone(), Direction::Forward, 1, halve).await?;
        if first.is_empty() { Ok(()) } else { all.delete(old, ROWS_PER_DELETE).await }
    }

    fn rows<'a>(&self, database: &'a Database) -> Rows<'a> {
        Rows { database, table: "journal", prefix: vec![self.0.clone()] }
    }
}

impl Entries {
    pub fn write(&self) -> Write {
        let id = Array::from(vec![self.journal.0.clone().into_value(), signed(self.last)]);
        Write { id: RecordId::new("journal", id), document: self.deflated.clone().into_value() }
    }

    pub(crate) fn columns(&self) -> Vec<Value> {
        let (name, deflated) = (self.journal.0.clone(), self.deflated.clone());
        vec![name.into_value(), signed(self.last), signed(self.count as u64), deflated.into_value()]
    }
}

impl Row {
    pub fn unpack<T: DeserializeOwned>(&self) -> Result<T> {
        let failed = |cause: &dyn std::fmt::Display| Error::internal("read stored entries", cause);
        let mut json = Vec::new();
        ZlibDecoder::new(&self.deflated[..]).read_to_end(&mut json).map_err(|it| failed(&it))?;
        serde_json::from_slice(&json).map_err(|cause| failed(&cause))
    }
}

/// A number is a moment in microseconds, and few lie in the future.
fn halve(low: &i64, high: &i64) -> i64 {
    let (middle, now) = (i64::midpoint(*low, *high), key(Timestamp::now().millis() * 1000));
    if *low < now { middle.min(now) } else { middle }
}

fn key(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

fn signed(number: u64) -> Value {
    key(number).into_value()
}
