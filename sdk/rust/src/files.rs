use bytes::Bytes;
use reqwest::header::ACCEPT_RANGES;
use reqwest::{Body, Method, Response};
use tenon_types::view::FileEntry;

use crate::{Error, Request, Result, Workspace};

/// The folder of a workspace or a project. Paths have `/` between their parts.
#[derive(Clone)]
pub struct Files {
    workspace: Workspace,
    project: Option<String>,
}

impl Files {
    pub(crate) fn new(workspace: Workspace, project: Option<&str>) -> Self {
        Self { workspace, project: project.map(Into::into) }
    }

    /// `""` is the top.
    pub async fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        #[derive(serde::Deserialize)]
        struct Listing {
            entries: Vec<FileEntry>,
        }
        let response = self.request(Method::GET, folder).send().await?;
        if is_file(&response) {
            return Err(Error::IsAFile(folder.into()));
        }
        let url = response.url().clone();
        let listing = response.json::<Listing>().await;
        listing.map(|it| it.entries).map_err(|error| Error::of_transport(&url, &error))
    }

    /// The reply's body is the file, which can be read piece by piece.
    pub async fn open(&self, path: &str) -> Result<Response> {
        let response = self.request(Method::GET, path).send().await?;
        Some(response).filter(is_file).ok_or_else(|| Error::IsAFolder(path.into()))
    }

    pub async fn read(&self, path: &str) -> Result<Bytes> {
        let response = self.open(path).await?;
        let url = response.url().clone();
        response.bytes().await.map_err(|error| Error::of_transport(&url, &error))
    }

    /// Makes its folders, and gives its size.
    pub async fn write(&self, path: &str, content: impl Into<Body>) -> Result<u64> {
        self.request(Method::PUT, path).body(content).read_field("size").await
    }

    /// A file, or an empty folder.
    pub async fn delete(&self, path: &str) -> Result<()> {
        self.request(Method::DELETE, path).send().await.map(drop)
    }

    /// For ranges, and the routes' other options.
    pub fn request(&self, method: Method, path: &str) -> Request {
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
        let parts: Vec<&str> = ["files"].into_iter().chain(parts).collect();
        self.workspace.request(method, &parts).query(&[("project", &self.project)])
    }
}

fn is_file(response: &Response) -> bool {
    response.headers().contains_key(ACCEPT_RANGES)
}
