use std::fs::Permissions;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use reqwest::{Body, Method, Response, header};
use serde_json::json;
use tenon_client::{Files as Folder, Request};
use tenon_types::text::size;
use tenon_types::view::{FileEntry, FileKind};
use tenon_types::{Error, Result};
use tokio_util::io::ReaderStream;

use crate::client::Client;
use crate::{input, terminal};

const PIECE: usize = 128 * 1024;

#[derive(Args)]
pub(crate) struct Files {
    #[command(subcommand)]
    action: Action,
    /// Use this project's folder, or with `personal` your own [default: the workspace's]
    #[arg(long, global = true, value_name = "NAME")]
    project: Option<String>,
}

#[derive(Subcommand)]
enum Action {
    /// List a folder
    #[command(alias = "list")]
    Ls { path: Option<String> },
    /// Download a file
    Get {
        path: String,
        /// Where to save it [default: standard output]
        #[arg(value_name = "FILE")]
        target: Option<PathBuf>,
    },
    /// Upload a file
    Put {
        /// A file on this machine, or - for standard input
        #[arg(value_name = "FILE")]
        source: String,
        /// Its path in the workspace; one that ends in / is a folder [default: the file's name]
        path: Option<String>,
    },
    /// Delete a file or a folder
    #[command(alias = "delete")]
    Rm {
        path: String,
        /// Delete a folder with all that it holds
        #[arg(short, long)]
        recursive: bool,
    },
}

impl Files {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let here = client.here();
        let folder =
            &self.project.map_or_else(|| here.files(), |project| here.project_files(&project));
        match self.action {
            Action::Ls { path } => list(client, folder, &path.unwrap_or_default()).await,
            Action::Get { path, target } => get(client, folder, &path, target).await,
            Action::Put { source, path } => {
                put(client, folder, &source, path.unwrap_or_default()).await
            }
            Action::Rm { path, recursive } => {
                let request = request(folder, Method::DELETE, &path)?;
                client.send(request.query(&[("recursive", recursive)])).await?;
                client.show(&json!({ "deleted": path }), "deleted", |path: String| {
                    terminal::line(format_args!("Deleted {path}"))
                })
            }
        }
    }
}

fn request(folder: &Folder, method: Method, path: &str) -> Result<Request> {
    if path.split('/').all(|part| matches!(part, "" | ".")) {
        return Err(Error::invalid("name a path within the workspace's folder"));
    }
    Ok(folder.request(method, path))
}

async fn list(client: &Client, folder: &Folder, path: &str) -> Result<()> {
    let entries = client.wait(folder.list(path)).await?;
    client.show(&json!({ "entries": entries }), "entries", |entries: Vec<FileEntry>| {
        let row = |entry: FileEntry| match (entry.kind, entry.modified_at.unwrap_or_default()) {
            (FileKind::Folder, modified) => [format!("{}/", entry.name), "-".into(), modified],
            (_, modified) => [entry.name, size(entry.size), modified],
        };
        terminal::table(["NAME", "SIZE", "MODIFIED"], entries.into_iter().map(row));
    })
}

async fn get(client: &Client, folder: &Folder, path: &str, target: Option<PathBuf>) -> Result<()> {
    let response = client.wait(folder.open(path)).await?;
    let Some(mut target) = target.filter(|target| target != Path::new("-")) else {
        return copy(client, response, io::stdout().lock()).await;
    };
    if target.is_dir() {
        target.push(Path::new(path).file_name().unwrap_or_default());
    }
    let unwritable = |cause| Error::internal(format_args!("write {}", target.display()), cause);
    if target.metadata().is_ok_and(|existing| !existing.is_file()) {
        return copy(client, response, std::fs::File::create(&target).map_err(unwritable)?).await;
    }
    // A download that breaks off leaves what was there.
    let folder = Path::new(".").join(target.parent().unwrap_or(Path::new("")));
    let mode =
        target.metadata().map_or(Permissions::from_mode(0o666), |existing| existing.permissions());
    let mut draft =
        tempfile::Builder::new().permissions(mode).tempfile_in(folder).map_err(unwritable)?;
    copy(client, response, &mut draft).await?;
    draft.persist(&target).map(drop).map_err(|failed| unwritable(failed.error))
}

async fn copy(client: &Client, mut response: Response, mut output: impl Write) -> Result<()> {
    while let Some(piece) = response.chunk().await.map_err(|cause| client.unreachable(&cause))? {
        match output.write_all(&piece).and_then(|()| output.flush()) {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => break,
            written => written.map_err(|cause| Error::internal("save the file", cause))?,
        }
    }
    Ok(())
}

async fn put(client: &Client, folder: &Folder, source: &str, mut path: String) -> Result<()> {
    let from_input = source == "-";
    if matches!(path.rsplit('/').next(), Some("" | ".")) && !from_input {
        path = Path::new(&path)
            .join(Path::new(source).file_name().unwrap_or_default())
            .to_string_lossy()
            .into();
    }
    let mut upload = request(folder, Method::PUT, &path)?;
    if from_input {
        upload =
            upload.body(Body::wrap_stream(ReaderStream::with_capacity(tokio::io::stdin(), PIECE)));
    } else {
        let unreadable = |cause| input::unreadable(source, &cause);
        let file = tokio::fs::File::open(source).await.map_err(unreadable)?;
        match file.metadata().await.map_err(unreadable)? {
            metadata if metadata.is_dir() => {
                return Err(unreadable(ErrorKind::IsADirectory.into()));
            }
            // Lets the host refuse one that is too large before it is sent.
            metadata if metadata.len() > 0 => {
                upload = upload.header(header::CONTENT_LENGTH, metadata.len())
            }
            _ => {}
        }
        upload = upload.body(Body::wrap_stream(ReaderStream::with_capacity(file, PIECE)));
    }
    client.show(&client.ask(upload).await?, "size", |bytes| {
        terminal::line(format_args!("Uploaded {path} ({})", size(bytes)))
    })
}
