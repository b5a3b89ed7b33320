use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::thread;

use serde_json::{Value, json};

use super::{names_in_project, with_project};

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({"path": path, "old_string": old, "new_string": new})
}

#[test]
fn a_file_is_written_found_read_moved_and_deleted() {
    let host = with_project("files", "");
    let call = |tool, arguments| host.call(tool, arguments).result();

    call("files_write", json!({"path": "src/a.txt", "content": "one\ntwo\nthree\n"}));
    assert_eq!(call("files_list", json!({"path": "src"}))["entries"][0]["size"], 14);
    let page = call("files_read", json!({"path": "/workspace/src/a.txt", "offset": 2, "limit": 1}));
    assert_eq!((&page["content"], &page["next"]), (&json!("two\n"), &json!({"offset": 3})));
    call("files_move", json!({"from": "src", "to": "old/src"}));
    assert_eq!(host.read("old/src/a.txt"), b"one\ntwo\nthree\n");
    assert_eq!(call("files_delete", json!({"path": "old", "recursive": true}))["deleted"], 3);
    assert_eq!(names_in_project(&host), [""; 0]);
}

#[test]
fn every_encoding_is_read_searched_and_kept() {
    let host = with_project("files", "");
    let encoders: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|character| character as u8).collect(),
    ];
    for encode in encoders {
        host.write("a.txt", encode("thé\r\ncafé\r\n"));
        let page = host.call("files_read", json!({"path": "a.txt"})).result();
        assert_eq!(page["content"], "thé\r\ncafé\r\n");
        let found = host.call("files_grep", json!({"pattern": "^café$"})).result();
        assert_eq!(found["matches"], json!([{"path": "a.txt", "line": 2, "text": "café"}]));
        host.call("files_edit", edit("a.txt", "thé\n", "maté\neau\n")).result();
        assert_eq!(host.read("a.txt"), encode("maté\r\neau\r\ncafé\r\n"));
    }
}

#[test]
fn searches_pass_over_what_is_ignored_hidden_or_linked() {
    let host = with_project("files", "");
    host.write(".gitignore", "target/\n");
    for path in [".env", ".git/config", "src/a.rs", "target/b.rs"] {
        host.write(path, "needle");
    }
    symlink(".", host.path("work/loop")).unwrap();

    let found = host.call("files_grep", json!({"pattern": "needle"})).result();
    assert_eq!(found["matches"], json!([{"path": "src/a.rs", "line": 1, "text": "needle"}]));
    let glob = |all| host.call("files_glob", json!({"pattern": "*.rs", "include_ignored": all}));
    assert_eq!(glob(false).result()["paths"], json!(["src/a.rs"]));
    assert_eq!(glob(true).result()["paths"], json!(["src/a.rs", "target/b.rs"]));
}

/// macOS refuses to create such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_hides_no_other() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let host = with_project("files", "");
    fs::write(host.write("a", "").with_file_name(OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    let found = host.call("files_glob", json!({"pattern": "*"})).result();
    assert_eq!(found["paths"], json!(["a"]));
    assert_eq!(found["notes"], json!(["Skipped: a name in `.` is not UTF-8."]));
}

#[test]
fn an_edited_script_keeps_its_mode_and_its_link() {
    let host = with_project("files", "");
    let script = host.write("run.sh", "echo before");
    fs::set_permissions(&script, Permissions::from_mode(0o750)).unwrap();
    symlink("run.sh", host.path("work/link")).unwrap();

    host.call("files_edit", edit("link", "before", "now")).result();

    assert_eq!(host.read("run.sh"), b"echo now");
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn edits_that_are_sent_at_once_all_stay() {
    let host = &with_project("files", "");
    host.write("a.txt", "abcdefghijkl");
    thread::scope(|scope| {
        for letter in ('a'..='l').map(String::from) {
            let arguments = edit("a.txt", &letter, &letter.to_uppercase());
            scope.spawn(move || host.call("files_edit", arguments).result());
        }
    });
    assert_eq!(host.read("a.txt"), b"ABCDEFGHIJKL");
    assert_eq!(names_in_project(host), ["a.txt"]);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_a_whole_file() {
    let host = with_project("files", "--write-limit 1MiB");
    host.write("a.txt", "kept");
    let write =
        |content: &str| host.call("files_write", json!({"path": "a.txt", "content": content}));

    write(&"x".repeat(2_000_000)).fails(422, &["as much as it may", "--write-limit"]);
    assert_eq!(host.read("a.txt"), b"kept");

    // Room for the draft, and not for its copy.
    let content = "x".repeat(700_000);
    write(&content).result();
    assert!(host.read("a.txt") == content.as_bytes());
    assert_eq!(names_in_project(&host), ["a.txt"]);
}

#[test]
fn a_refusal_says_why_and_leaves_nothing_behind() {
    let host = with_project("files", "");
    for path in ["a.txt", "vendor/.git/HEAD", "vendor/z.txt", "private/.env"] {
        host.write(path, "kept");
    }
    let delete = |path| host.call("files_delete", json!({"path": path, "recursive": true}));

    host.call("files_read", json!({"path": "../a.txt"})).fails(400, &["outside the workspace"]);
    host.call("files_read", json!({"path": "A.md"})).fails(422, &["did you mean `a.txt`"]);
    host.call("files_write", json!({"path": "new/.env", "content": ""}))
        .fails(422, &["--allow-dotenv"]);
    host.call("files_move", json!({"from": "a.txt", "to": "new/.env"}))
        .fails(422, &["nothing was moved"]);
    delete("vendor").fails(422, &["--allow-git-write"]);
    delete("private").fails(422, &["files that are hidden"]);

    assert_eq!(host.read("vendor/z.txt"), b"kept");
    assert_eq!(names_in_project(&host), ["a.txt", "private", "vendor"]);
}
