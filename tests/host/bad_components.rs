//! Files that cannot be installed are refused with their cause, and change nothing.

use serde_json::json;

use crate::harness::{Host, answering, fixture, from_text};

/// `get` returns 7, and `reach` calls an import that no host has.
const NEEDY: &str = r#"(component
    (import "acme:gpu/kernels@1.0.0" (instance $gpu (export "launch" (func))))
    (core func $launch (canon lower (func $gpu "launch")))
    (core module $m
        (import "gpu" "launch" (func $launch))
        (func (export "get") (result i32) i32.const 7)
        (func (export "reach") call $launch))
    (core instance $i (instantiate $m (with "gpu" (instance (export "launch" (func $launch))))))
    (func (export "get") (result u32) (canon lift (core func $i "get")))
    (func (export "reach") (canon lift (core func $i "reach"))))"#;

#[test]
fn a_bad_file_names_its_cause_and_leaves_the_old_version_running() {
    let host = Host::start();
    host.install("one", &answering(1, "")).ok();
    host.run("enable one").ok();
    let state =
        || (host.get("/v1/plugins/one").body, host.path("data/blobs").read_dir().unwrap().count());
    let before = state();

    let whole = std::fs::read(fixture("word-count")).unwrap();
    let ill_typed = "(component (core module (func (result i32))))";
    let bad_manifest = r#"(@custom "tenon:manifest" "name = 'one'\nversoin = '1.0.0'")"#;
    for (bytes, saying) in [
        (whole[..whole.len() / 2].to_vec(), ["truncated", "hint: build or copy it again"]),
        (Vec::new(), ["empty", "hint:"]),
        (b"<html>404</html>".to_vec(), ["not a WebAssembly file", "hint:"]),
        (from_text("(module)"), ["core WebAssembly module", "wasm32-wasip2"]),
        (from_text(ill_typed), ["not valid", "type mismatch"]),
        (from_text(NEEDY), ["acme:gpu/kernels@1.0.0", "--allow-missing-imports"]),
        (answering(2, bad_manifest), ["line 2", "versoin"]),
    ] {
        host.install("one", &bytes).fails(&saying);
        host.run("run one.wasm").fails(&saying);
    }
    assert_eq!(state(), before);
    assert_eq!(host.call("one_get", json!({})).result(), 1);
    host.run("plugin install absent.wasm").fails(&["no file absent.wasm"]);
}

#[test]
fn with_missing_imports_allowed_only_the_calls_that_reach_one_fail() {
    let host = Host::start();
    host.write("needy.wasm", from_text(NEEDY));
    assert!(
        host.run("plugin install needy.wasm --allow-missing-imports")
            .stderr
            .contains("lacks the import")
    );
    host.run("enable needy").ok();
    host.call("needy_reach", json!({})).fails(422, &["trap", "acme:gpu/kernels"]);
    assert_eq!(host.call("needy_get", json!({})).result(), 7);
}

#[test]
fn a_stranger_cannot_take_a_built_ins_name_by_accident() {
    let host = Host::start();
    host.install("files", &answering(1, "")).fails(&["built-in", "--name"]);
    host.run("plugin install files.wasm --name my_files").fails(&["not a valid plugin name"]);
    host.run("plugin remove files").fails(&["built in", "tenon disable files"]);
    assert!(host.tool_names().contains(&"files_read".into()));
}

#[test]
fn a_component_past_the_size_limit_is_refused() {
    let host = Host::with(|serve| _ = serve.args(["--max-component", "64KiB"]));
    host.install("large", &vec![0; 20 << 20]).fails(&["at most 64 KiB", "--max-component"]);
}

#[test]
fn a_manifest_cannot_drive_the_terminal() {
    let host = Host::start();
    let manifest = r#"(@custom "tenon:manifest" "name='loud'\nversion='1.0.0'\ndescription=\"a\\u001b[2Jb\"")"#;
    host.install("loud", &answering(1, manifest)).ok();
    for line in ["plugin list", "plugin inspect loud"] {
        assert!(host.run(line).ok().contains("a\u{fffd}[2Jb"));
    }
}
