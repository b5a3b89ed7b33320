//! The REST routes, one module for each kind of thing. A handler's doc comment is its description in
//! the OpenAPI document.

mod agents;
mod devices;
mod files;
mod grants;
mod host;
mod models;
mod operations;
mod plans;
mod plugins;
mod policy;
mod projects;
mod records;
mod sandboxes;
mod secrets;
mod services;
mod sessions;
mod sign_in;
mod threads;
mod tokens;
pub(crate) mod tools;
mod triggers;
mod users;
mod workspaces;

use std::sync::Arc;

use serde::Deserialize;
use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use utoipa_axum::router::OpenApiRouter;

pub(crate) use self::services::is_a_services_path;
pub(crate) use self::sign_in::RESOURCE_METADATA;
use crate::App;

pub(crate) type Routes = OpenApiRouter<Arc<App>>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(crate) struct InWorkspace {
    /// The workspace's name.
    pub(crate) workspace: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Named {
    /// The workspace's name.
    workspace: String,
    /// With any `/` in it as `%2F`.
    name: String,
}

/// A body that is not JSON.
pub(crate) struct Binary;

impl ToSchema for Binary {}

impl PartialSchema for Binary {
    fn schema() -> RefOr<Schema> {
        let format = SchemaFormat::KnownFormat(KnownFormat::Binary);
        ObjectBuilder::new().schema_type(Type::String).format(Some(format)).into()
    }
}

pub(crate) fn all() -> Routes {
    [
        host::routes,
        operations::routes,
        plugins::routes,
        workspaces::routes,
        grants::routes,
        tokens::routes,
        tools::routes,
        files::routes,
        secrets::routes,
        users::routes,
        sign_in::routes,
        sessions::routes,
        policy::routes,
        records::routes,
        plans::routes,
        models::routes,
        agents::routes,
        projects::routes,
        threads::routes,
        triggers::routes,
        sandboxes::routes,
        services::routes,
        devices::routes,
    ]
    .into_iter()
    .fold(Routes::new(), |all, routes| all.merge(routes()))
}
