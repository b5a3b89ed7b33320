use tenon_plugin_workflow::testing::{Run, agent_call, calls, finished, results, start};
use tenon_plugin_workflow::{Finish, Status};

use super::*;

fn ask() -> Action {
    Action::AskModel(Request { instructions: None, tools: vec![], agent_tools: true, extra: None })
}

fn tool(id: &str) -> Action {
    Action::CallTool(id.into())
}

fn reads(ids: &[&str]) -> Event {
    calls(ids.iter().map(|id| agent_call(id, "files_read")))
}

fn started(config: &[(&str, &str)]) -> Run<Chat> {
    let mut run = Run::default();
    assert_eq!(run.step(start(0, config)).unwrap(), [ask()]);
    run
}

#[test]
fn a_reply_without_calls_completes() {
    for finish in [Finish::Stop, Finish::Length, Finish::Refusal] {
        assert_eq!(started(&[]).step(finished(finish)).unwrap(), [Action::Complete]);
    }
}

#[test]
fn calls_run_together_and_their_errors_go_to_the_model() {
    for config in [&[][..], &[("parallel", "true")]] {
        let mut run = started(config);
        assert_eq!(run.step(reads(&["a", "b"])).unwrap(), [tool("a"), tool("b")]);
        let outcomes = results(&[("a", Status::Failed), ("b", Status::Unknown)]);
        assert_eq!(run.step(outcomes).unwrap(), [ask()]);
    }
}

#[test]
fn the_model_is_asked_again_when_the_host_has_answered_every_call() {
    assert_eq!(started(&[]).step(finished(Finish::ToolCalls)).unwrap(), [ask()]);
}

#[test]
fn without_parallel_calls_run_one_at_a_time_in_order() {
    let mut run = started(&[("parallel", "false")]);
    for _ in 0..2 {
        assert_eq!(run.step(reads(&["a", "b", "c"])).unwrap(), [tool("a")]);
        assert_eq!(run.step(results(&[("a", Status::Ok)])).unwrap(), [tool("b")]);
        assert_eq!(run.step(results(&[("b", Status::Denied)])).unwrap(), [tool("c")]);
        assert_eq!(run.step(results(&[("c", Status::Ok)])).unwrap(), [ask()]);
    }
}

#[test]
fn a_flood_of_calls_stays_within_the_limits() {
    let flood = || calls((0..2000).map(|it| agent_call(&format!("{it:064}"), "files_read")));
    assert_eq!(started(&[]).step(flood()).unwrap().len(), Next::MAX_CALLS);
    assert_eq!(started(&[("parallel", "false")]).step(flood()).unwrap().len(), 1);
}

#[test]
fn wrong_config_is_named() {
    let error = |pair| Run::<Chat>::default().step(start(0, &[pair])).unwrap_err();
    assert_eq!(error(("fast", "true")), "unknown config key `fast`: this workflow takes parallel");
    assert_eq!(error(("parallel", "no")), "config key `parallel` must be true or false, not `no`");
}
