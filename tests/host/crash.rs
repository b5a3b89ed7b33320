//! SIGKILL at random moments, while every kind of write goes on. `cargo xtask interop crash` runs
//! this with many more rounds.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Host, Upstream, answering, response, wait_for};

/// Writes something under a new id. Gives the answer, or `None` if there was none.
type Write = fn(&Host, &str) -> Option<Value>;
type Check = fn(&Host, &str, &Value);

/// `None` once the host is gone. A refusal from a host that is alive fails the test.
fn send(host: &Host, method: Method, path: &str, body: Value) -> Option<Value> {
    let response = host.request(method, path).json(&body).send().ok()?;
    let (status, text) = (response.status(), response.text().ok()?);
    assert!(status.is_success() || text.contains("approval_required"), "{path}: {text}");
    Some(serde_json::from_str(&text).unwrap_or_default())
}

fn has(list: &Value, key: &str, wanted: &str) -> bool {
    list.as_array().unwrap().iter().any(|item| item[key] == wanted)
}

const KINDS: [(Write, Check); 9] = [
    (
        |host, id| {
            send(
                host,
                Method::POST,
                "W/tools/probe_kv_set_many",
                json!({"entries": {id: id, format!("{id}+"): id}}),
            )
        },
        |host, id, _| {
            let stored =
                host.call("probe_kv_get_many", json!({"keys": [id, format!("{id}+")]})).result();
            assert_eq!(stored, json!({id: id, format!("{id}+"): id}));
        },
    ),
    (
        |host, id| send(host, Method::PUT, &format!("W/files/{id}/file"), json!(id.repeat(2000))),
        |host, id, _| assert_eq!(host.get(&format!("W/files/{id}/file")).body, id.repeat(2000)),
    ),
    (
        |host, _| send(host, Method::POST, "W/tokens", json!({"role": "viewer"})),
        |host, _, issued| {
            assert_eq!(host.get_as(issued["token"].as_str().unwrap(), "/v1/me").status, 200)
        },
    ),
    (
        |host, _| {
            let issued =
                send(host, Method::POST, "W/tokens", json!({"role": "viewer", "signing": true}))?;
            send(host, Method::DELETE, &format!("W/tokens/{}", issued["id"].as_str()?), json!({}))
                .map(|_| issued)
        },
        |host, _, issued| {
            assert!(!has(
                &host.get("W/tokens").body["tokens"],
                "id",
                issued["id"].as_str().unwrap()
            ))
        },
    ),
    (
        |host, id| {
            let workspace = json!({"secrets": {"KEY": {"terms": {"hosts": ["example.com"]}, "value": id.repeat(2)}},
                "plugins": {"time": {"grant": {"secrets": {"KEY": "KEY"}}}}, "members": {"group:a": "viewer"}});
            send(host, Method::POST, "/v1/plan", json!({"workspaces": {id: workspace}}))
        },
        |host, id, _| {
            host.call_in(id, "time_now", json!({})).result();
            assert_eq!(
                host.get(&format!("/v1/workspaces/{id}/audit")).body["entries"]
                    .as_array()
                    .unwrap()
                    .len(),
                4
            );
            send(host, Method::DELETE, &format!("/v1/workspaces/{id}"), json!({})).unwrap();
        },
    ),
    (
        |host, id| send(host, Method::POST, "/v1/users", json!({"name": id})),
        |host, id, invited| {
            let code = invited["link"].as_str().unwrap().rsplit('/').next().unwrap();
            assert!(host.get(&format!("/invite/{code}")).text.contains(id));
        },
    ),
    (
        |host, id| {
            let asked = send(host, Method::POST, "W/tools/probe_echo", json!({"value": id}))?;
            send(
                host,
                Method::POST,
                &format!("W/approvals/{}/approve", asked["error"]["approval"].as_str()?),
                json!({}),
            )
        },
        |host, id, _| assert_eq!(host.call("probe_echo", json!({"value": id})).result(), id),
    ),
    (
        |host, id| {
            let request = host
                .request(Method::POST, &format!("/v1/plugins?name={id}"))
                .body(answering(1, ""));
            request.send().ok()?.error_for_status().unwrap().json().ok()
        },
        |host, id, installed| {
            let plugin = host.get(&format!("/v1/plugins/{id}")).body;
            assert_eq!(
                (&plugin["digest"], &plugin["problem"]),
                (&installed["digest"], &Value::Null)
            );
            send(host, Method::DELETE, &format!("/v1/plugins/{id}"), json!({})).unwrap();
        },
    ),
    (
        |host, _| send(host, Method::POST, "/v1/master-key/rotate", json!({})),
        |host, _, rotation| {
            let entries = &host.get("/v1/audit?name=key.rotate&limit=1000").body["entries"];
            assert!(has(entries, "after", rotation["key_id"].as_str().unwrap()));
        },
    ),
];

