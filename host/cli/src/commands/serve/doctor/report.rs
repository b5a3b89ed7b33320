//! The doctor's findings, and how they are printed.

use std::fmt::Display;

use serde::Serialize;
use serde_json::json;
use tenon_types::Error;

use crate::terminal;

#[derive(Default)]
pub(super) struct Report(Vec<Finding>);

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Status,
    message: String,
    /// How to mend it.
    hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Failure,
}

impl Report {
    pub(super) fn pass(&mut self, check: &'static str, message: impl Display) {
        self.0.push(Finding {
            check,
            status: Status::Ok,
            message: message.to_string(),
            hint: None,
        });
    }

    /// The host runs, but not as well or as safely as it could.
    pub(super) fn warn(&mut self, check: &'static str, Error { message, hint, .. }: Error) {
        self.0.push(Finding { check, status: Status::Warning, message, hint });
    }

    pub(super) fn fail(&mut self, check: &'static str, Error { message, hint, .. }: Error) {
        self.0.push(Finding { check, status: Status::Failure, message, hint });
    }

    pub(super) fn note(&mut self, check: &'static str, outcome: Result<impl Display, Error>) {
        match outcome {
            Ok(message) => self.pass(check, message),
            Err(error) => self.fail(check, error),
        }
    }

    /// Ends the process itself, since an error would be a second document under `--json`.
    pub(super) fn finish(self, is_json: bool) -> ! {
        let count = |status| self.0.iter().filter(|it| it.status == status).count();
        let (failures, warnings) = (count(Status::Failure), count(Status::Warning));
        if is_json {
            terminal::json(&json!({ "ok": failures == 0, "findings": self.0 }));
        } else {
            let width = self.0.iter().map(|it| it.check.len()).max().unwrap_or_default();
            self.0.iter().for_each(|finding| finding.print(width));
            terminal::line(format_args!(
                "\n{}, {}",
                terminal::count(failures, "failure"),
                terminal::count(warnings, "warning")
            ));
        }
        std::process::exit((failures > 0).into())
    }
}

impl Finding {
    fn print(&self, width: usize) {
        let label = match self.status {
            Status::Ok => "ok  ",
            Status::Warning => "WARN",
            Status::Failure => "FAIL",
        };
        let head = format!("{label}  {:width$}  ", self.check);
        let hint = self.hint.iter().map(|hint| format!("\nhint: {hint}"));
        let text: String = [self.message.clone()].into_iter().chain(hint).collect();
        terminal::line(format_args!(
            "{head}{}",
            text.replace('\n', &format!("\n{:1$}", "", head.len()))
        ));
    }
}
