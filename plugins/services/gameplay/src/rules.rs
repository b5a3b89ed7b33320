//! The operator's settings.

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Context, Result, bail, config, ensure};
use tenon_plugin_service::{Moment, method, words};

const MOST_ENTRIES: usize = 100;
/// With the longest names, so many fit a player's document.
const MOST_PETS: usize = 100;
const COUNTS: [&str; 5] = ["pets", "cares", "games", "wins", "level"];

pub(crate) type Table<T> = BTreeMap<String, T>;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Rules {
    pub(crate) species: Table<u32>,
    pub(crate) decay: Table<f64>,
    pub(crate) gains: Table<u32>,
    pub(crate) prices: Table<u32>,
    pub(crate) games: Table<u32>,
    pub(crate) starting_points: u32,
    pub(crate) daily_cap: u32,
    utc_offset: String,
    #[serde(skip)]
    minutes_ahead: i64,
    pub(crate) most_pets: usize,
    pub(crate) levels: Vec<u32>,
    pub(crate) badges: Table<Badge>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Badge {
    pub(crate) count: String,
    pub(crate) least: u64,
}

/// Gives the rules, with the prices.
#[method(read_only)]
fn rules() -> Result<Rules> {
    Rules::configured()
}

impl Rules {
    pub(crate) fn configured() -> Result<Self> {
        Self::of(&config::all()?)
    }

    pub(crate) fn of(settings: &BTreeMap<String, String>) -> Result<Self> {
        let settings = Settings(settings);
        let rules = Self {
            species: settings.table("species", "NAME:WEIGHT")?,
            decay: settings.complete("decay", &["food", "cleanliness", "fun", "health"])?,
            gains: settings.complete("gains", &["feed", "bathe", "play", "heal"])?,
            prices: settings.complete("prices", &["adopt", "feed", "bathe", "play", "heal"])?,
            games: settings.table("games", "NAME:POINTS")?,
            starting_points: settings.number("starting_points")?,
            daily_cap: settings.number("daily_cap")?,
            utc_offset: settings.text("utc_offset").into(),
            minutes_ahead: minutes(settings.text("utc_offset"))
                .context("`utc_offset` is written as in +02:00")?,
            most_pets: settings.number("most_pets")?,
            levels: settings
                .list("levels")?
                .iter()
                .map(|it| it.parse())
                .collect::<Result<_, _>>()
                .ok()
                .context("`levels` lists whole numbers")?,
            badges: settings.table(
                "badges",
                "NAME:COUNT:LEAST, where the count is pets, cares, games, wins or level",
            )?,
        };
        ensure!(
            rules.species.values().any(|weight| *weight > 0),
            "`species` needs one with a weight above 0"
        );
        ensure!(
            rules.decay.values().all(|it| (0.0..=1e6).contains(it)),
            "each of `decay` is from 0 to 1000000"
        );
        ensure!(
            rules.levels.is_sorted_by(|a, b| a < b),
            "each of `levels` has to be above the one before"
        );
        ensure!(rules.most_pets <= MOST_PETS, "`most_pets` may be up to {MOST_PETS}");
        Ok(rules)
    }

    pub(crate) fn day_of(&self, moment: Moment) -> u64 {
        moment.saturating_add_signed(self.minutes_ahead * 60_000) / 86_400_000
    }

    pub(crate) fn level_at(&self, experience: u64) -> u64 {
        1 + self.levels.partition_point(|start| u64::from(*start) <= experience) as u64
    }

    /// `luck` is any number.
    pub(crate) fn draw_species(&self, luck: u64) -> String {
        let mut left = luck % self.species.values().map(|it| u64::from(*it)).sum::<u64>();
        let drawn = self.species.iter().find(|(_, weight)| {
            left.checked_sub(u64::from(**weight)).map(|it| left = it).is_none()
        });
        drawn.map(|(name, _)| name.clone()).unwrap_or_default()
    }
}

struct Settings<'a>(&'a BTreeMap<String, String>);

