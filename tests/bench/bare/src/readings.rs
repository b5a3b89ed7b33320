//! Telemetry as one would first write it: a row for each reading, and an index to query them by.

use anyhow::Result;
use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::Value;
use surrealdb::Surreal;
use surrealdb::engine::local::Db;

use crate::{Answer, answer};

#[derive(Deserialize)]
struct Batch {
    device: u32,
    readings: Vec<Value>,
}

pub(crate) async fn routes(database: Surreal<Db>) -> Result<Router> {
    database.query("DEFINE INDEX history ON readings FIELDS device, at").await?.check()?;
    let route = "/v1/workspaces/default/services/telemetry/methods/report";
    Ok(Router::new().route(route, post(report)).with_state(database))
}

async fn report(State(database): State<Surreal<Db>>, Json(batch): Json<Batch>) -> Answer {
    let Batch { device, mut readings } = batch;
    readings.iter_mut().for_each(|reading| reading["device"] = device.into());
    let rows = readings.len() as u32;
    let inserted =
        database.query("INSERT INTO readings $rows RETURN NONE").bind(("rows", readings));
    answer(inserted.await.and_then(|reply| reply.check()).map(|_| rows).map_err(Into::into))
}
