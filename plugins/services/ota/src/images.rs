//! `PUT` and `GET` of `/firmware/MODEL/VERSION`.

use std::io::{self, Read};

use http::{Method, Request, Response};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::blobs::{self, Upload};
use tenon_plugin_service::site::{self, Body};
use tenon_plugin_service::{caller, in_rfc3339, now, random, transaction};

use crate::device::{DEVICES, Device, TICKET_LIFE};
use crate::release::{Channel, RELEASES, Release, Stage, StageChange, Status, key_of, model_name};
use crate::signing;
use crate::version::Version;

/// Each check reads all of its model's.
const MOST_RELEASES: u64 = 100;
const LONGEST_NOTES: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Claim {
    size: u64,
    sha256: String,
    signature: String,
    #[serde(default)]
    notes: String,
    channel: Option<Channel>,
    percent: Option<u8>,
    halt_above: Option<u8>,
    sample: Option<u32>,
}

#[derive(Deserialize)]
struct Pass {
    ticket: Option<String>,
}

pub(crate) fn answer(request: Request<Body>) -> Result<Response<Body>> {
    let named = request.uri().path().strip_prefix("/firmware/").and_then(|it| it.split_once('/'));
    let (model, version) =
        named.ok_or_else(|| not_found!("an image is at /firmware/MODEL/VERSION"))?;
    let (model, version) = (model_name(model)?, version.parse()?);
    if request.method() == Method::PUT {
        return site::result(&publish(model, version, request)?);
    }
    if !caller().is_admin() {
        check_offered(&downloader(site::query(&request)?)?, &model, version)?;
    }
    let image = blobs::open(&key_of(&model, version))?;
    let image = image.ok_or_else(|| not_found!("`{model}` has no release {version}"))?;
    site::download(&request, image, "application/octet-stream")
}

fn publish(model: String, version: Version, request: Request<Body>) -> Result<Release> {
    ensure!(caller().is_admin(), forbidden!("only an admin may publish firmware"));
    let Claim { size, sha256, signature, notes, channel, percent, halt_above, sample } =
        site::query(&request)?;
    let (sha256, stage) = (
        sha256.to_ascii_lowercase(),
        Stage::FIRST.with(&StageChange { channel, percent, halt_above, sample })?,
    );
    ensure!(size > 0, invalid!("the image is empty"));
    ensure!(notes.len() <= LONGEST_NOTES, invalid!("the notes may have {LONGEST_NOTES} bytes"));
    let signature = signing::check_firmware(&model, version, size, &sha256, &signature)?;
    ensure!(
        RELEASES.by_key().prefix(&format!("{model}/")).count()? < MOST_RELEASES,
        conflict!("a model may have {MOST_RELEASES} releases: remove an old one")
    );

    let mut upload = Upload::new()?;
    let received = io::copy(&mut request.into_body().take(size.saturating_add(1)), &mut upload)?;
    ensure!(
        received == size,
        invalid!("the image does not have the {size} bytes that were signed")
    );
    let image = upload.finish()?;
    ensure!(
        image.sha256 == sha256,
        invalid!("the image's SHA-256 is {}, and not the one that was signed", image.sha256)
    );

    // No device has heard of it, even if a release of this version has been removed. It stays exact in JSON.
    let (round, published_at) = (random() >> 16, in_rfc3339(now()));
    let (status, installed, failed, rollback) = (Status::Rolling, 0, 0, None);
    let release = Release {
        model,
        version,
        size,
        sha256,
        signature,
        notes,
        published_at,
        status,
        stage,
        round,
        installed,
        failed,
        rollback,
    };
    transaction(|tx| match tx.get(RELEASES, &release.key())? {
        Some(known) if known.sha256 == release.sha256 => Ok(known),
        Some(_) => Err(conflict!(
            "{version} has been published with other bytes: give this build another version"
        )),
        None => {
            tx.keep(&release.key(), &image);
            tx.put(RELEASES, &release.key(), &release).map(|()| release.clone())
        }
    })
}

fn downloader(Pass { ticket }: Pass) -> Result<Device> {
    let (who, wrong) = (caller(), || forbidden!("this needs a valid ticket, which `check` gives"));
    if !who.is_anonymous() {
        return DEVICES.get(&who.id)?.ok_or_else(wrong);
    }
    let (id, secret) = ticket
        .as_deref()
        .and_then(|it| it.split_once('.'))
        .filter(|(id, _)| id.len() < 64)
        .ok_or_else(wrong)?;
    let is_valid = |it: &Device| {
        now().saturating_sub(it.checked_at) <= TICKET_LIFE
            && Sha256::digest(&it.ticket) == Sha256::digest(secret)
    };
    DEVICES.get(id)?.filter(is_valid).ok_or_else(wrong)
}

/// So a halt also stops the devices that would resume a download.
fn check_offered(device: &Device, model: &str, version: Version) -> Result<()> {
    let attempt = device.attempt(version).filter(|_| device.model == model);
    let attempt =
        attempt.ok_or_else(|| forbidden!("this device has not been offered {version}"))?;
    let is_rolling =
        RELEASES.get(&key_of(model, version))?.is_some_and(|it| it.status == Status::Rolling);
    ensure!(is_rolling || attempt.is_rollback, conflict!("the rollout of {version} has stopped"));
    Ok(())
}
