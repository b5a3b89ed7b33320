//! Adopting pets, and caring for them.

use serde_json::json;
use tenon_plugin::{Result, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::{caller, method, new_id, now, random, transaction, words};

use crate::ledger::{Settled, checked, settle};
use crate::pet::{Care, Pet};
use crate::player::{Player, Status};
use crate::rules::Rules;

/// So much of a need that is met gives one of experience.
const GAIN_PER_EXPERIENCE: f64 = 10.0;

/// Adopts a pet, for points. Its species is drawn by lot.
#[method]
fn adopt(
    name: String,
    /// Any text that is new for each adoption. With it, asking again never pays twice.
    request: Option<String>,
) -> Result<Settled> {
    let name = words::label("a name", &name, 32)?;
    settle(
        &caller().id,
        (request.map(checked).transpose()?, json!(["adopt", name])),
        |_, player, rules| {
            ensure!(
                player.pets.len() < rules.most_pets,
                forbidden!("one player may have {} pets", rules.most_pets)
            );
            ensure!(
                place_of(player, Some(&name)).is_err(),
                invalid!("you have a pet of that name")
            );
            player.pets.push(Pet::new(new_id(), name.clone(), rules.draw_species(random()), now()));
            player.count("pets");
            Ok((-i64::from(rules.prices["adopt"]), format!("adopt {name}")))
        },
    )
}

/// Feeds, bathes, plays with or heals a pet, for points.
#[method]
fn care(
    action: Care,
    /// Its name. Absent, the only one.
    pet: Option<String>,
    /// Any text that is new each time. With it, asking again never pays twice.
    request: Option<String>,
) -> Result<Settled> {
    let named = pet.as_ref().map(|name| words::label("a name", name, 32)).transpose()?;
    settle(
        &caller().id,
        (request.map(checked).transpose()?, json!(["care", action.name(), named])),
        |_, player, rules| {
            let place = place_of(player, named.as_deref())?;
            let mut pet = player.pets[place].clone().at(now(), rules);
            let gain = pet.receive(action, rules);
            ensure!(gain >= 1.0, forbidden!("{} does not need that now", pet.name));
            player.experience += (gain / GAIN_PER_EXPERIENCE) as u64;
            player.count("cares");
            let reason = format!("{} {}", action.name(), pet.name);
            player.pets[place] = pet;
            Ok((-i64::from(rules.prices[action.name()]), reason))
        },
    )
}

/// Lets a pet go for good. Nothing is paid back.
#[method]
fn release(pet: String) -> Result<Status> {
    let rules = Rules::configured()?;
    transaction(|tx| {
        let mut player = Player::read(tx, &caller().id, &rules)?;
        player.pets.remove(place_of(&player, Some(&pet))?);
        player.save(tx, &rules)
    })
}

fn place_of(player: &Player, name: Option<&str>) -> Result<usize> {
    let names = || Vec::from_iter(player.pets.iter().map(|it| &*it.name)).join(", ");
    match (name, player.pets.len()) {
        (_, 0) => Err(not_found!("you have no pet: adopt one")),
        (None, 1) => Ok(0),
        (None, _) => Err(invalid!("say which pet: {}", names())),
        (Some(name), _) => {
            (player.pets.iter().position(|it| it.name.to_lowercase() == name.trim().to_lowercase()))
                .ok_or_else(|| not_found!("you have no pet of that name, but: {}", names()))
        }
    }
}
