//! One thing in the catalog, with the versions that it has in each locale.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, ensure, invalid, not_found};
use tenon_plugin_service::{Collection, Transaction, words};

pub(crate) const ITEMS: Collection<Item> = Collection::new("items");
/// The locale of what suits all.
pub(crate) const ANY: &str = "any";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Audio,
    Image,
    Animation,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) kind: Kind,
    pub(crate) title: String,
    /// It needs no entitlement.
    pub(crate) free: bool,
    pub(crate) locales: BTreeMap<String, Edition>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Edition {
    /// The version that devices get.
    pub(crate) current: u32,
    /// The oldest first.
    pub(crate) versions: Vec<File>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct File {
    pub(crate) version: u32,
    pub(crate) size: u64,
    pub(crate) sha256: String,
    pub(crate) mime_type: String,
    pub(crate) published_at: String,
}

pub(crate) fn id_of(given: &str) -> Result<String> {
    words::name("an item's id", given)
}

/// `pt_BR.UTF-8` is `pt-br`.
pub(crate) fn locale_of(given: &str) -> Result<String> {
    let locale =
        given.trim().split('.').next().unwrap_or_default().to_ascii_lowercase().replace('_', "-");
    let is_subtag = |part: &str| {
        (1..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric())
    };
    ensure!(
        locale.len() <= 35
            && locale.find('-').unwrap_or(locale.len()) <= 3
            && locale.split('-').all(is_subtag),
        invalid!("a locale is written as in `en` or `pt-BR`")
    );
    Ok(locale)
}

impl Item {
    pub(crate) fn read(tx: &mut Transaction, id: &str) -> Result<Self> {
        tx.get(ITEMS, id)?.ok_or_else(|| not_found!("there is no item `{id}`"))
    }

    /// Of each `wanted` in turn, the locale itself, ever wider ones, and any of its language. [`ANY`] comes last.
    pub(crate) fn best_for(&self, wanted: &[String]) -> Option<(&String, &File)> {
        let widen =
            |locale| std::iter::successors(Some(locale), |it: &&str| Some(it.rsplit_once('-')?.0));
        let of_language = |wanted: &str| {
            self.locales.iter().find(|(it, _)| it.split('-').next() == wanted.split('-').next())
        };
        let best = |wanted| {
            widen(wanted)
                .find_map(|it| self.locales.get_key_value(it))
                .or_else(|| of_language(wanted))
        };
        let (locale, edition) = wanted.iter().map(String::as_str).chain([ANY]).find_map(best)?;
        Some((locale, edition.file(edition.current)?))
    }

    /// That of its blob, and its place in a path.
    pub(crate) fn name_of(&self, locale: &str, version: u32) -> String {
        format!("{}/{locale}/{version}", self.id)
    }
}

impl Edition {
    pub(crate) fn file(&self, version: u32) -> Option<&File> {
        self.versions.iter().find(|file| file.version == version)
    }
}
