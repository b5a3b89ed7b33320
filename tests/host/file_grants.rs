//! What a guest with no manners can do to its folder.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::harness::Host;

fn changes(path: &str) -> [(&'static str, Value); 6] {
    [
        ("probe_fs_write", json!({"path": path, "content": "changed"})),
        ("probe_fs_append", json!({"path": path, "content": "changed"})),
        ("probe_fs_truncate", json!({"path": path})),
        ("probe_fs_truncate", json!({"path": path, "size": 0})),
        ("probe_fs_rename", json!({"from": path, "to": "moved"})),
        ("probe_fs_remove", json!({"path": path})),
    ]
}

#[test]
fn there_is_no_folder_without_a_grant() {
    let host = Host::with_probe("");
    assert_eq!(host.call("probe_fs_preopens", json!({})).result(), json!([]));
    host.call("probe_fs_list", json!({"path": "."}))
        .fails(422, &["tenon enable probe --allow-files"]);
}

#[test]
fn a_read_only_folder_cannot_be_changed_even_beside_a_writable_copy() {
    let host = Host::with_probe("--mount .:ro");
    host.run("enable probe --as writer --mount .").ok();
    host.write("kept.txt", "kept");
    for (tool, arguments) in changes("kept.txt") {
        host.call(tool, arguments).fails(422, &["--allow-files write"]);
    }
    host.call("probe_fs_mkdir", json!({"path": "new"})).fails(422, &[]);
    assert_eq!(host.call("probe_fs_read", json!({"path": "kept.txt"})).result(), "kept");
}

#[test]
fn no_path_and_no_link_leads_out() {
    let host = Host::with_probe("");
    let outside = host.write("outside.txt", "private");
    host.write("project/inner/file.txt", "inside");
    symlink(&outside, host.path("work/project/absolute")).unwrap();
    symlink("..", host.path("work/project/up")).unwrap();
    symlink("inner/file.txt", host.path("work/project/honest")).unwrap();
    host.run("enable probe --mount project").ok();

    for path in [
        "../outside.txt",
        "inner/../../outside.txt",
        "absolute",
        "absolute/",
        "up/outside.txt",
        outside.to_str().unwrap(),
    ] {
        host.call("probe_fs_read", json!({"path": path})).fails(422, &[]);
        host.call("probe_fs_write", json!({"path": path, "content": "x"})).fails(422, &[]);
    }
    for tool in ["probe_fs_symlink", "probe_fs_hard_link"] {
        host.call(tool, json!({"path": "link", "target": "inner/file.txt"})).fails(422, &[]);
    }
    assert_eq!(host.read("outside.txt"), b"private");
    assert_eq!(host.call("probe_fs_read", json!({"path": "honest"})).result(), "inside");
}

#[test]
fn a_mount_that_is_swapped_for_a_link_is_not_followed() {
    let host = Host::with_probe("");
    host.write("private/key.txt", "private");
    host.write("project/inner/key.txt", "inner");
    symlink("../private", host.path("work/project/link")).unwrap();
    host.run("enable probe --mount project").ok();
    host.run("enable probe --as nested --mount project/inner").ok();

    host.call("probe_fs_rename", json!({"from": "inner", "to": "away"})).result();
    host.call("probe_fs_rename", json!({"from": "link", "to": "inner"})).result();
    host.call("nested_fs_read", json!({"path": "key.txt"}))
        .fails(422, &["folder cannot be opened"]);
}

#[test]
fn dotenv_files_are_hidden_by_every_name_until_granted() {
    let host = Host::with_probe("--mount .");
    for path in [".env", "app/.env.local"] {
        host.write(path, "KEY=secret");
    }
    symlink(".env", host.path("work/settings")).unwrap();
    for path in [".env", "./.env", "app/.env.local", "app/../.env", "settings"] {
        host.call("probe_fs_read", json!({"path": path})).fails(422, &["--allow-dotenv"]);
        host.call("probe_fs_stat", json!({"path": path})).fails(422, &[]);
    }
    for (tool, arguments) in changes(".env") {
        host.call(tool, arguments).fails(422, &[]);
    }
    assert_eq!(
        host.call("probe_fs_list", json!({"path": "."})).result(),
        json!(["app", "settings"])
    );
    host.call("probe_fs_rmdir", json!({"path": "app"})).fails(422, &["--allow-dotenv"]);

    host.run("enable probe --allow-dotenv").ok();
    assert_eq!(host.call("probe_fs_read", json!({"path": ".env"})).result(), "KEY=secret");
}

#[test]
fn git_is_read_only_until_granted() {
    let host = Host::with_probe("--mount .");
    host.write(".git/config", "[core]");
    host.write("hook", "#!/bin/sh");
    symlink(".git", host.path("work/history")).unwrap();
    for (tool, arguments) in [changes(".git/config"), changes("history/config")].concat() {
        host.call(tool, arguments).fails(422, &["--allow-git-write"]);
    }
    host.call("probe_fs_rename", json!({"from": ".git", "to": "plain"})).fails(422, &[]);
    host.call("probe_fs_rename", json!({"from": "hook", "to": ".git/hook"})).fails(422, &[]);
    assert_eq!(host.call("probe_fs_read", json!({"path": ".git/config"})).result(), "[core]");

    host.run("enable probe --allow-git-write").ok();
    host.call("probe_fs_append", json!({"path": ".git/config", "content": "!"})).result();
    assert_eq!(host.read(".git/config"), b"[core]!");
}

#[test]
fn a_subfolder_is_all_that_its_guest_sees() {
    let host = Host::with_probe("--allow-files write --subfolder out/probe");
    host.pipe("files put - top.txt", b"top").ok();
    host.call("probe_fs_write", json!({"path": "made.txt", "content": "made"})).result();
    host.call("probe_fs_read", json!({"path": "../../top.txt"})).fails(422, &[]);
    assert_eq!(host.run("files get out/probe/made.txt").ok(), "made");
    host.run("enable probe --subfolder ../up").fails(&["without `..`"]);
}

#[test]
fn writes_are_limited_however_they_are_made() {
    let host = Host::with_probe("--allow-files write --write-limit 64KiB");
    let piece = "x".repeat(1024);
    for (tool, arguments) in [
        ("probe_fs_write", json!({"path": "a", "content": piece, "times": 100})),
        ("probe_fs_append", json!({"path": "b", "content": piece.repeat(100)})),
        ("probe_fs_write", json!({"path": "c", "content": "x", "offset": 1_u64 << 40})),
        ("probe_fs_truncate", json!({"path": "a", "size": 1_u64 << 40})),
    ] {
        host.call(tool, arguments).fails(422, &["64 KiB", "--write-limit"]);
    }
    host.call("probe_fs_write", json!({"path": "a", "content": piece, "times": 32})).result();
}

#[test]
fn a_stream_stays_closed_after_a_write_that_was_refused() {
    let host = Host::with_probe("--mount . --write-limit 64KiB");
    let arguments = json!({"path": "far", "offset": 1 << 20, "pieces": ["", "x", "x"]});
    let outcomes = host.call("probe_fs_stream", arguments).result();
    assert_eq!(outcomes, json!(["written", "failed", "closed"]));
    assert_eq!(host.read("far").len(), 0);
    host.call("probe_fs_write", json!({"path": "far", "content": "", "offset": 1 << 20})).result();
}

#[test]
fn a_slash_at_the_end_of_a_path_means_what_it_does_in_posix() {
    let host = Host::with_probe("--mount .");
    host.write("file", "text");
    host.call("probe_fs_mkdir", json!({"path": "folder/"})).result();
    for (link, target) in [("link", "folder"), ("dangling", "absent"), ("slashed", "file/")] {
        symlink(target, host.path("work").join(link)).unwrap();
    }
    for (tool, arguments, code) in [
        ("rmdir", json!({"path": "link/"}), "not-directory"),
        ("remove", json!({"path": "link/"}), "not-directory"),
        ("remove", json!({"path": "file/"}), "not-directory"),
        ("rename", json!({"from": "link/", "to": "moved"}), "not-directory"),
        ("rename", json!({"from": "file", "to": "moved/"}), "not-directory"),
        ("rename", json!({"from": "folder", "to": "dangling/"}), "not-directory"),
        ("mkdir", json!({"path": "dangling/"}), "exist"),
        ("mkdir", json!({"path": "file/"}), "exist"),
        ("write", json!({"path": "new/", "content": ""}), "is-directory"),
        ("read", json!({"path": "slashed"}), "not-directory"),
    ] {
        host.call(&format!("probe_fs_{tool}"), arguments).fails(422, &[code]);
    }
    assert_eq!(host.call("probe_fs_list", json!({"path": "link/"})).result(), json!([]));
    host.call("probe_fs_rename", json!({"from": "folder/", "to": "moved/"})).result();
    host.call("probe_fs_rmdir", json!({"path": "moved/"})).result();
}

#[test]
fn a_folder_can_be_listed_while_its_files_come_and_go() {
    let host = Host::with_probe("--mount .");
    let paths: Vec<_> = (0..200).map(|index| host.write(&format!("busy/{index}"), "")).collect();
    std::thread::scope(|scope| {
        let listing = scope.spawn(|| {
            for _ in 0..20 {
                host.call("probe_fs_list", json!({"path": "busy"})).result();
            }
        });
        for path in paths.iter().cycle().take_while(|_| !listing.is_finished()) {
            std::fs::remove_file(path).unwrap();
            std::fs::write(path, "").unwrap();
        }
    });
}

#[test]
fn the_hosts_own_folders_cannot_be_mounted() {
    let host = Host::with_probe("");
    for folder in ["..", "../data", "../data/blobs"] {
        host.run(&format!("enable probe --mount {folder}:ro")).fails(&["overlaps"]);
    }
    host.run("enable probe --mount absent").fails(&["cannot mount", "absent"]);
}
