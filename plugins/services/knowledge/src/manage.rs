//! Listing, updating, tagging and removing documents.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tenon_plugin::Result;
use tenon_plugin_service::{Audience, Page, method, now, transaction};

use crate::document::{DOCUMENTS, Document, PASSAGES, Status, Summary, tidy_tags};
use crate::embed::State;

#[derive(Serialize, JsonSchema)]
struct Overview {
    /// Documents that are pending or being indexed.
    waiting: u64,
    ready: u64,
    failed: u64,
    passages: u64,
    /// Absent, it searches by words alone.
    embedding_model: Option<String>,
    /// The passages that this model has been given.
    embedded: u64,
    /// Why it embeds nothing now.
    embedding_error: Option<String>,
}

/// Lists the documents, by their sources.
#[method(read_only)]
fn list(
    status: Option<Status>,
    /// With this, a page may have fewer than `limit`, or none, and still not be the last.
    tag: Option<String>,
    /// The `next` of the page before.
    after: Option<String>,
    /// Default: 100.
    #[schemars(range(min = 1, max = 256))]
    limit: Option<u32>,
) -> Result<Page<Summary>> {
    let query =
        status.map_or(DOCUMENTS.by("source"), |status| DOCUMENTS.by("status").equal(json!(status)));
    let (tags, mut page) = (tidy_tags(tag.as_slice())?, query.page(after, limit.unwrap_or(100))?);
    page.items.retain(|document| tags.is_subset(&document.value.tags));
    Ok(page.map(|document| document.value.summary()))
}

/// Tells how far reading and embedding have come.
#[method(read_only)]
fn status() -> Result<Overview> {
    let count = |status: Status| DOCUMENTS.by("status").equal(json!(status)).count();
    let State { model, error } = State::read()?;
    let embedded =
        model.as_ref().map(|model| PASSAGES.by("embedder").equal(&*model.identity).count());
    Ok(Overview {
        waiting: count(Status::Pending)? + count(Status::Indexing)?,
        ready: count(Status::Ready)?,
        failed: count(Status::Failed)?,
        passages: PASSAGES.by_key().count()?,
        embedded: embedded.transpose()?.unwrap_or(0),
        embedding_model: model.map(|model| model.name),
        embedding_error: error,
    })
}

/// Reads documents again from their sources. Searches see the old text until the new one is whole.
#[method(idempotent)]
fn update(
    /// Their ids or their sources.
    #[schemars(length(min = 1, max = 200))]
    documents: Vec<String>,
) -> Result<Vec<Summary>> {
    transaction(|tx| {
        let ask = |name: &String| {
            let mut document = Document::find(tx, name)?;
            document.ask_to_be_read();
            document.save(tx).map(|()| document.summary())
        };
        documents.iter().map(ask).collect()
    })
}

/// Replaces a document's tags. It is `indexing` until searches go by them.
#[method(idempotent)]
fn tag(
    /// Its id or its source.
    document: String,
    tags: Vec<String>,
) -> Result<Summary> {
    transaction(|tx| {
        let mut document = Document::find(tx, &document)?;
        (document.tags, document.retagged) = (tidy_tags(&tags)?, Some(0));
        if document.status == Status::Ready {
            document.status = Status::Indexing;
        }
        document.save(tx).map(|()| document.summary())
    })
}

/// Removes documents, and gives their sources. Those are left where they are.
#[method]
fn remove(
    /// Their ids or their sources.
    #[schemars(length(min = 1, max = 200))]
    documents: Vec<String>,
) -> Result<Vec<String>> {
    transaction(|tx| {
        let found: Vec<_> =
            documents.iter().map(|name| Document::find(tx, name)).collect::<Result<_>>()?;
        for Document { id, source, .. } in &found {
            tx.delete(DOCUMENTS, id);
            tx.delete_blob(id);
            tx.set_timer(id, now(), &())?;
            tx.publish(
                "document.removed",
                &json!({ "id": id, "source": source }),
                Audience::Members,
            )?;
        }
        Ok(found.into_iter().map(|document| document.source).collect())
    })
}
