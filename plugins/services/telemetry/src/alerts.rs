//! Thresholds. An alert is an event when it is raised and when it clears, and not for each reading between.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin::{Result, conflict, ensure, invalid, not_found};
use tenon_plugin_service::{
    Audience, Collection, Moment, Transaction, in_rfc3339, method, new_id, transaction, words,
};

use crate::device::Device;
use crate::reading::GROUPS;

/// Each batch reads all of them, so they are one document.
const ALERTS: Collection<Vec<Rule>> = Collection::new("alerts");
const ALL: &str = "all";
const MOST_RULES: usize = 64;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rule {
    /// It changes with the rule, which then begins afresh.
    pub(crate) id: String,
    pub(crate) name: String,
    metric: String,
    above: Option<f64>,
    below: Option<f64>,
    margin: f64,
}

pub(crate) fn rules() -> Result<Vec<Rule>> {
    Ok(ALERTS.get(ALL)?.unwrap_or_default())
}

/// Lists the rules for alerts.
#[method(read_only)]
fn alerts() -> Result<Vec<Rule>> {
    rules()
}

/// Has an alert raised for each device whose metric passes a threshold, in place of any rule of that name.
#[method(idempotent)]
fn set_alert(
    name: String,
    /// As in `battery.percent`.
    metric: String,
    above: Option<f64>,
    below: Option<f64>,
    /// How far back a value has to come for the alert to clear.
    #[serde(default)]
    margin: f64,
) -> Result<Rule> {
    let (name, metric) =
        (words::name("an alert's name", &name)?, words::name("a metric", &metric)?);
    ensure!(
        metric.split_once('.').is_some_and(|(group, _)| GROUPS.contains(&group)),
        invalid!("a metric is one of {}, a dot, and a name", GROUPS.join(", "))
    );
    ensure!(
        above.or(below).is_some() && margin >= 0.0,
        invalid!("give `above` or `below`, and no negative `margin`")
    );
    ensure!(
        above.zip(below).is_none_or(|(above, below)| below + 2.0 * margin <= above),
        invalid!("no value would clear it")
    );
    transaction(|tx| {
        let mut rules = tx.get(ALERTS, ALL)?.unwrap_or_default();
        let earlier = rules.extract_if(.., |it| it.name == name).last();
        ensure!(rules.len() < MOST_RULES, conflict!("there may be {MOST_RULES} alerts"));
        let same = earlier.filter(|it| (&it.metric, it.above, it.below) == (&metric, above, below));
        let id = same.map_or_else(new_id, |it| it.id);
        let rule = Rule { id, name: name.clone(), metric: metric.clone(), above, below, margin };
        rules.push(rule.clone());
        rules.sort_by(|a, b| a.name.cmp(&b.name));
        tx.put(ALERTS, ALL, &rules).map(|()| rule)
    })
}

/// Deletes a rule for alerts.
#[method]
fn remove_alert(name: String) -> Result<Rule> {
    let name = words::name("an alert's name", &name)?;
    transaction(|tx| {
        let mut rules = tx.get(ALERTS, ALL)?.unwrap_or_default();
        let removed = rules.extract_if(.., |it| it.name == name).last();
        tx.put(ALERTS, ALL, &rules)?;
        removed.ok_or_else(|| not_found!("there is no alert `{name}`"))
    })
}

/// `points` are new, and in order. However often they cross a threshold, a rule gives at most two events.
pub(crate) fn watch(
    tx: &mut Transaction,
    rules: &[Rule],
    (id, device): (&str, &mut Device),
    metric: &str,
    points: &[(Moment, f64)],
) -> Result<()> {
    device.alerts.retain(|raised, _| rules.iter().any(|rule| rule.id == *raised));
    for rule in rules.iter().filter(|rule| rule.metric == metric) {
        for (at, value) in rule.changes(device.alerts.contains_key(&rule.id), points) {
            let is_raised = device.alerts.remove(&rule.id).is_none();
            device.alerts.extend(is_raised.then(|| (rule.id.clone(), at)));
            let data = json!({
                "alert": rule.name, "device": id, "name": device.name, "owner": device.owner,
                "metric": metric, "value": value, "above": rule.above, "below": rule.below, "at": in_rfc3339(at),
            });
            let topic = if is_raised { "alert.raised" } else { "alert.cleared" };
            tx.publish(
                topic,
                &data,
                Audience::Only(device.owner.iter().cloned().chain([id.into()]).collect()),
            )?;
        }
    }
    Ok(())
}

impl Rule {
    /// The first point at which it changes, and the last if that changes it back.
    fn changes(&self, mut is_raised: bool, points: &[(Moment, f64)]) -> Vec<(Moment, f64)> {
        let mut changes = Vec::from_iter(points.iter().copied().filter(|(_, value)| {
            let margin = if is_raised { self.margin } else { 0.0 };
            let is_out = self.above.is_some_and(|it| *value > it - margin)
                || self.below.is_some_and(|it| *value < it + margin);
            std::mem::replace(&mut is_raised, is_out) != is_out
        }));
        if changes.len() > 2 {
            changes.drain(1..changes.len() - (1 - changes.len() % 2));
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_wavers_raises_once_and_clears_past_the_margin() {
        let [id, name, metric] = Default::default();
        let rule = Rule { id, name, metric, above: None, below: Some(20.0), margin: 5.0 };
        let changes = |is_raised, values: &[f64]| {
            let points = Vec::from_iter((0..).zip(values.iter().copied()));
            Vec::from_iter(rule.changes(is_raised, &points).into_iter().map(|(at, _)| at))
        };
        assert_eq!(changes(false, &[20.0, 19.0, 21.0, 19.0, 24.9]), [1]);
        assert_eq!(changes(true, &[19.0, 25.0]), [1]);
        assert_eq!(changes(false, &[1.0, 90.0, 1.0]), [0]);
        assert_eq!(changes(false, &[1.0, 90.0, 1.0, 90.0]), [0, 3]);
    }
}
