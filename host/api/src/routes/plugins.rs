use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tenon_kernel::{Action, Effort, Install};
use tenon_types::view::{Installed, PluginDetails, PluginSummary};
use tenon_types::{CanaryShare, Error, Origin, PluginName, Signer, Wanted, WorkspaceName};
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
    /// The URL of the index that it came from, kept for upgrades.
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
    request_body(content = inline(Binary), content_type = "application/wasm"),
    responses((status = 200, description = "Compiled, stored and in use", body = Installed)),
)]
async fn install_plugin(
    State(app): Shared,
    Who(who): Who,
    Query(options): Query<InstallOptions>,
    body: Upload,
) -> Reply<Json<Installed>> {
    app.kernel.authorise_host(&who, Action::ManagePlugins)?;
    let origin = match (options.catalog, options.wanted) {
        (Some(catalog), Some(wanted)) => Some(Origin { catalog, wanted }),
        (None, None) => None,
        _ => return Err(Error::invalid("`catalog` and `wanted` go together").into()),
    };
    let install = Install {
        component: body.whole(app.kernel.limits().component_limit()).await?,
        name: options.name,
        file_name: options.file_name,
        allow_missing_imports: options.allow_missing_imports,
        canary: options.canary,
        dry_run: options.dry_run,
        signer: options.signer,
        origin,
        effort: if options.quick { Effort::Quick } else { Effort::Full },
    };
    Ok(Json(app.kernel.install(&who, install).await?))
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
