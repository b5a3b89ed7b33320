//! People with passwords.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Editor, Host, PASSWORD, Reply, assert_mentions};

fn sign_in(host: &Host, user: &str, password: &str, from: &str) -> Reply {
    let request = host.anonymous(Method::POST, "/v1/login").header("x-forwarded-for", from);
    Reply::to(request.json(&json!({"user": user, "password": password})))
}

#[test]
fn an_invitation_is_a_page_that_sets_a_password_once() {
    let mut host = Host::start();
    let link = host.run("user invite O'Neil@Example.com --role viewer").ok().trim().to_owned();
    let path = link.strip_prefix(&host.url).unwrap().to_owned();
    assert!(host.run("user list").ok().contains("invited"));
    host.restart(Signal::KILL, |_| {});
    let submit = |form: &'static str| Reply::to(host.anonymous(Method::POST, &path).body(form));
    assert!(Reply::to(host.anonymous(Method::GET, &path)).text.contains("o'neil@example.com"));
    assert_mentions(&submit("password=short&again=short").text, &["at least 10", "<form"]);
    assert_mentions(
        &submit("password=long+enough+1&again=long+enough+2").text,
        &["differ", "<form"],
    );
    assert_eq!(submit("password=l%C3%A5ng+enough&again=l%C3%A5ng+enough").status, 200);
    assert_eq!(submit("password=another+password&again=another+password").status, 404);

    let token = host.pipe("user login o'neil@EXAMPLE.com", "lång enough\r\n".as_bytes()).stdout;
    assert_eq!(host.run_as(&token, "whoami").ok(), "o'neil@example.com: viewer in default\n");
    assert!(
        host.has_written("$argon2id$")
            && !host.has_written("ng enough")
            && !host.has_written(&path[8..])
    );
    host.run_as(&token, "user logout").ok();
    host.run_as(&token, "whoami").fails(&["revoked"]);
    host.run("user invite o'neil@example.com").fails(&["already has a password", "reset-password"]);
}

#[test]
fn a_role_holds_at_once_and_bounds_the_persons_tokens() {
    let host = Host::start();
    host.run("workspace create team").ok();
    let ada = host.new_user("ada", "");
    let laptop = host.run_as(&ada, "token create --role member").stdout;
    host.run_as(&ada, "token create --role admin").fails(&["may not have a token"]);
    host.run_as(&laptop, "token create --role member").fails(&["may not"]);
    host.run_as(&ada, "token create --role member --user bob").fails(&["host administrator"]);
    host.new_token("--role admin");
    assert_eq!(
        host.run_as(&ada, "token list --json").json()["tokens"].as_array().unwrap().len(),
        1
    );
    host.run_as(&ada, "tools -w team").fails(&["tenon user role ada member -w team"]);

    host.run("user role ada viewer").ok();
    for token in [&ada, &laptop] {
        host.run_as(token, "call time_now").fails(&["a viewer may not"]);
    }
    host.run("user role ada admin --host").ok();
    host.run_as(&ada, "workspace create hers").ok();
    host.run_as(&laptop, "enable fetch").fails(&["a member may not"]);
    host.run("user role ada none --host").ok();
    host.run("user role ada none").ok();
    host.run_as(&laptop, "tools").fails(&["no role"]);
    host.run("user role adda member").fails(&["did you mean `ada`"]);
}

#[test]
fn a_workspace_admin_sees_and_changes_only_their_own_workspaces_people() {
    let host = Host::start();
    host.run("workspace create team").ok();
    let ada = host.new_user("ada", "--role admin -w team");
    host.run("user invite bob").ok();
    assert!(!host.run_as(&ada, "user list").ok().contains("bob"));
    assert!(!host.run_as(&ada, "user role bobb member -w team").stderr.contains("`bob`"));
    host.run_as(&ada, "user role bob member -w team").ok();
    assert_eq!(
        host.run_as(&ada, "user list --json").json()["users"][1]["roles"],
        json!({"team": "member"})
    );
    for line in [
        "user role bob admin",
        "user role ada admin --host",
        "user reset-password bob",
        "user disable bob",
    ] {
        host.run_as(&ada, line).fails(&[]);
    }
}

