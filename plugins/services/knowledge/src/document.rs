//! What is stored of a document and of its passages. These types are a stored format.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tenon_plugin::{Result, ensure, invalid, not_found};
use tenon_plugin_service::{Audience, Collection, Moment, Transaction, in_rfc3339, now};

pub(crate) const DOCUMENTS: Collection<Document> = Collection::new("documents");
/// By `DOCUMENT/REVISION/NUMBER`.
pub(crate) const PASSAGES: Collection<Passage> = Collection::new("passages");

const MOST_TAGS: usize = 32;
const LONGEST_TAG: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) id: String,
    /// A path in the workspace, or a URL.
    pub(crate) source: String,
    pub(crate) tags: BTreeSet<String>,
    pub(crate) status: Status,
    pub(crate) error: Option<String>,
    pub(crate) added_by: String,
    /// When it was last asked to be read. Work that began before then is dropped.
    pub(crate) asked_at: Moment,
    /// What searches see. It stays so until the next is whole.
    pub(crate) live: Option<Revision>,
    pub(crate) next: Option<Revision>,
    /// How many of the live passages have its present tags, where not all do.
    pub(crate) retagged: Option<usize>,
}

/// One reading of a source.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Revision {
    /// The `asked_at` that it answers.
    pub(crate) id: Moment,
    pub(crate) title: String,
    pub(crate) notes: Vec<String>,
    /// Of its title and passages, which are a blob with one on each line.
    pub(crate) sha256: String,
    pub(crate) passages: usize,
    /// How many of them have been stored, and where in the blob the rest begin.
    pub(crate) stored: usize,
    pub(crate) offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Pending,
    Indexing,
    Ready,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub(crate) title: String,
    pub(crate) headings: Vec<String>,
    pub(crate) text: String,
    pub(crate) tags: BTreeSet<String>,
    /// The model that its vector is from.
    pub(crate) embedder: Option<String>,
}

/// A document, as clients see it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Summary {
    id: String,
    /// A path in the workspace, or a URL.
    source: String,
    title: Option<String>,
    tags: BTreeSet<String>,
    status: Status,
    /// Why it has failed. What was read of it before can still be found.
    error: Option<String>,
    /// What was left out of it, or may be wrong.
    notes: Vec<String>,
    passages: usize,
    /// How many of them have been indexed.
    indexed: usize,
    added_by: String,
    updated_at: String,
}

impl Document {
    /// So that a source which is added twice is one document.
    pub(crate) fn id_of(source: &str) -> String {
        hex::encode(&Sha256::digest(source)[..8])
    }

    /// Takes its id or its source.
    pub(crate) fn find(tx: &mut Transaction, name: &str) -> Result<Self> {
        let name = name.trim();
        let by_id = if name.len() == 16 { tx.get(DOCUMENTS, name)? } else { None };
        let by_source =
            tx.get(DOCUMENTS, &Self::id_of(name.trim_start_matches("./").trim_start_matches('/')))?;
        by_id.or(by_source).ok_or_else(|| not_found!("there is no document `{name}`"))
    }

    pub(crate) fn ask_to_be_read(&mut self) {
        (self.status, self.error, self.next) = (Status::Pending, None, None);
        self.asked_at = now().max(self.asked_at + 1);
    }

    /// Stores it, tells those who follow, and has its timer see what there is to do.
    pub(crate) fn save(&self, tx: &mut Transaction) -> Result<()> {
        tx.put(DOCUMENTS, &self.id, self)?;
        tx.set_timer(&self.id, now(), &())?;
        tx.publish("document.changed", &self.summary(), Audience::Members)
    }

    pub(crate) fn summary(&self) -> Summary {
        let revision = self.next.as_ref().or(self.live.as_ref());
        Summary {
            id: self.id.clone(),
            source: self.source.clone(),
            title: revision.map(|it| it.title.clone()),
            tags: self.tags.clone(),
            status: self.status,
            error: self.error.clone(),
            notes: revision.map(|it| it.notes.clone()).unwrap_or_default(),
            passages: revision.map_or(0, |it| it.passages),
            indexed: revision.map_or(0, |it| it.stored),
            added_by: self.added_by.clone(),
            updated_at: in_rfc3339(self.asked_at),
        }
    }
}

pub(crate) fn passage_key(document: &str, revision: Moment, number: usize) -> String {
    format!("{document}/{revision:014}/{number:07}")
}

/// The reverse of [`passage_key`].
pub(crate) fn place_of(key: &str) -> Option<(&str, Moment, usize)> {
    let mut parts = key.split('/');
    Some((parts.next()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

/// Letter case and the spaces around a tag do not count.
pub(crate) fn tidy_tags(tags: &[String]) -> Result<BTreeSet<String>> {
    let tags: BTreeSet<_> =
        tags.iter().map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty()).collect();
    let fits = tags.len() <= MOST_TAGS && tags.iter().all(|tag| tag.chars().count() <= LONGEST_TAG);
    ensure!(
        fits,
        invalid!("there may be {MOST_TAGS} tags, each of up to {LONGEST_TAG} characters")
    );
    Ok(tags)
}
