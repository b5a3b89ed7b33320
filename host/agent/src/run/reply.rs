//! A model's reply.

use tenon_kernel::{Answered, Schema};
use tenon_types::agent::workflow::{Call, Event, Tool};
use tenon_types::agent::{Author, CallStatus, Piece};
use tenon_types::model::{ChatReply, Content, Finish, Money, Tokens};
use tenon_types::{Error, Result, json};

use super::Outcome;
use crate::draft::Draft;
use crate::head::{Awaiting, OpenCall, Stage};

const MOST_CALLS: usize = 128;

impl Draft {
    pub(crate) fn charge(&mut self, tokens: Option<Tokens>, cost: Money) -> Result<()> {
        let (run, Tokens { input, output, .. }) = (self.parts()?.0, tokens.unwrap_or_default());
        run.cost += cost;
        run.input_tokens = run.input_tokens.saturating_add(input);
        run.output_tokens = run.output_tokens.saturating_add(output);
        Ok(())
    }

    pub(crate) async fn take_reply(
        &mut self,
        Answered { answer, tokens, model, cost, .. }: Answered,
    ) -> Result<()> {
        let ChatReply { parts, finish } = answer.into_chat()?;
        self.charge(tokens, cost)?;
        let (run, work) = self.parts()?;
        run.steps += 1;
        let Awaiting::Model(request) =
            std::mem::replace(&mut work.awaiting, Awaiting::Calls(Vec::new()))
        else {
            return Err(Error::conflict("the run has asked no model"));
        };
        let (mut pieces, mut opaque, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for mut part in parts {
            if let Content::ToolCall(call) = &mut part.content {
                while call.id.is_empty() || work.open.iter().any(|open| open.id == call.id) {
                    call.id += &format!("-{}", calls.len());
                }
                work.open.push(OpenCall {
                    id: call.id.clone(),
                    name: call.name.clone(),
                    stage: Stage::Undecided,
                });
                calls.push(call.clone());
            }
            opaque.extend(part.opaque.map(|data| (pieces.len(), data)));
            pieces.push(part.content);
        }
        let mut kept: Vec<Piece> = Vec::new();
        for content in pieces {
            kept.push(self.slot.piece_of(&self.head.project, content).await);
        }
        let message = self.message(Author::Assistant, Some(model.to_string()), kept);
        let message = self.say(message, opaque);
        self.head.measured = tokens.map(|it| (message, it.input.saturating_add(it.output)));

        let finish =
            if calls.is_empty() && finish == Finish::ToolCalls { Finish::Stop } else { finish };
        let mut told = Vec::new();
        for excess in calls.split_off(calls.len().min(MOST_CALLS)) {
            let text = format!("The call was not run: a reply may have {MOST_CALLS} calls.");
            self.resolve(&excess.id, Outcome::new(CallStatus::NotRun, text))?;
        }
        for call in calls {
            let declared = request.tools.iter().find(|tool| tool.name == call.name);
            match declared.map(|tool| conform(tool, &call.arguments)).transpose() {
                Ok(arguments) => told.push(Call { id: call.id, name: call.name, arguments }),
                Err(mistake) => self.resolve(&call.id, Outcome::from(mistake))?,
            }
        }
        self.news = Some(Event::Reply { message, calls: told, finish });
        Ok(())
    }
}

fn conform(tool: &Tool, written: &str) -> Result<String> {
    let schema = Schema::parse(&tool.schema)
        .map_err(|why| Error::invalid(format!("the tool's schema {why}")))?;
    let mut arguments = json::parse_arguments(written.as_bytes())?;
    schema.conform(&mut arguments).map_err(Error::invalid)?;
    Ok(arguments.to_string())
}
