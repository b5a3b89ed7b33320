use serde_json::{Value, json};
use tenon_plugin_workflow::testing::{
    Run, agent_call, calls, declared_call, finished, results, start,
};
use tenon_plugin_workflow::{Call, Finish, Status};

use super::*;
use crate::steps::{MAX_STEPS, MAX_TITLE_CHARS};

fn started(depth: u32) -> Run<Plan> {
    let mut run = Run::default();
    run.step(start(depth, &[])).unwrap();
    run
}

fn plan(statuses: &[&str]) -> Value {
    let steps = statuses.iter().map(|status| json!({"title": "Read", "status": status}));
    json!({"steps": steps.collect::<Value>()})
}

fn update(id: &str, plan: &Value) -> Call {
    declared_call(id, "update-plan", plan)
}

fn delegate(id: &str) -> Call {
    declared_call(id, "delegate", &json!({"task": "Count"}))
}

fn question(id: &str) -> Call {
    declared_call(id, "ask-person", &json!({"question": "Which?", "choices": ["x", "y"]}))
}

/// Each action of the step, as a line.
fn lines(run: &mut Run<Plan>, event: Event) -> Vec<String> {
    let line = |action| match action {
        Action::CallTool(id) => format!("run {id}"),
        Action::Answer(it) if it.is_error => format!("refuse {}", it.call),
        Action::Answer(it) => format!("answer {}", it.call),
        Action::Delegate(it) => format!("delegate {} {}", it.call, it.task),
        Action::AskPerson(it) => format!("ask {} {} {:?}", it.call, it.text, it.choices),
        Action::Show(it) => format!("show {} {}", it.kind, it.data),
        Action::Complete => "complete".into(),
        other => panic!("unexpected {other:?}"),
    };
    run.step(event).unwrap().into_iter().map(line).collect()
}

fn shown(statuses: &[&str]) -> String {
    format!("show plan {}", plan(statuses))
}

#[test]
fn tools_and_their_instructions_depend_on_depth() {
    let check = |depth, config: &[(&str, &str)], expected: &[&str]| {
        let actions = Run::<Plan>::default().step(start(depth, config)).unwrap();
        let [Action::AskModel(request)] = &actions[..] else { panic!("{actions:?}") };
        assert!(request.agent_tools);
        assert_eq!(request.tools.iter().map(|it| &it.name).collect::<Vec<_>>(), expected);
        for name in ["update-plan", "delegate", "ask-person"] {
            let is_explained = request.instructions.as_ref().unwrap().contains(name);
            assert_eq!(is_explained, expected.contains(&name), "{name}");
        }
    };
    check(0, &[], &["update-plan", "delegate", "ask-person"]);
    check(1, &[], &["update-plan"]);
    check(0, &[("max_depth", "0")], &["update-plan", "ask-person"]);
    check(2, &[("max_depth", "3")], &["update-plan", "delegate"]);
    check(3, &[("max_depth", "3")], &["update-plan"]);
}

#[test]
fn wrong_config_is_named() {
    let error = |pair| Run::<Plan>::default().step(start(0, &[pair])).unwrap_err();
    assert!(error(("parallel", "false")).starts_with("unknown config key `parallel`"));
    for value in ["4", "-1", "deep"] {
        assert_eq!(
            error(("max_depth", value)),
            format!("config key `max_depth` must be a whole number from 0 to 3, not `{value}`")
        );
    }
}

#[test]
fn every_request_of_a_run_is_the_same() {
    let mut run = Run::<Plan>::default();
    let first = run.step(start(0, &[])).unwrap();
    run.step(calls([update("a", &plan(&["pending"]))])).unwrap();
    assert_eq!(run.step(results(&[("a", Status::Ok)])).unwrap(), first);
    assert_eq!(run.step(finished(Finish::ToolCalls)).unwrap(), first);
}

#[test]
fn a_mixed_reply_is_one_batch() {
    let reply = [
        agent_call("a", "files_read"),
        update("b", &plan(&["done"])),
        delegate("c"),
        question("d"),
    ];
    assert_eq!(
        lines(&mut started(0), calls(reply)),
        [&shown(&["done"]), "run a", "answer b", "delegate c Count", r#"ask d Which? ["x", "y"]"#]
    );
}

#[test]
fn each_reply_has_eight_sub_agents_at_most() {
    let mut run = started(0);
    for _ in 0..2 {
        let lines = lines(&mut run, calls((0..10).map(|it| delegate(&it.to_string()))));
        assert!(lines[..8].iter().all(|line| line.starts_with("delegate")));
        assert_eq!(lines[8..], ["refuse 8", "refuse 9"]);
    }
}

#[test]
fn only_the_first_question_of_a_reply_is_asked() {
    let open = declared_call("a", "ask-person", &json!({"question": "Why?"}));
    assert_eq!(lines(&mut started(0), calls([open, question("b")])), ["ask a Why? []", "refuse b"]);
}

#[test]
fn tools_that_were_not_offered_are_refused() {
    let reply = calls([delegate("a"), question("b")]);
    assert_eq!(lines(&mut started(1), reply), ["refuse a", "refuse b"]);
}

#[test]
fn wrong_arguments_are_refused_and_leave_the_plan_alone() {
    let mut run = started(0);
    run.step(calls([update("a", &plan(&["pending"]))])).unwrap();
    let long = json!({"steps": [{"title": "x".repeat(MAX_TITLE_CHARS + 1), "status": "done"}]});
    for call in [
        update("b", &plan(&["soon"])),
        update("b", &plan(&["done"; MAX_STEPS + 1])),
        update("b", &long),
        agent_call("b", "update-plan"),
        declared_call("b", "delegate", &json!({"task": 1})),
        declared_call("b", "ask-person", &Value::Null),
    ] {
        assert_eq!(lines(&mut run, calls([call])), ["refuse b"]);
    }
    assert_eq!(lines(&mut run, finished(Finish::Stop)), [&shown(&["pending"]), "complete"]);
}

#[test]
fn stopping_early_puts_steps_in_progress_back() {
    let mut run = started(0);
    run.step(calls([update("a", &plan(&["done", "in_progress", "pending"]))])).unwrap();
    assert_eq!(
        lines(&mut run, finished(Finish::Stop)),
        [&shown(&["done", "pending", "pending"]), "complete"]
    );
}

#[test]
fn a_finished_plan_or_none_just_completes() {
    assert_eq!(lines(&mut started(0), finished(Finish::Stop)), ["complete"]);
    let mut run = started(0);
    run.step(calls([update("a", &plan(&["done", "failed", "skipped"]))])).unwrap();
    assert_eq!(lines(&mut run, finished(Finish::Stop)), ["complete"]);
}

#[test]
fn a_flood_of_the_largest_plans_stays_within_the_limits() {
    let step = json!({"title": "\u{1}".repeat(MAX_TITLE_CHARS), "status": "in_progress"});
    let largest = json!({"steps": vec![step; MAX_STEPS]});
    let mut run = started(0);
    let actions = run.step(calls((0..300).map(|it| update(&it.to_string(), &largest)))).unwrap();
    assert_eq!(actions.len(), 1 + Next::MAX_CALLS);
    assert!((24_000..25_000).contains(&run.state().len()));
}
