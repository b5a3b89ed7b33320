//! A collection as the database holds it. This is a stored format.
//!
//! A row has the document as text, which the database neither parses nor changes, and beside it a
//! column for each index. A vector has a row of its own, so that reading a document does not read it.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use surrealdb::types::{Object, RecordId, SurrealValue, Value};
use tenon_types::limits::{ENTRY_OVERHEAD, KIB, SizeLimit};
use tenon_types::service::{Collection, Layout};
use tenon_types::text::excerpt;
use tenon_types::{Digest, Error, Result};

use super::{blobs, edges, events, keys, queue, series, words};

pub(super) const DOCUMENT: SizeLimit =
    SizeLimit { what: "a document", bytes: 256 * KIB, flag: None };
pub(super) const KEY: SizeLimit = SizeLimit { what: "a key or a name", bytes: 512, flag: None };
const INDEXED: SizeLimit =
    SizeLimit { what: "the fields of one index together", bytes: 2 * KIB, flag: None };
const TEXT: SizeLimit =
    SizeLimit { what: "the searchable text of a document", bytes: 64 * KIB, flag: None };
const MOST_FILTER_VALUES: usize = 256;

/// The column by which a query goes where it names no index.
pub(super) const BY_KEY: &str = "by_key";
/// Every searchable document has this term, and a filter's terms begin with it. No word does.
pub(super) const MARK: &str = "=";

pub(super) struct Table {
    pub(super) name: String,
    pub(super) collection: Collection,
}

/// A document, ready to be written.
pub(super) struct Row {
    pub(super) columns: Object,
    pub(super) size: u64,
    /// Each costs the transaction a key.
    pub(super) terms: usize,
}

impl Table {
    /// By the names of their collections. Those of the host's begin with `_`.
    pub(super) fn all(layout: &Layout) -> BTreeMap<String, Self> {
        let own = [edges::TABLE, series::TABLE, blobs::TABLE, events::TABLE, queue::TABLE];
        let own = own.map(|(name, index, fields)| {
            let index = (index.to_owned(), fields.iter().map(ToString::to_string).collect());
            (name.to_owned(), Collection { indexes: [index].into(), ..Collection::default() })
        });
        let table = |(name, collection)| {
            let table = Self { name: format!("d_{name}"), collection };
            (name, table)
        };
        layout.collections.clone().into_iter().chain(own).map(table).collect()
    }

    pub(super) fn definition(&self) -> String {
        let (table, Collection { indexes, unique, .. }) = (&self.name, &self.collection);
        let index = |column: &str, kind: &str| {
            format!("DEFINE INDEX IF NOT EXISTS {column} ON {table} FIELDS {column} {kind};")
        };
        let mut definition =
            format!("DEFINE TABLE IF NOT EXISTS {table} SCHEMALESS; {}", index(BY_KEY, ""));
        definition.extend(indexes.keys().map(|name| index(&column(name), "")));
        definition.extend(unique.keys().map(|name| index(&column(name), "UNIQUE")));
        if self.collection.is_searchable() {
            definition += &index("terms", "FULLTEXT ANALYZER plain BM25");
        }
        definition
    }

    pub(super) fn id(&self, key: &str) -> Value {
        RecordId::new(&*self.name, key).into_value()
    }

    pub(super) fn vectors(&self, length: usize) -> String {
        format!("v{length}_{}", self.name)
    }

    /// The reverse of [`vectors`](Self::vectors).
    pub(super) fn of_vectors(name: &str) -> Option<(usize, &str)> {
        let (length, table) = name.strip_prefix('v')?.split_once('_')?;
        Some((length.parse().ok()?, table))
    }

    /// The column of an index, and how many fields it has.
    pub(super) fn index(&self, name: Option<&str>) -> Result<(String, usize)> {
        let Some(name) = name else { return Ok((BY_KEY.into(), 1)) };
        let fields = self.collection.indexes.get(name).or(self.collection.unique.get(name));
        fields.map(|fields| (column(name), fields.len())).ok_or_else(|| {
            Error::not_found(format!("the collection has no index `{}`", excerpt(name)))
                .hint("declare it in plugin.toml, under `indexes` or `unique`")
        })
    }

