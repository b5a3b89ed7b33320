//! A device's side: it asks what to install, and tells how that went.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin::{Result, conflict};
use tenon_plugin_service::{
    Audience, Collection, Moment, Transaction, caller, method, now, random, transaction,
};

use crate::choice::choose;
use crate::release::{Channel, RELEASES, Release, Rollback, Status, key_of, model_name};
use crate::version::Version;

pub(crate) const DEVICES: Collection<Device> = Collection::new("devices");

/// What the id of each begins with.
pub(crate) const DEVICE: &str = "device:";

const HOUR: Moment = 3_600_000;
pub(crate) const TICKET_LIFE: Moment = 24 * HOUR;
/// The oldest is forgotten, and a failure last of all.
const MOST_ATTEMPTS: usize = 32;
const LONGEST_ERROR: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) id: String,
    pub(crate) name: String,
    /// Empty, and with no version, until it has asked.
    pub(crate) model: String,
    pub(crate) version: Option<Version>,
    pub(crate) channel: Channel,
    /// To the hour, so that most checks write nothing.
    pub(crate) checked_at: Moment,
    /// Stands for it where it has no key to show: on plain HTTP.
    pub(crate) ticket: String,
    pub(crate) attempts: Vec<Attempt>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) model: String,
    pub(crate) version: Version,
    pub(crate) round: u64,
    pub(crate) outcome: Outcome,
    pub(crate) error: Option<String>,
    pub(crate) is_rollback: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Offered,
    Installed,
    Failed,
}

#[derive(Serialize, JsonSchema)]
struct Update {
    model: String,
    version: String,
    size: u64,
    sha256: String,
    signature: String,
    /// With an older version: the signature of the order to go back to it.
    rollback: Option<String>,
    /// Within the service's HTTP.
    path: String,
    notes: String,
}

/// Gives the update that this device should install, or null.
#[method(idempotent)]
fn check(
    /// Its hardware.
    model: String,
    /// That of the firmware which it runs.
    version: String,
) -> Result<Option<Update>> {
    let (model, version, who) = (model_name(&model)?, version.parse()?, caller());
    let (releases, name) =
        (Release::all_of(Some(&model))?, who.device().map(|it| it.name).unwrap_or_default());
    transaction(|tx| {
        let before = tx.get(DEVICES, &who.id)?.unwrap_or_default();
        let (id, name, model) = (who.id.clone(), name.clone(), model.clone());
        let mut device = Device { id, name, model, version: Some(version), ..before.clone() };
        if now().saturating_sub(before.checked_at) > TICKET_LIFE || before.ticket.is_empty() {
            device.ticket = format!("{:016x}{:016x}", random(), random());
        }
        device.checked_at = now() / HOUR * HOUR;
        let update = choose(&releases, &device).map(|(release, order)| {
            device.offer(Attempt::at(release, order));
            let Release { model, version, size, sha256, signature, notes, .. } = release.clone();
            let path = format!(
                "firmware/{}/{}.{}",
                release.key(),
                device.id.trim_start_matches(DEVICE),
                device.ticket
            );
            let rollback = order.map(|it| it.signature.clone());
            Update {
                model,
                version: version.into(),
                size,
                sha256,
                signature,
                rollback,
                path,
                notes,
            }
        });
        if device != before {
            tx.put(DEVICES, &who.id, &device)?;
        }
        Ok(update)
    })
}

/// Tells how an update went. A later report of the same one replaces this.
#[method(idempotent)]
fn report(
    /// That of the update.
    version: String,
    installed: bool,
    /// Why it has failed.
    error: Option<String>,
) -> Result<()> {
    let (version, id): (Version, _) = (version.parse()?, caller().id);
    let outcome = if installed { Outcome::Installed } else { Outcome::Failed };
    let error = error.filter(|_| !installed).map(|it| it.chars().take(LONGEST_ERROR).collect());
    transaction(|tx| {
        let mut device = tx.get(DEVICES, &id)?.unwrap_or_default();
        // Or any one device could halt every rollout.
        let attempt = device
            .attempts
            .iter_mut()
            .rfind(|it| it.model == device.model && it.version == version);
        let attempt =
            attempt.ok_or_else(|| conflict!("this device has not been offered {version}"))?;
        let before = attempt.clone();
        (attempt.outcome, attempt.error) = (outcome, error.clone());
        if before.outcome != outcome && !before.is_rollback {
            count(tx, &before, outcome)?;
        }
        if installed && before.outcome != outcome {
            device.version = Some(version);
        }
        tx.put(DEVICES, &id, &device)
    })
}

fn count(tx: &mut Transaction, before: &Attempt, outcome: Outcome) -> Result<()> {
    let release = tx.get(RELEASES, &key_of(&before.model, before.version))?;
    let Some(mut release) = release.filter(|it| it.round == before.round) else { return Ok(()) };
    for (counted, total) in
        [(Outcome::Installed, &mut release.installed), (Outcome::Failed, &mut release.failed)]
    {
        *total = (*total + u64::from(outcome == counted))
            .saturating_sub((before.outcome == counted).into());
    }
    if matches!(release.status, Status::Rolling | Status::Paused) && release.fails_too_often() {
        release.status = Status::Halted;
        let Release { model, version, installed, failed, .. } = &release;
        let data =
            json!({ "model": model, "version": version, "installed": installed, "failed": failed });
        tx.publish("rollout.halted", &data, Audience::Admins)?;
    }
    tx.put(RELEASES, &release.key(), &release)
}

impl Attempt {
    pub(crate) fn at(release: &Release, order: Option<&Rollback>) -> Self {
        let (model, round) = (release.model.clone(), order.map_or(release.round, |it| it.round));
        let (version, is_rollback) = (release.version, order.is_some());
        Self { model, version, round, outcome: Outcome::Offered, error: None, is_rollback }
    }

    fn is_for_the_same_as(&self, other: &Self) -> bool {
        (&self.model, self.version, self.is_rollback)
            == (&other.model, other.version, other.is_rollback)
    }
}

impl Device {
    pub(crate) fn has_failed(&self, attempt: &Attempt) -> bool {
        let is_it = |it: &&Attempt| it.is_for_the_same_as(attempt) && it.round == attempt.round;
        self.attempts.iter().find(is_it).is_some_and(|it| it.outcome == Outcome::Failed)
    }

    /// What it has reported in this round stands, so that it never counts twice.
    fn offer(&mut self, fresh: Attempt) {
        let earlier = self.attempts.extract_if(.., |it| it.is_for_the_same_as(&fresh)).last();
        if self.attempts.len() >= MOST_ATTEMPTS {
            let harmless = self.attempts.iter().position(|it| it.outcome != Outcome::Failed);
            self.attempts.remove(harmless.unwrap_or(0));
        }
        self.attempts.push(earlier.filter(|it| it.round == fresh.round).unwrap_or(fresh));
    }
}
