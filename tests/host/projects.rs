//! A plugin's source folder, as far as that needs no toolchain. tests/interop/authoring has the rest.

use serde_json::json;

use crate::harness::{Home, Host, answering};

#[test]
fn a_new_project_replaces_nothing_and_has_its_name_throughout() {
    let home = Home::new();
    for (language, source) in
        [("Rust", "src/lib.rs"), ("python", "plugin.py"), ("typescript", "plugin.ts")]
    {
        let name = format!("in-{}", language.to_lowercase());
        home.run(&format!("plugin new {name} --lang {language}")).ok();
        let text = |path: &str| String::from_utf8(home.read(&format!("{name}/{path}"))).unwrap();
        assert!(
            text("plugin.toml").contains(&format!("name = \"{name}\""))
                && text(source).contains("greet")
        );
        assert!(text(".gitignore").contains(".tenon") && !text("README.md").contains("{{"));
    }
    home.write("in-rust/src/lib.rs", "mine");
    home.run("plugin new in-rust --lang rust").fails(&["there already"]);
    assert_eq!(home.read("in-rust/src/lib.rs"), b"mine");
    home.run("plugin new My_Tool --lang rust").fails(&["my-tool"]);
}

#[test]
fn what_is_wrong_with_a_project_is_said_before_any_toolchain_runs() {
    let home = Home::new();
    home.run("plugin build").fails(&["no plugin.toml", "tenon plugin new"]);
    home.run("plugin new hi --lang rust").ok();
    let case = "[[case]]\r\nname = 'a'\r\ntool = 'greet'\r\n";
    for (cases, saying) in [
        (
            format!("\u{feff}{case}reslt = 1"),
            "tests.toml:4: there is no key `reslt` here\nhint: did you mean `result`?",
        ),
        (format!("{case}result = 1\nerror = 'b'"), "tests.toml:1: a case has one of"),
        (format!("{case}{case}"), "tests.toml:4: an earlier case"),
        (String::new(), "no case to run"),
    ] {
        home.write("hi/tests.toml", cases);
        home.run("plugin test hi").fails(&[saying]);
    }
    home.write("hi/plugin.toml", "name = 'hi'\nversion = '1.0.0'\ncapabilities.network = {hosts = ['${config.site}'], reason = ''}");
    home.run("plugin build hi/src").fails(&["has no [config.site]"]);
}

#[test]
fn a_manifests_host_may_come_from_a_setting_and_is_granted_like_any_other() {
    let host = Host::start();
    let manifest = r#"(@custom "tenon:manifest" "name='wiki'\nversion='1.0.0'\nconfig.site={}\n"
        "capabilities.network={hosts=['${config.site}'],reason='to read'}")"#;
    host.install("wiki", &answering(1, manifest)).ok();
    let admin = host.new_token("--role admin");
    let enable = |flags: &str| host.run_as(&admin, &format!("enable wiki --json {flags}"));
    assert_eq!(
        enable("--config site=https://wiki.example.com/api --yes").json()["grant"]["hosts"],
        json!(["wiki.example.com:443"])
    );
    let moved = enable("--config site=other.example.com").json();
    assert_eq!(
        (&moved["grant"]["hosts"], &moved["requests"][0]["grant"]["hosts"]),
        (&json!(["wiki.example.com:443"]), &json!(["other.example.com"]))
    );
    enable("--config site=http://127.0.0.1:1 --yes").fails(&["host administrator"]);
}

#[test]
fn a_trap_has_a_backtrace_for_those_who_ask() {
    let host = Host::with_probe("");
    let logs = host.call("probe_panic", json!({})).body["logs"].take();
    let backtrace = logs.as_array().unwrap().last().unwrap();
    assert!(
        backtrace["level"] == "backtrace"
            && backtrace["message"].as_str().unwrap().contains("probe::limits::"),
        "{logs}"
    );
    assert!(!host.run("call probe_panic").stderr.contains("[backtrace]"));
    assert!(host.run("call probe_panic --full").stderr.contains("[backtrace]"));
}
