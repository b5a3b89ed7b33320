use reqwest::Method;
use serde_json::json;

use super::script::{Stage, call};
use crate::harness::wait_for;
use crate::sandboxes::{has_bubblewrap, leases};

#[test]
fn each_thread_has_a_sandbox_on_its_project_that_lasts_while_its_run_is_busy() {
    if !has_bubblewrap() {
        return;
    }
    let stage = Stage::new(json!({"tools": ["shell_run", "probe_sleep"]}));
    stage.run("enable bubblewrap --yes --config expiry=2s").ok();
    stage.run("enable shell --yes").ok();
    let sh = |command: &str| call("shell_run", json!({"command": command}));
    let nap = call("probe_sleep", json!({"ms": 4000}));
    let first = stage.begin(json!([sh("echo own >~/a; echo shared >b"), nap, sh("cat ~/a")]));
    assert_eq!(stage.answer(&first), "Heard: own");
    assert_eq!(stage.get("W/files/b?project=personal").text, "shared\n");
    assert_eq!(stage.get("W/files/b").status, 404);
    wait_for("its lease to expire", || leases(&stage).is_empty());

    stage.run("enable bubblewrap --config expiry=1h").ok();
    let [second, third] = ["touch ~/a; cat b", "ls ~; cat b"].map(|command| {
        let thread = stage.begin(json!([sh(command)]));
        assert_eq!(stage.answer(&thread), "Heard: shared");
        thread
    });
    assert_eq!(leases(&stage).len(), 2);
    for thread in [second, third] {
        stage.ask(Method::DELETE, &thread, json!({}));
    }
    wait_for("their sandboxes to go", || leases(&stage).is_empty());
}
