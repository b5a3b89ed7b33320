use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tenon_kernel::{Action, Effort, Install};
use tenon_registry::remote::{Catalog, Remote, unwatched};
use tenon_types::view::{CatalogPage, Installed, PluginDetails, PluginSummary};
use tenon_types::{CanaryShare, Error, Origin, PluginName, Signer, Wanted, WorkspaceName};
use url::Url;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Binary, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Upload, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_plugins, install_plugin))
        .routes(routes!(inspect_plugin, remove_plugin))
        .routes(routes!(roll_back_plugin))
        .routes(routes!(promote_plugin))
        .routes(routes!(search_catalog))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct OfPlugin {
    /// The plugin's name.
    pub(super) plugin: String,
}

#[derive(Serialize, ToSchema)]
struct Plugins {
    plugins: Vec<PluginSummary>,
}

/// List the installed plugins.
#[utoipa::path(get, path = "/v1/plugins", tag = "plugins", responses((status = 200, description = "By name", body = Plugins)))]
async fn list_plugins(State(app): Shared, Who(who): Who) -> Reply<Json<Plugins>> {
    Ok(Json(Plugins { plugins: app.kernel.plugins(&who).await? }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct InstallOptions {
    /// Overrides the name in the manifest.
    #[param(value_type = Option<String>)]
    name: Option<PluginName>,
    /// Names the plugin where neither `name` nor a manifest does.
    file_name: Option<String>,
    /// Has the host fetch it, in place of a body: an http or https URL, an `oci://` reference, or
    /// with `catalog` a `NAME@RANGE`.
    source: Option<String>,
    /// Says that the body is someone else's. Without `name`, it then replaces no unsigned plugin
    /// but the one that `file_name` names.
    #[serde(default)]
    downloaded: bool,
    /// Accepts imports that the host lacks. Calls that reach one fail.
    #[serde(default)]
    allow_missing_imports: bool,
    /// Gives it only this share of the calls, from `1%` to `50%`.
    #[param(value_type = Option<String>)]
    canary: Option<CanaryShare>,
    /// Answers as an install would, and changes nothing.
    #[serde(default)]
    dry_run: bool,
    /// Who has to have signed it: a key's fingerprint, or `none`. This also replaces the signer
    /// that the plugin is held to.
    #[param(value_type = Option<String>)]
    signer: Option<Signer>,
    /// The URL of the catalog that it comes from, kept for upgrades.
    catalog: Option<String>,
    /// What was asked of that catalog, as `NAME@RANGE`.
    #[param(value_type = Option<String>)]
    wanted: Option<Wanted>,
    /// Compiles it sooner, into slower code, which lasts until the host stops.
    #[serde(default)]
    quick: bool,
}

/// Install a plugin, or replace the one of that name.
///
/// Calls in progress finish on the old code. Grants stay as they are.
#[utoipa::path(
    post, path = "/v1/plugins", tag = "plugins", params(InstallOptions),
    request_body(content = inline(Option<Binary>), content_type = "application/wasm"),
    responses((status = 200, description = "Compiled, stored and in use", body = Installed)),
)]
async fn install_plugin(
    State(app): Shared,
    Who(who): Who,
    Query(options): Query<InstallOptions>,
    body: Upload,
) -> Reply<Json<Installed>> {
    app.kernel.authorise_host(&who, Action::ManagePlugins)?;
    let limit = app.kernel.limits().component_limit();
    let is_download = options.downloaded || options.source.is_some();
    let (component, file_name, origin) = match (options.source, options.catalog, options.wanted) {
        (Some(source), catalog, None) => {
            let remote = remote(source.trim(), catalog.as_deref())?;
            let file = remote.fetch(limit, &unwatched()).await?.file;
            (file.bytes, Some(file.name), remote.origin().cloned())
        }
        (None, Some(catalog), Some(wanted)) => {
            (body.whole(limit).await?, options.file_name, Some(Origin { catalog, wanted }))
        }
        (None, None, None) => (body.whole(limit).await?, options.file_name, None),
        _ => return Err(Error::invalid("`catalog` goes with one of `source` and `wanted`").into()),
    };
    let install = Install {
        component,
        name: options.name,
        file_name,
        is_download,
        allow_missing_imports: options.allow_missing_imports,
        canary: options.canary,
        dry_run: options.dry_run,
        signer: options.signer,
        origin,
        effort: if options.quick { Effort::Quick } else { Effort::Full },
    };
    Ok(Json(app.kernel.install(&who, install).await?))
}

fn remote(source: &str, catalog: Option<&str>) -> Result<Remote, Error> {
    match catalog {
        Some(catalog) => {
            let catalog = web_catalog(catalog)?.into();
            Ok(Remote::Catalog(Origin { catalog, wanted: source.parse()? }))
        }
        None => Remote::parse(source).unwrap_or_else(|| {
            Err(Error::invalid("the source is not an http or https URL, or an oci:// reference"))
        }),
    }
}

/// A client has no business in the host's own folders.
fn web_catalog(text: &str) -> Result<Url, Error> {
    match Url::parse(text.trim()).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        true => Catalog::locate(text, "".as_ref()),
        false => Err(Error::invalid("the catalog's address is not an http or https URL")),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct CatalogSearch {
    /// That of the catalog's folder or index.
    url: String,
    /// Looked for in names and descriptions. With none, all is listed.
    words: Option<String>,
}

/// Search a catalog of plugins.
#[utoipa::path(
    get, path = "/v1/catalog", tag = "plugins", params(CatalogSearch),
    responses((status = 200, description = "What matches", body = CatalogPage)),
)]
async fn search_catalog(
    State(app): Shared,
    Who(who): Who,
    query: Reply<Query<CatalogSearch>>,
) -> Reply<Json<CatalogPage>> {
    app.kernel.authorise_host(&who, Action::ManagePlugins)?;
    let Query(CatalogSearch { url, words }) = query?;
    let words: Vec<String> = words.unwrap_or_default().split_whitespace().map(Into::into).collect();
    Ok(Json(Catalog::open(&web_catalog(&url)?).await?.search(&words)))
}

