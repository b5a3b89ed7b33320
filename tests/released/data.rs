//! Data as earlier releases have stored it. Only its components are today's, built from source.

use std::fs;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::Method;
use serde_json::{Value, json};
use surrealdb::Surreal;
use surrealdb::engine::local::SurrealKv;
use tenon_types::Digest;

use crate::harness::{Home, Host, Reply, answering, assert_mentions, fixture, wait_for};

const ADMIN_TOKEN: &str = "the-administrators-token-of-format-1";
const MEMBER_TOKEN: &str = "a-members-token-of-format-1";

/// These three belong to `format-5`, and to nothing else.
const MASTER_KEY: &str = "3874a42e59fef950a23bba6c94793308aee2f9ae75c3e2c61f8419b0118f8623";
const EDITORS_TOKEN: &str =
    "tenon_fa6c7751d89bc69c14abe0512bfb828bedc67c7938fc2a4f96de3e45edc033e6";
const ADAS_PASSWORD: &str = "a long enough password";

#[test]
fn a_data_folder_of_format_1_opens_whole() {
    Host::fill_cache();
    let home = Home::new();
    make_format_1(&home.path("data"));
    let host = Host::in_home(home, |_| {});

    assert_eq!(host.token, ADMIN_TOKEN);
    assert_eq!(host.call("app_get", json!({})).result(), 2);
    assert_eq!(host.call("probe_kv_get", json!({"key": "wood"})).result(), "oak");
    assert_eq!(host.call("probe_config", json!({})).result()["wood"], "oak");
    assert_eq!(host.get("W/files/notes/cuts.txt").text, "Four legs.\n");
    host.call("time_now", json!({})).result();
    let flags = "--allow-host example.com|'*.example.org'|--allow-files write|--subfolder notes|\
        --allow-tool 'time_*'|--timeout 5s|--memory 64MiB|--write-limit 1MiB";
    assert_mentions(host.run("grants").ok(), &Vec::from_iter(flags.split('|')));

    let as_member = |path| Reply::to(host.anonymous(Method::POST, path).bearer_auth(MEMBER_TOKEN));
    assert_eq!(as_member("/v1/workspaces/team/tools/older_get").result(), 1);
    assert_eq!(as_member("W/tools/app_get").status, 403);
    assert_mentions(host.run("token list -w team").ok(), &["editor", "member"]);
    host.run("plugin rollback app").ok();
    assert_eq!(host.call("app_get", json!({})).result(), 1);
}

fn make_format_1(data: &Path) {
    let write = |path: &str, content: &[u8]| {
        fs::create_dir_all(data.join(path).parent().unwrap()).unwrap();
        fs::write(data.join(path), content).unwrap();
    };
    write("format", b"1\n");
    write("admin.token", ADMIN_TOKEN.as_bytes());
    write("workspaces/default.0a1b2c3d/notes/cuts.txt", b"Four legs.\n");
    let mut digests = json!({"member": Digest::of(MEMBER_TOKEN)});
    for (name, component) in
        [("probe", probe()), ("one", answering(1, "")), ("two", answering(2, ""))]
    {
        digests[name] = json!(Digest::of(&component));
        write(&format!("blobs/{}", Digest::of(&component).hex()), &component);
    }

    let store = async {
        let database = Surreal::new::<SurrealKv>(data.join("db")).await.unwrap();
        database.use_ns("tenon").use_db("tenon").await.unwrap();
        let rows = database.query(include_str!("format-1/rows.surql"));
        rows.bind(digests).await.unwrap().check().unwrap();
    };
    // Dropping the client closes the database, a moment later.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(store);
    let lock = fs::File::open(data.join("db/LOCK")).unwrap();
    wait_for("the database to close", || lock.try_lock().is_ok());
}

#[test]
fn a_backup_of_format_5_restores_whole() {
    let host = restore_format_5(|text| text);

    for line in fs::read_to_string(here("format-5/answers.jsonl")).unwrap().lines() {
        let (path, then): (String, Value) = serde_json::from_str(line).unwrap();
        let now = host.get(&path).body;
        assert!(holds(&now, &then), "{path} gave {then:#}\nand now gives {now:#}");
    }
    let call = host.anonymous(Method::POST, "W/tools/probe_kv_get").json(&json!({"key": "wood"}));
    assert_eq!(Reply::to(call.bearer_auth(EDITORS_TOKEN)).result(), "oak");
    host.pipe("user login ada@example.com", ADAS_PASSWORD.as_bytes()).ok();
    assert_eq!(host.get("W/files/cuts.txt").text, "Four legs, and four rails.\n");
    assert_mentions(host.run("knowledge search mortise").ok(), &["A tenon fits a mortise."]);
}

