//! Results of games that are played elsewhere, and who is best at each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin::{Result, ensure, invalid, not_found};
use tenon_plugin_service::{Collection, caller, method, now, words};

use crate::ledger::{Settled, checked, settle};
use crate::player::PLAYERS;
use crate::rules::Rules;

pub(crate) const SCORES: Collection<Best> = Collection::new("scores");

#[derive(Serialize, Deserialize)]
pub(crate) struct Best {
    game: String,
    player: String,
    score: u32,
    /// Minus its moment, so that of two equal scores the earlier leads.
    earliness: i64,
}

#[derive(Serialize, JsonSchema)]
struct Place {
    /// Equal scores share one.
    rank: usize,
    name: String,
    score: u64,
    you: bool,
}

/// Tells of a game that has ended. A win gives points and as much experience, up to the day's cap.
#[method]
fn finish_game(
    /// Any text that is new for each game. One that has been seen is refused with `conflict`.
    request: String,
    game: String,
    won: bool,
    /// For the leaderboard, which keeps each player's highest.
    score: Option<u32>,
) -> Result<Settled> {
    let game = words::name("a game", &game)?;
    settle(
        &caller().id,
        (Some(checked(request)?), json!(["finish_game", game, won, score])),
        |tx, player, rules| {
            let (game, prize) = known(&game, rules)?;
            let earned = player.earned_today(rules);
            let reward = if won { prize.min(rules.daily_cap.saturating_sub(earned)) } else { 0 };
            (player.day, player.earned) = (rules.day_of(now()).max(player.day), earned + reward);
            player.experience += u64::from(reward);
            ["games"]
                .into_iter()
                .chain(won.then_some("wins"))
                .for_each(|count| player.count(count));
            let key = format!("{}\n{game}", player.id);
            if let Some(score) = score
                && tx.get(SCORES, &key)?.is_none_or(|best| score > best.score)
            {
                tx.put(
                    SCORES,
                    &key,
                    &Best {
                        game: game.clone(),
                        player: player.id.clone(),
                        score,
                        earliness: -now().cast_signed(),
                    },
                )?;
            }
            Ok((reward.into(), format!("{} {game}", if won { "win" } else { "lose" })))
        },
    )
}

/// Lists the best players.
#[method(read_only)]
fn leaderboard(
    /// Absent, it goes by experience.
    game: Option<String>,
    /// Up to 100. Absent, 10.
    limit: Option<u32>,
) -> Result<Vec<Place>> {
    let (limit, you) = (limit.unwrap_or(10), caller().id);
    ensure!((1..=100).contains(&limit), invalid!("`limit` is from 1 to 100"));
    let leaders = match game {
        Some(game) => {
            let board =
                SCORES.by("board").equal(known(&game, &Rules::configured()?)?.0).descending();
            let (ids, scores): (Vec<_>, Vec<_>) = board
                .page(None, limit)?
                .map(|it| (it.value.player, u64::from(it.value.score)))
                .items
                .into_iter()
                .unzip();
            PLAYERS
                .get_many(&ids)?
                .into_iter()
                .zip(scores)
                .filter_map(|(player, score)| Some((player?, score)))
                .collect()
        }
        None => {
            PLAYERS
                .by("experience")
                .from(1)
                .descending()
                .page(None, limit)?
                .map(|it| (it.value.clone(), it.value.experience))
                .items
        }
    };
    let rank_of = |score: u64| 1 + leaders.partition_point(|(_, other)| *other > score);
    let places = leaders.iter().map(|(it, score)| Place {
        rank: rank_of(*score),
        name: it.name.clone(),
        score: *score,
        you: it.id == you,
    });
    Ok(places.collect())
}

/// With its prize.
fn known(game: &str, rules: &Rules) -> Result<(String, u32)> {
    let found = rules
        .games
        .get_key_value(&game.trim().to_ascii_lowercase())
        .map(|(name, prize)| (name.clone(), *prize));
    found.ok_or_else(|| {
        not_found!(
            "there is no such game, but: {}",
            Vec::from_iter(rules.games.keys().cloned()).join(", ")
        )
    })
}
