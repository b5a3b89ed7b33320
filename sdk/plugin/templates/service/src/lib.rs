use serde::{Deserialize, Serialize};
use tenon_plugin::Result;
use tenon_plugin_service::{Collection, caller, method, new_id};

const NOTES: Collection<Note> = Collection::new("notes");

#[derive(Serialize, Deserialize)]
struct Note {
    author: String,
    text: String,
}

/// Keeps a note, and gives its id.
#[method]
fn add(text: String) -> Result<String> {
    let id = new_id();
    NOTES.put(&id, &Note { author: caller().id, text })?;
    Ok(id)
}

/// Lists your notes, oldest first.
#[method(read_only)]
fn list() -> Result<Vec<String>> {
    NOTES.by("author").equal(caller().id).all().map(|note| Ok(note?.value.text)).collect()
}
