//! Triggers and their firings, as a person reads them.

use tenon_types::agent::{Firing, Trigger, TriggerSummary};
use tenon_types::json;

use crate::{brief, terminal};

pub(super) fn list(triggers: Vec<TriggerSummary>) {
    let row = |it: &TriggerSummary| {
        let next = if it.definition.paused { Some("paused".into()) } else { next(it) };
        let (when, what) = (when(&it.definition), what(&it.definition));
        [it.name.to_string(), when, what, terminal::list(next), it.created_by.clone()]
    };
    let header = ["TRIGGER", "WHEN", "WHAT", "NEXT", "RUNS AS"];
    terminal::table_or("No triggers.", header, triggers.iter().map(row));
}

pub(super) fn in_full(heading: &str, trigger: &TriggerSummary) {
    let TriggerSummary { definition: it, created_by, hook_url, secret, .. } = trigger;
    terminal::line(format_args!("{heading}{}", if it.paused { " (paused)" } else { "" }));
    terminal::fields([
        ("when", Some(when(it))),
        ("next", next(trigger)),
        ("missed slots", it.skip_missed.then(|| "skipped".into())),
        ("what", Some(what(it))),
        ("message", it.message.clone()),
        ("project", it.project.clone()),
        ("arguments", it.tool.as_ref().map(|_| serde_json::json!(it.arguments).to_string())),
        ("runs as", Some(created_by.clone())),
        ("webhook", hook_url.clone()),
        ("secret", secret.clone()),
    ]);
    if secret.is_some() {
        terminal::hint("the secret signs its requests, and is not shown again");
    }
}

pub(super) fn history(firings: Vec<Firing>) {
    let row = |Firing { due_at, cause, status, detail, thread, .. }| {
        let outcome = thread.map(|id| format!("thread {id}")).into_iter().chain(detail);
        let outcome = brief::line(&terminal::list(outcome));
        [due_at.to_the_second(), cause, json::variant_name(status), outcome]
    };
    let header = ["DUE", "CAUSE", "STATUS", "OUTCOME"];
    terminal::table_or("It has not fired yet.", header, firings.into_iter().map(row));
}

fn next(trigger: &TriggerSummary) -> Option<String> {
    trigger.next.map(|at| at.to_the_second())
}

fn when(Trigger { cron, at, zone, event, .. }: &Trigger) -> String {
    let zone = zone.as_ref().map(|zone| format!(" in {zone}")).unwrap_or_default();
    match (cron, at, event) {
        (Some(cron), ..) => format!("cron {cron}{zone}"),
        (_, Some(at), _) => format!("at {at}{zone}"),
        (.., Some(event)) => format!("event {event}"),
        _ => "webhook".into(),
    }
}

fn what(Trigger { agent, tool, url, .. }: &Trigger) -> String {
    match (agent, tool) {
        (Some(agent), _) => format!("agent {agent}"),
        (_, Some(tool)) => format!("tool {tool}"),
        _ => format!("POST {}", terminal::list(url)),
    }
}
