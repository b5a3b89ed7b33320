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
/// In microseconds. A busy journal gains a row in each 100 ms.
const FIRST_STRIDE: u64 = 250_000;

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

/// The rows within a range of numbers, a few at a time.
pub struct Reading<'a> {
    rows: Rows<'a>,
    unread: Range<u64>,
    direction: Direction,
    /// Where the first stride back begins. Any rows past it are read too.
    newest: u64,
    /// How far back the next read looks. Where the rows are dense, that spares it a search for the last.
    stride: u64,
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

    pub(crate) fn read<'a>(
        &self,
        database: &'a Database,
        numbers: Range<u64>,
        direction: Direction,
    ) -> Reading<'a> {
        let rows = self.rows(database);
        Reading { rows, unread: numbers, direction, newest: now(), stride: FIRST_STRIDE }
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

impl Reading<'_> {
    /// Tells it about where the journal ends, if that is not now. A poor guess only costs time.
    pub fn ending_near(self, newest: u64) -> Self {
        Self { newest, ..self }
    }

    /// In the order of its direction. Empty once all have been read.
    pub async fn next_rows(&mut self) -> Result<Vec<Row>> {
        if self.direction == Direction::Forward {
            let rows = self.page(self.unread.clone()).await?;
            self.unread.start = rows.last().map_or(self.unread.end, |row| row.number + 1);
            return Ok(rows);
        }
        while !self.unread.is_empty() {
            let top = self.unread.end.min(self.newest);
            let start = top.saturating_sub(self.stride).max(self.unread.start);
            let rows = self.page(start..self.unread.end).await?;
            (self.unread.end, self.stride) = match rows.get(ROWS_PER_READ - 1) {
                Some(oldest) => (oldest.number, 2 * (rows[0].number - oldest.number)),
                None => (start, u64::MAX),
            };
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    async fn page(&self, numbers: Range<u64>) -> Result<Vec<Row>> {
        let (item, keys) = ("[floor ?? 0, document]", key(numbers.start)..key(numbers.end));
        let rows: Vec<(i64, (i64, Bytes))> =
            self.rows.page(item, keys, self.direction, ROWS_PER_READ, halve).await?;
        let row = |(number, (floor, bytes)): (i64, (i64, Bytes))| Row {
            number: number as u64,
            floor: floor as u64,
            deflated: bytes.to_vec(),
        };
        Ok(rows.into_iter().map(row).collect())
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
    let (middle, now) = (i64::midpoint(*low, *high), key(now()));
    if *low < now { middle.min(now) } else { middle }
}

fn now() -> u64 {
    Timestamp::now().millis() * 1000
}

fn key(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

fn signed(number: u64) -> Value {
    key(number).into_value()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Memory;
    use crate::write;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_reading_gives_each_row_once_however_they_bunch_and_wherever_it_expects_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let database =
            Database::open(folder.path(), Memory::FOR_RECORDS, Default::default()).await.unwrap();
        let (mut random, journal) = (fastrand::Rng::with_seed(7), Journal::audit(None));
        let mut numbers = vec![now() - 1_000_000_000_000];
        for place in 0..400 {
            let longest = if place % 150 < 140 { 1000 } else { 50_000_000_000 };
            numbers.push(numbers[place] + random.u64(1..longest));
        }
        let rows = numbers.iter().map(|number| journal.pack(*number, 1, &()).unwrap().write());
        write::apply(&database, rows.collect()).await.unwrap();

        for (within, newest, direction) in [
            (0..u64::MAX, numbers[400], Direction::Back),
            (0..u64::MAX, 0, Direction::Back),
            (numbers[30]..u64::MAX, numbers[200], Direction::Back),
            (numbers[30]..numbers[290], u64::MAX, Direction::Back),
            (numbers[30]..numbers[290], 0, Direction::Forward),
        ] {
            let mut expected =
                Vec::from_iter(numbers.iter().copied().filter(|it| within.contains(it)));
            if direction == Direction::Back {
                expected.reverse();
            }
            let mut reading = journal.read(&database, within, direction).ending_near(newest);
            let mut read = Vec::new();
            while let rows @ [_, ..] = &reading.next_rows().await.unwrap()[..] {
                read.extend(rows.iter().map(|row| row.number));
            }
            assert_eq!(read, expected);
        }
    }
}
