//! Signed plugins: `sign`, the pin, and trusted keys.

use rustix::process::Signal;
use serde_json::json;
use tenon_registry::SigningKey;

use crate::harness::{Home, Host, Ran, assert_mentions, signed, versioned};

fn key(home: &Home, name: &str) -> (SigningKey, String) {
    let key = SigningKey::generate().unwrap();
    home.write(name, key.public().to_pem());
    let fingerprint = key.public().fingerprint().to_string();
    (key, fingerprint)
}

#[test]
fn sign_makes_a_key_once_and_names_what_is_wrong_with_one() {
    let home = Home::new();
    home.write("app.wasm", versioned("app", "1.0.0"));
    let sign = |flags: &str, password: &str| {
        let mut command = home.command(&format!("plugin sign app.wasm {flags}"));
        Ran::of(command.env("COSIGN_PASSWORD", password))
    };
    sign("", "").fails(&["cosign.key", "--new-key"]);
    let made = sign("--new-key --json", "sesame").json();
    assert_eq!(home.run("plugin inspect app.wasm --json").json()["signer"], made["signer"]);

    let before = home.read("app.wasm");
    sign("", "sesame").ok();
    sign("--new-key", "sesame").fails(&["exists, and is not replaced"]);
    sign("", "wrong").fails(&["the password does not open this key"]);
    sign("--key ../.config/tenon/cosign.pub", "").fails(&["this is a public key"]);
    sign("--key app.wasm", "").fails(&["app.wasm"]);
    assert_eq!(home.read("app.wasm"), before);

    home.write("made.sig", format!("\u{feff}{}\r\n", made["signature"].as_str().unwrap()));
    let attach = "--signature made.sig --key ../.config/tenon/cosign.pub";
    sign(attach, "").ok();
    assert_eq!(home.read("app.wasm"), before);
    home.write("app.wasm", versioned("app", "1.0.1"));
    sign(attach, "").fails(&["did not make this signature for this file"]);
}

#[test]
fn an_upgrade_from_another_signer_is_refused_until_an_operator_names_it() {
    let mut host = Host::start();
    let ((ada, adas), (eve, eves)) = (key(&host, "ada.pub"), key(&host, "eve.pub"));
    assert_mentions(host.install("app", &signed(&versioned("app", "1.0.0"), &ada)).ok(), &[&adas]);
    host.run("enable app").ok();
    host.restart(Signal::KILL, |_| {});

    let (next, compiled) = (versioned("app", "1.1.0"), host.metric("compilations_total"));
    host.install("app", &next).fails(&["not signed", &adas, "--signer none"]);
    let mut tampered = signed(&next, &ada);
    let digit = tampered.windows(5).position(|it| it == b"1.1.0").unwrap();
    tampered[digit] = b'9';
    host.install("app", &tampered).fails(&["app.wasm", "does not match its signature"]);
    host.install("app", &signed(&next, &eve)).fails(&[&eves, &adas]);
    host.run("plugin install app.wasm --canary 10%").fails(&[&adas]);
    host.run("plugin install app.wasm --signer ada.pub").fails(&["has to be signed by", &adas]);
    host.write("tenon.toml", "[plugins.app]\nsource = 'app.wasm'");
    host.run("apply").fails(&["tenon.toml:1", &adas]);
    assert_eq!(host.metric("compilations_total"), compiled);
    assert_eq!(host.call("app_get", json!({})).result(), 100);

    host.run("plugin install app.wasm --signer eve.pub --canary 10%").ok();
    host.run("plugin rollback app").ok();
    host.run("plugin install app.wasm").fails(&[&adas]);

    let moved = host.run("plugin install app.wasm --signer eve.pub");
    assert_mentions(moved.ok(), &[&format!("+ signer: {eves}"), &format!("- signer: {adas}")]);
    // The old key may be the one that was stolen.
    assert_mentions(&host.run("plugin rollback app").stderr, &["still has to be", &eves]);
    host.install("app", &signed(&versioned("app", "1.2.0"), &ada)).fails(&[&eves]);
    host.write("tenon.toml", "[plugins.app]\nsource = 'app.wasm'\nsigner = 'ada.pub'");
    host.run("apply").ok();
    assert_eq!(host.call("app_get", json!({})).result(), 120);

    host.write("tenon.toml", host.run("export").ok());
    assert_mentions(host.run("apply").ok(), &["No changes"]);
}

#[test]
fn a_host_with_trusted_keys_runs_only_what_they_signed() {
    let mut host = Host::start();
    let ((ada, _), (bob, _), (eve, eves)) = (key(&host, "a"), key(&host, "b"), key(&host, "e"));
    for (name, key) in [("good", &bob), ("bad", &eve)] {
        host.install(name, &signed(&versioned(name, "1.0.0"), key)).ok();
        host.run(&format!("enable {name}")).ok();
    }
    let both = format!("\u{feff}# Ada\n{}\n{}", ada.public().to_pem(), bob.public().to_pem());
    host.write("trusted.pem", both.replace('\n', "\r\n"));
    host.restart(Signal::TERM, |serve| _ = serve.args(["--trusted-keys", "trusted.pem"]));

    assert_eq!(host.call("good_get", json!({})).result(), 100);
    host.call("time_now", json!({})).result();
    host.run("enable fetch").ok();
    assert!(!host.tool_names().contains(&"bad_get".into()));
    assert_mentions(&host.run("plugin list").stderr, &["bad cannot be loaded", &eves]);
    host.run("plugin install bad.wasm --signer e").fails(&["a trusted key"]);
    host.install("new", &versioned("new", "1.0.0")).fails(&["not signed", "a trusted key"]);
    host.run("run new.wasm --trusted-keys trusted.pem").fails(&["a trusted key"]);
    host.install("new", &signed(&versioned("new", "1.0.0"), &ada)).ok();

    host.run_with("run new.wasm --trusted-keys", &[""]).fails(&["is empty"]);
    host.write("trusted.pem", format!("# {}{}", ada.public().to_pem(), bob.public().to_pem()));
    host.run("run new.wasm --trusted-keys trusted.pem").fails(&["a trusted key"]);
    host.write("trusted.pem", "");
    host.run("run new.wasm --trusted-keys trusted.pem").fails(&["trusted.pem", "not a key"]);
}
