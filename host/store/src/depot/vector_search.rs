//! Nearest vectors, by SurrealDB's HNSW index.
//!
//! That index has a fixed length of vectors, which a manifest cannot know: it follows from a model.
//! So each length gets its table when the first such vector is stored.

use surrealdb::types::{SurrealValue, Value};
use tenon_types::{Error, Result};

use super::Depot;
use super::table::{MARK, Table};
use super::text_search::literal;

const LONGEST: usize = 4096;
const LENGTHS_PER_COLLECTION: usize = 16;
/// How many candidates a search keeps in view. Recall and time both grow with it.
const BREADTH: usize = 100;
const WIDEST: usize = 10_000;
/// Where a filter leaves no more than this, each is compared. The index would walk past them.
const EXACT: usize = 1000;

pub(super) fn check(vector: &[f32]) -> Result<()> {
    let square: f32 = vector.iter().map(|it| it * it).sum();
    match vector.len() <= LONGEST && square.is_normal() {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "a vector has up to {LONGEST} finite numbers, not all of them 0"
        ))),
    }
}

impl Depot {
    pub(super) async fn make_room_for_vectors(&self, table: &Table, length: usize) -> Result<()> {
        if self.has_vectors(table, length).await? {
            return Ok(());
        }
        let mut state = self.state.write().await;
        let Some(open) = &mut state.open else { return Ok(()) };
        let known = open.dimensions.entry(table.name.clone()).or_default();
        if known.len() >= LENGTHS_PER_COLLECTION {
            let message =
                format!("a collection takes vectors of {LENGTHS_PER_COLLECTION} different lengths");
            return Err(Error::invalid(message));
        }
        let vectors = table.vectors(length);
        let define = format!(
            "DEFINE TABLE IF NOT EXISTS {vectors} SCHEMALESS;
             DEFINE INDEX IF NOT EXISTS nearest ON {vectors} FIELDS vector
                HNSW DIMENSION {length} DIST COSINE TYPE F32 EFC 100 M 16"
        );
        open.database.run::<Value>(&define, Vec::new()).await?;
        known.insert(length);
        Ok(())
    }

    pub(super) async fn rank_by_vector(
        &self,
        table: &Table,
        vector: Vec<f32>,
        filters: &[String],
        limit: usize,
    ) -> Result<Vec<(String, f32)>> {
        check(&vector)?;
        if !self.has_vectors(table, vector.len()).await? {
            self.learn_dimensions().await?;
            if !self.has_vectors(table, vector.len()).await? {
                return Ok(Vec::new());
            }
        }
        let (documents, vectors) = (&table.name, table.vectors(vector.len()));
        let nearest = |breadth: usize, condition: &str| {
            format!(
                "SELECT id, 1 - vector::distance::knn() AS score FROM {vectors}
                    WHERE vector <|{limit},{}|> $vector {condition}",
                breadth.min(WIDEST)
            )
        };
        let breadth = BREADTH.max(2 * limit);
        let select = match self.passing(table, filters).await? {
            None => nearest(breadth, ""),
            Some((..=EXACT, _)) => format!(
                "SELECT id, vector::similarity::cosine(vector, $vector) AS score FROM (
                    SELECT VALUE type::record('{vectors}', key) FROM {documents} WHERE terms @AND@ {}
                ) WHERE vector ORDER BY score DESC LIMIT {limit}",
                literal(filters)
            ),
            Some((passing, total)) => nearest(
                breadth * total.div_ceil(passing),
                &format!("AND string::split(type::record('{documents}', record::id(id)).terms ?? '', ' ') CONTAINSALL $filters"),
            ),
        };
        let select = format!("({select}).map(|$row| [record::id($row.id), <float> $row.score])");
        let variables =
            vec![("vector", vector.into_value()), ("filters", filters.to_vec().into_value())];
        let found: Vec<(String, f64)> = self.open().await?.database.run(&select, variables).await?;
        let mut ranked: Vec<_> =
            found.into_iter().map(|(key, score)| (key, score as f32)).collect();
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Ok(ranked)
    }

    async fn has_vectors(&self, table: &Table, length: usize) -> Result<bool> {
        Ok(self.open().await?.dimensions_of(table).any(|known| known == length))
    }

    /// How many documents pass `filters`, and of how many. `None` where all do.
    async fn passing(&self, table: &Table, filters: &[String]) -> Result<Option<(usize, usize)>> {
        if filters.is_empty() {
            return Ok(None);
        }
        let all = [MARK.to_owned()];
        let passing: usize = self.count_having(table, &all, filters).await?.iter().sum();
        let total = self.count_having(table, &all, &[]).await?.iter().sum();
        Ok((passing < total).then_some((passing, total)))
    }
}
