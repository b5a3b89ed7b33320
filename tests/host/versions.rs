//! Hot swap, rollback, pins and removal.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use crate::harness::{Host, Upstream, answering, assert_mentions, response, wait_for};

fn install(host: &Host, number: u32) {
    let manifest = format!(r#"(@custom "tenon:manifest" "name='app'\nversion='{number}.0.0'")"#);
    host.install("app", &answering(number, &manifest)).ok();
}

fn answer(host: &Host, workspace: &str) -> Value {
    host.call_in(workspace, "app_get", json!({})).result()
}

fn with_app() -> Host {
    let host = Host::start();
    install(&host, 1);
    host.run("enable app").ok();
    host
}

#[test]
fn a_quick_install_keeps_its_limits_and_falls_back_where_it_cannot_compile() {
    let host = Host::start();
    let install = |name: &str, component: Vec<u8>| {
        let request =
            host.request(reqwest::Method::POST, &format!("/v1/plugins?quick=true&name={name}"));
        assert_eq!(request.body(component).send().unwrap().status(), 200);
        host.run(&format!("enable {name} --timeout 200ms")).ok();
        host.metric("compilations_total")
    };
    let with_body = |body: &str| {
        let unique = fastrand::u64(..);
        crate::harness::from_text(&format!(
            r#"(component (@custom "unique" "{unique}")
            (core module $m (func $one (result i32) i32.const 1) (func (export "get") (result i32) {body}))
            (core instance $i (instantiate $m))
            (func (export "get") (result u32) (canon lift (core func $i "get"))))"#
        ))
    };
    let before = host.metric("compilations_total");
    assert_eq!(install("spin", with_body("(loop (br 0)) i32.const 0")), before);
    host.call("spin_get", json!({})).fails(422, &["timeout"]);
    assert_eq!(install("tail", with_body("return_call $one")), before + 1);
    assert_eq!(host.call("tail_get", json!({})).result(), 1);
}

#[test]
fn a_plugin_is_replaced_under_load_without_one_failed_call() {
    let host = with_app();
    let (done, newest) = (AtomicBool::new(false), AtomicU64::new(0));
    std::thread::scope(|scope| {
        let callers = [(); 4].map(|()| {
            scope.spawn(|| {
                let mut last = 0;
                while !done.load(SeqCst) {
                    let version = answer(&host, "default").as_u64().unwrap();
                    assert!(
                        version >= std::mem::replace(&mut last, version),
                        "an old version came back"
                    );
                    newest.fetch_max(version, SeqCst);
                }
            })
        });
        let swap = scope.spawn(|| {
            for number in 2..=8 {
                install(&host, number);
                wait_for("a call to the new version", || newest.load(SeqCst) == u64::from(number));
            }
        });
        let swapped = swap.join();
        done.store(true, SeqCst);
        assert!(swapped.is_ok() && callers.into_iter().all(|caller| caller.join().is_ok()));
    });
}

#[test]
fn a_running_call_finishes_on_the_code_that_it_began_on() {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let upstream = Upstream::start(move |_| {
        released.lock().unwrap().recv().map(|()| response(200, &[], "old")).unwrap()
    });
    let host = Host::with_probe(&format!("--allow-host {} --timeout 5m", upstream.address));
    std::thread::scope(|scope| {
        let running = scope.spawn(|| host.call("probe_http", json!({"url": upstream.url("/")})));
        wait_for("the guest's request", || upstream.connections() == 1);
        host.install("probe", &answering(2, "")).ok();
        assert_eq!(host.call("probe_get", json!({})).result(), 2);
        release.send(()).unwrap();
        assert_eq!(running.join().unwrap().result()["body"], "old");
    });
}

#[test]
fn rollback_returns_to_what_was_running_and_not_to_a_version_that_was_abandoned() {
    let host = with_app();
    install(&host, 2);
    assert_mentions(host.run("plugin rollback app").ok(), &["Rolled back app: 2.0.0", "→ 1.0.0"]);
    install(&host, 3);
    install(&host, 3);
    host.run("plugin rollback app").ok();
    assert_eq!(answer(&host, "default"), 1);
    host.run("plugin rollback app").fails(&["no earlier version", "--to"]);
    host.run("plugin rollback app --to v2.0.0").ok();
    assert_eq!(answer(&host, "default"), 2);
}

#[test]
fn abandoned_versions_never_push_out_the_one_to_go_back_to() {
    let host = with_app();
    for number in 2..=13 {
        install(&host, number);
        host.run("plugin rollback app").ok();
    }
    assert_eq!(answer(&host, "default"), 1);
}

#[test]
fn a_pinned_workspace_keeps_its_version_however_old() {
    let host = with_app();
    host.run("workspace create careful").ok();
    host.run("enable app -w careful --pin").ok();
    (2..=13).for_each(|number| install(&host, number));
    assert_eq!((answer(&host, "default"), answer(&host, "careful")), (json!(13), json!(1)));
    assert_eq!(host.get("/v1/plugins/app").body["versions"].as_array().unwrap().len(), 11);

    host.run("enable app -w careful --pin 2.0.0").fails(&["no version"]);
    host.run("enable app -w careful --pin 7.0.0").ok();
    host.run("enable app -w careful --timeout 5s").ok();
    assert_eq!(answer(&host, "careful"), 7);
    host.run("enable app -w careful --unpin").ok();
    assert_eq!(answer(&host, "careful"), 13);
}

#[test]
fn removing_takes_the_tools_the_grants_and_the_files() {
    let host = with_app();
    let blobs = || host.path("data/blobs").read_dir().unwrap().count();
    let with_it = blobs();
    assert_mentions(host.run("plugin remove app").ok(), &["disabled it in default"]);
    assert_eq!(blobs(), with_it - 1);
    install(&host, 1);
    host.call("app_get", json!({})).fails(404, &["not enabled"]);
}

#[test]
fn an_operators_own_build_of_a_built_in_outlasts_a_restart() {
    let mut host = Host::start();
    host.write("mine.wasm", answering(1, ""));
    host.run("plugin install mine.wasm --name time").ok();
    host.restart(rustix::process::Signal::TERM, |_| {});
    assert_eq!(host.call("time_get", json!({})).result(), 1);
    host.run("plugin rollback time").ok();
    host.call("time_now", json!({})).result();
}
