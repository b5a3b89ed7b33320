//! `tenon mcp --dir`, with no host started by hand.

use std::fs::File;

use serde_json::{Value, json};

use crate::harness::{Editor, Home, Host, assert_mentions, wait_for};

/// Its hosts stop by themselves soon after the last editor.
fn open(home: &Home, flags: &str) -> Editor {
    Host::fill_cache();
    Editor::open(home.command(&format!("mcp {flags}")).env("TENON_EXIT_WHEN_IDLE", "2s"))
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

fn wait_for_the_host_to_leave(home: &Home) {
    wait_for("the idle host to stop", || {
        File::open(home.path("data/lock")).unwrap().try_lock_shared().is_ok()
    });
}

#[test]
fn two_editors_see_only_their_own_projects_and_either_may_quit_first() {
    let home = Home::new();
    home.write("a/app/notes.txt", "first project");
    home.write("b/app/notes.txt", "second project");
    let read = |editor: &mut Editor, path: &str| editor.call("files_read", json!({"path": path}));

    let (mut first, mut second) = (open(&home, "--dir a/app"), open(&home, "--dir b/app"));
    assert_mentions(text(&read(&mut first, "notes.txt")), &["first project"]);
    assert_eq!(read(&mut first, "../../b/app/notes.txt")["isError"], true);
    assert_eq!(first.quit(), Some(0));
    assert_mentions(text(&read(&mut second, "notes.txt")), &["second project"]);
    assert_eq!(second.quit(), Some(0));
    wait_for_the_host_to_leave(&home);

    assert_mentions(text(&read(&mut open(&home, "--dir a/app/"), "notes.txt")), &["first project"]);
    wait_for_the_host_to_leave(&home);
}

#[test]
fn editors_that_open_at_once_share_one_host() {
    let home = Home::new();
    let editors = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| open(&home, "--dir ."))).map(|it| it.join().unwrap())
    });
    assert_eq!(home.run("workspace list --json").json()["workspaces"].as_array().unwrap().len(), 2);
    assert_eq!(editors.map(Editor::quit), [Some(0); 4]);
    wait_for_the_host_to_leave(&home);
}

#[test]
fn a_project_keeps_its_secrets_and_its_history() {
    let host = Host::start();
    host.write(".env", "KEY=secret");
    host.write(".git/config", "[core]");
    let (mut editor, mut reader) = (open(&host, "--dir ."), open(&host, "--dir . --read-only"));

    assert_mentions(
        text(&editor.call("files_read", json!({"path": ".env"}))),
        &["--allow-dotenv -w work-"],
    );
    assert!(!editor.call("files_grep", json!({"pattern": "secre."})).to_string().contains("KEY"));
    let write = |editor: &mut Editor, path: &str| {
        editor.call("files_write", json!({"path": path, "content": "x"}))["isError"].take()
    };
    assert_eq!(write(&mut editor, ".git/config"), true);
    assert_eq!(write(&mut reader, "new.txt"), true);
    assert_eq!(write(&mut editor, "new.txt"), false);
    assert_eq!((host.read(".git/config"), host.read("new.txt")), (b"[core]".into(), b"x".into()));
}

#[test]
fn a_folder_that_holds_the_hosts_data_is_refused() {
    let host = Host::start();
    host.run("mcp --dir ..").fails(&["overlaps", "data folder"]);
    host.run("mcp --dir absent").fails(&["cannot serve absent"]);
}

#[test]
fn the_printed_entry_names_the_project_by_its_whole_path() {
    let home = Home::new();
    let entry = home.run("mcp --dir . --read-only --print-config").json();
    assert_eq!(
        entry["mcpServers"]["tenon"]["args"],
        json!(["mcp", "--dir", home.path("work"), "--read-only"])
    );
    assert!(!home.path("data").exists());
}
