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

/// The entries of a row that match and that the search [takes](Search::takes), each with its id.
pub(super) type Select<T> = Arc<dyn Fn(&Row, &Search<T>) -> Result<Vec<(u64, T)>> + Send + Sync>;

pub(super) struct Search<T> {
    ids: Range<u64>,
    direction: Direction,
    limit: usize,
    /// In the order of `direction`.
    found: Vec<(u64, T)>,
    newest_row: u64,
}

/// The journal ends at about the number `newest`.
pub(super) async fn search<T: Send + 'static>(
    store: &Store,
    journal: &Journal,
    newest: u64,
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
    let past_end = store.read(journal, end..u64::MAX, Direction::Forward).next_rows().await?;
    let numbers = first..past_end.first().map_or(u64::MAX, |row| row.number + 1);
    let direction = if filter.after.is_some() { Direction::Forward } else { Direction::Back };
    let mut reading = store.read(journal, numbers, direction).ending_near(newest);
    let (ids, found, began) = (first..end, Vec::new(), Instant::now());
    let mut search = Search { ids, direction, limit, found, newest_row: 0 };
    let mut rows = reading.next_rows().await?;
    while !rows.is_empty() {
        let select = select.clone();
        search = blocking(move || search.look_through(&rows, &select).map(|()| search)).await?;
        if search.found.len() == limit {
            break;
        }
        rows = reading.next_rows().await?;
        if began.elapsed() > LONGEST_SEARCH {
            return Ok(search.into_page(rows.first()));
        }
    }
    Ok(search.into_page(None))
}

impl<T> Search<T> {
    /// Of a row's `entries`, oldest first, those that the page has room for, in its own order.
    pub(super) fn takes<E>(&self, entries: impl Iterator<Item = (u64, E)>) -> Vec<(u64, E)> {
        let mut taken = Vec::from_iter(entries.filter(|(id, _)| self.ids.contains(id)));
        if self.direction == Direction::Back {
            taken.reverse();
        }
        taken.truncate(self.limit - self.found.len());
        taken
    }

    fn look_through(&mut self, rows: &[Row], select: &Select<T>) -> Result<()> {
        for row in rows {
            self.found.extend(select(row, self)?);
            self.newest_row = self.newest_row.max(row.number);
            if self.found.len() == self.limit {
                break;
            }
        }
        Ok(())
    }

    /// `unread` is the next row, if the time has run out before it.
    fn into_page(mut self, unread: Option<&Row>) -> Page<T> {
        let stopped_at = self.found.get(self.limit - 1).map(|(id, _)| *id);
        let looked_up_to = self.newest_row.max(self.ids.start.saturating_sub(1));
        let (older, newer) = match self.direction {
            Direction::Forward => (None, stopped_at.unwrap_or(looked_up_to)),
            Direction::Back => {
                self.found.reverse();
                (stopped_at.or(unread.map(|row| row.number + 1)), looked_up_to)
            }
        };
        Page { entries: self.found.into_iter().map(|(_, entry)| entry).collect(), older, newer }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Once;

    use tenon_store::DataFolder;

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_search_that_runs_out_of_time_goes_on_with_no_entry_lost_or_repeated() {
        let folder = tempfile::tempdir().unwrap();
        let lock = DataFolder::new(&folder.path().join("data")).lock().unwrap();
        let store = Store::open(lock, None).await.unwrap();
        let journal = Journal::audit(None);
        let rows = (1..=100).map(|row| journal.pack(2 * row, 2, &[2 * row - 1, 2 * row]).unwrap());
        store.append(&Vec::from_iter(rows), ("test", 200)).await.unwrap();
        let slow = Once::new();
        let select: Select<u64> = Arc::new(move |row, search| {
            slow.call_once(|| std::thread::sleep(LONGEST_SEARCH));
            Ok(search.takes(row.unpack::<Vec<u64>>()?.into_iter().map(|id| (id, id))))
        });
        let page = async |before| {
            let filter = Filter { before, limit: Some(LARGEST_PAGE), ..Filter::default() };
            search(&store, &journal, 200, &filter, select.clone()).await.unwrap()
        };

        let Page { mut entries, mut older, .. } = page(None).await;
        assert!(older.is_some());
        while older.is_some() {
            let earlier = page(older).await;
            (entries, older) = ([earlier.entries, entries].concat(), earlier.older);
        }
        assert_eq!(entries, Vec::from_iter(1..=200));
    }
}
