//! A driver as a workspace has enabled it, with the settings that the host reads itself.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use tenon_types::limits::{GIB, LONGEST_CALL_TIME, MIB};
use tenon_types::text::excerpt;
use tenon_types::{DriverTraits, Error, PluginName, Result, WorkspaceId};

use crate::keeper::Limits;
use crate::{Driver, Permit};

pub(crate) const TERMS: RangeInclusive<Duration> = Duration::from_secs(1)..=LONGEST_CALL_TIME;

pub struct Template {
    pub workspace: WorkspaceId,
    pub name: PluginName,
    pub plugin: PluginName,
    pub traits: DriverTraits,
    pub settings: Arc<Settings>,
    pub permit: Arc<Permit>,
    pub driver: Box<dyn Driver>,
}

pub struct Settings {
    pub image: Option<String>,
    /// A script that each sandbox runs before it is leased.
    pub(crate) setup: Option<String>,
    pub warm: usize,
    pub most: usize,
    pub(crate) idle: Duration,
    pub(crate) expiry: Duration,
    pub(crate) limits: Limits,
}

impl Template {
    pub(crate) fn is(&self, workspace: &WorkspaceId, name: &PluginName) -> bool {
        self.workspace == *workspace && self.name == *name
    }
}

impl Settings {
    pub fn parse(config: &BTreeMap<String, String>) -> Result<Self> {
        let given = Given(config);
        let (text, sizes) = (|key| given.text(key).map(String::from), MIB..=1024 * GIB);
        let count = |key, usual, least| {
            let form = format!("a number from {least} to 65536");
            given.read(key, usual, least..=65_536, &form, |text| text.parse::<u64>().ok())
        };
        let minutes = |key, usual: u64| {
            let read = |text: &str| humantime::parse_duration(&text.to_ascii_lowercase()).ok();
            given.read(key, Duration::from_secs(usual * 60), TERMS, "a time from 1s to 24h", read)
        };
        let size = |key, usual| {
            let read = |text: &str| Some(text.parse::<bytesize::ByteSize>().ok()?.as_u64());
            given.read(key, usual, sizes.clone(), "a size from 1MiB to 1TiB", read)
        };
        let settings = Self {
            image: text("image"),
            // A file from Windows would end each of its commands in a carriage return.
            setup: text("setup").map(|it| it.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
            warm: count("warm", 0, 0)? as usize,
            most: count("most", 16, 1)? as usize,
            idle: minutes("idle", 5)?,
            expiry: minutes("expiry", 30)?,
            limits: Limits {
                memory: size("memory", 2 * GIB)?,
                processes: count("processes", 1024, 8)?,
                file_size: size("file_size", 2 * GIB)?,
                disk: size("disk", 4 * GIB)?,
                room: u64::MAX,
            },
        };
        if settings.warm > settings.most {
            return Err(Error::invalid("the setting `warm` cannot be more than `most`"));
        }
        Ok(settings)
    }

    /// The first setting by which it takes more of the machine than both `before` and the default.
    pub fn raised_over(&self, before: Option<&Self>) -> Result<Option<&'static str>> {
        let usual = Self::parse(&BTreeMap::new())?;
        let all = |Self { limits, most, .. }: &Self| {
            [limits.memory, limits.processes, limits.file_size, limits.disk, *most as u64]
        };
        let (now, before, usual) = (all(self), all(before.unwrap_or(&usual)), all(&usual));
        let raised = (0..now.len()).find(|it| now[*it] > before[*it].max(usual[*it]));
        Ok(raised.map(|it| ["memory", "processes", "file_size", "disk", "most"][it]))
    }
}

struct Given<'a>(&'a BTreeMap<String, String>);

impl Given<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    fn read<T: PartialOrd>(
        &self,
        key: &str,
        usual: T,
        range: RangeInclusive<T>,
        form: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<T> {
        let Some(text) = self.text(key) else { return Ok(usual) };
        read(text).filter(|value| range.contains(value)).ok_or_else(|| {
            Error::invalid(format!("the setting `{key}` is {form}, and not `{}`", excerpt(text)))
        })
    }
}
