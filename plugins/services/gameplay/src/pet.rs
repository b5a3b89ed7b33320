//! A pet's needs, as a function of time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin_service::{Moment, in_rfc3339};

use crate::rules::Rules;

const FULL: f64 = 100.0;
/// Below it, a need shows in the mood.
const LOW: f64 = 30.0;
const SICK: f64 = 50.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pet {
    id: String,
    pub(crate) name: String,
    pub(crate) species: String,
    adopted_at: Moment,
    /// The moment at which the rest was so.
    as_of: Moment,
    food: f64,
    cleanliness: f64,
    fun: f64,
    health: f64,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Care {
    Feed,
    Bathe,
    Play,
    Heal,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Shown {
    id: String,
    name: String,
    species: String,
    adopted_at: String,
    /// Each is from 0, which is dire, to 100.
    food: u8,
    cleanliness: u8,
    fun: u8,
    health: u8,
    /// `sick`, `hungry`, `dirty`, `bored` or `happy`.
    mood: &'static str,
}

impl Care {
    pub(crate) fn name(self) -> &'static str {
        ["feed", "bathe", "play", "heal"][self as usize]
    }
}

impl Pet {
    pub(crate) fn new(id: String, name: String, species: String, now: Moment) -> Self {
        let [food, cleanliness, fun, health] = [FULL; 4];
        Self { id, name, species, adopted_at: now, as_of: now, food, cleanliness, fun, health }
    }

    /// It comes out the same in one step as in many.
    pub(crate) fn at(mut self, now: Moment, rules: &Rules) -> Self {
        let hours = now.saturating_sub(self.as_of) as f64 / 3_600_000.0;
        for (need, name) in [
            (&mut self.food, "food"),
            (&mut self.cleanliness, "cleanliness"),
            (&mut self.fun, "fun"),
        ] {
            let rate = rules.decay[name];
            let unmet_hours = if rate > 0.0 { (hours - *need / rate).max(0.0) } else { 0.0 };
            self.health = (self.health - unmet_hours * rules.decay["health"]).max(0.0);
            *need = (*need - hours * rate).max(0.0);
        }
        Self { as_of: now.max(self.as_of), ..self }
    }

    /// Gives by how much the need has risen.
    pub(crate) fn receive(&mut self, care: Care, rules: &Rules) -> f64 {
        let need = match care {
            Care::Feed => &mut self.food,
            Care::Bathe => &mut self.cleanliness,
            Care::Play => &mut self.fun,
            Care::Heal => &mut self.health,
        };
        let gain = f64::from(rules.gains[care.name()]).min(FULL - *need);
        *need += gain;
        gain
    }

    pub(crate) fn shown(self) -> Shown {
        let Self { id, name, species, adopted_at, food, cleanliness, fun, health, .. } = self;
        let lowest = [(food, "hungry"), (cleanliness, "dirty"), (fun, "bored")]
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let mood = lowest.filter(|(need, _)| *need < LOW).map_or("happy", |(_, mood)| mood);
        let mood = if health < SICK { "sick" } else { mood };
        let [food, cleanliness, fun, health] =
            [food, cleanliness, fun, health].map(|it| it.round() as u8);
        Shown {
            id,
            name,
            species,
            adopted_at: in_rfc3339(adopted_at),
            food,
            cleanliness,
            fun,
            health,
            mood,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::tests::usual;

    const HOUR: u64 = 3_600_000;

    #[test]
    fn needs_fall_with_the_time_and_health_only_once_one_is_unmet() {
        let (rules, pet) =
            (usual(&[]).unwrap(), Pet::new("1".into(), "Rex".into(), "dog".into(), 0));
        let after = |hours| pet.clone().at(hours * HOUR, &rules).shown();
        let told = [10, 25, 30, 45].map(after).map(|it| (it.food, it.health, it.mood));
        assert_eq!(
            told,
            [(60, 100, "happy"), (0, 100, "hungry"), (0, 90, "hungry"), (0, 37, "sick")]
        );
    }

    #[test]
    fn looking_at_a_pet_changes_nothing() {
        let (rules, mut random) = (usual(&[]).unwrap(), fastrand::Rng::with_seed(1));
        for _ in 0..300 {
            let (pet, end) =
                (Pet::new("1".into(), "Rex".into(), "dog".into(), 0), random.u64(1..80 * HOUR));
            let looked_at = (0..9).fold(pet.clone(), |pet, _| pet.at(random.u64(..end), &rules));
            let [one, other] = [pet, looked_at].map(|it| it.at(end, &rules));
            assert!(
                (one.health - other.health).abs() < 1e-6
                    && (one.cleanliness - other.cleanliness).abs() < 1e-6
            );
        }
    }
}
