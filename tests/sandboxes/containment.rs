//! What a local sandbox can see, reach and use up.

use reqwest::Method;
use serde_json::json;

use super::{exec, lease, printed, processes_of, sh, sleeper, workstation};
use crate::harness::{Upstream, assert_mentions, response, wait_for};

#[test]
fn a_sandbox_sees_neither_the_data_folder_nor_the_hosts_processes() {
    let Some(host) = workstation("") else { return };
    let data = host.path("data");
    assert_eq!(
        printed(&host, &format!("ls {} /etc/shadow 2>/dev/null | wc -l", data.display())),
        "0"
    );
    assert_eq!(
        printed(
            &host,
            "for at in /usr /bin /; do touch $at/x 2>/dev/null && echo $at; done; id -un"
        ),
        "user"
    );
    assert!(!printed(&host, "env").contains("TENON"));
    assert_eq!(
        printed(&host, "kill -9 1; kill -STOP 1; cat /proc/1/environ 2>/dev/null; echo alive"),
        "alive"
    );

    host.run("enable bubblewrap --allow-files read").ok();
    assert_mentions(&sh(&host, "touch a").text, &["Read-only"]);
    let grant = host.run("grants --json").json();
    let start = grant["plugins"][0]["grant"]["commands"]["start"].as_str().unwrap();
    let shown = format!("--ro-bind {0} {0} --remount-ro / ", data.display());
    let wider = format!("start={}", start.replace("--remount-ro / ", &shown));
    host.run_with("enable bubblewrap --allow-command", &[&wider]).ok();
    sh(&host, "true").fails(422, &["would see the host's own"]);
}

#[test]
fn a_sandboxs_only_way_out_is_the_proxy_under_its_grant() {
    let (Some(host), server) = (workstation(""), Upstream::start(|_| response(200, &[], "hello")))
    else {
        return;
    };
    let address = server.url("").replace("http://", "");
    let ask = |at: &str, request: &str| {
        let connect = format!("at={at}; exec 3<>/dev/tcp/${{at/://}}");
        sh(&host, &format!("{connect} && printf '{request}' >&3 && head -n 1 <&3")).text
    };
    let (proxy, plain) =
        ("${http_proxy#http://}", format!(r"GET http://{address}/ HTTP/1.0\r\n\r\n"));
    let tunnel = format!(r"CONNECT {address} HTTP/1.1\r\n\r\n");
    assert_mentions(&ask(&address, &plain), &["refused"]);
    let remedy = format!("tenon enable bubblewrap --allow-host {address}");
    assert_mentions(&ask(proxy, &plain), &["403", &remedy]);
    assert_mentions(&ask(proxy, &tunnel), &["403", &remedy]);
    assert_eq!(server.connections(), 0);

    printed(&host, "touch ~/same");
    host.run(&format!("enable bubblewrap --allow-host {address}")).ok();
    assert_mentions(&ask(proxy, &plain), &["200"]);
    assert_mentions(&ask(proxy, &tunnel), &["200"]);
    assert_eq!(host.entries("logs").pop().unwrap()["hosts"], json!([address]));
    printed(&host, "test -e ~/same");
}

#[test]
fn what_runs_away_is_stopped_with_its_cause_and_touches_no_other_lease() {
    let limits =
        "--config processes=40 --config memory=64MiB --config file_size=8MiB --config disk=24MiB";
    let (Some(host), child, other) = (workstation(limits), sleeper(), sleeper()) else { return };
    exec(&host, &lease(&host, json!({"name": "neighbour"})), &format!("{other} &")).result();

    sh(&host, &format!("for n in $(seq 300); do {child} & done; wait"))
        .fails(422, &["40 processes"]);
    wait_for("the children to go", || processes_of(&child) == 0);
    sh(&host, "{ head -c 300M /dev/zero; sleep 60; } | tail").fails(422, &["64 MiB of memory"]);
    sh(&host, "head -c 9M /dev/zero >large").fails(422, &["`file_size`"]);
    let fill = "for n in $(seq 30); do head -c 7M /dev/urandom >f$n; sync f$n; done; sleep 60";
    sh(&host, fill).fails(422, &["24 MiB of new files"]);
    printed(&host, "rm f* large");
    sh(&host, "yes").fails(422, &["printed more than the limit of 32 MiB"]);
    let endless =
        json!({"command": format!("timeout 600 {child} & {child} & wait"), "timeout_seconds": 1});
    host.call("shell_run", endless).fails(422, &["time limit of 1s"]);
    wait_for("the child to go", || processes_of(&child) == 0);
    assert_eq!(processes_of(&other), 1);
}

#[test]
fn short_commands_add_up_to_the_disk_limit_and_a_neighbour_is_not_charged() {
    let (Some(host), other) = (workstation("--config disk=24MiB"), sleeper()) else { return };
    let neighbour = lease(&host, json!({"name": "neighbour"}));
    let logging = format!("{other} & while sleep 0.05; do echo more >>log; done &");
    exec(&host, &neighbour, &logging).result();

    let write = |name: u32| sh(&host, &format!("head -c 10M /dev/zero >f{name}"));
    // Other tests free space on the same disk, which can put off a look.
    let refused = (0..12).find(|name| write(*name).status != 200).unwrap();
    assert!(refused >= 2);
    write(99).fails(422, &["24 MiB of new files"]);
    assert_eq!(printed(&host, "wc -c <f99; rm f*"), "0");
    write(0).result();
    assert_eq!(processes_of(&other), 1);
}

#[test]
fn forks_share_their_memory_and_a_breach_in_the_background_is_told() {
    let limits = "--config processes=40 --config memory=128MiB";
    let (Some(host), child) = (workstation(limits), sleeper()) else { return };
    printed(&host, "perl -e '$a = 1 x 30e6; fork || last for 1..8; sleep 1'");
    // Some of these end while they are being measured.
    printed(
        &host,
        "perl -e '$a = 1 x 30e6; for (1..60) { fork || exit select $x, $x, $x, 0.02 for 1..8; 1 while wait > 0 }'",
    );

    let later = format!("until [ -e go ]; do sleep 0.05; done; while :; do {child} & done");
    printed(&host, &format!("{child} & ({later}) &"));
    wait_for("its process", || processes_of(&child) == 1);
    host.request(Method::PUT, "W/files/go").send().unwrap();
    wait_for("all to go", || processes_of(&child) == 0);
    assert_mentions(&sh(&host, "true").text, &["in the background", "40 processes"]);
    assert_eq!(sh(&host, "true").result()["stderr"].as_str().unwrap_or_default(), "");
}

#[test]
fn a_locked_or_bottomless_folder_can_be_removed() {
    let Some(host) = workstation("") else { return };
    printed(&host, "mkdir -p locked/inner; chmod 0 locked/inner locked");
    host.run("quota").ok();
    assert_eq!(printed(&host, "stat -c %a locked/inner"), "700");
    printed(&host, "perl -e 'mkdir(a), chdir(a) for 1..9000'");
    exec(&host, &lease(&host, json!({"name": "later"})), "true").result();
    host.run("files rm -r a").ok();
    host.run("quota").ok();
}

#[test]
fn only_a_host_administrator_raises_what_a_sandbox_may_take() {
    let Some(host) = workstation("--config memory=4GiB") else { return };
    let admin = host.new_token("--role admin");
    host.run_as(&admin, "enable bubblewrap --config memory=5GiB").fails(&["cannot raise `memory`"]);
    host.run_as(&admin, "enable bubblewrap --config most=17").fails(&["host administrator"]);
    host.run_as(&admin, "enable bubblewrap --config memory=3GiB --config warm=1").ok();
}
