//! Runs one case against its recording of HTTP.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tenon_egress::{Exchange, Tape};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::{Error, Result};

use super::verdict::Verdict;
use crate::cases::Case;
use crate::scratch::Scratch;
use crate::{input, project, terminal};

const RECORDING: SizeLimit = SizeLimit { what: "a recording", bytes: 256 * MIB, flag: None };

/// Plays a case's requests back, or records them.
pub(super) struct Deck {
    pub(super) tape: Arc<Tape>,
    pub(super) folder: PathBuf,
    pub(super) records_anew: bool,
    /// Why no request may be sent.
    pub(super) obstacle: Option<String>,
}

impl Deck {
    pub(super) async fn judge(&self, scratch: &Scratch, tool: &str, case: Case) -> Result<Verdict> {
        let path = self.folder.join(case.file_name());
        let recording =
            (path.exists() && !self.records_anew).then(|| read_recording(&path)).transpose()?;
        let is_live = recording.is_none() && self.obstacle.is_none();
        let advice = if recording.is_some() {
            Some("if that is as it should be, run with --record")
        } else {
            self.obstacle.as_deref()
        };
        self.tape.begin(if is_live { None } else { Some(recording.unwrap_or_default()) });
        let outcome = scratch.call(tool, case.arguments).await;
        let is_whole = self.tape.is_whole();
        let (exchanges, unknown) = self.tape.end();
        // Even where the plugin has coped, or the case expects an error.
        let unknown = unknown.map(|request| {
            format!("there is no recording of {request}\nhint: {}", advice.unwrap_or_default())
        });
        let fault = unknown.or_else(|| case.expectation.fault_in(&outcome.result));
        let is_kept = is_live && fault.is_none() && is_whole;
        if !is_whole && fault.is_none() {
            terminal::warning(&format!(
                "a request of `{}` got no answer, so nothing is recorded",
                case.name
            ));
        }
        if is_kept && !exchanges.is_empty() {
            project::save(&path, format!("{:#}\n", json!(exchanges)).as_bytes())?;
        } else if is_kept && path.exists() {
            std::fs::remove_file(&path)
                .map_err(|it| Error::internal(format_args!("delete {}", path.display()), it))?;
        }
        let (recorded, replayed) =
            (if is_kept { exchanges.len() } else { 0 }, if is_live { 0 } else { exchanges.len() });
        Ok(Verdict { name: case.name, fault, recorded, replayed, logs: outcome.logs })
    }
}

fn read_recording(path: &Path) -> Result<Vec<Exchange>> {
    serde_json::from_str(&input::text(&path.to_string_lossy(), RECORDING)?).map_err(|fault| {
        Error::invalid(format!("{} is not a recording: {fault}", path.display()))
            .hint("run with --record to replace it")
    })
}
