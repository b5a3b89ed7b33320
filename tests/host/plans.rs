//! `tenon apply` and `tenon export`.

use serde_json::{Value, json};

use crate::harness::{Host, Ran, answering, assert_mentions};

const FILE: &str = r#"# One of everything.
[plugins.one]
source = "built/one.wasm"

[users."root@example.com"]
host_admin = true

[workspaces.team]
quota = { storage = "1500KiB", calls = 16, rate = "600/min" }
members = { "ada@example.com" = "admin", "group:Platform Team" = "member" }
policy = { "one_*" = "ask", fetch_url = "deny" }

[workspaces.team.secrets.API_KEY]
value = "${TENON_SECRET_TEAM__API_KEY}"
hosts = ["api.example.com", "http://legacy.example.com:8080"]
header = "X-Key"

[workspaces.team.secrets.CRM]
value = "${TENON_SECRET_TEAM__CRM}"
hosts = ["crm.example.com"]
oauth = { token_url = "https://crm.example.com/token", client_id = "tenon", scopes = ["read"] }

[workspaces.team.plugins.one]
allow_hosts = ["api.example.com"]
secrets = ["TOKEN=API_KEY", "CRM"]
timeout = "90s 500ms"
memory = 1000001
config = { units = "mètres", pages = 3, note = """two
lines""" }

[workspaces.team.plugins.fetch]

[workspaces.team.plugins.docs]
plugin = "files"
mount = "built:ro"
only = ["read"]
pin = "current"
"#;

fn set_up() -> Host {
    let host = Host::start();
    host.write("config/built/one.wasm", answering(1, ""));
    host
}

fn apply(host: &Host, file: impl AsRef<[u8]>, flags: &str) -> Ran {
    host.write("config/tenon.toml", file);
    let variables = [
        ("TENON_SECRET_TEAM__API_KEY", "first value"),
        ("TENON_SECRET_TEAM__CRM", "client secret"),
    ];
    Ran::of(host.command(&format!("apply -f config/tenon.toml {flags}")).envs(variables))
}

fn state(host: &Host) -> (Value, usize, usize) {
    (
        host.get("/v1/plan").body,
        host.entries("audit -n 1000").len(),
        host.path("data/blobs").read_dir().unwrap().count(),
    )
}

#[test]
fn a_dry_run_shows_what_applying_does_and_a_second_time_does_nothing() {
    let host = set_up();
    let before = state(&host);
    let rehearsed = apply(&host, FILE, "--dry-run --json").json();
    assert_eq!(state(&host), before);
    assert_eq!(apply(&host, FILE, "--json").json(), rehearsed);
    assert_eq!(rehearsed["changes"].as_array().unwrap().len(), state(&host).1 - before.1);
    host.call_in("team", "one_get", json!({})).fails(403, &["approval_required"]);
    assert!(host.run("call docs_read -w team {\"path\":\"absent\"}").stderr.contains("absent"));

    let applied = state(&host);
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for same in
        [FILE.as_bytes(), windows.as_bytes(), &utf16, FILE.replace("\"ask\"", "\"Ask\"").as_bytes()]
    {
        assert_eq!(apply(&host, same, "").ok(), "No changes: the host matches the file\n");
    }
    assert_eq!(state(&host), applied);
    let narrower =
        apply(&host, FILE.replace("allow_hosts = [\"api.example.com\"]\n", ""), "--dry-run");
    assert_mentions(
        narrower.ok(),
        &["~ plugin.enable one in team", "was: --allow-host api.example.com", "1 change"],
    );
}

#[test]
fn an_export_applies_to_its_own_host_unchanged_and_rebuilds_another() {
    let (host, other) = (set_up(), Host::start());
    apply(&host, FILE, "").ok();
    host.run("disable time").ok();
    let file = host
        .run_with("export --components", &[other.path("work/config/saved").to_str().unwrap()])
        .stdout;
    assert!(!file.contains("first value"));
    host.write("exported.toml", &file);
    let again = host.run("apply -f exported.toml --prune");
    assert!(
        again.ok().starts_with("No changes")
            && again.stderr.contains("TENON_SECRET_TEAM__API_KEY is not set")
    );

    apply(&other, host.run("export").ok(), "").fails(&[
        "tenon.toml:1:",
        "lacks version",
        "--components",
    ]);
    apply(&other, &file, "--prune").ok();
    assert_eq!(other.run("export").ok(), host.run("export").ok());
}

