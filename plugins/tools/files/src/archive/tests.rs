use std::io::{Cursor, Write};

use serde_json::{Value, json};
use tenon_plugin::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::unzip::{Unpacked, Unzip};
use super::zip::{Packed, Zip};
use crate::MIB;
use crate::project::{Project, arguments};

fn pack(project: &Project, request: Value) -> Result<Packed> {
    arguments::<Zip>(request).run(project, |_, _| {})
}

fn unpack(project: &Project, request: Value) -> Result<Unpacked> {
    arguments::<Unzip>(request).run(project, |_, _| {})
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_refused(archive: &[u8], cause: &str) {
    let project = Project::with(&[("a.zip", archive)]);
    let error = format!("{:#}", unpack(&project, json!({"path": "a.zip"})).unwrap_err());
    assert!(error.contains(cause), "{error}");
    assert!(!project.has("a"));
}

#[test]
fn what_is_packed_unpacks_the_same() {
    let project =
        Project::with(&[(".gitignore", "*.log"), ("site/é/a.txt", "one"), ("site/b.log", "two")]);
    let packed =
        pack(&project, json!({"paths": ["site", "site/é"], "base": "site", "to": "s.zip"}));
    assert_eq!(packed.map(|packed| (packed.files, packed.left_out)).unwrap(), (1, 1));
    assert_eq!(unpack(&project, json!({"path": "s.zip"})).unwrap().files, 1);
    assert_eq!(project.bytes("s/é/a.txt"), b"one");
}

#[test]
fn an_archive_is_replaced_only_when_asked_and_never_holds_itself() {
    let project = Project::with(&[("a", "one"), ("all.zip", "old")]);
    assert!(pack(&project, json!({"paths": ["."], "to": "all.zip"})).is_err());
    let packed = pack(&project, json!({"paths": ["."], "to": "all.zip", "overwrite": true}));
    assert_eq!(packed.unwrap().files, 1);
}

#[test]
fn one_existing_file_stops_all_unless_overwrite_is_set() {
    let zip = archive(&[("new", b"1"), ("old", b"2")]);
    let project = Project::with(&[("a.zip", zip), ("a/old", b"kept".to_vec())]);
    assert!(unpack(&project, json!({"path": "a.zip"})).is_err() && !project.has("a/new"));
    unpack(&project, json!({"path": "a.zip", "overwrite": true})).unwrap();
    assert_eq!(project.bytes("a/old"), b"2");
}

#[test]
fn a_name_that_leads_out_refuses_the_whole_archive() {
    for name in ["../x", "b/../../x", "..\\x", "/x", "C:\\x", "."] {
        assert_refused(&archive(&[("fine", b""), (name, b"")]), "leads out of the folder");
    }
}

#[test]
fn entries_that_clash_are_refused() {
    assert_refused(&archive(&[("b", b""), ("./b", b"")]), "two of its entries lead to `a/b`");
    assert_refused(&archive(&[("b", b""), ("b/c", b"")]), "both as a file and as a folder");
}

#[test]
fn a_link_is_skipped_and_named() {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.add_symlink("link", "..", SimpleFileOptions::default()).unwrap();
    let project = Project::with(&[("a.zip", writer.finish().unwrap().into_inner())]);
    assert_eq!(unpack(&project, json!({"path": "a.zip"})).unwrap().skipped, ["a/link"]);
}

#[test]
fn a_bomb_is_refused_whatever_size_it_states() {
    let stating = |size: usize| {
        let mut zip = archive(&[("zeros", &[0; 100_000])]);
        let directory = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        for field in [22, directory + 24] {
            zip[field..field + 4].copy_from_slice(&(size as u32).to_le_bytes());
        }
        zip
    };
    assert_refused(&stating(600 * MIB), "at most 512 MiB");
    assert_refused(&stating(100 * MIB), "expands more than 200 times");
    assert_refused(&stating(10), "`zeros` is damaged");
}

#[test]
fn a_damaged_archive_unpacks_correctly_or_not_at_all() {
    let whole = archive(&[("one", b"first file"), ("two", b"second file")]);
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let mut damaged = whole.clone();
        damaged[random.usize(..whole.len())] = random.u8(..);
        damaged.truncate(random.usize(..whole.len() * 4));
        let project = Project::with(&[("a.zip", damaged)]);
        match unpack(&project, json!({"path": "a.zip"})) {
            Ok(_) => assert!(!project.has("a/two") || project.bytes("a/two") == b"second file"),
            Err(_) => assert!(!project.has("a")),
        }
    }
}