    pub(super) fn row(&self, key: &str, json: String, version: u64) -> Result<Row> {
        let document = parse(&json)?;
        let mut own_key = String::new();
        keys::push_text(&mut own_key, key);
        let mut texts = Vec::new();
        for (name, fields) in &self.collection.indexes {
            texts.push((column(name), entry(&document, fields)? + &own_key));
        }
        for (name, fields) in &self.collection.unique {
            if fields.iter().all(|path| is_scalar(field(&document, path))) {
                texts.push((column(name), entry(&document, fields)?));
            }
        }
        let terms = self.terms(&document)?;
        texts.extend((!terms.is_empty()).then(|| ("terms".into(), terms.join(" "))));
        texts.extend([(BY_KEY.into(), own_key), ("key".into(), key.into()), ("json".into(), json)]);

        let size = ENTRY_OVERHEAD + texts.iter().map(|(_, text)| text.len() as u64).sum::<u64>();
        let mut columns = Object::new();
        texts.into_iter().for_each(|(name, text)| drop(columns.insert(name, text)));
        columns.insert("version", version as i64);
        columns.insert("size", size as i64);
        Ok(Row { columns, size, terms: terms.len() })
    }

    fn terms(&self, document: &Json) -> Result<Vec<String>> {
        let Collection { text, language, filters, .. } = &self.collection;
        if !self.collection.is_searchable() {
            return Ok(Vec::new());
        }
        let texts =
            text.iter().flat_map(|path| items(field(document, path))).filter_map(Json::as_str);
        let text = Vec::from_iter(texts).join("\n");
        TEXT.check(text.len() as u64)?;
        let mut terms = words::terms(&text, *language);
        for path in filters {
            let values = items(field(document, path));
            if values.len() > MOST_FILTER_VALUES {
                return Err(Error::invalid(format!(
                    "`{path}` may hold {MOST_FILTER_VALUES} values"
                )));
            }
            terms.extend(values.iter().map(|value| filter_term(path, value)));
        }
        terms.push(MARK.into());
        Ok(terms)
    }

    /// The terms that a document has if it passes `filters`.
    pub(super) fn filter_terms(&self, filters: &[(String, String)]) -> Result<Vec<String>> {
        if filters.len() > 32 {
            return Err(Error::invalid("a search has at most 32 filters"));
        }
        let term = |(path, value): &(String, String)| match self.collection.filters.contains(path) {
            true => Ok(filter_term(path, &scalar(value)?)),
            false => {
                Err(Error::not_found(format!("the collection has no filter `{}`", excerpt(path)))
                    .hint("declare it in plugin.toml, under `filters`"))
            }
        };
        filters.iter().map(term).collect()
    }
}

pub(super) fn parse(json: &str) -> Result<Json> {
    serde_json::from_str(json)
        .map_err(|fault| Error::invalid(format!("a value is not JSON: {fault}")))
}

/// What a field can be compared with.
pub(super) fn scalar(json: &str) -> Result<Json> {
    INDEXED.check(json.len() as u64)?;
    Some(parse(json)?).filter(|value| value.is_null() || is_scalar(value)).ok_or_else(|| {
        Error::invalid("a field can be compared with a string, a number, a boolean or null")
    })
}

fn is_scalar(value: &Json) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}

fn column(index: &str) -> String {
    format!("i_{index}")
}

fn field<'a>(document: &'a Json, path: &str) -> &'a Json {
    path.split('.').fold(document, |value, key| &value[key])
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn entry(document: &Json, fields: &[String]) -> Result<String> {
    let entry = keys::of(fields.iter().map(|path| field(document, path)));
    INDEXED.check(entry.len() as u64).map(|()| entry)
}

fn filter_term(path: &str, value: &Json) -> String {
    let hash = Digest::of(keys::of([&path.into(), value]));
    format!("{MARK}{}", &hash.hex()[..32])
}
