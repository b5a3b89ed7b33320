//! What each agent has learnt of its work. All who use the agent share it.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, config, not_found};
use tenon_plugin_service::{Collection, in_rfc3339, method, new_id, now, transaction};

use crate::words::{self, say_the_same};

/// By the agent's name, oldest first.
pub(crate) const LESSONS: Collection<Vec<Lesson>> = Collection::new("lessons");

const MOST_LESSONS: usize = 100;
const IN_A_BRIEF: usize = 12;
/// One that has misled in this many more runs than it has helped in is no longer told.
const PATIENCE: i64 = 2;

/// This is also its stored form.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Lesson {
    pub(crate) id: String,
    agent: String,
    pub(crate) text: String,
    /// The runs that it has helped in, or that have taught it again.
    pub(crate) helpful: u32,
    /// The runs that it has misled.
    pub(crate) harmful: u32,
    noted_at: String,
}

impl Lesson {
    fn worth(&self) -> i64 {
        i64::from(self.helpful) - i64::from(self.harmful)
    }
}

pub(crate) fn are_kept() -> Result<bool> {
    let setting = config::get::<String>("lessons")?.unwrap_or_default().trim().to_lowercase();
    // A mistyped `off` must not share anything.
    Ok(["", "on", "yes", "true", "1"].contains(&&*setting))
}

/// Those that the agent is told, best first.
pub(crate) fn trusted(agent: &str) -> Result<Vec<Lesson>> {
    let mut lessons =
        if are_kept()? { LESSONS.get(agent)?.unwrap_or_default() } else { Vec::new() };
    lessons.retain(|lesson| lesson.worth() > -PATIENCE);
    lessons.reverse();
    // The newest has a place whatever its count, or it could never earn one.
    if let Some(rest) = lessons.get_mut(1..) {
        rest.sort_by_key(|lesson| Reverse(lesson.worth()));
    }
    lessons.truncate(IN_A_BRIEF);
    Ok(lessons)
}

/// Where there is no room, the least worthy gives way.
pub(crate) fn learn(lessons: &mut Vec<Lesson>, agent: &str, text: &str) -> Result<()> {
    let text = words::note(text)?;
    if let Some(known) = lessons.iter_mut().find(|lesson| say_the_same(&lesson.text, &text)) {
        known.helpful += 1;
        return Ok(());
    }
    if lessons.len() >= MOST_LESSONS {
        lessons.remove((0..lessons.len()).min_by_key(|place| lessons[*place].worth()).unwrap_or(0));
    }
    lessons.push(Lesson {
        id: new_id(),
        agent: agent.into(),
        text,
        helpful: 0,
        harmful: 0,
        noted_at: in_rfc3339(now()),
    });
    Ok(())
}

/// Lists what agents have learnt from their runs, best first.
#[method(read_only)]
fn lessons(
    /// Default: all of them.
    agent: Option<String>,
) -> Result<Vec<Lesson>> {
    let query = agent
        .into_iter()
        .fold(LESSONS.by_key(), |query, agent| query.equal(agent.trim().to_lowercase()));
    let mut lessons = query.all().map(|it| Ok(it?.value)).collect::<Result<Vec<_>>>()?.concat();
    lessons.sort_by_key(|lesson| (lesson.agent.clone(), Reverse(lesson.worth())));
    Ok(lessons)
}

/// Deletes a lesson.
#[method]
fn delete_lesson(id: String) -> Result<Lesson> {
    let lesson = lessons(None)?.into_iter().find(|lesson| lesson.id == id);
    let lesson = lesson.ok_or_else(|| not_found!("there is no lesson `{id}`"))?;
    transaction(|tx| {
        let mut lessons = tx.get(LESSONS, &lesson.agent)?.unwrap_or_default();
        lessons.retain(|lesson| lesson.id != id);
        tx.put(LESSONS, &lesson.agent, &lessons)
    })?;
    Ok(lesson)
}
