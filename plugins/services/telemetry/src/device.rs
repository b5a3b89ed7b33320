//! The latest state of each device, and who may see it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, not_found};
use tenon_plugin_service::{Collection, Entry, Moment, Page, caller, in_rfc3339, method};

use crate::alerts::{self, Rule};
use crate::reading::Measure;

pub(crate) const DEVICES: Collection<Device> = Collection::new("devices");

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Device {
    /// These two are as of its last report.
    pub(crate) name: String,
    pub(crate) owner: Option<String>,
    /// Points cannot be deleted. With this they are out of reach, once the document has gone.
    pub(crate) series_key: String,
    pub(crate) reported_at: Moment,
    pub(crate) clock_offset: i64,
    pub(crate) latest: BTreeMap<String, Latest>,
    /// Since when, by the id of each rule.
    pub(crate) alerts: BTreeMap<String, Moment>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Latest {
    pub(crate) at: Moment,
    pub(crate) value: Measure,
}

#[derive(Serialize, JsonSchema)]
struct State {
    id: String,
    name: String,
    reported_at: String,
    /// The milliseconds that its clock is behind.
    clock_offset: i64,
    metrics: BTreeMap<String, Timed>,
    /// Those that are raised, and since when.
    alerts: BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
struct Timed {
    at: String,
    value: Measure,
}

/// Lists your devices that have sent readings, with the latest of each. An admin gets all.
#[method(read_only)]
fn devices(
    /// The `next` of the page before.
    after: Option<String>,
) -> Result<Page<State>> {
    let (who, rules) = (caller(), alerts::rules()?);
    let query = if who.is_admin() { DEVICES.by("name") } else { DEVICES.by("owner").equal(who.id) };
    Ok(query.page(after, 100)?.map(|entry| state(entry, &rules)))
}

/// Gives a device's latest readings, such as its battery and its position, and its alerts.
#[method(read_only)]
fn latest(
    /// Its name or id. Absent, the device that asks.
    device: Option<String>,
) -> Result<State> {
    Ok(state(find(device.as_deref())?, &alerts::rules()?))
}

/// Someone else's is like one that is not there.
pub(crate) fn find(given: Option<&str>) -> Result<Entry<Device>> {
    let who = caller();
    let wanted = given.unwrap_or(&who.id).trim().to_ascii_lowercase();
    let key = format!("device:{:.64}", wanted.trim_start_matches("device:"));
    let found = match DEVICES.get(&key)? {
        Some(value) => vec![Entry { key, value }],
        // A name may have passed from one that has not reported since.
        None => DEVICES.by("name").equal(format!("{wanted:.64}")).page(None, 16)?.items,
    };
    let may_see = |it: &Entry<Device>| {
        who.is_admin() || it.key == who.id || it.value.owner.as_ref() == Some(&who.id)
    };
    let found = found.into_iter().filter(may_see).max_by_key(|it| it.value.reported_at);
    found.ok_or_else(|| match given {
        Some(_) => not_found!("no device `{wanted:.64}` that you may see has sent readings"),
        None => not_found!("you have sent no readings: name a `device`"),
    })
}

fn state(Entry { key, value: device }: Entry<Device>, rules: &[Rule]) -> State {
    let raised = |rule: &Rule| Some((rule.name.clone(), in_rfc3339(*device.alerts.get(&rule.id)?)));
    let timed = |(metric, Latest { at, value })| (metric, Timed { at: in_rfc3339(at), value });
    State {
        id: key,
        alerts: rules.iter().filter_map(raised).collect(),
        name: device.name,
        reported_at: in_rfc3339(device.reported_at),
        clock_offset: device.clock_offset,
        metrics: device.latest.into_iter().map(timed).collect(),
    }
}

impl Device {
    pub(crate) fn key_of(&self, metric: &str) -> String {
        format!("{}/{metric}", self.series_key)
    }
}
