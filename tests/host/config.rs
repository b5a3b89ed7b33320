//! The config file of `tenon serve`, and what goes before it.

use std::process::Command;

use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Home, Host, Ran, Reply, assert_mentions};

fn start_with(file: impl AsRef<[u8]>, adjust: impl FnOnce(&mut Command)) -> Host {
    Host::fill_cache();
    let home = Home::new();
    home.write("etc/tenon.toml", file);
    Host::in_home(home, |serve| adjust(serve.args(["--config", "etc/tenon.toml"])))
}

fn answers_to(host: &Host, name: &str) -> bool {
    Reply::to(host.anonymous(Method::GET, "/healthz").header("host", name)).status == 200
}

#[test]
fn a_flag_goes_before_a_variable_and_a_variable_before_the_file() {
    let file =
        "\u{feff}# From Notepad\r\nhost_name = ['a.test', 'b.test']\r\nmax_payload = '1KiB'\r\n";
    let mut host = start_with(file, |_| {});
    let known =
        |host: &Host| ["a.test", "b.test", "c.test", "d.test"].map(|it| answers_to(host, it));
    assert_eq!(known(&host), [true, true, false, false]);

    let variables = [("TENON_CONFIG", "etc/tenon.toml"), ("TENON_HOST_NAME", "b.test,c.test")];
    host.restart(Signal::TERM, |serve| _ = serve.envs(variables));
    assert_eq!(known(&host), [false, true, true, false]);

    host.restart(Signal::TERM, |serve| _ = serve.envs(variables).arg("--host-name=d.test"));
    assert_eq!(known(&host), [false, false, false, true]);
    host.call("time_now", json!({"zone": "x".repeat(2000)})).fails(413, &["1 KiB"]);
}

#[test]
fn paths_start_from_the_file_and_other_commands_find_the_host_through_it() {
    let host = start_with("data = '../../data'", |serve| _ = serve.env_remove("TENON_DATA"));
    let mut tools = host.command("tools");
    Ran::of(tools.env_remove("TENON_DATA")).fails(&["no host is running"]);
    assert_mentions(Ran::of(tools.env("TENON_CONFIG", "etc/tenon.toml")).ok(), &["time_now"]);
}

#[test]
fn a_key_may_give_what_a_flag_requires() {
    let home = Home::new();
    home.write("tenon.toml", "tls_key = '~/host.key'");
    home.run("serve --tls-cert host.pem").fails(&["required", "--tls-key"]);
    let doctor = home.run("doctor --tls-cert host.pem --config tenon.toml");
    assert_mentions(&doctor.stdout, &["FAIL  TLS", "host.pem"]);
}

#[test]
fn every_flag_of_serve_is_a_key_and_a_variable() {
    let home = Home::new();
    let help = home.run("serve --help");
    let flags = help.ok().lines().filter(|line| line.len() - line.trim_start().len() <= 6);
    let flags = flags.filter_map(|line| line.split_once("--")?.1.split(' ').next());
    let flags = flags.filter(|flag| !["config", "json", "url", "on", "help"].contains(flag));
    let keys: Vec<String> = flags.map(|flag| flag.replace('-', "_")).collect();
    assert!(keys.len() > 30, "{keys:?}");
    for key in keys {
        home.write("tenon.toml", format!("{key} = 1.5"));
        home.run("serve --config tenon.toml").fails(&[&format!("tenon.toml:1: `{key}`: write")]);
        assert_mentions(&help.stdout, &[&format!("TENON_{}", key.to_uppercase())]);
    }
}

#[test]
fn a_wrong_value_is_blamed_on_the_variable_or_the_flag_that_gave_it() {
    let home = Home::new();
    let cluster = "serve --nats nats://127.0.0.1:1 --blobs s3://bucket";
    let with_database = format!("{cluster} --database other");
    for (line, variable, blamed) in [
        ("serve", "TENON_MAX_CALLS", "'wrong' for 'TENON_MAX_CALLS'"),
        ("doctor", "TENON_LOG_FORMAT", "'wrong' for 'TENON_LOG_FORMAT'"),
        ("serve", "TENON_DISCARD_UNREADABLE_SECRETS", "for 'TENON_DISCARD_UNREADABLE_SECRETS'"),
        ("edge", "TENON_EDGE_LISTEN", "'wrong' for 'TENON_EDGE_LISTEN'"),
        ("serve --max-calls wrong", "TENON_MAX_CALLS", "'wrong' for '--max-calls"),
        ("serve --max-calls=wrong", "TENON_MAX_CALLS", "'wrong' for '--max-calls"),
        (cluster, "TENON_DATABASE", "TENON_DATABASE is not a URL"),
        (with_database.as_str(), "TENON_DATABASE", "--database is not a URL"),
    ] {
        Ran::of(home.command(line).env(variable, "wrong")).fails(&[blamed]);
    }
}

#[test]
fn a_wrong_file_is_refused_with_its_line_before_anything_is_written() {
    let home = Home::new();
    for (line, saying) in [
        ("max_cals = 8", &["no key `max_cals`", "did you mean `max_calls`?"][..]),
        ("max-calls = 8", &["did you mean `max_calls`?"]),
        ("TENON_PUBLIC_URL = 'x'", &["did you mean `public_url`?"]),
        ("port = 80", &["no key `port`", "tenon help serve"]),
        ("detached = true", &["no key `detached`"]),
        ("master_key = 'hunter2'", &["only the variable TENON_MASTER_KEY"]),
        ("[network]", &["no [section]"]),
        ("max_calls = 0", &["`max_calls`", "1..="]),
        ("max_sandboxes = 'many'", &["whole number"]),
        ("drain = 30", &["`drain`", "a number and a unit"]),
        ("listen = ['1', '2']", &["one value"]),
        ("public_url = 'https://me:hunter2@a.test'", &["one host"]),
        ("public_url = ''", &["it is empty"]),
        ("trusted_keys = []", &["names no file"]),
        ("discard_unreadable_secrets = 'no'", &["true or false"]),
        ("public_url = hunter2", &["quote"]),
        ("keep_calls = '1d'", &["duplicate"]),
    ] {
        home.write("tenon.toml", format!("keep_calls = '2d'\n\n{line}\n"));
        let refused = home.run("serve --config tenon.toml");
        refused.fails(&[&["tenon.toml:3"], saying].concat());
        assert!(!refused.stderr.contains("hunter2"), "{}", refused.stderr);
    }
    home.run("serve --config absent.toml").fails(&["absent.toml"]);
    assert!(!home.path("data").exists());
}