impl Settings<'_> {
    fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |it| it.trim())
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<T> {
        self.text(key)
            .parse()
            .ok()
            .with_context(|| format!("`{key}` is a whole number, and not negative"))
    }

    fn list(&self, key: &str) -> Result<Vec<&str>> {
        let entries = Vec::from_iter(
            self.text(key).split([',', ';', '\n']).map(str::trim).filter(|it| !it.is_empty()),
        );
        ensure!(entries.len() <= MOST_ENTRIES, "`{key}` may have {MOST_ENTRIES} entries");
        Ok(entries)
    }

    fn table<T: FromStr>(&self, key: &str, shape: &str) -> Result<Table<T>> {
        let mut table = Table::new();
        for entry in self.list(key)? {
            let read = entry
                .split_once([':', '='])
                .and_then(|(name, value)| Some((name, value.trim().parse().ok()?)));
            let (name, value) =
                read.with_context(|| format!("`{entry}` in `{key}` is not {shape}"))?;
            let name = words::name(&format!("each name in `{key}`"), name)?;
            ensure!(table.insert(name.clone(), value).is_none(), "`{key}` has `{name}` twice");
        }
        Ok(table)
    }

    fn complete<T: FromStr>(&self, key: &str, names: &[&str]) -> Result<Table<T>> {
        let table = self.table(key, "NAME:NUMBER, with a number that is not negative")?;
        let is_complete =
            table.len() == names.len() && names.iter().all(|name| table.contains_key(*name));
        ensure!(is_complete, "`{key}` needs exactly these: {}", names.join(", "));
        Ok(table)
    }
}

impl FromStr for Badge {
    type Err = tenon_plugin::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (count, least) = text.split_once(':').unwrap_or_default();
        match count.trim().to_ascii_lowercase() {
            count if COUNTS.contains(&&*count) => Ok(Self { count, least: least.trim().parse()? }),
            _ => bail!("there is no such count"),
        }
    }
}

fn minutes(offset: &str) -> Option<i64> {
    let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
    let (hours, minutes): (i8, u8) = (hours.parse().ok()?, minutes.parse().ok()?);
    let length = 60 * i64::from(hours).abs() + i64::from(minutes);
    (length <= 14 * 60 && minutes < 60).then_some(if offset.starts_with('-') {
        -length
    } else {
        length
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// The manifest's defaults, but for `changed`.
    pub(crate) fn usual(changed: &[(&str, &str)]) -> Result<Rules> {
        let tables = include_str!("../plugin.toml").split("[config.").skip(1);
        let defaults =
            tables.map(|it| (it.split(']').next().unwrap(), it.split('"').nth(3).unwrap()));
        Rules::of(
            &defaults
                .chain(changed.iter().copied())
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
        )
    }

    #[test]
    fn each_species_is_drawn_as_often_as_its_weight() {
        let rules = usual(&[("species", " Cat = 3;\r\nghost:0, dog:1,")]).unwrap();
        assert_eq!(
            Vec::from_iter((0..5).map(|luck| rules.draw_species(luck))),
            ["cat", "cat", "cat", "dog", "cat"]
        );
    }

    #[test]
    fn a_setting_of_any_text_is_taken_or_refused_by_its_name() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let key = random
                .choice([
                    "species",
                    "decay",
                    "games",
                    "levels",
                    "badges",
                    "utc_offset",
                    "daily_cap",
                ])
                .unwrap();
            let pieces = ["a", ":", ",", "-", "1", "128", "wins", "é", " ", "NaN"];
            let text: String =
                (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
            match usual(&[(key, &text)]) {
                Ok(rules) => assert!(!rules.draw_species(random.u64(..)).is_empty()),
                Err(error) => assert!(error.to_string().contains(&format!("`{key}`")), "{error}"),
            }
        }
        assert_eq!(["-00:30", "+5:45", "2"].map(minutes), [Some(-30), Some(345), Some(120)]);
    }
}