#[test]
fn disabling_ends_tokens_connections_and_running_calls_at_once() {
    let host = Host::with_probe("--timeout 24h");
    let ada = host.new_user("ada", "--role admin");
    let made_by = |token: &str, line: &str| host.run_as(token, line).ok().trim().to_owned();
    let backend = made_by(&ada, "token create --role admin");
    let (grandchild, end_user) = (
        made_by(&backend, "token create --role member"),
        made_by(&backend, "token mint 7 --tool *"),
    );
    let editor = Editor::open(host.command("mcp").env("TENON_TOKEN", &backend));
    let _running = [&ada, &end_user]
        .map(|token| host.begin(token, "default", "probe_sleep", json!({"ms": 3_600_000})));
    host.wait_for_running_calls(2);

    host.run("user disable ada").ok();
    host.wait_for_running_calls(0);
    assert_eq!(editor.outlive(), Some(1));
    sign_in(&host, "ada", PASSWORD, "").fails(401, &[]);
    host.run("user enable ada").ok();
    for token in [&ada, &backend, &grandchild, &end_user] {
        host.get_as(token, "W/tools").fails(401, &[]);
    }
    assert_eq!(sign_in(&host, "ada", PASSWORD, "").status, 200);
}

#[test]
fn a_reset_ends_the_password_and_its_sign_ins() {
    let host = Host::start();
    let ada = host.new_user("ada", "");
    let [stale, link] = [(); 2].map(|()| host.run("user reset-password ada").stdout);
    host.get_as(&ada, "W/tools").fails(401, &[]);
    sign_in(&host, "ada", PASSWORD, "").fails(401, &[]);
    host.pipe(&format!("user accept {stale}"), b"a new password").fails(&["has been used"]);
    host.pipe(&format!("user accept {link}"), b"a new password").ok();
    assert_eq!(sign_in(&host, "ada", "a new password", "").status, 200);
}

#[test]
fn failed_sign_ins_are_throttled_for_their_address_alone() {
    let host = Host::with(|serve| _ = serve.args(["--trusted-proxy", "127.0.0.1"]));
    host.new_user("ada", "");
    let (guesser, other) = ("192.0.2.1", "192.0.2.2");
    assert_eq!(
        sign_in(&host, "ada", "wrong", other).text,
        sign_in(&host, "nobody", "wrong", other).text
    );
    let statuses = std::thread::scope(|guesses| {
        [(); 14]
            .map(|()| guesses.spawn(|| sign_in(&host, "ada", "wrong", guesser).status))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|status| **status == 401).count(), 10);
    let refused = sign_in(&host, "ada", PASSWORD, guesser);
    refused.fails(429, &["failed sign-ins", "10 in 5 minutes"]);
    assert!(refused.headers.contains_key("retry-after"));
    for _ in 0..12 {
        assert_eq!(sign_in(&host, "ada", PASSWORD, other).status, 200);
    }
}

#[test]
fn anonymous_requests_are_throttled_and_lock_out_no_token_and_no_health_check() {
    let host = Host::start();
    let guess = |n: u32| {
        let request = host.anonymous(Method::GET, "W/tools").bearer_auth(format!("tenon_{n}"));
        Reply::to(request.header("x-forwarded-for", format!("192.0.2.{}", n % 250))).status
    };
    assert!((0..5000).position(|n| guess(n) == 429).unwrap() >= 300);
    assert_eq!(host.get("W/tools").status, 200);
    assert!((0..20).all(|_| Reply::to(host.anonymous(Method::GET, "/healthz")).status == 200));
    assert!((0..20).any(|_| Reply::to(host.anonymous(Method::GET, "/openapi.json")).status == 429));
}

#[test]
fn a_removed_user_leaves_no_role_to_the_next_of_that_name() {
    let host = Host::start();
    let first = host.new_user("ada", "--role admin");
    host.run("user remove ada").ok();
    host.get_as(&first, "/v1/me").fails(401, &[]);
    assert_eq!(
        host.get_as(&host.new_user("ada", "--role none"), "/v1/me").body["roles"],
        json!({})
    );
}

#[test]
fn a_member_cannot_flood_the_audit_log() {
    let host = Host::start();
    host.run("secret set KEY --personal --host example.com").ok();
    let ada = host.new_user("ada", "");
    let set = || {
        host.anonymous(Method::PUT, "W/secrets/KEY/mine")
            .bearer_auth(&ada)
            .json(&json!({"value": "a value"}))
    };
    assert!((0..200).position(|_| Reply::to(set()).status == 429).unwrap() > 100);
    host.pipe("secret set KEY --mine", b"another's value").ok();
}
