//! What is known of each person. Nobody else can list it, not even an admin.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, conflict, ensure, forbidden, not_found};
use tenon_plugin_service::{
    Collection, Moment, caller, in_rfc3339, method, new_id, now, transaction,
};

use crate::words::{self, overlap, say_the_same};

pub(crate) const PEOPLE: Collection<Person> = Collection::new("people");
pub(crate) const IN_A_BRIEF: usize = 25;

/// With the longest notes, they still fit one document.
const MOST_FACTS: usize = 300;
const REMEMBERED_RUNS: usize = 32;
const MOST_FORGOTTEN: usize = 100;
/// Stands for all of them, as the agent of a fact or of an erasure.
const EVERY_AGENT: &str = "";

/// This is a stored format.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Person {
    /// Oldest first.
    facts: Vec<Fact>,
    /// By agent. A run that had ended by then must not bring anything back.
    erased_at: BTreeMap<String, Moment>,
    /// The last few that have been read, since an event may come twice.
    runs: Vec<String>,
    /// The fingerprints of the last few facts that were forgotten. No run brings those back.
    forgotten: Vec<[u8; 4]>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fact {
    pub(crate) id: String,
    pub(crate) text: String,
    /// The one that recalls it. Absent, all do.
    agent: Option<String>,
    /// The conversation that it is from.
    thread: Option<String>,
    noted_at: String,
}

impl Fact {
    pub(crate) fn new(text: &str, agent: Option<String>, thread: Option<String>) -> Result<Self> {
        Ok(Self {
            id: new_id(),
            text: words::note(text)?,
            agent,
            thread,
            noted_at: in_rfc3339(now()),
        })
    }

    fn is_for(&self, agent: &str) -> bool {
        self.agent.as_ref().is_none_or(|own| own == agent)
    }
}

impl Person {
    pub(crate) fn of(id: &str) -> Result<Self> {
        Ok(PEOPLE.get(id)?.unwrap_or_default())
    }

    /// Those that `agent` knows, by how well they fit `query` and then the newest first.
    pub(crate) fn best(self, agent: &str, query: &str, most: usize) -> Vec<Fact> {
        let (overlap, mut facts) = (overlap(query), self.facts);
        facts.retain(|fact| fact.is_for(agent));
        facts.reverse();
        facts.sort_by_cached_key(|fact| Reverse(overlap(&fact.text)));
        facts.truncate(most);
        facts
    }

    /// Gives the fact as it is kept, which is an older one where that says the same.
    pub(crate) fn learn(&mut self, fact: Fact, replaces: Option<&str>) -> Result<Fact> {
        let agent = fact.agent.as_deref().unwrap_or(EVERY_AGENT);
        let known = self
            .facts
            .iter()
            .find(|it| it.is_for(agent) && say_the_same(&it.text, &fact.text))
            .cloned();
        // One that other agents rely on is not this one's to replace.
        let is_outdated = |it: &Fact| Some(&*it.id) == replaces && it.agent == fact.agent;
        self.facts
            .retain(|it| !is_outdated(it) || known.as_ref().is_some_and(|known| known.id == it.id));
        if let Some(known) = known {
            return Ok(known);
        }
        ensure!(
            self.facts.len() < MOST_FACTS,
            conflict!("{MOST_FACTS} facts are kept of a person; forget some first")
        );
        Ok(self.facts.push_mut(fact).clone())
    }

    pub(crate) fn has_to_read(&self, run: &str, agent: &str, ended_at: Moment) -> bool {
        let is_erased =
            [agent, EVERY_AGENT].iter().any(|it| self.erased_at.get(*it) >= Some(&ended_at));
        !is_erased && !self.runs.iter().any(|read| read == run)
    }

    pub(crate) fn has_forgotten(&self, text: &str) -> bool {
        self.forgotten.contains(&words::fingerprint(text))
    }

    pub(crate) fn note_read(&mut self, run: &str) {
        self.runs.push(run.into());
        self.runs.drain(..self.runs.len().saturating_sub(REMEMBERED_RUNS));
    }
}

