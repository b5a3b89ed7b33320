use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_plugin_workflow::{Action, Call, Event, Next, Request, Result, Workflow};

/// All that a run keeps from one step to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Rounds {
    limit: u32,
    used: u32,
}

tenon_plugin_workflow::export!(Rounds);

impl Workflow for Rounds {
    fn step(&mut self, event: Event) -> Result<Vec<Action>> {
        if let Event::Start(start) = &event {
            // The keys that an agent may set.
            let settings = start.settings(&["rounds"])?;
            self.limit = settings.number("rounds", 1..=100)?.unwrap_or(10);
        }
        Ok(match Next::after(event) {
            Next::AskModel => vec![Request::with_agent_tools().ask()],
            Next::Handle(_) if self.used == self.limit => {
                vec![Action::Fail(format!("the model wants more than {} rounds", self.limit))]
            }
            Next::Handle(calls) => {
                self.used += 1;
                let mut actions = vec![Action::show("round", &json!({"number": self.used}))];
                actions.extend(calls.into_iter().map(Call::run));
                actions
            }
            Next::Complete => vec![Action::Complete],
        })
    }
}

#[test]
fn a_run_fails_once_its_rounds_are_used() -> Result<()> {
    use tenon_plugin_workflow::Status;
    use tenon_plugin_workflow::testing::{Run, agent_call, calls, results, start};

    let mut run = Run::<Rounds>::default();
    run.step(start(0, &[("rounds", "1")]))?;
    let actions = run.step(calls([agent_call("a", "clock")]))?;
    assert_eq!(actions.last(), Some(&Action::CallTool("a".into())));
    run.step(results(&[("a", Status::Ok)]))?;
    assert!(matches!(run.step(calls([agent_call("b", "clock")]))?[..], [Action::Fail(_)]));
    Ok(())
}
