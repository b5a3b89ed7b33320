//! One build for one model, and how far it is to go.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, ensure, invalid, not_found};
use tenon_plugin_service::{Collection, Transaction, random, words};

use crate::version::Version;

pub(crate) const RELEASES: Collection<Release> = Collection::new("releases");
/// The SHA-256 of each that has been removed, since a device may still run it.
pub(crate) const REMOVED: Collection<String> = Collection::new("removed");

/// A device gets the releases of its own, and of those before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Channel {
    #[default]
    Stable,
    Beta,
    Develop,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Rolling,
    Paused,
    /// Too many devices have failed at it.
    Halted,
    RolledBack,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Release {
    pub(crate) model: String,
    #[schemars(with = "String")]
    pub(crate) version: Version,
    pub(crate) size: u64,
    pub(crate) sha256: String,
    pub(crate) signature: String,
    pub(crate) notes: String,
    pub(crate) published_at: String,
    pub(crate) status: Status,
    #[serde(flatten)]
    pub(crate) stage: Stage,
    /// Reports count within one. Resuming after a halt begins the next.
    pub(crate) round: u64,
    pub(crate) installed: u64,
    pub(crate) failed: u64,
    pub(crate) rollback: Option<Rollback>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Stage {
    pub(crate) channel: Channel,
    /// Of that channel's devices.
    pub(crate) percent: u8,
    /// The percentage of failures past which it halts.
    pub(crate) halt_above: u8,
    /// With fewer reports, that percentage is of this number.
    pub(crate) sample: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rollback {
    #[schemars(with = "String")]
    pub(crate) to: Version,
    /// Ordering it again begins the next, in which those who have failed try again.
    pub(crate) round: u64,
    pub(crate) signature: String,
}

/// What is absent stays as it is.
pub(crate) struct StageChange {
    pub(crate) channel: Option<Channel>,
    pub(crate) percent: Option<u8>,
    pub(crate) halt_above: Option<u8>,
    pub(crate) sample: Option<u32>,
}

impl Stage {
    pub(crate) const FIRST: Self =
        Self { channel: Channel::Develop, percent: 100, halt_above: 10, sample: 20 };

    pub(crate) fn with(self, change: &StageChange) -> Result<Self> {
        let stage = Self {
            channel: change.channel.unwrap_or(self.channel),
            percent: change.percent.unwrap_or(self.percent),
            halt_above: change.halt_above.unwrap_or(self.halt_above),
            sample: change.sample.unwrap_or(self.sample),
        };
        ensure!(
            stage.percent.max(stage.halt_above) <= 100,
            invalid!("a percentage is from 0 to 100")
        );
        Ok(stage)
    }
}

/// One that no device has heard of, and that stays exact in JSON.
pub(crate) fn new_round() -> u64 {
    random() >> 16
}

pub(crate) fn model_name(given: &str) -> Result<String> {
    words::name("a model", given)
}

/// That of its image's blob too.
pub(crate) fn key_of(model: &str, version: Version) -> String {
    format!("{model}/{version}")
}

impl Release {
    /// The newest first.
    pub(crate) fn all_of(model: Option<&str>) -> Result<Vec<Self>> {
        let prefix = model.map(|model| format!("{model}/")).unwrap_or_default();
        let stored = RELEASES.by_key().prefix(&prefix).all().map(|entry| Ok(entry?.value));
        let mut releases = stored.collect::<Result<Vec<Self>>>()?;
        releases.sort_by(|a, b| (&a.model, b.version).cmp(&(&b.model, a.version)));
        Ok(releases)
    }

    pub(crate) fn read(tx: &mut Transaction, model: &str, version: Version) -> Result<Self> {
        tx.get(RELEASES, &key_of(model, version))?
            .ok_or_else(|| not_found!("`{model}` has no release {version}"))
    }

    pub(crate) fn key(&self) -> String {
        key_of(&self.model, self.version)
    }

    pub(crate) fn fails_too_often(&self) -> bool {
        let reports = (self.installed + self.failed).max(self.stage.sample.into());
        self.failed * 100 > u64::from(self.stage.halt_above) * reports
    }
}
