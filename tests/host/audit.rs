//! The audit log.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, PASSWORD, answering};

#[test]
fn every_administrative_change_leaves_an_entry_that_outlasts_its_subject_and_a_kill() {
    let mut host = Host::start();
    host.write("one.wasm", answering(1, ""));
    host.write("two.wasm", answering(2, ""));
    let token = host.run("token create --role viewer --json").json()["id"].take();
    host.run("policy ask time_now").ok();
    let approval = host.call("time_now", json!({})).body["error"]["approval"].take();
    let (token, approval) = (token.as_str().unwrap(), approval.as_str().unwrap());
    let steps = [
        ("plugin install one.wasm", "plugin.install"),
        ("plugin install two.wasm --name one", "plugin.install"),
        ("plugin rollback one", "plugin.rollback"),
        ("workspace create team", "workspace.create"),
        ("enable one -w team --config password=hunter2", "plugin.enable"),
        ("enable one -w team --config password=hunter3", "plugin.enable"),
        ("disable one -w team", "plugin.disable"),
        ("plugin remove one", "plugin.remove"),
        ("secret set KEY --host example.com -w team", "secret.set"),
        ("secret remove KEY -w team", "secret.delete"),
        ("secret set OWN --personal --host example.com", "secret.set"),
        ("secret set OWN --mine", "secret.set-own"),
        ("secret remove OWN --mine", "secret.delete-own"),
        ("key rotate", "key.rotate"),
        ("token create --role admin -w team", "token.create"),
        (&format!("token revoke {token}"), "token.revoke"),
        ("user invite ada", "user.invite"),
        ("user role ada admin -w team", "role.set"),
        ("user role ada none -w team", "role.remove"),
        ("user role ada admin --host", "user.promote"),
        ("user reset-password ada", "user.reset-password"),
        ("user disable ada", "user.disable"),
        ("user enable ada", "user.enable"),
        ("user remove ada", "user.remove"),
        (&format!("approvals deny {approval}"), "approval.deny"),
        (&format!("approvals approve {approval}"), "approval.approve"),
        ("call time_now", "approval.use"),
        ("policy deny * -w team", "policy.set"),
        ("policy remove * -w team", "policy.remove"),
        ("quota set --calls 3 -w team", "quota.set"),
        ("workspace delete team", "workspace.delete"),
    ];
    let mut last = json!(null);
    for (line, action) in steps {
        host.pipe(line, PASSWORD.as_bytes()).ok();
        let entry = host.entries("audit -n 1").remove(0);
        assert_eq!(
            (&entry["action"], &entry["who"]),
            (&json!(action), &json!("administrator")),
            "{line}"
        );
        assert!(entry["id"].as_u64() > last.as_u64(), "{line}");
        last = entry["id"].clone();
    }
    host.run("enable nothing").fails(&[]);
    let whole = host.entries("audit -n 1000");
    assert_eq!(whole.last().unwrap()["id"], last);
    assert!(
        !json!(whole).to_string().contains("hunter")
            && !json!(whole).to_string().contains(PASSWORD)
    );
    host.restart(Signal::KILL, |_| {});
    assert_eq!(host.entries("audit -n 1000"), whole);
}

#[test]
fn a_workspace_admin_reads_their_own_workspaces_part() {
    let host = Host::start();
    let create = || host.run("workspace create team").ok().len();
    create();
    host.run("enable fetch -w team").ok();
    host.run("workspace delete team").ok();
    create();
    let ada = host.new_user("ada", "--role admin -w team");
    host.run("policy deny *").ok();
    host.run_as(&ada, "enable time -w team --timeout 5s").ok();
    let printed = host.run_as(&ada, "audit -w team").stdout;
    let actions: Vec<&str> =
        printed.lines().map(|line| line.split_whitespace().nth(3).unwrap()).collect();
    assert_eq!(actions, ["workspace.create", "role.set", "plugin.enable"]);
    assert_eq!(host.entries("audit --who ada --action plugin.*")[0]["after"], "--timeout 5s");
}
