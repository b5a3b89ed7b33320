use serde_json::json;

use super::{Peer, host_with};
use crate::harness::{Host, assert_mentions, wait_for};

fn devices<const N: usize>(host: &Host) -> [Peer; N] {
    std::array::from_fn(|n| {
        Peer::device(host, n as u8 + 1, &format!("--name {}", ["ann", "ben", "cat"][n]))
    })
}

fn befriend(one: &mut Peer, other: &mut Peer) {
    other.ask("social.accept", json!({"code": one.ask("social.invite", json!({}))["code"]}));
}

/// It acknowledges them.
fn texts(device: &mut Peer) -> Vec<String> {
    let inbox = device.ask("social.inbox", json!({}));
    device.ask("social.acknowledge", json!({"id": 1000}));
    inbox.as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap().into()).collect()
}

#[test]
fn an_invite_works_once_and_briefly_and_guessing_is_stopped() {
    let host = host_with("social");
    let [ann, ben, cat] = &mut devices(&host);
    let code =
        ann.ask("social.invite", json!({"name": "Ann"}))["code"].as_str().unwrap().to_lowercase();
    ann.is_refused("social.accept", json!({"code": code}), 400, "your own");
    for _ in 0..2 {
        assert_eq!(
            ben.ask("social.accept", json!({"code": code.replace('-', " ")}))["name"],
            "Ann"
        );
    }
    cat.is_refused("social.accept", json!({"code": code}), 409, "has been used");

    host.run("enable social --config invite_life=1s").ok();
    let code = ann.ask("social.invite", json!({}))["code"].take();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    cat.is_refused("social.accept", json!({"code": code}), 409, "expired at");
    (0..10).for_each(|_| {
        cat.is_refused("social.accept", json!({"code": "AAAA-AAAA"}), 404, "no such invite")
    });
    cat.is_refused("social.accept", json!({"code": code}), 403, "wait an hour");
    assert_eq!(cat.ask("social.contacts", json!({})), json!([]));
}

#[test]
fn messages_reach_friends_and_groups_until_a_removal_or_a_block() {
    let host = host_with("social");
    let [ann, ben, cat] = &mut devices(&host);
    befriend(ann, ben);
    befriend(ann, cat);
    for _ in 0..2 {
        ann.ask("social.send", json!({"to": "Ben", "text": "once", "request": "r"}));
    }
    ann.is_refused(
        "social.send",
        json!({"to": "cat", "text": "once", "request": "r"}),
        400,
        "another message",
    );
    ann.ask("social.create_group", json!({"name": "club"}));
    for contact in ["ben", "cat"] {
        ann.ask("social.add_member", json!({"group": "club", "contact": contact}));
    }
    ann.ask("social.set_role", json!({"group": "club", "member": "ben", "role": "admin"}));
    ben.is_refused(
        "social.remove_member",
        json!({"group": "club", "member": "ann"}),
        403,
        "owner cannot",
    );
    cat.is_refused(
        "social.remove_member",
        json!({"group": "club", "member": "ben"}),
        403,
        "lower role",
    );
    ben.is_refused("social.send", json!({"to": "cat", "text": "hi"}), 404, "no contact");
    cat.ask("social.send", json!({"to": "club", "text": "heard"}));
    ben.ask("social.block", json!({"contact": "cat"}));
    cat.ask("social.send", json!({"to": "club", "text": "blocked"}));
    ben.ask("social.remove_member", json!({"group": "club", "member": "cat"}));
    cat.is_refused("social.send", json!({"to": "club", "text": "out"}), 404, "no contact or group");
    ben.ask("social.remove_contact", json!({"contact": "ann"}));
    ann.is_refused("social.send", json!({"to": "ben", "text": "hi"}), 403, "only a friend");
    assert_eq!(
        [texts(ann), texts(ben), texts(ben)],
        [&["heard", "blocked"][..], &["once", "heard"], &[]]
    );

    host.run("device remove ann").ok();
    wait_for("a new owner", || {
        ben.ask("social.groups", json!({})).to_string().matches("role").count() == 1
    });
    ben.ask("social.delete_group", json!({"group": "club"}));
}

#[test]
fn a_voice_message_is_for_its_recipient_alone() {
    let host = host_with("social");
    let [ann, ben] = &mut devices(&host);
    host.run(&format!(
        "social accept {} --name Mum",
        ann.ask("social.invite", json!({}))["code"].as_str().unwrap()
    ))
    .ok();
    host.write("hello.ogg", "sound");
    host.run("social send ann --voice hello.ogg").ok();
    let path = ann.ask("social.inbox", json!({}))[0]["voice"]["path"].take();
    assert_eq!(
        [ann.download("social", &path, None).1, ben.download("social", &path, None).0],
        ["sound", "404"]
    );
    ann.ask("social.send", json!({"to": "mum", "text": "Hello\n2 forged"}));
    assert_mentions(host.run("social inbox").ok(), &[">: Hello\n    2 forged"]);
    ann.ask("social.acknowledge", json!({"id": 1}));
    assert_eq!(ann.download("social", &path, None).0, "404");
}

#[test]
fn a_devices_next_owner_gets_nothing_of_the_last_ones_even_if_the_service_was_off() {
    let host = host_with("social");
    let [ann, ben] = &mut devices(&host);
    host.run("device edit ann --owner administrator").ok();
    *ann = Peer::again(&host, 1);
    befriend(ann, ben);
    (0..30).for_each(|_| drop(ben.ask("social.send", json!({"to": "ann", "text": "private"}))));
    host.run("disable social").ok();
    host.run("device edit ann --owner user:other").ok();
    *ann = Peer::again(&host, 1);
    host.run("enable social").ok();
    assert_eq!(
        [ann.ask("social.inbox", json!({})), ann.ask("social.contacts", json!({}))],
        [json!([]), json!([])]
    );
}
