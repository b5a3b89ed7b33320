//! `tenon mcp --dir`, with no host started by hand.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;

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
    assert_ne!(write(&mut reader, "new.txt"), false);
    assert_eq!(write(&mut editor, "new.txt"), false);
    assert_eq!((host.read(".git/config"), host.read("new.txt")), (b"[core]".into(), b"x".into()));
}

#[test]
fn every_grant_in_a_projects_workspace_means_the_project() {
    let host = Host::with_probe("");
    let notes = host.write("notes.txt", "noted");
    let (mut editor, _reader) = (open(&host, "--dir ."), open(&host, "--dir . --read-only"));
    assert_mentions(text(&editor.call("files_read", json!({"path": notes}))), &["noted"]);
    let workspaces = host.run("workspace list --json").json()["workspaces"].take();
    let [project, read_only] = [1, 2].map(|index| workspaces[index]["name"].as_str().unwrap());

    host.run(&format!("enable probe --allow-files write -w {project}")).ok();
    editor.call("probe_fs_write", json!({"path": "made.txt", "content": "made"}));
    assert_eq!(host.read("made.txt"), b"made");
    host.run(&format!("files ls -w {project}")).fails(&["/work"]);
    for plugin in ["files", "probe"] {
        host.run(&format!("enable {plugin} --allow-files write -w {read_only}"))
            .fails(&["read-only"]);
    }
}

#[test]
fn an_edit_that_is_cancelled_leaves_the_old_file_or_the_new_and_nothing_else() {
    let host = Host::start();
    let mut editor = open(&host, "--dir .");
    let [old, new] =
        ["HEAD", "HEADER!"].map(|start| format!("{start}{}", "\nline".repeat(1_000_000)));
    let files = || host.path("work").read_dir().unwrap().count();
    for cancel_at in [2, 3, usize::MAX] {
        let script = host.write("script.sh", &old);
        std::fs::set_permissions(&script, Permissions::from_mode(0o750)).unwrap();
        let edit = json!({"path": "script.sh", "old_string": "HEAD", "new_string": "HEADER!"});
        let written = script.metadata().unwrap().modified().unwrap();
        let id = editor.send("tools/call", json!({"name": "files_edit", "arguments": edit}));
        wait_for("the edit to begin", || {
            files() >= cancel_at || script.metadata().unwrap().modified().unwrap() != written
        });
        editor.notify("notifications/cancelled", json!({"requestId": id}));

        host.wait_for_running_calls(0);
        wait_for("its lock and draft to go", || files() == 1);
        assert!([old.as_bytes(), new.as_bytes()].contains(&host.read("script.sh").as_slice()));
        assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }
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