/// Writes until the host is killed, and gives what was acknowledged.
fn write_and_kill(
    host: &Host,
    round: usize,
    random: &mut fastrand::Rng,
) -> Vec<(usize, String, Value)> {
    let acknowledged = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let writer = |kind: usize| {
            let write = move |n| {
                let id = format!("round{round}-k{kind}-n{n}");
                let answer = KINDS[kind].0(host, &id)?;
                acknowledged.fetch_add(1, SeqCst);
                Some((kind, id, answer))
            };
            scope.spawn(move || (0..).map_while(write).collect::<Vec<_>>())
        };
        let writers: Vec<_> = (0..KINDS.len()).map(writer).collect();
        let enough = random.usize(1..80);
        wait_for("some writes", || acknowledged.load(SeqCst) >= enough);
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        host.signal(Signal::KILL);
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    })
}

#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    let rounds = std::env::var("CRASH_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let (api, mut host) = (
        Upstream::start(|it| {
            response(200, &[], (it.header("api-key") == "the real key").to_string())
        }),
        Host::start(),
    );
    host.pipe(&format!("secret set KEY --host {}", api.address), b"the real key").ok();
    host.add("probe", &format!("--allow-host {} --secret KEY", api.address));
    host.run("policy ask probe_echo").ok();
    let (mut random, mut all) = (fastrand::Rng::with_seed(200), Vec::new());
    for round in 0..rounds {
        let acknowledged = write_and_kill(&host, round, &mut random);
        host.restart(Signal::KILL, |_| {});
        for (kind, id, answer) in &acknowledged {
            KINDS[*kind].1(&host, id, answer);
        }
        let request = json!({"url": api.url("/"), "header": "api-key", "variable": "KEY"});
        assert_eq!(host.call("probe_http_with", request).result()["body"], "true");
        clear_what_was_cut_off(&host);
        all.extend(acknowledged);
    }
    // A later crash must not have cost an earlier write.
    for (kind, id, answer) in all.iter().filter(|(kind, ..)| *kind < 3) {
        KINDS[*kind].1(&host, id, answer);
    }
    let kinds: BTreeSet<usize> = all.iter().map(|(kind, ..)| *kind).collect();
    assert!(rounds < 50 || kinds.len() == KINDS.len());
    println!(
        "{rounds} kills lost none of {} acknowledged writes, of {} kinds",
        all.len(),
        kinds.len()
    );
}

/// A write that was not acknowledged may be there or not, but never in part.
fn clear_what_was_cut_off(host: &Host) {
    let keys = host.call("probe_kv_keys", json!({})).result();
    assert_eq!(keys.as_array().unwrap().len() % 2, 0);
    for workspace in
        host.get("/v1/workspaces").body["workspaces"].as_array().unwrap().iter().skip(1)
    {
        KINDS[4].1(host, workspace["name"].as_str().unwrap(), workspace);
    }
    for plugin in host.get("/v1/plugins").body["plugins"].as_array().unwrap() {
        if let Some(name) = plugin["name"].as_str().filter(|name| name.starts_with("round")) {
            KINDS[7].1(host, name, plugin);
        }
    }
    for approval in host.get("W/approvals").body["approvals"].as_array().unwrap() {
        send(
            host,
            Method::POST,
            &format!("W/approvals/{}/approve", approval["id"].as_str().unwrap()),
            json!({}),
        );
        KINDS[6].1(host, approval["arguments"]["value"].as_str().unwrap(), approval);
    }
}

/// As a loss of power can leave it: within a record's header, or within its data.
#[test]
fn what_is_stored_after_a_torn_log_survives_the_next_crash() {
    let mut host = Host::start();
    for (number, tear) in [&[1, 2, 3][..], &[1, 2, 3, 4, 0, 200, 1, 5, 6]].into_iter().enumerate() {
        host.stop(Signal::KILL);
        let segments = host.path("data/db/wal").read_dir().unwrap().map(|it| it.unwrap().path());
        let newest = segments.max().unwrap();
        std::fs::write(&newest, [&std::fs::read(&newest).unwrap(), tear].concat()).unwrap();
        host.restart(Signal::KILL, |_| {});
        host.run(&format!("workspace create after-{number}")).ok();
        host.restart(Signal::KILL, |_| {});
        host.run(&format!("tools -w after-{number}")).ok();
    }
}
