//! What an operator does to items, beside publishing them.

use tenon_plugin::{Result, not_found};
use tenon_plugin_service::{Page, method, transaction, words};

use crate::item::{ANY, ITEMS, Item, id_of, locale_of};

/// Lists the items, by their ids.
#[method(read_only)]
fn catalog(after: Option<String>) -> Result<Page<Item>> {
    Ok(ITEMS.by_key().page(after, 50)?.map(|entry| entry.value))
}

/// Changes an item. What is absent stays as it is.
#[method(idempotent)]
fn edit(
    id: String,
    title: Option<String>,
    free: Option<bool>,
    /// The one that devices are to get, such as an earlier one.
    version: Option<u32>,
    /// That of the version. Absent, `any`.
    locale: Option<String>,
) -> Result<Item> {
    let (id, locale) = (id_of(&id)?, locale_of(locale.as_deref().unwrap_or(ANY))?);
    let title = title.map(|title| words::label("a title", &title, 100)).transpose()?;
    transaction(|tx| {
        let mut item = Item::read(tx, &id)?;
        (item.title, item.free) = (title.clone().unwrap_or(item.title), free.unwrap_or(item.free));
        if let Some(version) = version {
            let edition = item.locales.get_mut(&locale).filter(|it| it.file(version).is_some());
            edition
                .ok_or_else(|| {
                    not_found!("`{id}` has no version {version} in the locale `{locale}`")
                })?
                .current = version;
        }
        tx.put(ITEMS, &id, &item).map(|()| item)
    })
}

/// Deletes an item with all its versions, and gives what is left of it.
#[method]
fn remove(
    id: String,
    /// Only this one.
    locale: Option<String>,
) -> Result<Item> {
    let (id, only) = (id_of(&id)?, locale.as_deref().map(locale_of).transpose()?);
    transaction(|tx| {
        let mut item = Item::read(tx, &id)?;
        let removed = item
            .locales
            .extract_if(.., |locale, _| only.as_ref().is_none_or(|only| only == locale));
        let removed = Vec::from_iter(removed);
        removed.first().ok_or_else(|| not_found!("`{id}` does not have that locale"))?;
        for (locale, edition) in removed {
            edition
                .versions
                .iter()
                .for_each(|file| tx.delete_blob(&item.name_of(&locale, file.version)));
        }
        match item.locales.is_empty() {
            true => tx.delete(ITEMS, &id),
            false => tx.put(ITEMS, &id, &item)?,
        }
        Ok(item)
    })
}
