use serde_json::json;

use super::{names_in_project, with_project};
use crate::harness::Host;

/// Makes `a.zip` of two files, and then gives the second a `name` that `files_zip` never would.
fn archive_with_entry(name: &[u8; 6]) -> Host {
    let host = with_project("files", "");
    host.write("in/fine", "fine");
    host.write("in/zzzzzz", "other");
    host.call("files_zip", json!({"paths": ["in"], "base": "in", "to": "a.zip"})).result();
    let mut archive = host.read("a.zip");
    while let Some(start) = archive.windows(6).position(|bytes| bytes == b"zzzzzz") {
        archive[start..start + 6].copy_from_slice(name);
    }
    host.write("a.zip", archive);
    host
}

#[test]
fn a_project_is_packed_without_its_secrets_and_unpacks_the_same() {
    let host = with_project("files", "");
    let large: Vec<u8> = (0..300_000_u32).flat_map(u32::to_le_bytes).collect();
    host.write("data/größe.bin", &large);
    host.write(".env", "KEY=1");

    host.call("files_zip", json!({"paths": ["."], "to": "all.zip"})).result();
    let unpacked = host.call("files_unzip", json!({"path": "all.zip"})).result();

    assert_eq!(unpacked, json!({"path": "all", "files": 1, "skipped": []}));
    assert!(host.read("all/data/größe.bin") == large);
}

#[test]
fn an_entry_that_leads_out_refuses_the_whole_archive() {
    let host = archive_with_entry(b"../out");
    host.call("files_unzip", json!({"path": "a.zip"})).fails(422, &["`../out` leads out"]);
    assert_eq!(names_in_project(&host), ["a.zip", "in"]);
}

#[test]
fn a_protected_entry_is_skipped_and_named() {
    let host = archive_with_entry(b".git/x");
    let unpacked = host.call("files_unzip", json!({"path": "a.zip"})).result();
    assert_eq!(unpacked, json!({"path": "a", "files": 1, "skipped": ["a/.git/x"]}));
}

#[test]
fn unpacking_into_a_read_only_folder_fails() {
    let host = archive_with_entry(b"second");
    host.run("enable files --reset --mount .:ro").ok();
    host.call("files_unzip", json!({"path": "a.zip"})).fails(422, &["--allow-files write"]);
}