#[test]
fn an_error_names_its_line_and_nothing_is_applied() {
    let host = set_up();
    host.write("config/built/bad.wasm", "not a component");
    let before = state(&host);
    for (right, wrong, line, saying) in [
        ("allow_hosts", "alow_hosts", 24, "did you mean `allow_hosts`?"),
        ("[workspaces.team]", "[workspace.team]", 8, "did you mean `workspaces`?"),
        ("client_id", "clientid", 21, "did you mean `client_id`?"),
        ("only = [\"read\"]", "only = [\"read\"", 37, "expected"),
        ("calls = 16", "calls = \"many\"", 9, "expected"),
        ("calls = 16", "calls = 0", 9, "between 1 and"),
        ("\"90s 500ms\"", "90", 26, "a number and a unit"),
        ("\"ask\"", "\"maybe\"", 11, "`allow`, `ask` or `deny`"),
        ("\"admin\"", "\"owner\"", 10, "a role is"),
        ("${TENON_SECRET_TEAM__CRM}", "${TEAM_CMR}", 19, "TEAM_CMR is not set"),
        ("${TENON_SECRET_TEAM__CRM}", "hunter2", 19, "does not belong in a file"),
        ("https://crm", "http://crm", 21, "https"),
        ("built/one.wasm", "built/absent.wasm", 3, "no file"),
        ("built/one.wasm", "built/bad.wasm", 2, "not a WebAssembly file"),
        ("TOKEN=API_KEY", "TOKEN=api_key", 25, "did you mean `API_KEY`?"),
        ("plugin = \"files\"", "plugin = \"fiels\"", 33, "did you mean `files`?"),
        ("built:ro", "absent:ro", 33, "cannot mount"),
    ] {
        let ran = apply(&host, FILE.replace(right, wrong).replace('\n', "\r\n"), "");
        ran.fails(&[&format!("config/tenon.toml:{line}: "), saying]);
        assert!(!ran.stderr.contains("hunter2"));
    }
    apply(&host, b"\n# caf\xe9", "").fails(&["tenon.toml:2: ", "UTF-8"]);
    assert_eq!(state(&host), before);
}

#[test]
fn what_the_file_does_not_name_stays_unless_pruned() {
    let host = Host::start();
    host.pipe("secret set KEY --host example.com", b"a long value").ok();
    host.run("workspace create unnamed").ok();
    let file = "[workspaces.default.plugins.time]";
    assert_mentions(
        &apply(&host, file, "").stderr,
        &["--prune", "plugin.disable files", "secret.delete KEY"],
    );
    assert!(host.tool_names().contains(&"files_read".into()));
    assert_mentions(
        apply(&host, file, "--prune").ok(),
        &["- plugin.disable files", "- secret.delete KEY"],
    );
    assert!(host.tool_names().iter().all(|name| name.starts_with("time_")));
    host.run("tools -w unnamed").ok();
}

#[test]
fn a_new_version_and_the_setting_that_it_needs_come_together() {
    let host = set_up();
    let file = "plugins.one.source = 'built/one.wasm'\n[workspaces.default.plugins.one]\n";
    apply(&host, file, "").ok();
    let manifest =
        r#"(@custom "tenon:manifest" "name='one'\nversion='2.0.0'\nconfig.region.required=true")"#;
    host.write("config/built/one.wasm", answering(2, manifest));
    apply(&host, file, "").fails(&["tenon.toml:2: ", "`region`"]);
    assert_eq!(host.call("one_get", json!({})).result(), 1);
    apply(&host, format!("{file}config.region = 'north'"), "").ok();
    assert_eq!(host.call("one_get", json!({})).result(), 2);
}

#[test]
fn an_export_that_is_applied_later_hands_over_no_variable_and_lets_nobody_back_in() {
    let host = Host::start();
    for line in
        ["workspace create a", "workspace create a_b", "workspace create a-b", "user invite bob"]
    {
        host.run(line).ok();
    }
    for secret in ["TENON_DATA", "B__KEY -w a", "B_KEY -w a", "KEY -w a_b", "KEY -w a-b"] {
        host.pipe(&format!("secret set {secret} --host example.com"), b"a long value").ok();
    }
    let file = host.run("export").stdout;
    let variables: Vec<&str> =
        file.split("${TENON_SECRET_").skip(1).map(|rest| rest.split('}').next().unwrap()).collect();
    assert_eq!(variables[..3], ["A__B_KEY", "A__B__KEY", "A_B__KEY"]);
    assert!(variables[3].starts_with('_') && variables[4] == "DEFAULT__TENON_DATA");
    host.run("user disable bob").ok();
    assert!(apply(&host, file, "").ok().starts_with("No changes"));
}

#[test]
fn a_change_too_large_for_the_database_is_refused_and_leaves_it_whole() {
    let mut host = Host::start();
    let value = "a".repeat(1_000_000);
    let workspaces = (0..34).map(|n| {
        (format!("w{n}"), json!({"plugins": {"time": {"grant": {"config": {"a": value}}}}}))
    });
    let plan = json!({"workspaces": serde_json::Map::from_iter(workspaces)});
    let request = host.request(reqwest::Method::POST, "/v1/plan").json(&plan);
    crate::harness::Reply::to(request).fails(413, &["one change"]);
    host.restart(rustix::process::Signal::KILL, |_| {});
    assert_eq!(host.get("/v1/workspaces").body["workspaces"].as_array().unwrap().len(), 1);
}
