//! An operator's side: stages, rollbacks, and who runs what.

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, conflict, ensure, invalid};
use tenon_plugin_service::{Page, Transaction, in_rfc3339, method, transaction};

use crate::device::{DEVICE, DEVICES, Device, Outcome};
use crate::release::{
    Channel, RELEASES, REMOVED, Release, Rollback, StageChange, Status, model_name, new_round,
};
use crate::signing;
use crate::version::Version;

#[derive(Serialize, JsonSchema)]
struct Standing {
    #[serde(flatten)]
    release: Release,
    /// The devices that run it now.
    running: u64,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    id: String,
    name: String,
    model: String,
    version: Option<String>,
    channel: Channel,
    /// To the hour.
    checked_at: Option<String>,
    /// The last update that it was offered, and what came of that.
    update: Option<String>,
    outcome: Option<Outcome>,
    error: Option<String>,
}

/// Lists releases by model, the newest first.
#[method(read_only)]
fn releases(model: Option<String>) -> Result<Vec<Standing>> {
    let standing = |release: Release| Ok(Standing { running: running(&release)?, release });
    Release::all_of(model.as_deref().map(model_name).transpose()?.as_deref())?
        .into_iter()
        .map(standing)
        .collect()
}

/// Changes which devices get a release, and when it halts. What is absent stays as it is.
#[method(idempotent)]
fn rollout(
    model: String,
    version: String,
    /// A change of it needs a `percent` too.
    channel: Option<Channel>,
    percent: Option<u8>,
    halt_above: Option<u8>,
    sample: Option<u32>,
) -> Result<Release> {
    change(&model, &version, |_, release| {
        let is_moved = channel.is_some_and(|channel| channel != release.stage.channel);
        ensure!(
            percent.is_some() || !is_moved,
            invalid!("say what `percent` of the new channel is to get it")
        );
        release.stage =
            release.stage.with(&StageChange { channel, percent, halt_above, sample })?;
        Ok(())
    })
}

/// Offers a release to no further device.
#[method(idempotent)]
fn pause(model: String, version: String) -> Result<Release> {
    change(&model, &version, |_, release| {
        if release.status == Status::Rolling {
            release.status = Status::Paused;
        }
        Ok(())
    })
}

/// Goes on with a rollout. After a halt it counts afresh, and those who have failed may try again.
#[method(idempotent)]
fn resume(model: String, version: String) -> Result<Release> {
    change(&model, &version, |_, release| {
        ensure!(
            release.rollback.is_none(),
            conflict!("it has been rolled back: publish a later version")
        );
        if std::mem::replace(&mut release.status, Status::Rolling) == Status::Halted {
            (release.round, release.installed, release.failed) = (release.round + 1, 0, 0);
        }
        Ok(())
    })
}

/// Ends a rollout for good, and sends the devices that run it back to an earlier release.
#[method(idempotent)]
fn rollback(
    model: String,
    version: String,
    to: String,
    /// Of the order, by one of the service's keys.
    signature: String,
) -> Result<Release> {
    let to: Version = to.parse()?;
    change(&model, &version, |tx, release| {
        ensure!(to < release.version, invalid!("a rollback goes to an earlier version"));
        let target = Release::read(tx, &release.model, to)?;
        ensure!(target.rollback.is_none(), conflict!("{to} has been rolled back itself"));
        let signature = signing::check_rollback(&release.model, release.version, to, &signature)?;
        (release.status, release.rollback) =
            (Status::RolledBack, Some(Rollback { to, round: new_round(), signature }));
        Ok(())
    })
}

/// Deletes a release and its image.
#[method]
fn remove(model: String, version: String) -> Result<Release> {
    let (model, version) = (model_name(&model)?, version.parse()?);
    let leads_here = |it: &Release| it.rollback.as_ref().is_some_and(|order| order.to == version);
    if let Some(Release { version: later, .. }) =
        Release::all_of(Some(&model))?.into_iter().find(leads_here)
    {
        return Err(conflict!("{later} is rolled back to it: remove that first"));
    }
    transaction(|tx| {
        let release = Release::read(tx, &model, version)?;
        ensure!(
            release.rollback.is_none() || running(&release)? == 0,
            conflict!("devices still run it, and need its order to roll back")
        );
        tx.delete_blob(&release.key());
        tx.delete(RELEASES, &release.key());
        tx.put(REMOVED, &release.key(), &release.sha256).map(|()| release)
    })
}

/// Lists the devices that have asked for updates.
#[method(read_only)]
fn devices(
    model: Option<String>,
    /// With a model: only those that run it.
    version: Option<String>,
    after: Option<String>,
) -> Result<Page<Listed>> {
    ensure!(model.is_some() || version.is_none(), invalid!("a version needs its model"));
    let version = version.map(|it| it.parse::<Version>().map(String::from));
    let mut query = DEVICES.by("running");
    for value in model.as_deref().map(model_name).into_iter().chain(version) {
        query = query.equal(value?);
    }
    Ok(query.page(after, 256)?.map(|entry| listed(entry.value)))
}

/// Puts a device on a channel.
#[method(idempotent)]
fn assign(
    /// As in `device:9c1d…`.
    device: String,
    channel: Channel,
) -> Result<Listed> {
    ensure!(device.starts_with(DEVICE), invalid!("a device's id begins with `device:`"));
    transaction(|tx| {
        let known =
            Device { id: device.clone(), channel, ..tx.get(DEVICES, &device)?.unwrap_or_default() };
        tx.put(DEVICES, &device, &known).map(|()| listed(known))
    })
}

fn running(release: &Release) -> Result<u64> {
    DEVICES.by("running").equal(&*release.model).equal(release.version.to_string()).count()
}

fn change(
    model: &str,
    version: &str,
    edit: impl Fn(&mut Transaction, &mut Release) -> Result<()>,
) -> Result<Release> {
    let (model, version) = (model_name(model)?, version.parse()?);
    transaction(|tx| {
        let mut release = Release::read(tx, &model, version)?;
        edit(tx, &mut release)?;
        tx.put(RELEASES, &release.key(), &release).map(|()| release)
    })
}

fn listed(
    Device { id, name, model, version, channel, checked_at, mut attempts, .. }: Device,
) -> Listed {
    let last = attempts.pop();
    Listed {
        name: if name.is_empty() { id.clone() } else { name },
        id,
        model,
        checked_at: version.map(|_| in_rfc3339(checked_at)),
        version: version.map(Into::into),
        channel,
        update: last.as_ref().map(|it| it.version.into()),
        outcome: last.as_ref().map(|it| it.outcome),
        error: last.and_then(|it| it.error),
    }
}