/// In a run it is the run's own, whatever the arguments say.
fn agent_of(given: Option<String>) -> Result<Option<String>> {
    let given = given.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
    ensure!(
        given.as_ref().is_none_or(|name| name.len() <= 40),
        not_found!("no agent has so long a name")
    );
    Ok(caller().agent.or(given))
}

fn person() -> Result<String> {
    ensure!(
        caller().kind != "host" && !caller().is_anonymous(),
        forbidden!("only a person has a memory")
    );
    Ok(caller().id)
}

/// Notes one lasting fact about the person, for later conversations. Never note a password or a key.
#[method(idempotent)]
fn remember(
    /// One short sentence that stands by itself.
    fact: String,
    /// Outside a run, the agent that is to recall it. Default: all.
    agent: Option<String>,
) -> Result<Fact> {
    let (id, fact) = (person()?, Fact::new(&fact, agent_of(agent)?, caller().thread)?);
    transaction(|tx| {
        let mut person = tx.get(PEOPLE, &id)?.unwrap_or_default();
        let kept = person.learn(fact.clone(), None)?;
        tx.put(PEOPLE, &id, &person).map(|()| kept)
    })
}

/// Looks for what has been noted about the person. The best fits come first.
#[method(read_only)]
fn recall(
    #[schemars(length(max = 2000))] query: String,
    /// Outside a run, whose facts to add to those that all agents have.
    agent: Option<String>,
) -> Result<Vec<Fact>> {
    Ok(Person::of(&person()?)?.best(&agent_of(agent)?.unwrap_or_default(), &query, IN_A_BRIEF))
}

/// Deletes a fact that is wrong, or that the person wants forgotten.
#[method]
fn forget(
    /// As `recall` gives it.
    id: String,
) -> Result<Fact> {
    let (owner, agent) = (person()?, caller().agent);
    transaction(|tx| {
        let mut person = tx.get(PEOPLE, &owner)?.unwrap_or_default();
        let place = person
            .facts
            .iter()
            .position(|it| it.id == id && agent.as_ref().is_none_or(|agent| it.is_for(agent)));
        let fact = person.facts.remove(place.ok_or_else(|| not_found!("there is no fact `{id}`"))?);
        person.forgotten.push(words::fingerprint(&fact.text));
        person.forgotten.drain(..person.forgotten.len().saturating_sub(MOST_FORGOTTEN));
        tx.put(PEOPLE, &owner, &person).map(|()| fact)
    })
}

/// Lists what agents remember of you, newest first.
#[method(read_only)]
fn list(
    /// Only what this one recalls.
    agent: Option<String>,
) -> Result<Vec<Fact>> {
    let (agent, facts) = (agent_of(agent)?, Person::of(&person()?)?.facts);
    Ok(facts
        .into_iter()
        .rev()
        .filter(|fact| agent.as_ref().is_none_or(|agent| fact.is_for(agent)))
        .collect())
}

/// Deletes all that agents remember of you, and gives how many facts that was.
#[method(idempotent)]
fn erase(
    /// Only what this one has noted.
    agent: Option<String>,
    /// For an admin: someone else, as records name them.
    #[schemars(length(min = 1, max = 300))]
    person: Option<String>,
) -> Result<usize> {
    let own = self::person()?;
    let person = person.unwrap_or(own.clone());
    ensure!(
        person == own || caller().is_admin(),
        forbidden!("only an admin may erase someone else's memory")
    );
    erase_for(&person, agent_of(agent)?)
}

pub(crate) fn erase_for(id: &str, agent: Option<String>) -> Result<usize> {
    transaction(|tx| {
        let mut person = tx.get(PEOPLE, id)?.unwrap_or_default();
        let erased =
            person.facts.extract_if(.., |fact| agent.is_none() || fact.agent == agent).count();
        person.forgotten.retain(|_| agent.is_some());
        // No event waits that long.
        person.erased_at.retain(|_, at| *at + 30 * 24 * 3_600_000 > now());
        person.erased_at.insert(agent.clone().unwrap_or(EVERY_AGENT.into()), now());
        tx.put(PEOPLE, id, &person).map(|()| erased)
    })
}
