//! Serves the console's files. They hold no data, so they need no token.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use bytes::Bytes;
use flate2::read::GzDecoder;
use http::{HeaderMap, Uri, header};
use tenon_types::{Code, Error};

use crate::failure::Failure;
use crate::page::Page;
use crate::{App, Shared};

const ROOT: &str = "/console/";
pub(crate) const SIGN_IN_PAGE: &str = "/console/sign-in";
/// Its code follows. A fragment reaches no server's log.
pub const SIGN_IN_LINK: &str = "/console/sign-in#link=";
const INDEX: &str = "index.html";
/// Each name in it holds a hash of the file.
const ASSETS: &str = "assets/";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob: data:; media-src blob:; font-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub enum Console {
    /// Each file's path, and its bytes under gzip.
    Embedded(&'static [(&'static str, &'static [u8])]),
    /// Read at each request.
    Folder(PathBuf),
    /// With the reason.
    Missing(&'static str),
}

struct File {
    bytes: Bytes,
    is_gzipped: bool,
}

impl Default for Console {
    fn default() -> Self {
        Self::Embedded(&[])
    }
}

pub(crate) fn is_its_path(path: &str) -> bool {
    matches!(path, "/" | "/console") || path.starts_with(ROOT)
}

pub(crate) fn routes() -> Router<Arc<App>> {
    let to_root = || get(async || Redirect::temporary(ROOT));
    Router::new()
        .route("/", to_root())
        .route("/console", to_root())
        .route(ROOT, get(serve))
        .route("/console/{*path}", get(serve))
}

async fn serve(State(app): Shared, uri: Uri, headers: HeaderMap) -> Response {
    if let Console::Missing(cause) = app.console {
        let error = Error::new(Code::Unavailable, format!("it was not built, since {cause}")).hint(
            "install Node.js 20.19 or later, with npm, and build Tenon with `TENON_BUILD_CONSOLE=require`. \
             The `tenon` command and the API work without it",
        );
        return Page::new("This host has no console").fail(&error).into_response();
    }
    let path = uri.path().strip_prefix(ROOT).unwrap_or_default();
    let (path, file) = match app.console.file(path).await {
        // The console's own router knows its pages.
        None if !path.starts_with(ASSETS) => (INDEX, app.console.file(INDEX).await),
        file => (path, file),
    };
    let Some(file) = file.map(|file| file.for_client(&headers)) else {
        return Failure::from(Error::not_found("the console has no such file")).into_response();
    };
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let caching = if path.starts_with(ASSETS) { "max-age=31536000, immutable" } else { "no-cache" };
    let describing = [
        (header::CONTENT_TYPE, media_type.as_ref()),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    let encoding = file.is_gzipped.then_some([(header::CONTENT_ENCODING, "gzip")]);
    (describing, encoding, file.bytes).into_response()
}

impl Console {
    async fn file(&self, path: &str) -> Option<File> {
        match self {
            Self::Embedded(files) => {
                let (_, bytes) = files.iter().find(|(name, _)| *name == path)?;
                Some(File { bytes: Bytes::from_static(bytes), is_gzipped: true })
            }
            Self::Folder(folder) => {
                let stays_inside = |part| matches!(part, Component::Normal(_));
                Path::new(path).components().all(stays_inside).then_some(())?;
                let bytes = tokio::fs::read(folder.join(path)).await.ok()?;
                Some(File { bytes: bytes.into(), is_gzipped: false })
            }
            Self::Missing(_) => None,
        }
    }
}

impl File {
    fn for_client(self, headers: &HeaderMap) -> Self {
        let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|it| it.to_str().ok());
        if !self.is_gzipped || accepted.is_some_and(|it| it.contains("gzip")) {
            return self;
        }
        let mut plain = Vec::new();
        match GzDecoder::new(&*self.bytes).read_to_end(&mut plain) {
            Ok(_) => Self { bytes: plain.into(), is_gzipped: false },
            Err(_) => self,
        }
    }
}
