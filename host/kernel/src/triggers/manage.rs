//! Setting up, pausing and removing triggers. Members have their own, and admins see all.

use std::sync::Arc;

use tenon_store::TriggerRecord;
use tenon_types::agent::{BUILDER, Firing, Trigger, TriggerSummary};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Error, Result, Timestamp, TriggerName, WorkspaceName, json};
use url::Url;

use super::fire::{Shot, right_for};
use super::schedule::Schedule;
use super::{Armed, hooks};
use crate::change::Change;
use crate::devices::is_peer_tool;
use crate::secrets::Purpose;
use crate::snapshot::{Snapshot, Workspace};
use crate::tools::no_tool;
use crate::{Action, Kernel, Principal, random};

const MOST_TRIGGERS: usize = 256;
const DEFINITION: SizeLimit = SizeLimit { what: "a trigger", bytes: 64 * KIB, flag: None };

impl Kernel {
    pub fn triggers(&self, who: &Principal, workspace: &str) -> Result<Vec<TriggerSummary>> {
        let snapshot = self.snapshot.load();
        let names = snapshot.authorise(who, workspace, Action::KeepTriggers)?.triggers.keys();
        let own = names.filter_map(|name| snapshot.own_trigger(who, workspace, name).ok());
        Ok(own.map(|trigger| trigger.summary()).collect())
    }

    pub fn trigger(&self, who: &Principal, workspace: &str, name: &str) -> Result<TriggerSummary> {
        Ok(self.snapshot.load().own_trigger(who, workspace, name)?.summary())
    }

    /// Adds it, or replaces the one of that name. It runs as `who` from now on.
    pub async fn set_trigger(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
        definition: Trigger,
        renew_secret: bool,
    ) -> Result<TriggerSummary> {
        let mut change = self.begin(who.actor()).await?;
        let (place, name) =
            (change.authorise(who, workspace, Action::KeepTriggers)?, name.parse()?);
        if let Some(Schedule::Once(moment)) = Schedule::of(&definition)?
            && moment.has_passed()
        {
            return Err(Error::invalid(format!("{} has passed", moment.to_the_second())));
        }
        let secret =
            self.set_trigger_in(&mut change, who, &place, &name, definition, renew_secret)?;
        let summary = change.workspace(&place)?.trigger(&name)?.summary();
        change.commit().await.map(|_| TriggerSummary { secret, ..summary })
    }

    /// Gives its secret, where that is new.
    pub(crate) fn set_trigger_in(
        &self,
        change: &mut Change,
        who: &Principal,
        place: &WorkspaceName,
        name: &TriggerName,
        definition: Trigger,
        renew_secret: bool,
    ) -> Result<Option<String>> {
        let workspace = change.next.authorise(who, place, right_for(&definition))?.clone();
        let before =
            workspace.triggers.get(name).map(|_| change.next.own_trigger(who, place, name));
        let before = before.transpose()?.map(|trigger| trigger.record.clone());
        if before.is_none() && workspace.triggers.len() >= MOST_TRIGGERS {
            return Err(Error::conflict(format!(
                "a workspace has at most {MOST_TRIGGERS} triggers"
            )));
        }
        validate(&definition)?;
        check_target(&change.next, &workspace, who, &definition)?;
        let (creator, revision) = (change.next.mandate(who), hex::encode(random::<8>()?));
        // Whoever held the secret could otherwise fire it with its new creator's rights.
        let kept = before.as_ref().filter(|it| it.creator.actor.who == creator.actor.who);
        let id = kept.map_or_else(|| revision.clone(), |it| it.id.clone());
        let kept_secret = kept.and_then(|it| it.secret.clone()).filter(|_| !renew_secret);
        let (secret, sealed) = match kept_secret {
            _ if !definition.webhook && definition.url.is_none() => (None, None),
            Some(sealed) => (None, Some(sealed)),
            None => {
                let secret = hooks::generate_secret()?;
                let sealed = change.next.keys.seal(&secret, Purpose::Trigger(&id))?;
                (Some(secret), Some(sealed))
            }
        };
        let words = [before.as_ref().map(|it| &it.definition), Some(&definition)]
            .map(|it| it.map(in_words));
        let [was, is] = words;
        change.note_in(place, "trigger.set", name)?.between(was, is);
        let record = TriggerRecord {
            workspace: workspace.record.id.clone(),
            name: name.clone(),
            id,
            revision,
            definition,
            creator,
            is_trusted: change.next.authorise_host(who, Action::GrantPrivileged).is_ok(),
            secret: sealed,
        };
        self.arm(change, place, record).map(|()| secret)
    }

    /// Slots that pass during a pause do not fire after it.
    pub async fn pause_trigger(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
        paused: bool,
    ) -> Result<TriggerSummary> {
        let mut change = self.begin_now(who.actor()).await?;
        let mut record = change.next.own_trigger(who, workspace, name)?.record.clone();
        let place = record.workspace.name();
        if record.definition.paused != paused {
            (record.definition.paused, record.revision) = (paused, hex::encode(random::<8>()?));
            change.note_in(
                &place,
                if paused { "trigger.pause" } else { "trigger.resume" },
                name,
            )?;
            self.arm(&mut change, &place, record)?;
        }
        Ok(change.commit().await?.snapshot.workspace(&place)?.trigger(name)?.summary())
    }

