//! Threads and their messages, as a person reads them.

use tenon_types::agent::{Author, Messages, Run, Thread, ThreadLink, ThreadMessage, Threads};
use tenon_types::json;
use tenon_types::text::shell_word;

use crate::{brief, terminal};

pub(super) fn status(thread: &Thread) -> String {
    let status = thread.run.as_ref().map_or("idle".into(), |run| json::variant_name(run.status));
    if thread.queued == 0 { status } else { format!("{status}, {} queued", thread.queued) }
}

pub(super) fn list(Threads { threads, next }: Threads) {
    let row = |it: &Thread| {
        let updated = it.updated_at.to_the_second();
        [it.id.clone(), it.agent.to_string(), status(it), updated, it.title.clone()]
    };
    terminal::table_or(
        "No threads. `tenon chat` begins one.",
        ["THREAD", "AGENT", "STATUS", "UPDATED", "TITLE"],
        threads.iter().map(row),
    );
    point_to_older(next);
}

pub(super) fn in_full(thread: &Thread, project: &str, Messages { messages, next }: &Messages) {
    let Thread { id, agent, title, created_by, created_at, parent, run, .. } = thread;
    terminal::line(title);
    terminal::fields([
        ("thread", Some(id.clone())),
        ("agent", Some(agent.to_string())),
        ("project", Some(project.into())),
        ("sub-agent of", parent.clone()),
        ("created", Some(format!("{}, by {created_by}", created_at.to_the_second()))),
        ("status", Some(status(thread))),
        ("last run", run.as_ref().map(spending)),
        ("error", run.as_ref().and_then(|run| Some(run.error.as_ref()?.message.clone()))),
    ]);
    messages.iter().for_each(message);
    point_to_older(next.map(|id| id.to_string()));
}

pub(super) fn links(links: Vec<ThreadLink>) {
    let row = |it: ThreadLink| [it.id, it.created_at.to_the_second(), it.created_by];
    terminal::table_or("No links.", ["LINK", "CREATED", "BY"], links.into_iter().map(row));
}

fn spending(Run { steps, input_tokens, output_tokens, cost, .. }: &Run) -> String {
    let steps = terminal::count(*steps as usize, "step");
    format!("{steps}, {input_tokens} tokens in, {output_tokens} out, cost {cost}")
}

/// Its text is indented, so that it cannot pass for another message.
fn message(message: &ThreadMessage) {
    if message.role != Author::Tool {
        let by = message.by.clone().unwrap_or_else(|| json::variant_name(message.role));
        terminal::line(format_args!("\n{by}, {}", message.at.to_the_second()));
    }
    let text = message.text();
    let rest = message.parts.iter().filter_map(brief::piece);
    for line in text.trim().lines().map(String::from).chain(rest) {
        terminal::line(format!("  {line}").trim_end());
    }
}

fn point_to_older(next: Option<String>) {
    if let Some(next) = next {
        terminal::hint(&format!("for older ones, add `--before {}`", shell_word(&next)));
    }
}
