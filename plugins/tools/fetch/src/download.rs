//! `fetch_download`: a response's body as a file.

use std::io::{Read, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::http::header;
use tenon_plugin::workspace::{Draft, Explain, Location, Workspace};
use tenon_plugin::{Context, Result, ensure, progress, tool};

use crate::request::{Exchange, Request};
use crate::{MIB, compression};

/// Once decompressed.
const LARGEST: u64 = 1024 * MIB as u64;
const CHUNK: usize = MIB;

/// Saves what a URL gives as a file in the workspace, of up to 1 GiB. Missing folders are created.
///
/// The file appears only once it is complete. A status other than 2xx is an error.
#[tool]
fn download(#[arguments] download: Download) -> Result<Saved> {
    let Download { request, path, overwrite } = download;
    let file = Workspace::open()?.resolve_file(&path)?;
    ensure!(overwrite || !file.exists(), "`{file}` exists; set `overwrite` to replace it");
    // Made first, so that nothing is sent when nothing can be saved.
    let mut draft = Draft::create(&file)?;

    let defaults = [(header::ACCEPT, "*/*"), (header::ACCEPT_ENCODING, "identity")];
    let Exchange { url, response } = request.send(&defaults)?;
    let (head, body) = response.into_parts();
    ensure!(head.status.is_success(), "the server answered {}, so nothing was saved", head.status);

    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let codings = codings_to_undo(compression::codings(&head.headers), &file);
    let length = header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok());
    let expected = length.filter(|_| codings.is_empty());
    let size = compression::decompress(body, &codings)
        .and_then(|content| save(content, expected, &mut draft, &file))
        .context("nothing was saved")?;
    draft.commit()?;
    let content_type = header(header::CONTENT_TYPE).map(Into::into);
    Ok(Saved { path: file.to_string(), size, url: url.into(), content_type })
}

#[derive(Deserialize, JsonSchema)]
struct Download {
    #[serde(flatten)]
    request: Request,
    /// The file to create, from the workspace's root, as in `data/report.pdf`.
    path: String,
    /// Replaces a file at `path`.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    path: String,
    /// In bytes.
    size: u64,
    /// After redirects.
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    content_type: Option<String>,
}

/// Some servers call a `.tar.gz` a gzip-encoded `.tar`. Unpacked, it would belie its name.
fn codings_to_undo(codings: Vec<String>, file: &Location) -> Vec<String> {
    let is_gzip_file = file.name().ends_with(".gz") || file.name().ends_with(".tgz");
    match codings.as_slice() {
        [only] if is_gzip_file && only.ends_with("gzip") => Vec::new(),
        _ => codings,
    }
}

fn save(
    mut content: impl Read,
    expected: Option<u64>,
    draft: &mut Draft,
    file: &Location,
) -> Result<u64> {
    let (mut size, mut chunk) = (0, Vec::with_capacity(CHUNK));
    loop {
        ensure!(size.max(expected.unwrap_or(0)) <= LARGEST, "a download may have at most 1 GiB");
        chunk.clear();
        if content.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? == 0 {
            return Ok(size);
        }
        draft.file().write_all(&chunk).explain("write", file)?;
        size += chunk.len() as u64;
        progress::report(size, expected, None);
    }
}
