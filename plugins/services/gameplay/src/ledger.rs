//! Every change of a player's points. A request has one entry at most, and no balance is below 0.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid};
use tenon_plugin_service::{
    Collection, Page, Transaction, caller, in_rfc3339, method, new_id, now, transaction, words,
};

use crate::player::{Player, Status};
use crate::rules::Rules;

pub(crate) const LEDGER: Collection<Entry> = Collection::new("ledger");
/// JSON's readers keep it exact.
const MOST_POINTS: u64 = 1 << 53;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Entry {
    player: String,
    /// From 1, with no gaps.
    number: u64,
    request: String,
    /// The method and its arguments.
    asked: Value,
    reason: String,
    amount: i64,
    /// After it.
    balance: u64,
    at: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Settled {
    /// By how much the points have changed.
    amount: i64,
    #[serde(flatten)]
    status: Status,
}

/// Pays for something of the application's own.
#[method]
fn spend(
    /// Any text that is new for each payment. One that has been seen is refused with `conflict`.
    request: String,
    amount: u32,
    reason: String,
) -> Result<Settled> {
    let reason = words::label("a reason", &reason, 100)?;
    settle(&caller().id, (Some(checked(request)?), json!(["spend", amount, reason])), |_, _, _| {
        Ok((-i64::from(amount), reason.clone()))
    })
}

/// Gives a player points, or takes some. The daily cap does not hold for it.
#[method]
fn grant(
    /// As records name them, such as `ada` or `device:9c1d…`.
    player: String,
    request: String,
    amount: i32,
    reason: String,
) -> Result<Settled> {
    let (player, reason) =
        (words::label("a player", &player, 300)?, words::label("a reason", &reason, 100)?);
    // Apart from the player's own, or they could use it up first.
    settle(
        &player,
        (Some(format!("grant {}", checked(request)?)), json!(["grant", amount, reason])),
        |_, _, _| Ok((amount.into(), reason.clone())),
    )
}

/// Lists what has changed your points, the newest first.
#[method(read_only)]
fn ledger(
    /// For an admin: another's.
    player: Option<String>,
    after: Option<String>,
) -> Result<Page<Entry>> {
    ensure!(
        player.is_none() || caller().is_admin(),
        forbidden!("only an admin may read another's ledger")
    );
    let history = LEDGER.by("history").equal(player.unwrap_or_else(|| caller().id));
    Ok(history.descending().page(after, 100)?.map(|entry| entry.value))
}

/// `act` changes the player, and gives what that is worth and why. All of it happens once, or none.
pub(crate) fn settle(
    id: &str,
    (request, asked): (Option<String>, Value),
    act: impl Fn(&mut Transaction, &mut Player, &Rules) -> Result<(i64, String)>,
) -> Result<Settled> {
    let (request, rules) = (request.unwrap_or_else(new_id), Rules::configured()?);
    let key = format!("{id}\n{request}");
    transaction(|tx| {
        if let Some(Entry { amount, balance, at, asked: earlier, .. }) = tx.get(LEDGER, &key)? {
            // Or its caller would take another's success for that of this.
            ensure!(
                earlier == asked,
                invalid!("the request `{request}` was for something else: {earlier}")
            );
            return Err(conflict!(
                "the request `{request}` was settled at {at}, for {amount} points, leaving {balance}"
            ));
        }
        let mut player = Player::read(tx, id, &rules)?;
        if player.entries == 0 {
            open(tx, &mut player)?;
        }
        let ((amount, reason), before) = (act(tx, &mut player, &rules)?, player.points);
        let balance = before.checked_add_signed(amount);
        let balance = balance.ok_or_else(|| {
            forbidden!("not enough points: it takes {}, and there are {before}", -amount)
        })?;
        ensure!(balance <= MOST_POINTS, invalid!("a player may have {MOST_POINTS} points"));
        (player.points, player.entries) = (balance, player.entries + 1);
        let (number, request, at) = (player.entries, request.clone(), in_rfc3339(now()));
        tx.put(
            LEDGER,
            &key,
            &Entry {
                player: id.into(),
                number,
                request,
                asked: asked.clone(),
                reason,
                amount,
                balance,
                at,
            },
        )?;
        Ok(Settled { amount, status: player.save(tx, &rules)? })
    })
}

/// A new player's first entry, so that the amounts add up to the balance.
fn open(tx: &mut Transaction, player: &mut Player) -> Result<()> {
    let (id, balance, at) = (player.id.clone(), player.points, in_rfc3339(now()));
    let (request, reason, asked) =
        ("starting points".to_owned(), "starting points".into(), Value::Null);
    player.entries = 1;
    let entry = Entry {
        player: id,
        number: 1,
        request,
        asked,
        reason,
        amount: balance.cast_signed(),
        balance,
        at,
    };
    tx.put(LEDGER, &format!("{}\n{}", entry.player, entry.request), &entry)
}

pub(crate) fn checked(request: String) -> Result<String> {
    let is_plain =
        (1..=64).contains(&request.len()) && request.bytes().all(|it| it.is_ascii_graphic());
    ensure!(is_plain, invalid!("a `request` has 1 to 64 characters of ASCII, and no space"));
    Ok(request)
}
