//! Uploads what is to be added, and waits for it to be read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_types::{Code, Error, Reason, Result};

use super::{Document, Overview, list};
use crate::methods::Methods;
use crate::terminal::{self, Spinner, count};
use crate::{input, local_files};

/// Of a folder, only what the service can read is uploaded.
const KINDS: [&str; 16] = [
    "md", "markdown", "mdx", "txt", "text", "rst", "adoc", "org", "pdf", "docx", "xlsx", "csv",
    "tsv", "html", "htm", "xhtml",
];
const MOST_FILES: usize = 50_000;
const PER_CALL: usize = 1000;
const POLL: Duration = Duration::from_millis(250);
const LONGEST_STANDSTILL: Duration = Duration::from_secs(5 * 60);

#[derive(Args)]
pub(crate) struct Add {
    /// Files and folders of this machine, which are uploaded to the workspace, and URLs
    #[arg(required = true, value_name = "PATH|URL")]
    sources: Vec<String>,
    /// Tags to give them
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// The workspace's folder to upload into
    #[arg(long, value_name = "FOLDER", default_value = "knowledge")]
    to: String,
    /// The paths are the workspace's own, and nothing is uploaded
    #[arg(long, conflicts_with = "to")]
    in_workspace: bool,
    /// Return at once, and leave them to be read in the background
    #[arg(long)]
    no_wait: bool,
}

