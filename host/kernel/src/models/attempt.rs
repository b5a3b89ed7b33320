//! One request to one vendor: reserve, run the provider, and charge.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use tenon_observe::spans::Operation;
use tenon_runtime::{Footprint, Host, Inquiry, KeyValues, Secrets, Verdict};
use tenon_types::model::{Answer, Fault, FaultKind, Model, ModelError, Question, Tokens};
use tenon_types::{Code, Error, LogLevel, LogLine, Outcome, Progress, Reason, Result};

use super::account::Payer;
use super::bill::Bill;
use super::breaker::FAILURES_TO_OPEN;
use super::outlet::Outlet;
use super::{Answered, Route, estimate};
use crate::live::Live;
use crate::records::Underway;
use crate::secrets::CallSecrets;
use crate::{Kernel, Principal};

pub(super) struct Attempt<'a> {
    pub(super) kernel: &'a Arc<Kernel>,
    pub(super) principal: &'a Principal,
    pub(super) live: &'a Live,
    pub(super) route: &'a Route,
    pub(super) question: &'a Question,
    pub(super) outlet: &'a Arc<Outlet>,
}

impl Attempt<'_> {
    pub(super) async fn ask(
        &self,
        record: &mut Underway<'_>,
        earlier: Option<ModelError>,
        operation: &Operation,
    ) -> Result<Answered, ModelError> {
        let &Self { kernel, principal, live, route, outlet, .. } = self;
        let Model { provider, model, options, prices, .. } = &route.settings;
        let (provider, workspace) = {
            let snapshot = kernel.snapshot.load();
            record.facts.digest = snapshot.plugins.get(provider).map(|it| it.record.current);
            let lacking = |error| Error { code: Code::Conflict, ..error };
            (snapshot.provider(provider).map_err(lacking)?, snapshot.still(&live.id)?.clone())
        };
        let secrets = CallSecrets::gather(kernel, &workspace, principal, &route.placeholders)?;
        record.secrets.clone_from(&secrets);
        self.pass_breaker().map_err(|resting| earlier.unwrap_or(resting))?;

        let (input, prices) = (estimate::input(self.question), prices.unwrap_or_default());
        let question = self.fitted(input.input);
        operation.is_asking(&question);
        let (payer, likely) =
            (Payer::today(principal.actor(), &route.name), estimate::whole(&question, input));
        let reservation = kernel.reserve(&workspace, payer, prices.of(&likely)).await?;
        drop(workspace);
        outlet.begin_attempt();
        if reservation.is_bounded {
            estimate::check_foreseeable(&question)?;
        }
        let mut bill =
            Bill { reservation, route, outlet, prices, input, has_failed: false, has_ended: false };
        let inquiry = Inquiry {
            base_url: route.base_url.clone(),
            model: model.clone(),
            placeholder: route.placeholders.only(),
            options: options.clone().into_iter().collect(),
            question,
            streamed: outlet.is_streamed(),
            sink: outlet.clone(),
            giver: route.giver.clone(),
        };
        let host = Box::new(ProviderHost {
            secrets: secrets.clone(),
            footprint: record.footprint.clone(),
        });
        let Outcome { result, mut logs } = provider.ask(route.bounds.clone(), host, inquiry).await;
        let scrubber = secrets.map(|secrets| secrets.scrubber()).unwrap_or_default();
        logs.iter_mut().for_each(|line| scrubber.text(&mut line.message));
        record.keep_logs(&logs);

        bill.has_ended = !result.as_ref().is_err_and(|error| error.reason == Some(Reason::Timeout));
        let mut verdict = self.judge(result, &logs);
        bill.has_failed = verdict.is_err();
        if let Err(ModelError::Provider(fault)) = &mut verdict {
            fault.cost = bill.cost();
            let call = fault.malformed.iter_mut().flat_map(|it| [&mut it.name, &mut it.arguments]);
            call.chain([&mut fault.message]).for_each(|text| scrubber.text(text));
        }

        let (mut answer, tokens) = verdict?;
        // Egress saw it in pieces, each in its own event, which hides a value that spans two.
        answer.texts_mut().into_iter().for_each(|text| scrubber.text(text));
        let tokens = outlet.finish(&mut answer, tokens).await?;
        let warnings = std::mem::take(&mut bill.reservation.warnings);
        Ok(Answered { answer, tokens, model: route.name.clone(), cost: bill.cost(), warnings })
    }

    fn pass_breaker(&self) -> Result<(), ModelError> {
        let Route { name, breaker, .. } = self.route;
        breaker.admit(&self.principal.actor().who, Instant::now()).map_err(|wait| {
            let message =
                format!("`{name}` is resting, after {FAILURES_TO_OPEN} failures in a row");
            ModelError::Provider(Fault {
                retry_after: Some(wait),
                should_retry: Some(false),
                is_put_off: true,
                ..Fault::new(FaultKind::Overload, message)
            })
        })
    }

    /// Tells the breaker how the vendor fared, and puts a failure in an operator's words.
    fn judge(
        &self,
        result: Result<Verdict>,
        logs: &[LogLine],
    ) -> Result<(Answer, Option<Tokens>), ModelError> {
        use FaultKind::{CutOff, Overload, Unreachable};
        let Route { name, breaker, .. } = self.route;
        let verdict = match result {
            Ok(verdict) => verdict.and_then(|it| self.check(it)),
            Err(error) if error.reason == Some(Reason::Timeout) => Err(Fault {
                should_retry: Some(false),
                is_put_off: true,
                ..Fault::new(CutOff, error.with_hint())
            }),
            Err(error) => return Err(error.context(format_args!("the model `{name}`")).into()),
        };
        let is_down = verdict.as_ref().is_err_and(|fault| {
            matches!(fault.kind, Overload | CutOff | Unreachable)
                && fault.should_retry != Some(false)
                && fault.malformed.is_none()
        });
        breaker.note(&self.principal.actor().who, is_down, Instant::now());
        verdict.map_err(|mut fault| {
            // A provider on wasi:http gets only a code, but the host has logged the cause.
            let cause =
                logs.iter().rfind(|it| it.level == LogLevel::Warn && fault.kind == Unreachable);
            fault.message = format!("{name}: {}", cause.map_or(&fault.message, |it| &it.message));
            if fault.status == Some(404) {
                fault.message +=
                    "\nhint: check the model's id and base URL, which `tenon model list` shows";
            }
            ModelError::Provider(fault)
        })
    }

    /// With the model's defaults, a cap that fits its context, and no other vendor's opaque data.
    fn fitted(&self, input_tokens: u64) -> Question {
        let (mut question, Model { defaults, context, .. }) =
            (self.question.clone(), &self.route.settings);
        match &mut question {
            Question::Chat(chat) => {
                let room = context
                    .and_then(|all| u64::from(all).checked_sub(input_tokens))
                    .filter(|room| *room > 0);
                let cap = chat.max_output_tokens.or(defaults.max_output_tokens);
                chat.max_output_tokens =
                    cap.map(|cap| room.map_or(cap, |room| cap.min(room as u32)));
                chat.temperature = chat.temperature.or(defaults.temperature);
                chat.top_p = chat.top_p.or(defaults.top_p);
                chat.reasoning_effort =
                    chat.reasoning_effort.take().or_else(|| defaults.reasoning_effort.clone());
                for part in chat.messages.iter_mut().flat_map(|message| &mut message.parts) {
                    part.opaque.take_if(|opaque| opaque.giver != self.route.giver);
                }
            }
            Question::Speak(speak) => {
                speak.voice = speak.voice.take().or_else(|| defaults.voice.clone())
            }
            Question::Embed { .. } | Question::Transcribe(_) => {}
        }
        question
    }

    fn check(&self, verdict: (Answer, Option<Tokens>)) -> Verdict {
        match (self.question, &verdict.0) {
            (Question::Embed { texts, .. }, Answer::Vectors(vectors))
                if texts.len() != vectors.len() =>
            {
                let message = format!("{} vectors came for {} texts", vectors.len(), texts.len());
                Err(Fault::new(FaultKind::Overload, message))
            }
            _ => Ok(verdict),
        }
    }
}

/// A provider sees every caller's prompts, so it has nowhere to keep them and nothing else to call.
struct ProviderHost {
    secrets: Option<Arc<CallSecrets>>,
    footprint: Arc<Footprint>,
}

#[async_trait::async_trait]
impl Host for ProviderHost {
    fn progress(&mut self, _: Progress) {}

    async fn call_tool(&self, _: &str, _: &[u8]) -> Result<Value> {
        Err(Error::forbidden("a provider cannot call tools"))
    }

    fn key_values(&self) -> Option<&dyn KeyValues> {
        None
    }

    fn secrets(&self) -> Option<Arc<dyn Secrets>> {
        Some(self.secrets.clone()?)
    }

    fn footprint(&self) -> Arc<Footprint> {
        self.footprint.clone()
    }
}
