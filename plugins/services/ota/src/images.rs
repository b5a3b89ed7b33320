//! `PUT` and `GET` of `/firmware/MODEL/VERSION`, which a ticket may follow.

use std::io::{self, Read};

use http::{Method, Request, Response};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::blobs::{self, Upload};
use tenon_plugin_service::site::{self, Body};
use tenon_plugin_service::{caller, in_rfc3339, now, transaction};

use crate::device::{DEVICE, DEVICES, Device, TICKET_LIFE};
use crate::release::{
    Channel, RELEASES, REMOVED, Release, Stage, StageChange, Status, key_of, model_name, new_round,
};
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

pub(crate) fn answer(request: Request<Body>) -> Result<Response<Body>> {
    let named = request.uri().path().strip_prefix("/firmware/").and_then(|it| it.split_once('/'));
    let (model, version) =
        named.ok_or_else(|| not_found!("an image is at /firmware/MODEL/VERSION"))?;
    let (version, ticket) = version.split_once('/').unwrap_or((version, ""));
    let (model, version) = (model_name(model)?, version.parse()?);
    if request.method() == Method::PUT {
        return site::result(&publish(model, version, request)?);
    }
    if !caller().is_admin() {
        check_offered(&downloader(ticket)?, &model, version)?;
    }
    let image = blobs::open(&key_of(&model, version))?;
    let image = image.ok_or_else(|| not_found!("`{model}` has no release {version}"))?;
    site::download(&request, image, "application/octet-stream")
}

fn publish(model: String, version: Version, request: Request<Body>) -> Result<Release> {
    ensure!(caller().is_admin(), forbidden!("only an admin may publish firmware"));
    let Claim { size, sha256, signature, notes, channel, percent, halt_above, sample } =
        site::query(&request)?;
    let change = StageChange { channel, percent, halt_above, sample };
    let (sha256, stage) = (sha256.to_ascii_lowercase(), Stage::FIRST.with(&change)?);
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

    let (round, published_at) = (new_round(), in_rfc3339(now()));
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
    transaction(|tx| {
        let (key, known) = (release.key(), tx.get(RELEASES, &release.key())?);
        let earlier = tx.get(REMOVED, &key)?.or(known.as_ref().map(|it| it.sha256.clone()));
        ensure!(
            earlier.is_none_or(|it| it == release.sha256),
            conflict!(
                "{version} has been published with other bytes: give this build another version"
            )
        );
        // The same bytes may come with a new key's signature.
        let signed = known.map(|known| Release { signature: release.signature.clone(), ..known });
        let release = signed.unwrap_or_else(|| release.clone());
        ensure!(
            release.stage.with(&change)? == release.stage,
            conflict!(
                "{version} is published already, at another stage: change that with `rollout`"
            )
        );
        tx.keep(&key, &image);
        tx.put(RELEASES, &key, &release).map(|()| release)
    })
}

fn downloader(ticket: &str) -> Result<Device> {
    let (who, wrong) = (caller(), || forbidden!("this needs a valid ticket, which `check` gives"));
    if !who.is_anonymous() {
        return DEVICES.get(&who.id)?.ok_or_else(wrong);
    }
    let (id, secret) = ticket.split_once('.').filter(|(id, _)| id.len() < 64).ok_or_else(wrong)?;
    let is_valid = |it: &Device| {
        now().saturating_sub(it.checked_at) <= TICKET_LIFE
            && Sha256::digest(&it.ticket) == Sha256::digest(secret)
    };
    DEVICES.get(&[DEVICE, id].concat())?.filter(is_valid).ok_or_else(wrong)
}

/// So a halt also stops the devices that would resume a download.
fn check_offered(device: &Device, model: &str, version: Version) -> Result<()> {
    let attempt = device.attempts.iter().rfind(|it| it.model == model && it.version == version);
    let attempt =
        attempt.ok_or_else(|| forbidden!("this device has not been offered {version}"))?;
    let is_rolling =
        RELEASES.get(&key_of(model, version))?.is_some_and(|it| it.status == Status::Rolling);
    ensure!(
        is_rolling || attempt.is_rollback,
        conflict!("the rollout of {version} has stopped: it is paused, halted or rolled back")
    );
    Ok(())
}
