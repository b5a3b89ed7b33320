use reqwest::Method;
use serde_json::json;

use super::{Peer, host_with};
use crate::agents::script::{Stage, call};
use crate::harness::{Reply, assert_mentions, wait_for};

#[test]
fn spends_at_the_same_moment_never_pay_twice_or_go_below_zero() {
    let host = &host_with("gameplay");
    let spend = |request: u32| {
        let arguments = json!({"request": request.to_string(), "amount": 30, "reason": "hat"});
        Reply::to(host.request(Method::POST, "W/services/gameplay/methods/spend").json(&arguments))
            .status
    };
    let at_once = |requests: [u32; 8]| {
        let mut statuses = std::thread::scope(|scope| {
            requests.map(|it| scope.spawn(move || spend(it))).map(|it| it.join().unwrap())
        });
        statuses.sort();
        statuses
    };
    assert_eq!(at_once([0; 8]), [200, 409, 409, 409, 409, 409, 409, 409]);
    assert_eq!(at_once([1, 2, 3, 4, 5, 6, 7, 8]), [200, 200, 403, 403, 403, 403, 403, 403]);
    host.run("gameplay grant -11 --person administrator").fails(&["it takes 11, and there are 10"]);
    let ledger = host.run("gameplay ledger --json").json();
    assert_eq!(
        Vec::from_iter(ledger.as_array().unwrap().iter().map(|it| it["balance"].as_u64().unwrap())),
        [10, 40, 70, 100]
    );
}

#[test]
fn games_give_points_up_to_the_cap_and_levels_badges_and_places() {
    let host = host_with("gameplay --config games=quiz:40 --config badges=winner:wins:3");
    host.run("enable gameplay --config decay=food:4").fails(&["`decay` needs exactly"]);
    let [ann, ben] = &mut [(1, "--name ann"), (2, "--name ben")]
        .map(|(seed, flags)| Peer::device(&host, seed, flags));
    let win = |request: u32| json!({"request": request.to_string(), "game": "Quiz", "won": true, "score": 10 - request});
    assert_eq!(
        [1, 2, 3, 4].map(|it| ann.ask("gameplay.finish_game", win(it))["amount"].take()),
        [40, 40, 20, 0]
    );
    ann.is_refused("gameplay.finish_game", win(1), 409, "for 40 points");
    ann.is_refused(
        "gameplay.spend",
        json!({"request": "1", "amount": 9, "reason": "hat"}),
        400,
        "something else",
    );
    host.run("gameplay grant 5 --person nobody").fails(&["no user `nobody`"]);
    let status = ann.ask("gameplay.status", json!({}));
    assert!(
        status["points"] == 200 && status["level"] == 2 && status["badges"]["winner"].is_string(),
        "{status}"
    );
    ben.ask("gameplay.finish_game", win(0));
    assert_eq!(
        ann.ask("gameplay.leaderboard", json!({"game": "quiz"})),
        json!([{"rank": 1, "name": "ben", "score": 10, "you": false}, {"rank": 2, "name": "ann", "score": 9, "you": true}])
    );
    ben.is_refused(
        "gameplay.grant",
        json!({"player": "x", "request": "1", "amount": 1, "reason": "x"}),
        403,
        "device is not for",
    );
    host.run("device remove ben").ok();
    wait_for("ben to be gone", || !host.run("gameplay players").ok().contains("ben"));
}

#[test]
fn the_pet_workflow_tells_the_model_how_the_pet_is() {
    let stage = Stage::new(json!({"workflow": "pet"}));
    assert_mentions(
        &stage.settled(&stage.begin("Hello")).to_string(),
        &["needs `gameplay_status`"],
    );
    stage.run("enable gameplay --config species=dragon:1 --config decay=food:1000000,cleanliness:0,fun:0,health:0").ok();
    stage.run("gameplay adopt Rex").ok();
    stage.run("gameplay care bathe").fails(&["Rex does not need that"]);
    wait_for("hunger", || stage.run("gameplay status").ok().contains("hungry"));
    let answer =
        stage.answer(&stage.begin(json!([call("gameplay_care", json!({"action": "feed"}))])));
    assert_mentions(&answer, &[r#""amount":-5"#]);
    assert_mentions(
        stage.requests()[0]["messages"][0]["content"].as_str().unwrap(),
        &["pet", "Rex", "dragon", "hungry"],
    );
}