    /// Fires it once, also while it is paused.
    pub async fn run_trigger(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<Firing> {
        let mut change = self.begin_now(who.actor()).await?;
        let record = change.next.own_trigger(who, workspace, name)?.record.clone();
        change.workspace(&record.workspace.name())?.live.gate.check_rate()?;
        let payload = record.definition.url.as_ref().map(|_| r#"{"type":"manual"}"#);
        let shot = Shot::new(&record, "manual", payload.unwrap_or_default().into())?;
        let firing = shot.firing().clone();
        change.writes.extend(self.load_shot(&record, shot, firing.due_at)?);
        change.note_in(&record.workspace.name(), "trigger.run", name)?;
        change.commit().await.map(|_| firing)
    }

    pub async fn remove_trigger(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(who.actor()).await?;
        let record = change.next.own_trigger(who, workspace, name)?.record.clone();
        change.remove_trigger(&record.workspace.name(), name)?;
        drop(change.commit().await?);
        self.forget_firings(&record).await
    }

    fn arm(&self, change: &mut Change, place: &WorkspaceName, record: TriggerRecord) -> Result<()> {
        let trigger = change.put_trigger(place, record)?;
        change.writes.extend(self.next_slot_job(&trigger, Timestamp::now())?);
        Ok(())
    }
}

impl Snapshot {
    pub(super) fn own_trigger(
        &self,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<&Arc<Armed>> {
        let trigger = self.authorise(who, workspace, Action::KeepTriggers)?.trigger(name)?;
        if trigger.record.creator.actor.who != who.actor().who {
            let refusal = |it: Error| it.context(format_args!("`{name}` is someone else's"));
            self.authorise(who, workspace, Action::Manage).map_err(refusal)?;
        }
        Ok(trigger)
    }
}

impl Change {
    pub(crate) fn put_trigger(
        &mut self,
        place: &WorkspaceName,
        record: TriggerRecord,
    ) -> Result<Arc<Armed>> {
        let trigger = Armed::new(record, &self.next.keys)?;
        self.writes.push(trigger.record.save());
        self.workspace_mut(place)?.triggers.insert(trigger.record.name.clone(), trigger.clone());
        Ok(trigger)
    }

    pub(crate) fn remove_trigger(&mut self, place: &WorkspaceName, name: &str) -> Result<()> {
        let Some(trigger) = self.workspace_mut(place)?.triggers.remove(name) else { return Ok(()) };
        self.writes.push(trigger.record.delete());
        self.note_in(place, "trigger.remove", name)?.from(in_words(&trigger.record.definition));
        Ok(())
    }

    pub(crate) fn all_triggers(&self) -> Vec<TriggerRecord> {
        let triggers = self.next.workspaces.values().flat_map(|place| place.triggers.values());
        triggers.map(|trigger| trigger.record.clone()).collect()
    }

    /// So that letting a person back in does not set their triggers going again.
    pub(crate) fn pause_triggers_of(&mut self, who: &str) -> Result<()> {
        for mut record in self.all_triggers() {
            if *record.creator.actor.who == *who && !record.definition.paused {
                (record.definition.paused, record.revision) = (true, hex::encode(random::<8>()?));
                self.note_in(&record.workspace.name(), "trigger.pause", &record.name)?;
                self.put_trigger(&record.workspace.name(), record)?;
            }
        }
        Ok(())
    }
}

fn validate(trigger: &Trigger) -> Result<()> {
    let Trigger { cron, at, zone, webhook, event, agent, message, tool, url, .. } = trigger;
    DEFINITION.check(json::approximate_size(&serde_json::json!(trigger)) as u64)?;
    let count = |given: &[bool]| given.iter().filter(|it| **it).count();
    let is_web =
        |url: &String| Url::parse(url).is_ok_and(|it| ["http", "https"].contains(&it.scheme()));
    let fault = if count(&[cron.is_some(), at.is_some(), *webhook, event.is_some()]) != 1 {
        "a trigger needs exactly one of `cron`, `at`, `webhook` and `event`"
    } else if count(&[agent.is_some(), tool.is_some(), url.is_some()]) != 1 {
        "a trigger needs exactly one of `agent`, `tool` and `url`"
    } else if (zone.is_some() || trigger.skip_missed) && cron.is_none() && at.is_none() {
        "`zone` and `skip_missed` go only with `cron` or `at`"
    } else if agent.is_some() && message.as_deref().unwrap_or_default().trim().is_empty() {
        "an agent needs a `message`"
    } else if agent.is_none() && (message.is_some() || trigger.project.is_some()) {
        "`message` and `project` go only with `agent`"
    } else if tool.is_none() && !trigger.arguments.is_empty() {
        "`arguments` go only with `tool`"
    } else if *webhook && url.is_some() {
        "a webhook cannot be passed on to a URL"
    } else if !url.iter().all(is_web) {
        "the URL has to begin with https:// or http://"
    } else {
        return Ok(());
    };
    Err(Error::invalid(fault))
}

fn check_target(
    snapshot: &Snapshot,
    workspace: &Workspace,
    who: &Principal,
    trigger: &Trigger,
) -> Result<()> {
    match (trigger.agent.as_deref(), &trigger.tool) {
        (Some(BUILDER), _) => {
            Err(Error::invalid("a trigger cannot start the builder").at(&["agent"]))
        }
        (Some(agent), _) => workspace.agent(agent).map(drop).map_err(|it| it.at(&["agent"])),
        // A device need not be connected now.
        (_, Some(tool)) if workspace.offer(tool).is_none() && !is_peer_tool(tool) => {
            Err(no_tool(snapshot, workspace, who, tool).at(&["tool"]))
        }
        _ => Ok(()),
    }
}

/// Without its message, its arguments and its URL's path, which the audit log would keep for ever.
fn in_words(trigger: &Trigger) -> String {
    let url = trigger.url.as_deref().and_then(|url| Url::parse(url).ok());
    let url = url.map(|url| url.origin().ascii_serialization());
    let shown = Trigger { message: None, arguments: Default::default(), url, ..trigger.clone() };
    serde_json::json!(shown).to_string()
}
