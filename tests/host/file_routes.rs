//! A workspace's files, over HTTP and from the command line.

use std::os::unix::fs::symlink;

use reqwest::Method;
use serde_json::json;

use crate::harness::{Host, Reply};

#[test]
fn a_file_goes_up_reaches_the_tools_and_comes_down() {
    let host = Host::start();
    let mut random = fastrand::Rng::with_seed(3);
    let bytes: Vec<u8> = (0..3_000_000).map(|_| random.u8(..)).collect();
    host.write("a b#?%.bin", &bytes);
    host.run_with("files put", &["a b#?%.bin", "deep/er/"]).ok();
    assert!(
        host.call("files_glob", json!({"pattern": "**/*.bin"}))
            .result()
            .to_string()
            .contains("deep/er/a b#?%.bin")
    );

    host.run_with("files get", &["deep/er/a b#?%.bin", "copy.bin"]).ok();
    assert!(host.read("copy.bin") == bytes);
    assert_eq!(host.run("files ls deep/er --json").json()["entries"][0]["size"], 3_000_000);

    host.run("files rm deep").fails(&["not empty"]);
    host.run("files rm deep --recursive").ok();
    host.run("files get deep/er/x copy.bin").fails(&["no file"]);
    assert!(host.read("copy.bin") == bytes);
}

#[test]
fn ranges_are_served() {
    let host = Host::start();
    host.pipe("files put - digits.html", b"0123456789").ok();
    let range = |range: &str| {
        Reply::to(host.request(Method::GET, "W/files/digits.html").header("range", range))
    };
    for (asked, text, told) in [
        ("bytes=2-4", "234", "bytes 2-4/10"),
        ("bytes=-3", "789", "bytes 7-9/10"),
        ("bytes=8-99", "89", "bytes 8-9/10"),
    ] {
        let reply = range(asked);
        assert_eq!(
            (reply.status, reply.text.as_str(), reply.headers["content-range"].to_str().unwrap()),
            (206, text, told)
        );
    }
    range("bytes=10-").fails(416, &["10 bytes"]);
    let whole = range("pages=1");
    assert_eq!(whole.text, "0123456789");
    assert!(whole.headers["content-security-policy"].to_str().unwrap().starts_with("sandbox"));
}

#[test]
fn an_upload_that_fails_keeps_the_old_file() {
    let host = Host::with(|serve| _ = serve.args(["--max-upload", "1MiB"]));
    host.pipe("files put - kept.txt", b"kept").ok();
    host.write("large", vec![0; 8 << 20]);
    host.run("files put large kept.txt").fails(&["at most 1 MiB", "--max-upload"]);
    host.pipe("files put - kept.txt", &vec![0; 8 << 20]).fails(&["at most 1 MiB"]);
    host.pipe("files put - kept.txt/below", b"").fails(&["as if it were a folder"]);
    assert_eq!(host.run("files get kept.txt").ok(), "kept");
    let folder = host.path("data/workspaces").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(folder.read_dir().unwrap().count(), 1);
}

#[test]
fn no_path_and_no_link_leads_out() {
    let host = Host::start();
    host.run("files ls").ok();
    let folder = host.path("data/workspaces").read_dir().unwrap().next().unwrap().unwrap().path();
    symlink(host.path("data"), folder.join("data")).unwrap();
    symlink("../../admin.token", folder.join("token")).unwrap();

    for path in ["..%2f..%2fadmin.token", "data/admin.token", "data/", "token", "token/"] {
        let reply = host.get(&format!("W/files/{path}"));
        assert!(matches!(reply.status, 400 | 403), "{path}: {}", reply.text);
    }
    Reply::to(host.request(Method::PUT, "W/files/data/admin.token").body("mine")).fails(403, &[]);
    Reply::to(host.request(Method::DELETE, "W/files/data/admin.token")).fails(403, &[]);
    host.run("files rm data/ --recursive").ok();
    host.run("files get ../admin.token").fails(&["no `..`"]);
    assert_eq!(std::fs::read_to_string(host.path("data/admin.token")).unwrap().trim(), host.token);
}
