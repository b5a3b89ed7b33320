//! Who sees a thread, and what a run may reach.

use reqwest::Method;
use serde_json::{Value, json};

use super::script::{Stage, call, path_of};
use crate::harness::{assert_mentions, wait_for};

fn begin_as(stage: &Stage, token: &str, project: Option<&str>, steps: Value) -> String {
    let new = json!({"agent": "a", "project": project, "message": {"text": steps.to_string()}});
    let reply = stage.ask_as(token, Method::POST, "W/threads", new);
    reply.result();
    path_of(&reply.body)
}

/// Each result, once the run has ended.
fn results_as(stage: &Stage, token: &str, thread: &str) -> String {
    let events = stage.follow(token, thread, 0).take_while(|(kind, _)| kind != "run_ended");
    events
        .filter(|(_, it)| it["message"]["role"] == "tool")
        .map(|(_, it)| it["message"]["parts"].to_string())
        .collect()
}

#[test]
fn a_project_is_private_until_shared_and_its_runs_see_only_its_folder() {
    let stage = Stage::new(json!({}));
    let [ada, bob] = ["ada", "bob"].map(|name| stage.new_user(name, "--role member"));
    stage.ask(Method::PUT, "W/files/common.txt", json!("common")).result();
    stage.ask_as(&ada, Method::POST, "W/projects", json!({"name": "Table"})).result();
    stage.ask_as(&ada, Method::PUT, "W/files/legs.txt?project=table", json!("four legs")).result();
    let read = |path| call("files_read", json!({"path": path}));
    let nested = call(
        "probe_call",
        json!({"tool": "files_write", "arguments": {"path": "top.txt", "content": "oak"}}),
    );
    stage.run("enable probe --allow-tool files_*").ok();
    let thread = begin_as(
        &stage,
        &ada,
        Some("Table"),
        json!([read("legs.txt"), read("common.txt"), read("../../../workspaces"), nested]),
    );
    let results = results_as(&stage, &ada, &thread);
    assert_eq!(
        (results.matches("four legs").count(), results.matches(r#""failed""#).count()),
        (1, 2),
        "{results}"
    );
    assert_eq!(stage.get_as(&ada, "W/files/top.txt?project=Table").text, "oak");
    stage.get("W/files/top.txt").fails(404, &[]);

    let id = stage.get_as(&ada, "W/projects/table").body["id"].as_str().unwrap().to_owned();
    let paths = [
        thread.clone(),
        format!("{thread}/events"),
        format!("{thread}/export"),
        format!("W/files/legs.txt?project={id}"),
        format!("W/threads?project={id}"),
    ];
    for (token, path) in [&bob, &stage.token]
        .into_iter()
        .flat_map(|token| paths.iter().map(move |path| (token, path)))
    {
        stage.get_as(token, path).fails(404, &[]);
    }
    let share = |people| {
        stage.ask_as(&ada, Method::PATCH, "W/projects/table", json!({"shared_with": people}))
    };
    share(json!(["bbo"])).fails(404, &["no user `bbo`"]);
    share(json!([" Bob"])).result();
    assert_eq!(
        stage.get_as(&bob, "W/threads?project=table").body["threads"][0]["created_by"],
        "ada"
    );
    stage.ask_as(&bob, Method::DELETE, &thread, json!({})).fails(403, &["only its creator"]);
    let mut events = stage.follow(&bob, &thread, 0);
    share(json!([])).result();
    stage
        .ask_as(&bob, Method::POST, &format!("{thread}/messages"), json!({"text": "Hi"}))
        .fails(404, &[]);
    stage
        .ask_as(
            &ada,
            Method::POST,
            &format!("{thread}/messages"),
            json!({"text": json!([call("probe_sleep", json!({"ms": 1200}))]).to_string()}),
        )
        .result();
    assert_eq!(events.until("error")["error"]["code"], "not_found");

    assert_eq!(stage.ask_as(&ada, Method::DELETE, "W/projects/table", json!({})).status, 204);
    stage.get_as(&ada, &thread).fails(404, &[]);
}

#[test]
fn a_run_has_no_more_than_its_caller_may_use() {
    let stage = Stage::new(json!({}));
    stage.add_agent("b", json!({"instructions": "Confidential"})).result();
    let [one, two] = ["1", "2"].map(|id| {
        stage
            .run(&format!("token mint {id} --tool agent:a --tool probe_echo"))
            .ok()
            .trim()
            .to_owned()
    });
    let thread = begin_as(
        &stage,
        &one,
        None,
        json!([call("probe_echo", json!({"value": "allowed"})), call("probe_env", json!({}))]),
    );
    assert_mentions(&results_as(&stage, &one, &thread), &["allowed", "no tool `probe_env`"]);
    assert_eq!(stage.requests()[0]["tools"].as_array().unwrap().len(), 1);
    stage.get_as(&two, &thread).fails(404, &[]);
    stage
        .ask_as(&one, Method::POST, "W/threads", json!({"agent": "b"}))
        .fails(403, &["not for the agent `b`"]);
    let direct = json!({"model": "m", "messages": [{"role": "user", "content": "Hi"}]});
    assert_eq!(stage.ask_as(&one, Method::POST, "W/openai/chat/completions", direct).status, 403);
    assert_eq!(stage.get_as(&one, "W/agents").body["agents"].as_array().unwrap().len(), 1);

    let ada = stage.new_user("ada", "--role member");
    let thread = begin_as(&stage, &ada, None, json!(["Private"]));
    let narrow =
        stage.run_as(&ada, "token create --role member --tool agent:a").ok().trim().to_owned();
    stage.get_as(&narrow, &thread).fails(404, &[]);
}

#[test]
fn a_run_outlives_its_sign_in_but_not_its_person_and_nobody_else_steers_it() {
    let stage = Stage::new(json!({}));
    stage.run("policy ask probe_echo").ok();
    let ada = stage.new_user("ada", "--role member");
    stage
        .ask_as(&ada, Method::POST, "W/projects", json!({"name": "p", "shared_with": ["*"]}))
        .result();
    let thread =
        begin_as(&stage, &ada, Some("p"), json!(vec![call("probe_echo", json!({"value": 1})); 2]));
    stage.settled(&thread);
    stage.ask_as(&ada, Method::POST, "/v1/logout", json!({}));
    stage.approve(&thread);
    stage.settled(&thread);
    assert_eq!(stage.send(&thread, "Mine", Some("steer"))["outcome"], "queued");
    stage.run("user disable ada").ok();
    stage.approve(&thread);
    stage.settled(&thread);
    assert_mentions(
        &stage.events_of(&thread, "run_ended")[0].to_string(),
        &["failed", "`ada` is disabled"],
    );
    assert_eq!(stage.results(&thread).iter().filter(|it| it.starts_with("ok")).count(), 1);
}

#[test]
fn whoever_gets_a_removed_persons_name_gets_nothing_of_theirs() {
    let stage = Stage::new(json!({}));
    let [ada, bob] = ["ada", "bob"].map(|name| stage.new_user(name, "--role member"));
    let thread = begin_as(
        &stage,
        &ada,
        None,
        json!([call("files_write", json!({"path": "s", "content": "s"}))]),
    );
    results_as(&stage, &ada, &thread);
    for (token, name, people) in
        [(&ada, "own", vec![]), (&ada, "given", vec!["bob"]), (&bob, "lent", vec!["ada"])]
    {
        stage
            .ask_as(token, Method::POST, "W/projects", json!({"name": name, "shared_with": people}))
            .result();
    }
    stage.run("user remove ada").ok();
    wait_for("the heir", || stage.get_as(&bob, "W/projects/given").body["owner"] == "bob");
    let namesake = stage.new_user("ada", "--role member");
    for path in [
        &*thread,
        "W/files/s?project=personal",
        "W/projects/own",
        "W/projects/given",
        "W/projects/lent",
    ] {
        stage.get_as(&namesake, path).fails(404, &[]);
    }
}

#[test]
fn a_run_reaches_no_other_project_and_loses_one_that_is_unshared() {
    let stage = Stage::new(json!({"tools": ["agent-b", "probe_echo"]}));
    stage.add_agent("b", json!({"as_tool": true})).result();
    stage.run("policy ask probe_echo").ok();
    stage.post("W/projects", json!({"name": "team", "shared_with": ["*"]}));
    let bob = stage.new_user("bob", "--role member");
    let private = stage.call_as(&bob, "agent-b", json!({"message": "Private"})).result();
    let steps = json!([
        call("agent-b", json!({"message": "Tell", "thread": private["thread"]})),
        call("probe_echo", json!({}))
    ]);
    let thread = begin_as(&stage, &bob, Some("team"), steps);
    stage.settled(&thread);
    stage.ask(Method::PATCH, "W/projects/team", json!({"shared_with": []})).result();
    stage.approve(&thread);
    assert_eq!(stage.settled(&thread)["status"], "failed");
    assert_mentions(&stage.results(&thread).join("\n"), &["another project", "not_run"]);
}
