//! One call of a tool.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use tenon_kernel::{Call, Consent};
use tenon_types::agent::CallStatus;
use tenon_types::model::{Content, Media};
use tenon_types::{Code, Error, Output, Part};

use super::Job;
use crate::builder;
use crate::context::{self, READ_MORE, Window};
use crate::head::{OpenCall, Stage};
use crate::run::{Halt, Outcome, patiently};
use crate::slot::Slot;

const MOST_FILES: usize = 16;

pub(super) async fn call(job: &Job, id: String) -> Result<(), Halt> {
    let (slot, mut draft) = (&job.slot, job.draft().await?);
    let OpenCall { name, stage: Stage::Running { approved, .. }, .. } = draft.open_call(&id)?
    else {
        return Ok(());
    };
    let [person, principal] =
        draft.principals(approved.map_or(Consent::None, Consent::Given)).await?;
    let (arguments, playbook) = (draft.arguments(&id).await??, draft.playbook().await?);
    let (project, is_own) = (draft.head.project.clone(), context::is_own_tool(&draft.head, &name));
    let size = slot.place.context_size(&playbook.definition);
    drop(draft);

    let mut note = None;
    let result = if name == READ_MORE && is_own {
        let page = context::read_more(slot, &project, Window::new(size), arguments).await;
        page.map(|text| Outcome::new(CallStatus::Ok, text))
    } else {
        let output = if is_own {
            let done =
                builder::call(&slot.engine.kernel, &slot.place, &person, &name, arguments).await;
            done.map(|(value, shown)| {
                note = shown;
                Output { value, parts: Vec::new() }
            })
        } else {
            let attempt = || async {
                let call = Call {
                    workspace: &slot.place.name,
                    tool: &name,
                    arguments: arguments.clone(),
                    progress: None,
                };
                slot.engine.kernel.call(&principal, call).await.result
            };
            // Only this refusal is sure to come before the tool has begun.
            let wait_after =
                |it: &Error| (it.code == Code::TooManyCalls).then_some(it.retry_after).flatten();
            patiently(attempt, wait_after).await
        };
        match output {
            Ok(output) => {
                Ok(context::fit(slot, &project, size, outcome_of(slot, &project, output).await)
                    .await)
            }
            Err(error) => Err(error),
        }
    };

    let mut draft = job.draft().await?;
    match result {
        // Since it was vetted, the policy or the plugin has changed. Nothing has run.
        Err(error) if error.code == Code::ApprovalRequired => draft.call_tool(&id, None).await?,
        Err(error) => {
            let outcome = draft.fit(error.into()).await;
            draft.resolve(&id, outcome)?;
        }
        Ok(outcome) => {
            note.map(|note| draft.emit(note));
            draft.resolve(&id, outcome)?;
        }
    }
    Ok(draft.commit().await.map(drop)?)
}

/// Text parts stand in for the value, as they do on MCP.
async fn outcome_of(slot: &Slot, project: &str, Output { value, parts }: Output) -> Outcome {
    let (mut texts, mut files, mut left_out) = (Vec::new(), Vec::new(), 0);
    for part in parts {
        match part {
            Part::Text { text } => texts.push(text),
            Part::Media { .. } if files.len() == MOST_FILES => left_out += 1,
            Part::Media { mime_type, data, name } => {
                let data = BASE64_STANDARD.decode(data).unwrap_or_default();
                files.push(
                    slot.piece_of(project, Content::Media(Media { mime_type, data, name })).await,
                );
            }
        }
    }
    if texts.is_empty() {
        texts.push(match value {
            Value::String(text) if !text.is_empty() => text,
            value => value.to_string(),
        });
    }
    texts.extend((left_out > 0).then(|| format!("[{left_out} more files are left out.]")));
    Outcome { files, ..Outcome::new(CallStatus::Ok, texts.join("\n")) }
}
