//! From files, folders and URLs to documents that wait to be read.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::workspace::{Explain, Location, Workspace};
use tenon_plugin::{Result, ensure, invalid};
use tenon_plugin_service::{caller, method, transaction};
use url::Url;

use crate::convert;
use crate::document::{DOCUMENTS, Document, Status, Summary, tidy_tags};

const MOST_AT_ONCE: usize = 5000;
const PER_TRANSACTION: usize = 200;
const LONGEST_SOURCE: usize = 1900;

#[derive(Default, Serialize, JsonSchema)]
struct Added {
    documents: Vec<Summary>,
    /// What could not be taken at all. The others are taken all the same.
    refused: Vec<Refused>,
    /// Files within folders whose kind it cannot read.
    skipped: usize,
}

#[derive(Serialize, JsonSchema)]
struct Refused {
    source: String,
    error: String,
}

/// Adds files and folders of the workspace, and URLs. They are read in the background.
///
/// One that is there already is read again, and keeps its tags beside the new ones.
#[method(idempotent)]
fn add(
    /// Paths from the workspace's root, and http or https URLs.
    #[schemars(length(min = 1, max = MOST_AT_ONCE))]
    sources: Vec<String>,
    #[serde(default)] tags: Vec<String>,
) -> Result<Added> {
    let (tags, mut added, mut found) = (tidy_tags(&tags)?, Added::default(), BTreeSet::new());
    for source in sources {
        if let Err(error) = gather(source.trim(), &mut found, &mut added) {
            added.refused.push(Refused { source, error: format!("{error:#}") });
        }
        ensure!(
            found.len() <= MOST_AT_ONCE,
            invalid!("that is over {MOST_AT_ONCE} files; add a part at a time")
        );
    }
    let added_by = caller().id;
    for sources in Vec::from_iter(found).chunks(PER_TRANSACTION) {
        let documents: Vec<Summary> = transaction(|tx| {
            let note = |source: &String| {
                let id = Document::id_of(source);
                let mut document = tx.get(DOCUMENTS, &id)?.unwrap_or_else(|| Document {
                    id,
                    source: source.clone(),
                    tags: BTreeSet::new(),
                    status: Status::Pending,
                    error: None,
                    added_by: added_by.clone(),
                    asked_at: 0,
                    live: None,
                    next: None,
                    retagged: None,
                });
                if !tags.is_subset(&document.tags) {
                    document.tags =
                        tidy_tags(&Vec::from_iter(document.tags.union(&tags).cloned()))?;
                    document.retagged = Some(0);
                }
                document.ask_to_be_read();
                document.save(tx).map(|()| document.summary())
            };
            sources.iter().map(note).collect()
        })?;
        added.documents.extend(documents);
    }
    Ok(added)
}

fn gather(source: &str, found: &mut BTreeSet<String>, added: &mut Added) -> Result<()> {
    if source.contains("://") {
        let mut url = Url::parse(source).map_err(|cause| invalid!("it is not a URL: {cause}"))?;
        ensure!(matches!(url.scheme(), "http" | "https"), "only http and https URLs can be read");
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "everyone would see the login in this URL"
        );
        url.set_fragment(None);
        return take(url.into(), found);
    }
    let place = Workspace::open()?.resolve(source)?;
    if !place.path().metadata().explain("read", &place)?.is_dir() {
        return take(place.relative().into(), found);
    }
    let mut folders = vec![place];
    while let Some(folder) = folders.pop().filter(|_| found.len() <= MOST_AT_ONCE) {
        if let Err(error) = look_in(&folder, &mut folders, found, &mut added.skipped) {
            added.refused.push(Refused { source: folder.to_string(), error: format!("{error:#}") });
        }
    }
    Ok(())
}

/// Hidden files, and links, are passed over.
fn look_in(
    folder: &Location,
    folders: &mut Vec<Location>,
    found: &mut BTreeSet<String>,
    skipped: &mut usize,
) -> Result<()> {
    for entry in folder.path().read_dir().explain("list", folder)? {
        let entry = entry.explain("list", folder)?;
        let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
        match folder.child(&name) {
            _ if name.starts_with('.') => {}
            child if kind.is_dir() => folders.push(child),
            child if kind.is_file() && convert::knows(&name) => {
                take(child.relative().into(), found)?
            }
            _ => *skipped += 1,
        }
    }
    Ok(())
}

fn take(source: String, found: &mut BTreeSet<String>) -> Result<()> {
    ensure!(source.len() <= LONGEST_SOURCE, "a path or a URL may have {LONGEST_SOURCE} bytes");
    found.insert(source);
    Ok(())
}
