//! Documents by their keys, and by ranges of an index.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use surrealdb::types::{RecordId, SurrealValue, ToSql, Value};
use tenon_types::service::{Page, Probe, Query, Search, Stored};
use tenon_types::{Error, Result};

use super::table::{KEY, Table, scalar};
use super::{Depot, cursor, keys, within};

/// With the largest document, this bounds what one read makes the host hold.
pub(super) const LARGEST_PAGE: u32 = 256;

#[derive(SurrealValue)]
struct Row {
    key: String,
    json: String,
    version: i64,
}

/// A range of one index.
#[derive(Clone)]
pub(super) struct Scan {
    column: String,
    entries: Range<String>,
    descending: bool,
}

impl Scan {
    /// Where the index's first fields are `equal`.
    pub(super) fn of(table: &Table, index: Option<&str>, equal: &[Json]) -> Result<Self> {
        Self::between(table, index, equal, [None, None])
    }

    /// And where the next is from one of `bounds` to below the other.
    pub(super) fn between(
        table: &Table,
        index: Option<&str>,
        equal: &[Json],
        bounds: [Option<Json>; 2],
    ) -> Result<Self> {
        let (column, fields) = table.index(index)?;
        if equal.len() + usize::from(bounds != [None, None]) > fields {
            return Err(Error::invalid(format!(
                "the query has more conditions than its index's {fields} fields"
            )));
        }
        let [from, below] = bounds.map(|bound| Some(keys::of(equal.iter().chain([&bound?]))));
        let prefix = keys::of(equal);
        let end = below.unwrap_or_else(|| keys::beyond(&prefix));
        Ok(Self { column, entries: from.unwrap_or(prefix)..end, descending: false })
    }

    pub(super) fn after(mut self, next: Option<&str>) -> Result<Self> {
        if let Some(next) = next {
            self.entries = cursor::rest(self.entries, next, self.descending)?;
        }
        Ok(self)
    }
}

impl Depot {
    pub async fn get(&self, collection: &str, keys: &[String]) -> Result<Vec<Option<Stored>>> {
        if keys.len() > LARGEST_PAGE as usize {
            return Err(Error::invalid(format!("one read takes at most {LARGEST_PAGE} keys")));
        }
        keys.iter().try_for_each(|key| KEY.check(key.len() as u64))?;
        self.fetch(self.collection(collection)?, keys).await
    }

    pub async fn find(&self, query: &Query) -> Result<Page<Stored>> {
        let table = self.collection(&query.collection)?;
        self.page(table, scan_of(table, query)?, within(query.limit, LARGEST_PAGE)?).await
    }

    pub async fn count(&self, query: &Query) -> Result<u64> {
        let table = self.collection(&query.collection)?;
        self.count_within(table, scan_of(table, query)?).await
    }

    /// Best first.
    pub async fn search(&self, search: Search) -> Result<Vec<(Stored, f32)>> {
        let (table, limit) =
            (self.collection(&search.collection)?, within(search.limit, LARGEST_PAGE)?);
        let filters = table.filter_terms(&search.filters)?;
        let ranked = match search.probe {
            Probe::Text(text) => self.rank_by_text(table, &text, &filters, limit).await?,
            Probe::Vector(vector) => self.rank_by_vector(table, vector, &filters, limit).await?,
        };
        let (keys, scores): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
        let documents = self.fetch(table, &keys).await?.into_iter().zip(scores);
        Ok(documents.filter_map(|(document, score)| Some((document?, score))).collect())
    }

    pub(super) async fn fetch(
        &self,
        table: &Table,
        keys: &[String],
    ) -> Result<Vec<Option<Stored>>> {
        let rows: Vec<(String, String, i64)> = match keys {
            [] => Vec::new(),
            [key] => {
                let row =
                    self.open().await?.database.record(RecordId::new(&*table.name, &**key)).await?;
                let read = |row: Value| {
                    Row::from_value(row).map_err(|it| Error::internal("read a service's data", it))
                };
                Vec::from_iter(row.map(read).transpose()?.map(|it| (it.key, it.json, it.version)))
            }
            _ => {
                let ids: Vec<Value> = keys.iter().map(|key| table.id(key)).collect();
                let select = "SELECT VALUE [key, json, version] FROM $ids";
                self.open().await?.database.run(select, vec![("ids", ids.into_value())]).await?
            }
        };
        let mut rows = rows.into_iter().peekable();
        let next = |wanted: &String| {
            let (key, value, version) = rows.next_if(|(key, _, _)| key == wanted)?;
            Some(Stored { key, value, version: version as u64 })
        };
        Ok(keys.iter().map(next).collect())
    }

