//! Leases: their expiry, their fences, the queue, and what fails.

use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{exec, lease, leases, post, printed, processes_of, sh, sleeper, workstation};
use crate::harness::{Host, Ran, Reply, wait_for};

fn driver(host: &Host, name: &str) -> serde_json::Value {
    let mut all = host.get("W/sandboxes").body["drivers"].take();
    all.as_array_mut().unwrap().iter_mut().find(|it| it["name"] == name).unwrap().take()
}

#[test]
fn a_lease_expires_and_a_stale_fence_is_refused() {
    let (Some(host), child) = (workstation(""), sleeper()) else { return };
    let path = lease(&host, json!({"name": "build"}));
    let stale = host.get(&path).body["fence"].as_u64().unwrap();
    exec(&host, &path, &format!("{child} &")).result();
    wait_for("its process", || processes_of(&child) == 1);
    assert_eq!(lease(&host, json!({"name": "build"})), path);
    wait_for("the last holder's to go", || processes_of(&child) == 0);
    let fence = host.get(&path).body["fence"].as_u64().unwrap();
    assert!(fence > stale);
    let run = |fence| {
        post(
            &host,
            &format!("{path}/exec"),
            json!({"script": format!("{child} &"), "fence": fence}),
        )
    };
    run(stale).fails(409, &["stale"]);
    Reply::to(host.request(Method::DELETE, &format!("{path}?fence={stale}")))
        .fails(409, &["stale"]);
    run(fence).result();
    wait_for("its process", || processes_of(&child) == 1);

    post(&host, &format!("{path}/renew"), json!({"expires_in": 1})).result();
    wait_for("its end", || processes_of(&child) == 0);
    exec(&host, &path, "true").fails(404, &["has ended"]);
}

#[test]
fn a_sandbox_is_its_holders_and_an_admin_can_only_stop_it() {
    let Some(host) = workstation("") else { return };
    let [ada, bob] = ["ada", "bob"].map(|name| host.new_user(name, "--role member"));
    host.run_as(&ada, "sandbox exec -- touch /home/user/hers").ok();
    assert_eq!(host.run_as(&bob, "sandbox exec -- ls /home/user").ok(), "");
    let id = leases(&host)[0]["id"].as_str().unwrap().to_owned();
    host.run_as(&bob, &format!("sandbox exec --id {id} true")).fails(&["no sandbox"]);
    host.run_as(&bob, &format!("sandbox stop {id}")).fails(&["no sandbox"]);
    host.run(&format!("sandbox exec --id {id} true")).fails(&["only its holder"]);
    host.run(&format!("sandbox stop {id}")).ok();
    assert_eq!(leases(&host).len(), 1);
    host.run("disable bubblewrap").ok();
    wait_for("the last to go", || host.path("data/sandboxes").read_dir().unwrap().count() == 0);
}

#[test]
fn a_full_pool_has_a_queue_and_a_sleeper_makes_way() {
    let Some(host) = workstation("--config most=1 --config idle=1s") else { return };
    printed(&host, "true");
    let first = lease(&host, json!({"name": "first"}));
    assert_eq!(leases(&host).len(), 1);
    std::thread::scope(|scope| {
        let second = scope.spawn(|| lease(&host, json!({"name": "second"})));
        wait_for("the first to sleep", || host.get(&first).body["asleep"] == true);
        assert!(!second.is_finished());
        assert_eq!(Reply::to(host.request(Method::DELETE, &first)).status, 204);
        exec(&host, &second.join().unwrap(), "true").result();
    });
}

#[test]
fn a_warm_sandbox_has_run_its_set_up_without_the_folder() {
    let Some(host) = workstation("") else { return };
    printed(&host, "touch private");
    host.run_with(
        "enable bubblewrap --config warm=1 --config",
        &["setup=ls >~/seen\r\necho set >~/up"],
    )
    .ok();
    wait_for("a warm one", || driver(&host, "bubblewrap")["warm"] == 1);
    assert_eq!(printed(&host, "cat ~/seen ~/up; ls"), "set\nprivate");
    wait_for("the next", || driver(&host, "bubblewrap")["warm"] == 1);
}

