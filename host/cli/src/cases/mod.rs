//! `tests.toml`: calls, and what they should give.

mod expectation;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};
use tenon_types::text::slug;
use tenon_types::{Error, Result};

use self::expectation::Expectation;
use crate::toml_file::{Scalar, Source};

pub(crate) struct Cases {
    pub(crate) config: BTreeMap<String, String>,
    /// What the plugin's folder holds at the start, by path.
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) cases: Vec<Case>,
}

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) tool: String,
    pub(crate) arguments: Value,
    pub(crate) expectation: Expectation,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct File {
    config: BTreeMap<String, Scalar>,
    files: BTreeMap<String, String>,
    case: Vec<toml::Spanned<Written>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Written {
    name: String,
    tool: String,
    #[serde(default)]
    arguments: toml::Table,
    result: Option<toml::Value>,
    contains: Option<toml::Value>,
    error: Option<String>,
}

impl Cases {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let File { config, files, case } = source.parse()?;
        let mut file_names = BTreeSet::new();
        let read = |written: toml::Spanned<Written>| {
            let offset = written.span().start;
            let checked = Case::new(written.into_inner()).and_then(|case| {
                match file_names.insert(case.file_name()) {
                    true => Ok(case),
                    false => Err(Error::invalid(format!(
                        "an earlier case has a name much like `{}`",
                        case.name
                    ))),
                }
            });
            checked.map_err(|error| source.place(error, Some(offset)))
        };
        let cases = case.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self {
            config: config.into_iter().map(|(key, value)| (key, value.0)).collect(),
            files,
            cases,
        })
    }
}

impl Case {
    fn new(Written { name, tool, arguments, result, contains, error }: Written) -> Result<Self> {
        let expectation = match (result, contains, error) {
            (Some(result), None, None) => Expectation::Result(json(result)),
            (None, Some(part), None) => Expectation::Contains(json(part)),
            (None, None, Some(words)) => Expectation::Error(words),
            (None, None, None) => Expectation::Success,
            _ => return Err(Error::invalid("a case has one of `result`, `contains` and `error`")),
        };
        Ok(Self { name, tool, arguments: json(arguments.into()), expectation })
    }

    /// Of its recording.
    pub(crate) fn file_name(&self) -> String {
        match self.name.is_ascii() && self.name.len() <= 100 {
            true => format!("{}.json", slug(&self.name)),
            false => format!("{}.json", tenon_types::Digest::of(&self.name).short()),
        }
    }
}

/// A date or a time becomes its text.
fn json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json).collect(),
        toml::Value::Table(fields) => {
            Map::from_iter(fields.into_iter().map(|(key, value)| (key, json(value)))).into()
        }
        scalar => serde_json::json!(scalar),
    }
}
