//! A person or a device that plays.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin::Result;
use tenon_plugin_service::{
    Audience, Collection, Page, Transaction, caller, in_rfc3339, method, now, transaction, words,
};

use crate::pet::{Pet, Shown};
use crate::rules::Rules;

pub(crate) const PLAYERS: Collection<Player> = Collection::new("players");

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Player {
    pub(crate) id: String,
    /// On leaderboards.
    pub(crate) name: String,
    pub(crate) points: u64,
    pub(crate) experience: u64,
    /// The entries that it has in the ledger.
    pub(crate) entries: u64,
    pub(crate) pets: Vec<Pet>,
    /// Of what badges are given for.
    pub(crate) counts: BTreeMap<String, u64>,
    /// That of its last game, and what games have given on it.
    pub(crate) day: u64,
    pub(crate) earned: u32,
    level: u64,
    /// When each was won.
    badges: BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Status {
    id: String,
    name: String,
    points: u64,
    experience: u64,
    level: u64,
    /// The experience that the next level takes. Null at the last.
    next_level_at: Option<u32>,
    /// The points that games can still give today.
    left_today: u32,
    badges: BTreeMap<String, String>,
    pets: Vec<Shown>,
}

/// Gives your points, your level, your badges, and how your pets are now.
#[method(read_only)]
fn status() -> Result<Status> {
    let rules = Rules::configured()?;
    transaction(|tx| Ok(Player::read(tx, &caller().id, &rules)?.status(&rules)))
}

/// Sets the name that leaderboards show for you.
#[method(idempotent)]
fn rename(name: String) -> Result<Status> {
    let (name, rules) = (words::label("a name", &name, 32)?, Rules::configured()?);
    transaction(|tx| {
        Player { name: name.clone(), ..Player::read(tx, &caller().id, &rules)? }.save(tx, &rules)
    })
}

/// Lists the players, the most experienced first.
#[method(read_only)]
fn players(after: Option<String>) -> Result<Page<Status>> {
    let rules = Rules::configured()?;
    Ok(PLAYERS
        .by("experience")
        .descending()
        .page(after, 100)?
        .map(|entry| entry.value.status(&rules)))
}

impl Player {
    pub(crate) fn read(tx: &mut Transaction, id: &str, rules: &Rules) -> Result<Self> {
        let new = Self {
            id: id.into(),
            points: rules.starting_points.into(),
            level: 1,
            ..Self::default()
        };
        let (mut player, who) = (tx.get(PLAYERS, id)?.unwrap_or(new), caller());
        if player.name.is_empty() && who.id == id {
            // A person's id may be their address, which others need not learn.
            let number = id.bytes().fold(0_u32, |sum, byte| (31 * sum + u32::from(byte)) % 9973);
            player.name = who.device().map_or(format!("player-{number:04}"), |it| it.name);
        }
        Ok(player)
    }

    pub(crate) fn count(&mut self, what: &str) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    /// Gives it the level and the badges that it has earned. Neither is ever taken back.
    pub(crate) fn save(mut self, tx: &mut Transaction, rules: &Rules) -> Result<Status> {
        let audience = || Audience::Only(vec![self.id.clone()]);
        if rules.level_at(self.experience) > self.level {
            self.level = rules.level_at(self.experience);
            tx.publish(
                "level.reached",
                &json!({ "player": self.id, "level": self.level }),
                audience(),
            )?;
        }
        self.counts.insert("level".into(), self.level);
        for (name, badge) in &rules.badges {
            if self.counts.get(&badge.count).copied().unwrap_or(0) >= badge.least
                && !self.badges.contains_key(name)
            {
                self.badges.insert(name.clone(), in_rfc3339(now()));
                tx.publish("badge.won", &json!({ "player": self.id, "badge": name }), audience())?;
            }
        }
        tx.put(PLAYERS, &self.id, &self)?;
        Ok(self.status(rules))
    }

    pub(crate) fn earned_today(&self, rules: &Rules) -> u32 {
        if self.day >= rules.day_of(now()) { self.earned } else { 0 }
    }

    fn status(self, rules: &Rules) -> Status {
        let left_today = rules.daily_cap.saturating_sub(self.earned_today(rules));
        let Self { id, name, points, experience, level, badges, pets, .. } = self;
        let pets = pets.into_iter().map(|pet| pet.at(now(), rules).shown()).collect();
        let next_level_at = rules.levels.get(level as usize - 1).copied();
        Status { id, name, points, experience, level, next_level_at, left_today, badges, pets }
    }
}
