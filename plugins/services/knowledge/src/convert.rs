//! From a source to Markdown. Text is read here, and all else by the `documents` tool.

use std::fs;

use serde::Deserialize;
use serde_json::json;
use tenon_plugin::tools::{self, CallError};
use tenon_plugin::workspace::{Explain, Workspace};
use tenon_plugin::{Context, Error, Result, anyhow, ensure};
use tenon_text::Encoding;
use url::Url;

const TEXT: [&str; 8] = ["md", "markdown", "mdx", "txt", "text", "rst", "adoc", "org"];
const OTHER: [&str; 8] = ["pdf", "docx", "xlsx", "csv", "tsv", "html", "htm", "xhtml"];
/// Of a text file, and of what another kind gives.
const LARGEST: usize = 16 << 20;
/// The most that the `documents` tool gives at once.
const PAGE: usize = 1_000_000;
const DOWNLOADS: &str = ".knowledge-downloads";

#[derive(Default, Deserialize)]
pub(crate) struct Converted {
    #[serde(rename = "content")]
    pub(crate) markdown: String,
    pub(crate) title: Option<String>,
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    next_offset: Option<usize>,
}

#[derive(Deserialize)]
struct Download {
    content_type: Option<String>,
}

/// Whether a file of this name is taken from a folder.
pub(crate) fn knows(name: &str) -> bool {
    TEXT.iter().chain(&OTHER).any(|known| *known == extension(name))
}

/// Whether the host merely had no room for the work.
pub(crate) fn may_pass(error: &Error) -> bool {
    error
        .downcast_ref::<CallError>()
        .is_some_and(|it| it.code == "too_many_calls" || it.code == "unavailable")
}

pub(crate) fn read(id: &str, source: &str) -> Result<Converted> {
    let Some(url) = Url::parse(source).ok().filter(|_| source.contains("://")) else {
        return read_file(source, OTHER.contains(&&*extension(source)));
    };
    let ending = Some(extension(url.path())).filter(|it| knows(&format!(".{it}")));
    let path = format!("{DOWNLOADS}/{id}.{}", ending.as_deref().unwrap_or("download"));
    let arguments = json!({ "url": source, "path": path, "overwrite": true });
    let Download { content_type } =
        tools::call("fetch_download", &arguments).map_err(in_plain_words)?;
    let is_text = content_type
        .is_some_and(|it| it.starts_with("text/plain") || it.starts_with("text/markdown"));
    let read = read_file(&path, !is_text || ending.is_some_and(|it| OTHER.contains(&&*it)));
    // With a grant only to read, it stays.
    if let Ok(file) = Workspace::open().and_then(|it| it.resolve(&path)) {
        let _ = fs::remove_file(&file).and_then(|()| file.parent().map_or(Ok(()), fs::remove_dir));
    }
    read
}

fn read_file(path: &str, is_document: bool) -> Result<Converted> {
    if is_document {
        return read_document(path);
    }
    let file = Workspace::open()?.resolve_file(path)?;
    let size = file.path().metadata().explain("read", &file)?.len();
    ensure!(size <= LARGEST as u64, "it is over {} MiB of text", LARGEST >> 20);
    let bytes = fs::read(&file).explain("read", &file)?;
    // Whatever its name, it may be one of the other kinds.
    let Some(encoding) = Encoding::of(&bytes).filter(|_| !bytes.starts_with(b"%PDF-")) else {
        return read_document(path);
    };
    let (text, _) = encoding.codec().decode_with_bom_removal(&bytes);
    Ok(Converted {
        markdown: text.replace("\r\n", "\n").replace('\r', "\n"),
        ..Converted::default()
    })
}

fn read_document(path: &str) -> Result<Converted> {
    let page = |offset: usize| -> Result<Converted> {
        tools::call("documents_read", &json!({ "path": path, "offset": offset, "limit": PAGE }))
            .map_err(in_plain_words)
    };
    let mut whole = page(0)?;
    while let Some(offset) = whole.next_offset {
        let Converted { markdown, next_offset, .. } =
            page(offset).context("its end cannot be read")?;
        whole.markdown += &markdown;
        whole.next_offset = next_offset;
        ensure!(whole.markdown.len() <= LARGEST, "it has over {} MiB of text", LARGEST >> 20);
    }
    Ok(whole)
}

/// The document's row already names the file, and its reader has not called the tool.
fn in_plain_words(error: Error) -> Error {
    match error.downcast_ref::<CallError>().filter(|_| !may_pass(&error)) {
        Some(CallError { message, .. }) => {
            let cause =
                message.strip_prefix("cannot read `").and_then(|rest| rest.split_once("`: "));
            anyhow!("{}", cause.map_or(&**message, |(_, cause)| cause))
        }
        None => error,
    }
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase()
}
