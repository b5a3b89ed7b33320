use std::io::SeekFrom;
use std::ops::Range;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{HeaderMap, StatusCode, header};
use serde::{Deserialize, Serialize};
use tenon_kernel::{Entry, Files, Principal};
use tenon_types::view::FileEntry;
use tenon_types::{Access, Code, Error};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Binary, InWorkspace, Routes};
use crate::extract::{Path, Query, Upload, Who};
use crate::failure::{Failure, Reply};
use crate::{App, Shared};

const PIECE: usize = 128 * 1024;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_files))
        .route("/v1/workspaces/{workspace}/files/", get(list_files))
        .routes(routes!(get_file, put_file, delete_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfFile {
    /// The workspace's name.
    workspace: String,
    /// Within the workspace's folder. It may hold slashes.
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Whose {
    /// A project's id or name, for its folder in place of the workspace's.
    project: Option<String>,
}

async fn folder(
    app: &App,
    who: &Principal,
    workspace: &str,
    project: Option<String>,
    access: Access,
) -> Result<Files, Error> {
    match project {
        Some(project) => app.agents.project_files(who, workspace, &project, access).await,
        None => app.kernel.files(who, workspace, access).await,
    }
}

#[derive(Serialize, ToSchema)]
struct Listing {
    entries: Vec<FileEntry>,
}

/// List the top of the workspace's folder.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/files", tag = "files", params(InWorkspace, Whose),
    responses((status = 200, description = "By name", body = Listing)),
)]
async fn list_files(
    app: Shared,
    who: Who,
    Path(at): Path<InWorkspace>,
    whose: Query<Whose>,
) -> Reply<Response> {
    get_file(
        app,
        who,
        Path(OfFile { workspace: at.workspace, path: String::new() }),
        whose,
        HeaderMap::new(),
    )
    .await
}

/// Download a file, or list a folder.
///
/// A file's reply has `Accept-Ranges`, and one range may be asked for.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/files/{*path}", tag = "files", params(OfFile, Whose),
    responses(
        (status = 200, description = "The file, or the folder's entries", content((inline(Binary) = "*/*"), (Listing = "application/json"))),
        (status = 206, description = "The range", body = inline(Binary), content_type = "*/*"),
    ),
)]
async fn get_file(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfFile>,
    Query(whose): Query<Whose>,
    headers: HeaderMap,
) -> Reply<Response> {
    match folder(&app, &who, &at.workspace, whose.project, Access::Read)
        .await?
        .open(&at.path)
        .await?
    {
        Entry::Folder(entries) => Ok(Json(Listing { entries }).into_response()),
        Entry::File { file, size } => {
            download(file, size, at.path.trim_end_matches('/'), &headers).await
        }
    }
}

async fn download(mut file: File, size: u64, path: &str, headers: &HeaderMap) -> Reply<Response> {
    let range = match wanted_range(headers, size) {
        Ok(range) => range,
        Err(error) => {
            return Ok((
                [(header::CONTENT_RANGE, format!("bytes */{size}"))],
                Failure::from(error),
            )
                .into_response());
        }
    };
    let Range { start, end } = range.clone().unwrap_or(0..size);
    file.seek(SeekFrom::Start(start))
        .await
        .map_err(|cause| Error::internal("read the file", cause))?;
    let describing = [
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_or_octet_stream().to_string()),
        (header::CONTENT_LENGTH, (end - start).to_string()),
        (header::ACCEPT_RANGES, "bytes".into()),
        // A guest may have written it, so a browser must never run it as one of the host's pages.
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let part =
        range.map(|_| [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", end - 1))]);
    let body = Body::from_stream(ReaderStream::with_capacity(file.take(end - start), PIECE));
    Ok((status, describing, part, body).into_response())
}

/// HTTP lets a server pass over a `Range` that it cannot read or does not serve, and send everything.
fn wanted_range(headers: &HeaderMap, size: u64) -> Result<Option<Range<u64>>, Error> {
    let wanted = headers.get(header::RANGE).filter(|_| !headers.contains_key(header::IF_RANGE));
    let single = wanted.and_then(|text| text.to_str().ok()).filter(|text| !text.contains(','));
    let Some(Ok(wanted)) = single.map(http_range_header::parse_range_header) else {
        return Ok(None);
    };
    match wanted.validate(size).as_deref() {
        Ok([range]) if *range.start() < size => Ok(Some(*range.start()..range.end() + 1)),
        _ => Err(Error::new(
            Code::RangeNotSatisfiable,
            format!("the range lies outside the file's {size} bytes"),
        )),
    }
}

/// Upload a file.
///
/// Its folders are made. A file at that path is replaced only once the whole body has arrived.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/files/{*path}", tag = "files", params(OfFile, Whose),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = 200, description = "On disk", body = FileEntry)),
)]
async fn put_file(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfFile>,
    Query(whose): Query<Whose>,
    mut body: Upload,
) -> Reply<Json<FileEntry>> {
    let mut draft = folder(&app, &who, &at.workspace, whose.project, Access::Write)
        .await?
        .draft(&at.path)
        .await?;
    while let Some(piece) = body.piece(app.kernel.limits().upload_limit()).await? {
        draft.write(&piece).await?;
    }
    Ok(Json(draft.finish().await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DeleteOptions {
    /// Deletes a folder with all that it holds.
    #[serde(default)]
    recursive: bool,
    /// A project's id or name, for its folder in place of the workspace's.
    project: Option<String>,
}

/// Delete a file or a folder.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/files/{*path}", tag = "files", params(OfFile, DeleteOptions),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_file(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfFile>,
    Query(options): Query<DeleteOptions>,
) -> Reply<StatusCode> {
    folder(&app, &who, &at.workspace, options.project, Access::Write)
        .await?
        .delete(&at.path, options.recursive)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
