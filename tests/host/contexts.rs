//! `login`, contexts and completions, from a machine that has no data folder.

use std::os::unix::fs::PermissionsExt;

use crate::harness::{Home, Host, PASSWORD, Ran, assert_mentions};

fn run(home: &Home, line: &str, input: &str) -> Ran {
    Ran::fed(home.command(line).env_remove("TENON_DATA"), input.as_bytes())
}

#[test]
fn each_context_keeps_its_host_its_token_and_its_workspace() {
    let (one, two, laptop) = (Host::start(), Host::start(), Home::new());
    one.run("workspace create team").ok();
    one.new_user("ada", "--role member -w team");
    let login = format!("login {}/console/sign-in --user ada --name One", one.url);
    run(&laptop, &login, "not her password").fails(&["wrong"]);
    assert_mentions(run(&laptop, &login, PASSWORD).ok(), &["as ada", "context one", "team"]);
    let token = two.new_token("--role viewer");
    run(&laptop, &format!("login {} --name two", two.url), &format!("{token}\r\n")).ok();

    let who = |flags: &str| run(&laptop, &format!("whoami {flags}"), "").ok().to_owned();
    assert_mentions(&who(""), &["viewer in default"]);
    assert_mentions(&who("--on ONE"), &["ada"]);
    assert_mentions(&who(&format!("--url {}", one.url)), &["ada"]);
    run(&laptop, "context use one", "").ok();
    run(&laptop, "tools", "").ok();
    let listed = run(&laptop, "context list", "");
    assert_mentions(listed.ok(), &["* one", "  two", "  local"]);
    assert!(!run(&laptop, "context list --json", "").ok().contains(&token));
    run(&laptop, "context use three", "").fails(&["no context `three`", "`one`, `two`, `local`"]);

    assert_mentions(run(&laptop, "logout", "").ok(), &["Signed out of one"]);
    assert_mentions(one.run("audit").ok(), &["user.sign-out"]);
    run(&laptop, "whoami", "").fails(&["no host is running"]);
}

#[test]
fn a_kept_token_is_private_and_goes_to_no_other_host() {
    let (host, other, laptop) = (Host::start(), Host::start(), Home::new());
    let token = host.new_token("--role member");
    run(&laptop, &format!("login {}", host.url), &token).ok();
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let file = laptop.path(&format!("{folder}/tenon/contexts.toml"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);

    run(&laptop, &format!("whoami --url {}", other.url), "").fails(&["there is no token"]);
    let local = format!("whoami --data {}", other.path("data").display());
    assert_mentions(run(&laptop, &local, "").ok(), &["administrator"]);
    assert!(!run(&laptop, "mcp --print-config", "").ok().contains(&token));

    let id = host.run("token list --json").json()["tokens"][0]["id"].take();
    host.run(&format!("token revoke {}", id.as_str().unwrap())).ok();
    run(&laptop, "tools", "").fails(&["revoked", "tenon login"]);
}

#[test]
fn bash_completes_commands_with_the_script() {
    let home = Home::new();
    let script = home.write("tenon.bash", home.run("completions bash").ok());
    let ask = r#"source "$0"; COMP_WORDS=(tenon plugin ins); COMP_CWORD=2; _tenon tenon ins plugin; echo "${COMPREPLY[*]}""#;
    let ran = Ran::of(std::process::Command::new("bash").args(["-c", ask]).arg(script));
    assert_eq!(ran.ok(), "install inspect\n");
}

#[test]
fn a_second_person_gets_a_context_of_their_own_and_a_flag_beats_a_variable() {
    let (host, other, laptop) = (Host::start(), Host::start(), Home::new());
    host.new_user("ada", "--role member");
    run(&laptop, &format!("login {} --name staging", host.url), &host.token).ok();
    run(&laptop, &format!("login {} --user ada", host.url), PASSWORD).ok();
    assert_mentions(run(&laptop, "whoami --on staging", "").ok(), &["administrator"]);

    let mut elsewhere = laptop.command(&format!("whoami --url {}", other.url));
    elsewhere.env_remove("TENON_DATA").env("TENON_CONTEXT", "staging");
    Ran::of(&mut elsewhere).fails(&["there is no token"]);
    run(&laptop, &format!("tools --on staging --url {}", other.url), "").fails(&["only one"]);
}

#[test]
fn a_damaged_file_of_contexts_stops_only_what_needs_it() {
    let host = Host::start();
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    host.write(&format!("../{folder}/tenon/contexts.toml"), "current = [");
    host.run("tools").ok();
    run(&host, "tools", "").fails(&["contexts.toml", "--on local"]);
}