    /// One of the host's own documents, with its version.
    pub(super) async fn fetch_own<T: DeserializeOwned>(
        &self,
        table: &Table,
        key: &str,
    ) -> Result<Option<(T, u64)>> {
        let stored = self.fetch(table, &[key.into()]).await?.pop().flatten();
        stored.map(|stored| Ok((own(&stored)?, stored.version))).transpose()
    }

    pub(super) async fn page(
        &self,
        table: &Table,
        scan: Scan,
        limit: usize,
    ) -> Result<Page<Stored>> {
        let Scan { column, entries, descending } = scan;
        if entries.is_empty() {
            return Ok(Page { items: Vec::new(), next: None });
        }
        let (table, order, most) =
            (&table.name, if descending { "DESC" } else { "ASC" }, limit + 1);
        let select = format!(
            "(SELECT {column}, key, json, version FROM {table} WHERE {column} >= $first AND {column} < $end
                ORDER BY {column} {order} LIMIT {most}).map(|$row| [$row.{column}, $row.key, $row.json, $row.version])"
        );
        let variables =
            vec![("first", entries.start.into_value()), ("end", entries.end.into_value())];
        let mut rows: Vec<(String, String, String, i64)> =
            self.open().await?.database.run(&select, variables).await?;
        let next = (rows.len() > limit).then(|| cursor::of(&rows[limit - 1].0));
        rows.truncate(limit);
        let stored = |(_, key, value, version): (_, _, _, i64)| Stored {
            key,
            value,
            version: version as u64,
        };
        Ok(Page { items: rows.into_iter().map(stored).collect(), next })
    }

    pub(super) async fn count_within(&self, table: &Table, scan: Scan) -> Result<u64> {
        if scan.entries.is_empty() {
            return Ok(0);
        }
        // With variables in place of these, SurrealDB reads the rows and not only the index.
        let [first, end] =
            [scan.entries.start, scan.entries.end].map(|it| it.into_value().to_sql());
        let (table, column) = (&table.name, scan.column);
        let count = format!(
            "(SELECT count() FROM {table} WHERE {column} >= {first} AND {column} < {end} GROUP ALL)[0].count ?? 0"
        );
        Ok(self.open().await?.database.run::<i64>(&count, Vec::new()).await? as u64)
    }

    /// Deletes a range of one of the host's own tables, in as many transactions as it takes.
    pub(super) async fn clear(
        self: &std::sync::Arc<Self>,
        table: &Table,
        scan: Scan,
    ) -> Result<()> {
        let mut rest = scan;
        loop {
            let Page { items, next } =
                self.page(table, rest.clone(), LARGEST_PAGE as usize).await?;
            let mut batch = super::batch::Batch::new()?;
            items.iter().for_each(|stored| batch.delete(table, &stored.key));
            if items.is_empty() || self.apply(batch).await? && next.is_none() {
                return Ok(());
            }
            // A scan has to step over all that has lately been deleted.
            rest = rest.after(next.as_deref())?;
        }
    }
}

/// Reads one of the host's own documents.
pub(super) fn own<T: DeserializeOwned>(stored: &Stored) -> Result<T> {
    serde_json::from_str(&stored.value)
        .map_err(|cause| Error::internal("read a service's data", cause))
}

fn scan_of(table: &Table, query: &Query) -> Result<Scan> {
    let equal: Vec<Json> = query.equal.iter().map(|it| scalar(it)).collect::<Result<_>>()?;
    let [from, below] = [&query.from, &query.below].map(|it| it.as_deref().map(scalar).transpose());
    let scan = Scan::between(table, query.index.as_deref(), &equal, [from?, below?])?;
    Scan { descending: query.descending, ..scan }.after(query.after.as_deref())
}
