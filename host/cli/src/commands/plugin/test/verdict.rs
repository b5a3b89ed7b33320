//! How each case went, and the report of them all.

use serde::Serialize;
use serde_json::json;
use tenon_types::{Error, LogLine, Reason, Result};

use crate::terminal;

#[derive(Default, Serialize)]
pub(super) struct Verdict {
    pub(super) name: String,
    pub(super) fault: Option<String>,
    pub(super) recorded: usize,
    pub(super) replayed: usize,
    pub(super) logs: Vec<LogLine>,
}

impl Verdict {
    pub(super) fn print(&self) {
        let note = match (self.recorded, self.replayed) {
            (0, 0) => String::new(),
            (0, replayed) => format!(" ({} replayed)", terminal::count(replayed, "request")),
            (recorded, _) => format!(" ({} recorded)", terminal::count(recorded, "request")),
        };
        terminal::line(format_args!(
            "{:<4}  {}{note}",
            if self.fault.is_some() { "FAIL" } else { "ok" },
            self.name
        ));
        if let Some(fault) = &self.fault {
            let logs = self.logs.iter().filter(|line| !fault.contains(line.message.trim()));
            let logs =
                logs.map(|line| format!("\n{} {}", terminal::label(line.level), line.message));
            terminal::line(format_args!(
                "      {}",
                (fault.clone() + &logs.collect::<String>()).replace('\n', "\n      ")
            ));
        }
    }
}

pub(super) fn conclude(verdicts: Vec<Verdict>, as_json: bool) -> Result<()> {
    let (all, failed) = (
        terminal::count(verdicts.len(), "case"),
        verdicts.iter().filter(|it| it.fault.is_some()).count(),
    );
    if failed > 0 {
        let value = as_json.then(|| Box::new(json!({ "cases": verdicts })));
        return Err(Error {
            value,
            ..Error::tool_failed(Reason::Error, format!("{failed} of {all} failed"))
        });
    }
    if as_json {
        terminal::json(&json!({ "cases": verdicts }))
    } else {
        terminal::line(format_args!("{all} passed"))
    }
    Ok(())
}
