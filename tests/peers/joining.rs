use rustix::process::Signal;
use serde_json::{Value, json};
use tenon_link::Head;

use super::peer::{Key, Peer};
use crate::agents::script::Stage;
use crate::harness::{Host, assert_mentions, wait_for};

fn devices(host: &Host, field: &str) -> Vec<Value> {
    let listed = host.run("device list --json").json();
    listed["devices"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

#[test]
fn only_a_known_key_with_a_fresh_signature_gets_in() {
    let (host, key) = (Host::start(), Key::new(1));
    host.run("workspace create other").ok();
    Peer::greeting(&host, &key, json!({}))
        .is_dismissed("unauthorized", "does not know this device");
    let mut first = Peer::device(&host, 1, "--name lamp");
    first.ok("ping", json!({}));

    let dismissed = |workspace: &str, hello: &dyn Fn(&str) -> Value, saying: &str| {
        let mut peer = Peer::open(&host, workspace);
        peer.tell("hello", hello(&peer.nonce));
        peer.is_dismissed("unauthorized", saying);
    };
    dismissed("default", &|_| key.hello("default", &first.nonce, json!({})), "signature");
    dismissed("default", &|nonce| key.hello("other", nonce, json!({})), "signature");
    let forged = |nonce: &str| json!({"key": key.public(), "signature": Key::new(2).hello("default", nonce, json!({}))["signature"]});
    dismissed("default", &forged, "signature");
    dismissed("default", &|_| json!({"key": key.public()}), "a hello has");
    dismissed("default", &|_| json!({"token": "tenon_wrong"}), "token");
    for workspace in ["other", "absent"] {
        dismissed(
            workspace,
            &|nonce| key.hello(workspace, nonce, json!({})),
            "does not know this device",
        );
    }
    let mut hasty = Peer::open(&host, "default");
    hasty.begin(Head::new("GET tools"), "", true);
    hasty.is_dismissed("unauthorized", "begins with the event `hello`");
    first.ok("ping", json!({}));
}

#[test]
fn a_key_that_anyone_can_sign_for_does_not_join() {
    let host = Host::start();
    let zeros = "00".repeat(30);
    for key in [format!("00{zeros}00"), format!("00{zeros}80"), format!("01{zeros}00")] {
        host.run(&format!("device add {key}")).fails(&["anyone could sign", &key]);
    }
    assert!(devices(&host, "id").is_empty());
}

#[test]
fn the_published_signature_is_that_of_its_key() {
    let vectors: Value = include_str!("../../docs/peer-vectors.json").parse().unwrap();
    let vector = &vectors["signature"];
    assert_eq!(vector["seed"], hex::encode([7; 32]));
    let [workspace, nonce] = ["workspace", "nonce"].map(|name| vector[name].as_str().unwrap());
    let hello = Key::new(7).hello(workspace, nonce, json!({}));
    assert_eq!((&hello["key"], &hello["signature"]), (&vector["key"], &vector["signature"]));
    let added = Host::start().run(&format!("device add {} --json", Key::new(7).public())).json();
    assert_eq!(added["id"], vector["id"]);
}

#[test]
fn a_registration_token_lets_in_so_many_on_its_terms() {
    let stage = Stage::new(json!({}));
    let token =
        stage.run("device token create --uses 2 --agent a --tool time_*").ok().trim().to_owned();
    let joining = |seed, token: &str| {
        Peer::greeting(&stage, &Key::new(seed), json!({"registration": token, "name": "Desk Lamp"}))
    };
    let mut first = joining(1, &token);
    let welcome = first.event("welcome");
    assert_eq!((&welcome["name"], &welcome["agent"]), (&json!("desk-lamp"), &json!("a")));
    first.ok("POST tools/time_now", json!({}));
    // One that is known uses none up.
    joining(1, &token).event("welcome");
    assert_mentions(stage.run("device token list").ok(), &["time_*"]);
    assert!(
        joining(2, &token).event("welcome")["name"].as_str().unwrap().starts_with("desk-lamp-")
    );
    joining(3, &token).is_dismissed("unauthorized", "used up");

    let revoked = stage.run("device token create").ok().trim().to_owned();
    stage.run(&format!("device token revoke {revoked}")).ok();
    joining(3, &revoked).is_dismissed("unauthorized", "registration token");
    assert!(devices(&stage, "name").len() == 2 && !stage.has_written(&token));
    assert_mentions(stage.run("audit").ok(), &["device.register", "registration.revoke"]);
}

#[test]
fn an_admin_approves_a_code_and_a_member_claims_one() {
    let stage = Stage::new(json!({}));
    let (ada, bob) =
        (stage.new_user("ada", "--role member"), stage.new_user("bob", "--role member"));
    let waiting = |seed| {
        let mut peer =
            Peer::greeting(&stage, &Key::new(seed), json!({"pair": true, "name": "toy"}));
        (peer.event("pairing")["code"].as_str().unwrap().to_owned(), peer)
    };
    let ((first, mut approved), (second, mut claimed)) = (waiting(1), waiting(2));
    assert_mentions(stage.run("device pair").ok(), &[&first, &second]);
    stage.run_as(&ada, "device pair").fails(&["may not manage"]);
    stage.run("device pair BBBB-BBBB").fails(&["no device is waiting"]);
    stage.run(&format!("device pair {first} --name hall --owner bob")).ok();
    assert_eq!(approved.event("welcome")["name"], "hall");

    stage.run_as(&ada, &format!("device claim {second} --tool *")).fails(&["only an admin"]);
    stage
        .run_as(&ada, &format!("device claim {} --agent a", second.replace('-', "").to_lowercase()))
        .ok();
    assert_eq!(claimed.event("welcome")["name"], "toy");
    stage.run_as(&bob, &format!("device claim {second}")).fails(&["no device is waiting"]);
    stage.run_as(&bob, "device block toy").fails(&["there is no device"]);
    assert!(!stage.run_as(&ada, "device list").ok().contains("hall"));

    // It gives its claimer no rights that outlast their own.
    stage.run("user role ada viewer").ok();
    claimed.is_dismissed("forbidden", "whoever claimed this device");
    stage.run("user remove bob --yes").ok();
    approved.is_dismissed("unauthorized", "has been removed");
    let crowd = Vec::from_iter((3..19).map(waiting));
    Peer::greeting(&stage, &Key::new(19), json!({"pair": true}))
        .is_dismissed("too_many_calls", "waiting");
    drop(crowd);
    wait_for("its code to go", || stage.get("W/pairings").body["pairings"] == json!([]));
}

#[test]
fn a_list_of_keys_reads_the_same_however_it_is_saved_and_goes_in_whole() {
    let mut host = Host::start();
    let [one, two] = [1, 2].map(|seed| Key::new(seed).public());
    host.write("bad.csv", format!("key,name\n{one},a\n\n{two},a\n"));
    host.run("device import bad.csv").fails(&["bad.csv:4", "another device is named `a`"]);
    host.write("bad.csv", format!("{one}\n{}\n", &two[2..]));
    host.run("device import bad.csv").fails(&["bad.csv:2", "not a public key"]);
    assert!(devices(&host, "name").is_empty());
    for saved in [
        format!("key,name\n{one},hall\n{two},porch\n"),
        format!(
            "\u{feff}Name;Serial;KEY\r\nHall;1; {}\r\n;;\r\n\"porch\";2;{two}\r\n",
            one.to_uppercase()
        ),
        format!("# from the factory\n{one}\thall\n{two}\tporch\n{one}\thall"),
    ] {
        host.write("keys.csv", saved);
        assert_mentions(host.run("device import keys.csv").ok(), &["Added 2 devices"]);
        assert_eq!(devices(&host, "key"), [&*one, &*two]);
        host.run("device remove hall").ok();
        assert_mentions(
            host.run("device import keys.csv").ok(),
            &["Added 1 device", "Left 1 device"],
        );
        for name in ["hall", "porch"] {
            host.run(&format!("device remove {name}")).ok();
        }
    }
    host.write("many.txt", String::from_iter((0..2100).map(|number| format!("ab{number:062x}\n"))));
    host.run("device import many.txt").ok();
    host.restart(Signal::KILL, |_| {});
    assert_eq!(devices(&host, "key").len(), 2100);
}

#[test]
fn blocking_drops_a_device_at_once_and_outlasts_a_restart() {
    let mut host = Host::with_probe("");
    let ada = host.new_user("ada", "--role member");
    let mut old = Peer::device(&host, 1, "--name lamp --owner ada --tool probe_*");
    let mut lamp = Peer::again(&host, 1);
    old.is_dismissed("forbidden", "has connected again");
    assert_mentions(host.run("device list").ok(), &["online since"]);
    lamp.begin(Head::new("POST tools/probe_sleep"), r#"{"ms": 600000}"#, true);
    host.wait_for_running_calls(1);
    host.run("device block lamp").ok();
    lamp.is_dismissed("forbidden", "is blocked");
    host.wait_for_running_calls(0);
    for command in ["unblock", "remove"] {
        host.run_as(&ada, &format!("device {command} lamp")).fails(&["an admin has blocked"]);
    }

    host.restart(Signal::KILL, |_| {});
    Peer::greeting(&host, &Key::new(1), json!({"pair": true}))
        .is_dismissed("forbidden", "is blocked");
    host.run("device unblock lamp").ok();
    let mut lamp = Peer::again(&host, 1);
    host.run_as(&ada, "device edit lamp --name light").ok();
    lamp.ok("POST tools/probe_echo", json!({"value": 1}));
    host.run_as(&ada, "device edit light --tool *").fails(&["only an admin"]);
    host.run("device edit light --no-tools").ok();
    lamp.is_dismissed("conflict", "other terms");
    Peer::again(&host, 1).fails(
        "POST tools/probe_echo",
        json!({"value": 1}),
        403,
        "not for the tool",
    );
    wait_for("it to be seen leaving", || host.run("device list").ok().contains("offline since"));
}