#[test]
fn a_stored_host_that_is_no_pattern_is_shown_and_can_be_removed() {
    let host = restore_format_5(|text| {
        text.replace(r#""hosts":[]"#, r#""hosts":["a.1:80","*.1","example.com"]"#)
            .replace(r#""hosts":["127.0.0.1:39833"]"#, r#""hosts":["http://a.1"]"#)
    });
    let probes_grant = || {
        let grants = host.run("grants").ok().to_owned();
        grants.lines().find(|line| line.starts_with("probe")).unwrap().to_owned()
    };

    host.run("enable probe --timeout 6s").ok();
    let hosts = ["a.1.unreadable.invalid:80", "*.1.unreadable.invalid", "example.com"];
    assert_mentions(&probes_grant(), &hosts);
    assert_mentions(host.run("secret list").ok(), &["http://a.1.unreadable.invalid"]);
    assert_eq!(host.call("probe_kv_get", json!({"key": "wood"})).result(), "oak");

    for new in ["a.1", "a.1%2e%2e"] {
        let enable = host.request(Method::POST, "W/plugins/probe");
        Reply::to(enable.json(&json!({"grant": {"hosts": [new]}})))
            .fails(400, &["is not a host pattern"]);
    }
    host.run("enable probe --reset").ok();
    assert!(!probes_grant().contains("unreadable"));
}

/// `edit` gets the text of each of the backup's files.
fn restore_format_5(edit: fn(String) -> String) -> Host {
    Host::fill_cache();
    let home = Home::new();
    home.write("backup.tar.gz", pack(&here("format-5/backup"), edit));
    home.write("master.key", MASTER_KEY);
    home.run("restore backup.tar.gz --master-key-file master.key").ok();
    let flags = ["--master-key-file", "master.key", "--keep-calls", "forever"];
    Host::in_home(home, |serve| _ = serve.args(flags))
}

/// As docs/backup.md lays a backup out.
fn pack(folder: &Path, edit: fn(String) -> String) -> Vec<u8> {
    let (probe, mut paths) = (probe(), Vec::new());
    let digest = Digest::of(&probe).hex();
    find_all(folder, &mut paths);
    paths.retain(|path| {
        path.is_file() || path.parent().unwrap().starts_with(folder.join("workspaces"))
    });
    // The manifest comes first, and whatever holds others before those.
    paths.sort_by_key(|path| path.components().count());
    let entry = |path: &PathBuf| {
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
        let text = edit(fs::read_to_string(path).unwrap_or_default());
        (name, text.replace("{probe}", &digest).into_bytes())
    };
    let mut entries: Vec<_> = paths.iter().map(entry).collect();
    entries.push((format!("blobs/{digest}"), probe));

    let hashed = entries.iter().flat_map(|(name, content)| {
        [name.as_bytes(), &[0], &(content.len() as u64).to_be_bytes(), content].concat()
    });
    let sha256 = Digest::of(Vec::from_iter(hashed)).hex();
    let summary = json!({
        "sha256": sha256, "records": 81, "documents": 9, "blobs": 1, "files": 2, "flawed": 0, "flaws": [],
    });
    entries.push(("summary.json".into(), summary.to_string().into_bytes()));

    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        if folder.join(&name).is_dir() {
            header.set_entry_type(tar::EntryType::Directory);
        }
        header.set_mode(0o600);
        header.set_mtime(0);
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, &content[..]).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn find_all(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
        find_all(&path, found);
        found.push(path);
    }
}

/// A later release may add fields and entries.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(then)) => then.iter().all(|(key, then)| holds(&now[key], then)),
        (Value::Array(now), Value::Array(then)) => {
            let mut now = now.iter();
            then.iter().all(|then| now.any(|now| holds(now, then)))
        }
        _ => now == then,
    }
}

fn probe() -> Vec<u8> {
    fs::read(fixture("probe")).unwrap()
}

fn here(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released").join(folder)
}
