use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::json;
use tenon_types::{AgentName, Result};

use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::terminal;

#[derive(Args)]
pub(crate) struct Memory {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List what agents remember of you
    #[command(alias = "ls")]
    List {
        /// Only what this agent recalls
        #[arg(long)]
        agent: Option<AgentName>,
    },
    /// Note a fact about yourself
    Add {
        #[arg(required = true)]
        fact: Vec<String>,
        /// The agent that is to recall it [default: all]
        #[arg(long)]
        agent: Option<AgentName>,
    },
    /// Delete one fact
    Forget { id: String },
    /// Delete all that agents remember of you
    Erase {
        /// Only what this agent has noted
        #[arg(long)]
        agent: Option<AgentName>,
        /// For an admin: someone else, as records name them
        #[arg(long, value_name = "NAME")]
        person: Option<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// List what agents have learnt from their runs
    Lessons {
        #[arg(long)]
        agent: Option<AgentName>,
    },
    /// Delete a lesson
    DeleteLesson { id: String },
}

#[derive(Deserialize)]
struct Fact {
    id: String,
    text: String,
    agent: Option<String>,
    noted_at: String,
}

#[derive(Deserialize)]
struct Lesson {
    id: String,
    agent: String,
    text: String,
    helpful: u32,
    harmful: u32,
}

impl Memory {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "memory", self.instance);
        match self.action {
            Action::List { agent } => {
                service.show("list", json!({ "agent": agent }), print_facts).await
            }
            Action::Add { fact, agent } => {
                let print = |it: Fact| terminal::line(format_args!("Noted {}: {}", it.id, it.text));
                service
                    .show("remember", json!({ "fact": fact.join(" "), "agent": agent }), print)
                    .await
            }
            Action::Forget { id } => {
                let print = |it: Fact| terminal::line(format_args!("Forgot: {}", it.text));
                service.show("forget", json!({ "id": id.trim() }), print).await
            }
            Action::Erase { agent, person, yes } => {
                let who = agent
                    .as_ref()
                    .map_or("agents remember".into(), |agent| format!("{agent} has noted"));
                terminal::make_sure(
                    yes,
                    &format!("Erase all that {who} of {}?", person.as_deref().unwrap_or("you")),
                )?;
                let print = |erased| {
                    terminal::line(format_args!("Erased {}", terminal::count(erased, "fact")))
                };
                service.show("erase", json!({ "agent": agent, "person": person }), print).await
            }
            Action::Lessons { agent } => {
                service.show("lessons", json!({ "agent": agent }), print_lessons).await
            }
            Action::DeleteLesson { id } => {
                let print = |it: Lesson| {
                    terminal::line(format_args!("Deleted the lesson of {}: {}", it.agent, it.text))
                };
                service.show("delete_lesson", json!({ "id": id.trim() }), print).await
            }
        }
    }
}

fn print_facts(facts: Vec<Fact>) {
    let row = |it: Fact| {
        [it.id, it.agent.unwrap_or("all".into()), it.noted_at.chars().take(10).collect(), it.text]
    };
    terminal::table_or(
        "Agents remember nothing of you.",
        ["ID", "AGENT", "NOTED", "FACT"],
        facts.into_iter().map(row),
    );
}

fn print_lessons(lessons: Vec<Lesson>) {
    let row =
        |it: Lesson| [it.id, it.agent, it.helpful.to_string(), it.harmful.to_string(), it.text];
    terminal::table_or(
        "No lessons yet.",
        ["ID", "AGENT", "HELPFUL", "HARMFUL", "LESSON"],
        lessons.into_iter().map(row),
    );
}
