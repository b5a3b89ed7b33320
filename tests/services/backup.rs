//! Backups, and the deletion of what nothing uses. `interop ops` takes one under load.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use super::{ask, each, with_ledger, write};
use crate::harness::{Home, Host, Ran, Reply, answering, assert_mentions, wait_for};

fn files_of(home: &Home) -> PathBuf {
    let mut workspaces = home.path("data/workspaces").read_dir().unwrap();
    workspaces.next().unwrap().unwrap().path()
}

fn put(host: &Host, path: &str, text: &'static str) {
    assert!(
        Reply::to(host.request(Method::PUT, &format!("W/files/{path}")).body(text)).status < 300
    );
}

/// Of `host`, in a home of its own.
fn home_with_backup(host: &Host) -> Home {
    host.run("backup saved.tar.gz").ok();
    let home = Home::new();
    home.write("saved.tar.gz", host.read("saved.tar.gz"));
    home
}

#[test]
fn a_restored_host_has_every_kind_of_data() {
    let host = with_ledger("");
    host.add("probe", "");
    let thing = json!({"put_with_vector": ["t", {"text": "words", "group": "g"}, [1, 2]]});
    write(&host, json!([thing, {"keep": ["b", "kept"]}, {"link": ["x", "y", 1]}])).result();
    host.pipe("secret set KEY --host example.com", b"a secret value").ok();
    let token = host.run("token create --role member").ok().trim().to_owned();
    put(&host, "deep/er/å%20b.txt", "text");
    let files = files_of(&host);
    fs::set_permissions(files.join("deep/er/å b.txt"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(files.join("deep"), fs::Permissions::from_mode(0o700)).unwrap();
    let targets = ["../../master.key".to_owned(), "a/.//b/.".into(), "./".repeat(60) + "a"];
    for (number, target) in targets.iter().enumerate() {
        symlink(target, files.join(format!("link{number}"))).unwrap();
    }
    let _socket = std::os::unix::net::UnixListener::bind(files.join("s")).unwrap();
    let listed = ["grants", "plugin list", "secret list", "logs"];
    let home = home_with_backup(&host);

    home.run("restore saved.tar.gz").fails(&["need the master key", "--without-key"]);
    home.write("kept.key", host.read("../data/master.key"));
    let restored = home.run("restore saved.tar.gz --master-key-file kept.key");
    assert_mentions(&restored.stderr, &["revoked since then", "the same master key"]);
    assert_mentions(&home.run("doctor").stdout, &["will not start without its key"]);
    home.write("../data/master.key", home.read("kept.key"));
    assert_mentions(restored.ok(), &["Restored", "1 file"]);
    assert_mentions(&restored.stderr, &["1 file could not be copied", "no file, folder or link"]);
    let copy = Host::in_home(home, |_| {});
    for command in listed.map(|it| format!("{it} --json")) {
        assert_eq!(copy.run(&command).json(), host.run(&command).json(), "{command}");
    }
    let audit = |host: &Host| host.get("/v1/audit").body["entries"].as_array().unwrap().clone();
    let mut entries = audit(&copy);
    assert_eq!(entries.pop().unwrap()["action"], "backup.restore");
    assert_eq!(entries, audit(&host));
    assert_eq!(super::ask_as(&copy, &token, "blob", json!({"name": "b"})).result(), "kept");
    for probe in [json!({"text": "word"}), json!({"vector": [1, 1]})] {
        assert_eq!(each(&ask(&copy, "search", probe).result(), "key"), ["t"]);
    }
    let file = files_of(&copy).join("deep/er/å b.txt");
    assert_eq!(fs::read_to_string(&file).unwrap(), "text");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(
        files_of(&copy).join("deep").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    for (number, target) in targets.iter().enumerate() {
        let found = files_of(&copy).join(format!("link{number}")).read_link().unwrap();
        assert_eq!(found.to_str().unwrap(), target.as_str());
    }
}

#[test]
fn a_restore_replaces_nothing_until_the_backup_is_verified_and_then_keeps_what_it_replaces() {
    let mut host = Host::start();
    put(&host, "note", "old");
    host.run("backup saved.tar.gz").ok();
    host.run("backup saved.tar.gz").fails(&["exists", "--replace"]);
    host.run("backup absent/").fails(&["cannot write", "No such file"]);
    put(&host, "note", "new");
    host.run("restore saved.tar.gz --replace").fails(&["is in use"]);
    host.stop(Signal::TERM);

    let mut bytes = host.read("saved.tar.gz");
    host.write("short.tar.gz", &bytes[..bytes.len() - 1]);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    host.write("flipped.tar.gz", bytes);
    host.write("text.tar.gz", "no archive");
    for flag in ["--verify", "--replace"] {
        host.run(&format!("restore short.tar.gz {flag}")).fails(&["damaged or cut short"]);
        host.run(&format!("restore flipped.tar.gz {flag}")).fails(&["damaged or cut short"]);
        host.run(&format!("restore text.tar.gz {flag}")).fails(&["not a backup"]);
    }
    host.run("restore saved.tar.gz").fails(&["holds data already", "--replace"]);
    assert_eq!(fs::read(files_of(&host).join("note")).unwrap(), b"new");

    let done = host.run("restore saved.tar.gz --replace --json").json();
    host.restart(Signal::TERM, |_| {});
    assert_eq!(host.get("W/files/note").text, "old");
    let aside = Path::new(done["replaced"].as_str().unwrap()).join("workspaces");
    let kept = aside.join(files_of(&host).file_name().unwrap()).join("note");
    assert_eq!(fs::read(kept).unwrap(), b"new");
}

#[test]
fn a_backup_from_before_a_rotation_takes_the_old_key_and_what_it_replaces_keeps_the_new() {
    let mut host = Host::start();
    host.pipe("secret set KEY --host example.com", b"a secret value").ok();
    host.run("backup saved.tar.gz").ok();
    host.write("old.key", host.read("../data/master.key"));
    host.run("key rotate").ok();
    host.stop(Signal::TERM);

    host.run("restore saved.tar.gz --replace").fails(&["this is another", "--master-key-file"]);
    let verify = |key| host.run(&format!("restore saved.tar.gz --verify --master-key-file {key}"));
    verify("../data/master.key").fails(&["this is another"]);
    verify("old.key").ok();

    host.write("tenon.toml", "data = '../data'\nmaster_key_file = 'old.key'");
    let mut restore = host.command("restore saved.tar.gz --replace --json");
    let done = Ran::of(restore.env_remove("TENON_DATA").env("TENON_CONFIG", "tenon.toml")).json();
    let kept = Path::new(done["replaced"].as_str().unwrap()).join("master.key");
    assert_eq!(fs::read(kept).unwrap(), host.read("../data/master.key"));
    host.restart(Signal::TERM, |serve| _ = serve.args(["--master-key-file", "old.key"]));
    assert_mentions(host.run("secret list").ok(), &["KEY"]);
}

#[test]
fn a_restore_that_was_cut_off_keeps_the_host_from_starting_until_it_is_run_again() {
    let mut host = Host::start();
    host.run("backup saved.tar.gz").ok();
    host.stop(Signal::TERM);
    host.write("../data/format", "restoring");
    host.run("serve --listen 127.0.0.1:0").fails(&["was cut off", "--replace"]);
    host.run("restore saved.tar.gz --replace").ok();
    host.restart(Signal::TERM, |_| {});
    host.call("time_now", json!({})).result();
}

#[test]
fn only_a_host_administrator_takes_a_backup() {
    let host = Host::start();
    let token = host.run("token create --role admin").ok().trim().to_owned();
    let request = host.anonymous(Method::POST, "/v1/backups").bearer_auth(token);
    Reply::to(request).fails(403, &["host administrator"]);
}

#[test]
fn blobs_and_compiled_code_that_nothing_uses_are_deleted_once_they_are_old() {
    Host::fill_cache();
    let mut host = Host::start();
    host.install("kept", &answering(1, "")).ok();
    host.stop(Signal::TERM);
    let stray = "ab".repeat(32);
    let [blob, workflow, draft, code, young] = [
        format!("data/blobs/{stray}"),
        format!("data/workflows/{stray}"),
        "data/blobs/.tmpAbc123".into(),
        format!("data/cache/{stray}-0000000000000000.cwasm"),
        format!("data/blobs/{}", "cd".repeat(32)),
    ]
    .map(|path| host.write(&format!("../{path}"), "left over"));
    // A copy spares it the compiler.
    for entry in
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled").read_dir().unwrap().flatten()
    {
        let _ = fs::copy(entry.path(), host.path("data/cache").join(entry.file_name()));
    }
    let all =
        ["data/blobs", "data/workflows", "data/cache"].map(|it| host.path(it).read_dir().unwrap());
    for path in all
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .filter(|it| it.file_name() != young.file_name())
    {
        File::open(path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(7200))
            .unwrap();
    }

    let own_cache = |serve: &mut std::process::Command| _ = serve.env_remove("TENON_CACHE");
    host.restart(Signal::TERM, own_cache);
    wait_for("the sweep", || [&blob, &workflow, &draft, &code].iter().all(|it| !it.exists()));
    assert!(young.exists());
    host.restart(Signal::TERM, own_cache);
    host.run("enable kept").ok();
    assert_eq!(host.metric("compilations_total"), 0);
}
