use reqwest::Method;
use serde_json::{Value, json};

use super::{ask, ask_as, each};
use crate::agents::script::{Stage, call, obey, path_of};
use crate::harness::{assert_mentions, wait_for};
use crate::models::vendor::saying;

/// Asked what to remember, its model answers with what follows `Findings:` in the conversation.
fn with_memory() -> Stage {
    let stage = Stage::with(json!({}), "", |request| {
        let asked = request["messages"][1]["content"].as_str().unwrap_or_default();
        match asked.split_once("Person: Findings: ").filter(|_| request["stream"] != true) {
            Some((_, rest)) => saying(rest.lines().next().unwrap()),
            None if request["stream"] != true => saying("{}"),
            None => obey(request),
        }
    });
    stage.run("enable memory --yes").ok();
    stage
}

/// Gives the system prompt of a run of `agent`, once the service has read that run.
#[track_caller]
fn run(stage: &Stage, token: &str, agent: &str, text: &str) -> String {
    let reviews = || {
        let records = stage.entries("logs");
        records
            .iter()
            .filter(|it| it["tool"] == "model:m" && it["via"] == "memory_hook.on-event")
            .count()
    };
    let before = reviews();
    let thread = stage.ask_as(
        token,
        Method::POST,
        "W/threads",
        json!({"agent": agent, "message": {"text": text}}),
    );
    wait_for("the run", || {
        stage.get_as(token, &path_of(&thread.body)).body["run"]["status"] == "completed"
    });
    wait_for("its review", || reviews() > before);
    stage.wait_for_running_calls(0);
    let first = stage.requests().remove(0)["messages"][0].take();
    if first["role"] == "user" { String::new() } else { first["content"].to_string() }
}

fn finding(findings: Value) -> String {
    format!("Findings: {findings}")
}

fn facts(stage: &Stage, token: &str) -> Vec<Value> {
    each(&ask_as(stage, token, "memory.list", json!({})).result(), "text")
}

#[test]
fn facts_are_drawn_from_a_run_and_recalled_only_for_that_person_and_agent() {
    let stage = with_memory();
    stage.add_agent("b", json!({})).result();
    let (ada, bob) =
        (stage.new_user("ada", "--role member"), stage.new_user("bob", "--role member"));
    assert_eq!(
        run(
            &stage,
            &ada,
            "a",
            &finding(json!({"facts": [{"text": "Lives in Oslo"}, {"text": "Likes tea"}]}))
        ),
        ""
    );
    assert_mentions(&run(&stage, &ada, "a", "Hello"), &["- Likes tea", "- Lives in Oslo"]);
    assert_eq!([run(&stage, &bob, "a", "Hello"), run(&stage, &ada, "b", "Hello")], ["", ""]);
    assert!(facts(&stage, &bob).is_empty() && facts(&stage, &stage.token).is_empty());

    // The known fact that has most words of the conversation is the first.
    let again = json!({"facts": [{"text": "The user likes TEA."}, {"text": "Lives in Bergen, and not in Oslo", "replaces": 1}]});
    run(&stage, &ada, "a", &finding(again));
    assert_eq!(facts(&stage, &ada), ["Lives in Bergen, and not in Oslo", "Likes tea"]);
}

#[test]
fn a_person_lists_forgets_and_erases_their_own_facts() {
    let stage = with_memory();
    let (ada, bob) =
        (stage.new_user("ada", "--role member"), stage.new_user("bob", "--role member"));
    stage.run_as(&ada, "memory add Has a cat").ok();
    let script = json!([call("memory_remember", json!({"fact": "Has a dog", "agent": "other"}))])
        .to_string();
    assert_mentions(&run(&stage, &ada, "a", &script), &["- Has a cat"]);
    let listed = stage.run_as(&ada, "memory list --json").json();
    assert_eq!(each(&listed, "agent"), [json!("a"), json!(null)]);

    let forget = format!("memory forget {}", listed[1]["id"].as_str().unwrap());
    stage.run_as(&bob, &forget).fails(&["no fact"]);
    stage.run_as(&bob, "memory erase --person ada").fails(&["only an admin"]);
    assert_mentions(stage.run_as(&ada, &forget).ok(), &["Has a cat"]);
    run(&stage, &ada, "a", &finding(json!({"facts": [{"text": "has a cat."}]})));
    assert_mentions(stage.run_as(&ada, "memory erase --yes").ok(), &["Erased 1 fact"]);
    assert_eq!(run(&stage, &ada, "a", "Hello"), "");

    stage.run_as(&bob, "memory add Has a secret").ok();
    stage.run("quota set --storage 4KiB").ok();
    let add = |number| stage.run_as(&bob, &format!("memory add {number} {}", "long".repeat(50)));
    (0..100).map(add).find(|it| it.code != Some(0)).unwrap().fails(&["storage is full"]);
    stage.run("policy deny memory_*").ok();
    stage.run("policy allow memory_list").ok();
    stage.run("user remove bob --yes").ok();
    let bob = stage.new_user("bob", "--role member");
    wait_for("the old bob's facts to go", || facts(&stage, &bob).is_empty());
}

#[test]
fn lessons_are_counted_and_a_harmful_one_is_no_longer_told() {
    let stage = with_memory();
    let (admin, ada) = (&stage.token, stage.new_user("ada", "--role member"));
    run(&stage, admin, "a", &finding(json!({"lessons": ["Check the year"]})));
    assert_mentions(
        &run(&stage, &ada, "a", &finding(json!({"helpful": [1, 1, 9]}))),
        &["- Check the year"],
    );
    for _ in 0..3 {
        assert_mentions(
            &run(&stage, admin, "a", &finding(json!({"harmful": [1]}))),
            &["Check the year"],
        );
    }
    assert_eq!(run(&stage, admin, "a", "Hello"), "");
    let lesson = stage.run_as(&ada, "memory lessons --json").json()[0].take();
    assert_eq!((&lesson["helpful"], &lesson["harmful"]), (&json!(1), &json!(3)));
    let delete = format!("memory delete-lesson {}", lesson["id"].as_str().unwrap());
    stage.run_as(&ada, &delete).fails(&["admins"]);
    stage.run(&delete).ok();
    stage.run("enable memory --config lessons=OFF").ok();
    run(&stage, admin, "a", &finding(json!({"lessons": ["Another"]})));
    assert_eq!(ask(&stage, "memory.lessons", json!({})).result(), json!([]));
}

#[test]
fn a_service_hears_nothing_of_an_agent_that_has_none_of_its_tools() {
    let stage = with_memory();
    stage.add_agent("plain", json!({"tools": ["time_*"]})).result();
    stage.run("memory add Has a cat").ok();
    let text = finding(json!({"facts": [{"text": "Has a secret"}]}));
    let thread = stage.post("W/threads", json!({"agent": "plain", "message": {"text": text}}));
    stage.answer(&path_of(&thread));
    assert!(!Value::from(stage.requests()).to_string().contains("Has a cat"));
    // Events come in order, so the first would have come before this run's.
    run(&stage, &stage.token, "a", "Hello");
    assert_eq!(facts(&stage, &stage.token), ["Has a cat"]);
}
