//! Cuts a page out of a journal.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_store::{Direction, Journal, Row, Store};
use tenon_types::view::{Filter, Page};
use tenon_types::{Error, Result};

use super::number_at;
use crate::blocking;

const USUAL_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;
/// A search that matches little stops here, and its page says where to go on.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);

/// The entries of a row that match, oldest first, each with its id.
pub(super) type Select<T> = Arc<dyn Fn(&Row) -> Result<Vec<(u64, T)>> + Send + Sync>;

struct Search<T> {
    ids: Range<u64>,
    /// The numbers of the rows not yet looked through.
    rows: Range<u64>,
    direction: Direction,
    limit: usize,
    /// In the order of `direction`.
    found: Vec<(u64, T)>,
    newest_row: u64,
}

pub(super) async fn search<T: Send + 'static>(
    store: &Store,
    journal: &Journal,
    filter: &Filter,
    select: Select<T>,
) -> Result<Page<T>> {
    let limit = filter.limit.unwrap_or(USUAL_PAGE);
    if !(1..=LARGEST_PAGE).contains(&limit) {
        return Err(Error::invalid(format!("a page has 1 to {LARGEST_PAGE} entries")));
    }
    let after = filter.after.map_or(0, |id| id.saturating_add(1));
    let first = filter.since.map_or(0, number_at).max(after);
    let end = filter.until.map_or(u64::MAX, number_at).min(filter.before.unwrap_or(u64::MAX));
    // A row goes by its last entry, so the one that `end` falls within lies past it.
    let past_end = store.read(journal, end..u64::MAX, Direction::Forward).await?;
    let mut search = Search {
        ids: first..end,
        rows: first..past_end.first().map_or(u64::MAX, |row| row.number + 1),
        direction: if filter.after.is_some() { Direction::Forward } else { Direction::Back },
        limit,
        found: Vec::new(),
        newest_row: 0,
    };
    let began = Instant::now();
    loop {
        let rows = store.read(journal, search.rows.clone(), search.direction).await?;
        let select = select.clone();
        search = blocking(move || search.look_through(&rows, &select).map(|()| search)).await?;
        if search.rows.is_empty() || search.found.len() >= limit || began.elapsed() > LONGEST_SEARCH
        {
            return Ok(search.into_page());
        }
    }
}

impl<T> Search<T> {
    fn look_through(&mut self, rows: &[Row], select: &Select<T>) -> Result<()> {
        if rows.is_empty() {
            self.rows = 0..0;
        }
        for row in rows {
            let entries = select(row)?.into_iter().filter(|(id, _)| self.ids.contains(id));
            self.newest_row = self.newest_row.max(row.number);
            if self.direction == Direction::Forward {
                self.found.extend(entries);
                self.rows.start = row.number + 1;
            } else {
                self.found.extend(entries.rev());
                self.rows.end = row.number;
            }
            if self.found.len() >= self.limit {
                break;
            }
        }
        Ok(())
    }

    fn into_page(mut self) -> Page<T> {
        self.found.truncate(self.limit);
        let stopped_at = self.found.get(self.limit - 1).map(|(id, _)| *id);
        let looked_up_to = self.newest_row.max(self.ids.start.saturating_sub(1));
        let (older, newer) = match self.direction {
            Direction::Forward => (None, stopped_at.unwrap_or(looked_up_to)),
            Direction::Back => {
                self.found.reverse();
                (stopped_at.or((!self.rows.is_empty()).then_some(self.rows.end)), looked_up_to)
            }
        };
        Page { entries: self.found.into_iter().map(|(_, entry)| entry).collect(), older, newer }
    }
}
