use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_types::Error;
use tenon_types::device::{
    Device, DeviceChange, Devices, ImportedDevices, NewDevice, NewRegistration, Pairing,
    PairingApproval, Registration,
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Who};
use crate::failure::Reply;

const USUAL_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_devices, add_devices))
        .routes(routes!(get_device, change_device, remove_device))
        .routes(routes!(list_pairings))
        .routes(routes!(pair_device))
        .routes(routes!(list_registrations, create_registration))
        .routes(routes!(revoke_registration))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfDevice {
    /// The workspace's name.
    workspace: String,
    /// The device's name or its id.
    device: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DevicePage {
    /// The `next` of the page before.
    after: Option<String>,
    /// 100 if absent, and 1,000 at most.
    limit: Option<usize>,
}

/// List devices: all for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/devices", tag = "devices", params(InWorkspace, DevicePage),
    responses((status = 200, description = "By name", body = Devices)),
)]
async fn list_devices(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(DevicePage { after, limit }): Query<DevicePage>,
) -> Reply<Json<Devices>> {
    let limit = Some(limit.unwrap_or(USUAL_PAGE)).filter(|it| (1..=LARGEST_PAGE).contains(it));
    let limit =
        limit.ok_or_else(|| Error::invalid(format!("`limit` is from 1 to {LARGEST_PAGE}")))?;
    Ok(Json(app.kernel.devices(&who, &at.workspace, after.as_deref(), limit)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewDevices {
    /// Up to 5,000.
    devices: Vec<NewDevice>,
}

/// Add devices by their keys: all of them, or none.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/devices", tag = "devices", params(InWorkspace), request_body = NewDevices,
    responses((status = 200, description = "They can now connect", body = ImportedDevices)),
)]
async fn add_devices(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(new): JsonBody<NewDevices>,
) -> Reply<Json<ImportedDevices>> {
    Ok(Json(app.kernel.import_devices(&who, &at.workspace, new.devices).await?))
}

/// Show a device, with the tools that it has declared.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/devices/{device}", tag = "devices", params(OfDevice),
    responses((status = 200, description = "The device", body = Device)),
)]
async fn get_device(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfDevice>,
) -> Reply<Json<Device>> {
    Ok(Json(app.kernel.device(&who, &at.workspace, &at.device)?))
}

/// Rename a device, block it, accept its tools, or give it other terms.
///
/// A block, and any change of its owner, its agent or its tools, ends its connection at once.
#[utoipa::path(
    patch, path = "/v1/workspaces/{workspace}/devices/{device}", tag = "devices", params(OfDevice), request_body = DeviceChange,
    responses((status = 200, description = "As it now is", body = Device)),
)]
async fn change_device(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfDevice>,
    JsonBody(change): JsonBody<DeviceChange>,
) -> Reply<Json<Device>> {
    Ok(Json(app.kernel.change_device(&who, &at.workspace, &at.device, change).await?))
}

/// Remove a device, with its threads, its files and its memory.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/devices/{device}", tag = "devices", params(OfDevice),
    responses((status = 204, description = "Removed")),
)]
async fn remove_device(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfDevice>,
) -> Reply<StatusCode> {
    app.kernel.remove_device(&who, &at.workspace, &at.device).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct Pairings {
    pairings: Vec<Pairing>,
}

/// List the devices that wait for someone to enter their code.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/pairings", tag = "devices", params(InWorkspace),
    responses((status = 200, description = "By code", body = Pairings)),
)]
async fn list_pairings(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Pairings>> {
    Ok(Json(Pairings { pairings: app.kernel.pairings(&who, &at.workspace).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfPairing {
    /// The workspace's name.
    workspace: String,
    /// As the device shows it. Letter case and the dash do not count.
    code: String,
}

/// Let in the device that shows a code. Someone who is no admin becomes its owner.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/pairings/{code}", tag = "devices", params(OfPairing), request_body = PairingApproval,
    responses((status = 200, description = "It has joined", body = Device)),
)]
async fn pair_device(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPairing>,
    JsonBody(approval): JsonBody<PairingApproval>,
) -> Reply<Json<Device>> {
    Ok(Json(app.kernel.pair_device(&who, &at.workspace, &at.code, approval).await?))
}

#[derive(Serialize, ToSchema)]
struct Registrations {
    registrations: Vec<Registration>,
}

/// List the tokens by which devices can join, without their values.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/registrations", tag = "devices", params(InWorkspace),
    responses((status = 200, description = "The first to expire first", body = Registrations)),
)]
async fn list_registrations(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Registrations>> {
    Ok(Json(Registrations { registrations: app.kernel.registrations(&who, &at.workspace).await? }))
}

/// Make a token by which devices join.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/registrations", tag = "devices", params(InWorkspace), request_body = NewRegistration,
    responses((status = 201, description = "The only time that its value is shown", body = Registration)),
)]
async fn create_registration(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(new): JsonBody<NewRegistration>,
) -> Reply<(StatusCode, Json<Registration>)> {
    Ok((StatusCode::CREATED, Json(app.kernel.create_registration(&who, &at.workspace, new).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfRegistration {
    /// The workspace's name.
    workspace: String,
    /// The token's id, as listed.
    id: String,
}

/// Revoke a registration token. The devices that have joined by it stay.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/registrations/{id}", tag = "devices", params(OfRegistration),
    responses((status = 204, description = "Revoked")),
)]
async fn revoke_registration(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfRegistration>,
) -> Reply<StatusCode> {
    app.kernel.revoke_registration(&who, &at.workspace, &at.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