#[test]
fn the_next_driver_is_tried_only_when_the_infrastructure_fails() {
    let Some(host) = workstation("") else { return };
    host.run_with("enable bubblewrap --as broken --allow-command", &["start=no-such-program"]).ok();
    host.run_with("enable bubblewrap --as unset --yes --config", &["setup=echo no luck; exit 4"])
        .ok();
    host.run("enable shell --reset --allow-sandbox broken").ok();
    sh(&host, "true").fails(422, &["`no-such-program` is not installed"]);
    host.run("enable shell --reset --allow-sandbox unset,bubblewrap").ok();
    sh(&host, "true").fails(422, &["set-up script failed", "no luck"]);

    host.run("enable shell --reset --allow-sandbox broken,bubblewrap,unset").ok();
    assert_eq!(sh(&host, "exit 1").result()["exit_code"], 1);
    assert_eq!(Vec::from_iter(leases(&host).iter().map(|it| &it["driver"])), ["bubblewrap"]);
    assert_eq!(driver(&host, "broken")["sandboxes"], 0);
    printed(&host, "touch ~/same");
    printed(&host, "test -e ~/same");

    host.run("enable bubblewrap --as first --yes").ok();
    host.run("enable shell --reset --allow-sandbox first,bubblewrap").ok();
    printed(&host, "test ! -e ~/same");
}

#[test]
fn a_lease_ends_with_its_holders_right_to_it() {
    let (Some(host), child) = (workstation(""), sleeper()) else { return };
    let ada = host.new_user("ada", "--role member");
    host.run("project create kitchen").ok();
    host.run("project share kitchen ada").ok();
    for (flags, loss) in [("-p kitchen", "project unshare kitchen ada"), ("", "user disable ada")] {
        let mut start = host.command(&format!("sandbox exec {flags}"));
        Ran::of(start.env("TENON_TOKEN", &ada).arg(format!("{child} &"))).ok();
        wait_for("her process", || processes_of(&child) == 1);
        host.run(loss).ok();
        wait_for("her process to go", || processes_of(&child) == 0);
    }
}

#[test]
fn a_sandbox_that_dies_is_replaced_and_none_outlives_a_killed_host() {
    let (Some(mut host), child) = (workstation(""), sleeper()) else { return };
    std::thread::scope(|scope| {
        let running = scope.spawn(|| sh(&host, &format!("echo kept >a; {child}")));
        wait_for("its process", || processes_of(&child) == 1);
        kill_process(bubblewrap_of(&host), Signal::KILL).unwrap();
        running.join().unwrap().fails(422, &["the sandbox has died"]);
    });
    wait_for("its process to go", || processes_of(&child) == 0);
    assert_eq!(printed(&host, &format!("cat a; {child} &")), "kept");
    assert_eq!(leases(&host)[0]["restarts"], 1);

    wait_for("its process", || processes_of(&child) == 1);
    host.restart(Signal::KILL, |_| {});
    wait_for("its process to go", || processes_of(&child) == 0);
    wait_for("the orphan to go", || host.path("data/sandboxes").read_dir().unwrap().count() == 0);
}

/// The one that this test's host has started.
fn bubblewrap_of(host: &Host) -> Pid {
    let address = std::fs::read(host.path("data/host.json")).unwrap();
    let parent = serde_json::from_slice::<serde_json::Value>(&address).unwrap()["pid"].take();
    let is_it = |it: &std::fs::DirEntry| {
        let status = std::fs::read_to_string(it.path().join("status")).unwrap_or_default();
        status.starts_with("Name:\tbwrap") && status.contains(&format!("\nPPid:\t{parent}\n"))
    };
    let found = std::fs::read_dir("/proc").unwrap().flatten().find(is_it).unwrap();
    Pid::from_raw(found.file_name().to_str().unwrap().parse().unwrap()).unwrap()
}

#[test]
fn a_drivers_code_stays_in_memory_while_it_has_a_sandbox() {
    if !super::has_bubblewrap() {
        return;
    }
    let host = Host::with(|serve| _ = serve.args(["--keep-code", "50ms"]));
    host.run("enable bubblewrap --yes").ok();
    lease(&host, json!({"name": "build"}));
    // Loaded later, and so idle later.
    host.call("time_now", json!({})).result();
    wait_for("all other code to leave", || host.metric("components_loaded") == 1);
    host.run("disable bubblewrap").ok();
    wait_for("the driver's too", || host.metric("components_loaded") == 0);
}
