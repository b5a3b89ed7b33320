//! 32 clients move points between accounts while the host is killed. `cargo xtask interop crash` runs
//! this with many more rounds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, with_ledger};
use crate::harness::{Host, wait_for};

const CLIENTS: u64 = 32;
const PAIRS: usize = 6;
const POINTS: i64 = 10;

fn accounts() -> Vec<String> {
    (0..PAIRS).flat_map(|pair| [format!("{pair}/a"), format!("{pair}/b")]).collect()
}

/// `None` once the host is gone.
fn send(host: &Host, method: &str, arguments: &Value) -> Option<(u16, Value)> {
    let path = format!("W/services/ledger/methods/{method}");
    let response = host.request(Method::POST, &path).json(arguments).send().ok()?;
    Some((response.status().as_u16(), response.json().ok()?))
}

#[track_caller]
fn assert_rules_hold(balances: &Value) {
    let pairs = accounts()
        .chunks(2)
        .map(|pair| pair.iter().map(|it| balances[it].as_i64().unwrap()).sum())
        .collect::<Vec<i64>>();
    assert_eq!(pairs.iter().sum::<i64>(), 2 * POINTS * PAIRS as i64, "{balances}");
    assert!(pairs.iter().all(|together| *together >= 0), "{balances}");
}

/// The values of a whole collection.
fn all(host: &Host, collection: &str) -> Vec<Value> {
    let (mut values, mut query) = (Vec::new(), json!({"collection": collection}));
    loop {
        let mut page = ask(host, "find", query.clone()).result();
        values.extend(super::each(&page["items"], "value"));
        query["after"] = page["next"].take();
        if query["after"].is_null() {
            return values;
        }
    }
}

#[test]
fn the_total_stays_exact_and_no_pair_is_overdrawn_under_contention_and_kills() {
    let rounds = std::env::var("CRASH_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let (mut host, mut random) = (with_ledger(""), fastrand::Rng::with_seed(9));
    let (acknowledged, refused) = (Mutex::new(BTreeSet::new()), Mutex::new(BTreeSet::new()));
    let audit = json!({"accounts": accounts()});
    ask(&host, "open", json!({"accounts": accounts(), "points": POINTS})).result();
    for round in 0..rounds {
        let enough = acknowledged.lock().unwrap().len() + random.usize(10..60);
        let client = |client: u64| {
            let mut random = fastrand::Rng::with_seed(round * CLIENTS + client);
            for number in 0.. {
                let [from, to] = [(); 2].map(|()| random.choice(accounts()).unwrap());
                let id = format!("{round}.{client}.{number}");
                let transfer =
                    json!({"id": id, "from": from, "to": to, "amount": random.i64(1..=2 * POINTS)});
                match send(&host, "transfer", &transfer) {
                    Some((200, _)) => drop(acknowledged.lock().unwrap().insert(id)),
                    Some((409, _)) => drop(refused.lock().unwrap().insert(id)),
                    // On a loaded machine one may lose every race. It is then as if the host were killed.
                    Some((422, reply)) if reply["error"]["reason"] == "timeout" => {}
                    Some(other) => panic!("{other:?}"),
                    None => break,
                }
            }
        };
        std::thread::scope(|scope| {
            (0..CLIENTS).for_each(|number| drop(scope.spawn(move || client(number))));
            let auditor = scope.spawn(|| {
                while let Some((_, reply)) = send(&host, "audit", &audit) {
                    if reply["error"]["reason"] != "timeout" {
                        assert_rules_hold(&reply["result"]);
                    }
                }
            });
            wait_for("some transfers", || {
                acknowledged.lock().unwrap().len() >= enough || auditor.is_finished()
            });
            std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
            host.signal(Signal::KILL);
        });
        host.restart(Signal::KILL, |_| {});
        assert_rules_hold(&ask(&host, "audit", audit.clone()).result());
    }

    let (acknowledged, refused, moves) =
        (acknowledged.into_inner().unwrap(), refused.into_inner().unwrap(), all(&host, "moves"));
    let ids = |moves: &[Value]| {
        BTreeSet::from_iter(moves.iter().map(|it| it["id"].as_str().unwrap().to_owned()))
    };
    assert!(
        acknowledged.is_subset(&ids(&moves))
            && refused.is_disjoint(&ids(&moves))
            && !refused.is_empty()
    );
    // The events are in the order of the commits, so they show each state that there has been.
    let request = host.request(Method::GET, "W/services/ledger/events?after=0").send().unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(request)).map_while(Result::ok);
    let events = lines.filter_map(|line| line.strip_prefix("data: ")?.parse::<Value>().ok());
    let events: Vec<Value> =
        events.take(moves.len()).map(|mut event| event["data"].take()).collect();
    let mut balances = BTreeMap::from_iter(accounts().into_iter().map(|account| (account, POINTS)));
    for moved in &events {
        for (side, sign) in [("from", -1), ("to", 1)] {
            *balances.get_mut(moved[side].as_str().unwrap()).unwrap() +=
                sign * moved["amount"].as_i64().unwrap();
        }
        assert_rules_hold(&json!(balances));
    }
    assert_eq!((ids(&events), json!(balances)), (ids(&moves), ask(&host, "audit", audit).result()));
    wait_for("every event to be delivered", || {
        let heard = all(&host, "heard").into_iter().filter(|it| it["name"] == "moved");
        ids(&Vec::from_iter(heard.map(|mut it| it["data"].take()))) == ids(&moves)
    });
    println!(
        "{rounds} kills kept the rules through {} transfers and {} refusals",
        moves.len(),
        refused.len()
    );
}
