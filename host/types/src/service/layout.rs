use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::text::excerpt;

/// Collections, and series, each.
const MOST_TABLES: usize = 64;
const MOST_INDEXES: usize = 16;
const MOST_FIELDS: usize = 8;

/// How a service's data is arranged. This is also its stored form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub collections: BTreeMap<String, Collection>,
    pub series: BTreeMap<String, Series>,
}

/// A field is named by its keys from the document's root, with `.` between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Collection {
    /// The fields of each, by its name.
    pub indexes: BTreeMap<String, Vec<String>>,
    /// Indexes in which no two documents are equal. One that lacks a field is left out.
    pub unique: BTreeMap<String, Vec<String>>,
    /// The fields that a search for words looks in.
    pub text: Vec<String>,
    /// Whose word endings that search passes over.
    pub language: Language,
    /// The fields by which a search can be narrowed.
    pub filters: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    None,
    Arabic,
    Danish,
    Dutch,
    #[default]
    English,
    Finnish,
    French,
    German,
    Greek,
    Hungarian,
    Italian,
    Norwegian,
    Portuguese,
    Romanian,
    Russian,
    Spanish,
    Swedish,
    Tamil,
    Turkish,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Series {
    /// How long a point is kept after its moment, as in `30d`. Absent, for ever.
    pub retention: Option<String>,
}

impl Series {
    pub fn retention(&self) -> Option<Duration> {
        humantime::parse_duration(self.retention.as_ref()?).ok()
    }
}

impl Layout {
    /// What a version no longer declares stays, so that a migration can still read it.
    #[must_use]
    pub fn over(self, mut earlier: Self) -> Self {
        earlier.collections.extend(self.collections);
        earlier.series.extend(self.series);
        earlier
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.collections.len().max(self.series.len()) > MOST_TABLES {
            return Err(format!(
                "a service has at most {MOST_TABLES} collections, and as many series"
            ));
        }
        self.collections.keys().chain(self.series.keys()).try_for_each(|name| check_name(name))?;
        for (name, series) in &self.series {
            if series.retention.is_some() && series.retention().is_none_or(|it| it.is_zero()) {
                return Err(format!("the retention of `{name}` is not a time such as 12h or 30d"));
            }
        }
        let check = |(name, collection): (&String, &Collection)| {
            collection.check().map_err(|fault| format!("in the collection `{name}`, {fault}"))
        };
        self.collections.iter().try_for_each(check)
    }
}

impl Collection {
    pub fn is_searchable(&self) -> bool {
        !self.text.is_empty() || !self.filters.is_empty()
    }

    fn check(&self) -> Result<(), String> {
        if self.indexes.len() + self.unique.len() > MOST_INDEXES {
            return Err(format!("there may be at most {MOST_INDEXES} indexes"));
        }
        if let Some(twin) = self.indexes.keys().find(|name| self.unique.contains_key(*name)) {
            return Err(format!("two indexes are named `{twin}`"));
        }
        for (name, fields) in self.indexes.iter().chain(&self.unique) {
            check_name(name)?;
            if !(1..=MOST_FIELDS).contains(&fields.len()) {
                return Err(format!("the index `{name}` needs 1 to {MOST_FIELDS} fields"));
            }
        }
        match self.text.len().max(self.filters.len()) {
            0..=MOST_FIELDS => Ok(()),
            _ => Err(format!("`text` and `filters` have at most {MOST_FIELDS} fields each")),
        }
    }
}

/// These names are written into the database's statements.
fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(is_plain)
    {
        return Ok(());
    }
    Err(format!(
        "`{}` is not a valid name: use up to 40 lower-case letters, digits and `_`, starting with a letter",
        excerpt(name)
    ))
}

#[cfg(test)]
mod tests {
    use crate::Manifest;

    #[test]
    fn a_layout_that_cannot_work_is_told_why() {
        for (table, complaint) in [
            ("collections.'a; REMOVE' = {}", "not a valid name"),
            ("collections._jobs = {}", "not a valid name"),
            ("collections.a.indexes.'by-name' = ['name']", "in the collection `a`, `by-name`"),
            ("collections.a.indexes.none = []", "needs 1 to 8 fields"),
            ("collections.a = { indexes.x = ['a'], unique.x = ['b'] }", "two indexes"),
            ("collections.a.language = 'klingon'", "unknown variant"),
            ("series.a.retention = 'a while'", "such as 12h"),
            ("methods.open = []", "nobody may call"),
            ("methods.open = ['everyone']", "expected one of `agent`"),
            ("data_version = 0", "begins at 1"),
        ] {
            let text = format!("name = 'a'\nversion = '1.0.0'\n[service]\n{table}");
            let error = Manifest::parse(text.as_bytes()).unwrap_err();
            assert!(error.message.contains(complaint), "{table}: {error}");
        }
    }
}