/// Show a plugin's manifest, imports, tools and versions.
#[utoipa::path(
    get, path = "/v1/plugins/{plugin}", tag = "plugins", params(OfPlugin),
    responses((status = 200, description = "The plugin", body = PluginDetails)),
)]
async fn inspect_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPlugin>,
) -> Reply<Json<PluginDetails>> {
    Ok(Json(app.kernel.plugin(&who, &at.plugin).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RemoveOptions {
    /// Also deletes what it stored, in every workspace.
    #[serde(default)]
    delete_data: bool,
}

#[derive(Serialize, ToSchema)]
struct Removed {
    disabled_in: Vec<WorkspaceName>,
}

/// Disable a plugin everywhere, and delete its versions.
#[utoipa::path(
    delete, path = "/v1/plugins/{plugin}", tag = "plugins", params(OfPlugin, RemoveOptions),
    responses((status = 200, description = "Removed", body = Removed)),
)]
async fn remove_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPlugin>,
    Query(options): Query<RemoveOptions>,
) -> Reply<Json<Removed>> {
    Ok(Json(Removed {
        disabled_in: app.kernel.remove(&who, &at.plugin, options.delete_data).await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rollback {
    /// A version number, or the start of a digest. Absent, the version that the current one replaced.
    to: Option<String>,
}

/// End a canary, or go back to an earlier version.
#[utoipa::path(
    post, path = "/v1/plugins/{plugin}/rollback", tag = "plugins", params(OfPlugin), request_body = Rollback,
    responses((status = 200, description = "That version is in use", body = Installed)),
)]
async fn roll_back_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPlugin>,
    JsonBody(rollback): JsonBody<Rollback>,
) -> Reply<Json<Installed>> {
    Ok(Json(app.kernel.roll_back(&who, &at.plugin, rollback.to.as_deref()).await?))
}

/// Give the canary all the calls.
#[utoipa::path(
    post, path = "/v1/plugins/{plugin}/promote", tag = "plugins", params(OfPlugin),
    responses((status = 200, description = "Its version is in use", body = Installed)),
)]
async fn promote_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPlugin>,
) -> Reply<Json<Installed>> {
    Ok(Json(app.kernel.promote(&who, &at.plugin).await?))
}