#[derive(Deserialize)]
struct Added {
    documents: Vec<Value>,
    refused: Vec<Refused>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Refused {
    source: String,
    error: String,
}

impl Add {
    pub(super) async fn run(self, service: &Methods<'_>) -> Result<()> {
        // Before anything is uploaded, in case the service is not there.
        service.call::<Value>("status", json!({})).await?;
        let (mut sources, mut refused, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for source in &self.sources {
            if self.in_workspace || source.contains("://") {
                sources.push(source.clone());
                continue;
            }
            match self.files_of(Path::new(source)) {
                Ok(found) => files.extend(found),
                Err(error) => {
                    refused.push(Refused { source: source.clone(), error: error.message })
                }
            }
        }
        let (spinner, mut taken) = (Spinner::start("Uploading".into()), HashSet::new());
        for (done, (file, path)) in files.iter().enumerate() {
            spinner.say(&format!("Uploading {} of {}", done + 1, files.len()));
            let uploaded = match taken.insert(path) {
                true => upload(service, file, path).await,
                false => Err(Error::conflict(format!(
                    "another file has been uploaded as {path}; use --to"
                ))),
            };
            match uploaded {
                Ok(()) => sources.push(path.clone()),
                Err(error) => {
                    refused.push(Refused { source: terminal::path(file), error: error.message })
                }
            }
        }
        drop(spinner);
        let mut documents = Vec::new();
        for sources in sources.chunks(PER_CALL) {
            let added: Added =
                service.call("add", json!({ "sources": sources, "tags": self.tag })).await?;
            documents.extend(added.documents);
            refused.extend(added.refused);
        }
        let earlier = documents.iter().filter(|it| it["passages"] != 0);
        match Vec::from_iter(earlier.filter_map(|it| it["source"].as_str()))[..] {
            [] => {}
            [source] => terminal::remark(format_args!("Replacing {source}")),
            ref sources => {
                terminal::remark(format_args!("Replacing {}", count(sources.len(), "document")))
            }
        }
        conclude(service, documents, refused, self.no_wait).await
    }

    /// Each with its path in the workspace.
    fn files_of(&self, source: &Path) -> Result<Vec<(PathBuf, String)>> {
        let place = format!("{}/{}", self.to.trim_matches('/'), local_files::name_of(source)?);
        let place = place.trim_start_matches("./").trim_start_matches('/');
        if !source.is_dir() {
            return Ok(vec![(source.into(), place.into())]);
        }
        let is_readable = |name: &str| {
            name.rsplit_once('.').is_some_and(|(_, kind)| KINDS.contains(&&*kind.to_lowercase()))
        };
        let files = local_files::beneath(source, MOST_FILES, is_readable)?;
        if files.is_empty() {
            return Err(Error::invalid("it holds no text, PDF, Word, Excel, CSV or HTML file"));
        }
        Ok(files.into_iter().map(|(file, path)| (file, format!("{place}/{path}"))).collect())
    }
}

async fn upload(service: &Methods<'_>, file: &Path, path: &str) -> Result<()> {
    let opened = tokio::fs::File::open(file)
        .await
        .map_err(|cause| input::unreadable(&terminal::path(file), &cause))?;
    service.client.wait(service.client.here().files().write(path, opened)).await.map(drop)
}

/// Says what has become of the documents that were `asked` for, and fails if any has.
pub(super) async fn conclude(
    service: &Methods<'_>,
    mut asked: Vec<Value>,
    refused: Vec<Refused>,
    no_wait: bool,
) -> Result<()> {
    let mut embedding_error = None;
    if !no_wait && !asked.is_empty() {
        embedding_error = wait(service).await?;
        let ids: HashSet<String> = asked.iter().map(|it| it["id"].to_string()).collect();
        asked = list(service, json!({})).await?;
        asked.retain(|it| ids.contains(&it["id"].to_string()));
    }
    let reply = json!({ "documents": asked, "refused": refused });
    let documents: Vec<Document> = service.client.part(&reply, "documents")?;
    let (failed, read): (Vec<_>, Vec<_>) = documents.iter().partition(|it| it.error.is_some());
    service.client.show(&reply, "", |_: Value| {
        for Document { source, notes, .. } in &read {
            notes.iter().for_each(|note| terminal::warning(&format!("{source}: {note}")));
        }
        let failures = failed.iter().filter_map(|it| Some((&it.source, it.error.as_ref()?)));
        for (source, error) in refused.iter().map(|it| (&it.source, &it.error)).chain(failures) {
            terminal::warning(&format!("{source}: {error}"));
        }
        embedding_error
            .iter()
            .for_each(|error| terminal::warning(&format!("not all is embedded yet: {error}")));
        let (documents, passages) =
            (count(read.len(), "document"), read.iter().map(|it| it.passages).sum());
        match no_wait {
            _ if read.is_empty() => {}
            true => terminal::line(format_args!("Queued {documents}")),
            false => {
                terminal::line(format_args!("Read {documents}, of {}", count(passages, "passage")))
            }
        }
    })?;
    match failed.len() + refused.len() {
        0 => Ok(()),
        lost => Err(Error::tool_failed(
            Reason::Error,
            format!("{lost} of {} could not be read", lost + read.len()),
        )),
    }
}

/// Until all is read and embedded. Gives the error that holds up the embedding, if one does.
pub(super) async fn wait(service: &Methods<'_>) -> Result<Option<String>> {
    let spinner = Spinner::start("Reading".into());
    let (mut progress, mut since) = (None, Instant::now());
    loop {
        let it: Overview = service.call("status", json!({})).await?;
        let now = Some((it.waiting, it.passages, it.embedded));
        if std::mem::replace(&mut progress, now) != now {
            since = Instant::now();
        } else if since.elapsed() > LONGEST_STANDSTILL {
            let stuck = Error::new(Code::Unavailable, "nothing has been read for five minutes");
            return Err(stuck.hint("`tenon logs` has the cause; the documents stay queued"));
        }
        let is_embedding = it.embedding_model.is_some()
            && it.embedding_error.is_none()
            && it.embedded < it.passages;
        spinner.say(&match it.waiting {
            0 if !is_embedding => return Ok(it.embedding_error),
            0 => format!("Embedding {} of {}", it.embedded, count(it.passages, "passage")),
            left => format!("Reading, with {} left", count(left, "document")),
        });
        tokio::time::sleep(POLL).await;
    }
}
