//! One request to one vendor: reserve, run the provider, and charge.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::Value;
use tenon_runtime::{Footprint, Host, Inquiry, KeyValues, Secrets, Sink};
use tenon_types::model::{
    Answer, Content, Event, Fault, FaultKind, Model, ModelError, Money, Prices, Question, Tokens,
    UsageRow,
};
use tenon_types::text::size;
use tenon_types::{Error, LogLevel, Outcome, Progress, Reason, Result};

use super::account::Payer;
use super::breaker::FAILURES_TO_OPEN;
use super::budgets::Reservation;
use super::history::Renamed;
use super::{Answered, EventSink, Route, estimate};
use crate::live::Live;
use crate::records::Underway;
use crate::secrets::CallSecrets;
use crate::{Kernel, Principal};

/// Sound is larger than text.
const AUDIO_ALLOWANCE: u64 = 16;

pub(super) struct Attempt<'a> {
    pub(super) kernel: &'a Arc<Kernel>,
    pub(super) principal: &'a Principal,
    pub(super) live: &'a Live,
    pub(super) route: &'a Route,
    pub(super) question: &'a Question,
    pub(super) outlet: &'a Arc<Outlet>,
}

/// Between a request's attempts and its caller.
pub(super) struct Outlet {
    events: Option<EventSink>,
    renamed: Renamed,
    largest: u64,
    seen: Mutex<Seen>,
}

/// Of the attempt that is running.
#[derive(Clone, Copy, Default)]
struct Seen {
    tokens: Option<Tokens>,
    text_bytes: usize,
    audio_bytes: usize,
}

/// Dropping it charges the attempt, however that ended.
struct Bill<'a> {
    reservation: Reservation,
    outlet: &'a Outlet,
    prices: Prices,
    input: Tokens,
    has_failed: bool,
    /// The vendor has said its last word, and is not still working for nobody.
    has_ended: bool,
}

impl Attempt<'_> {
    /// `earlier` is why the attempt before this one failed, which says more than a breaker does.
    pub(super) async fn run(
        &self,
        record: &mut Underway<'_>,
        earlier: Option<ModelError>,
    ) -> Result<Answered, ModelError> {
        let &Self { kernel, principal, live, route, outlet, .. } = self;
        let Model { provider, model, options, prices, .. } = &route.settings;
        let (provider, workspace) = {
            let snapshot = kernel.snapshot.load();
            record.facts.digest = snapshot.plugins.get(provider).map(|it| it.record.current);
            let lacking = |error| Error { code: tenon_types::Code::Conflict, ..error };
            (snapshot.provider(provider).map_err(lacking)?, snapshot.still(&live.id)?.clone())
        };
        let secrets = CallSecrets::gather(kernel, &workspace, principal, &route.placeholders)?;
        record.secrets.clone_from(&secrets);
        let who = &principal.actor().who;
        if let Err(wait) = route.breaker.admit(who, Instant::now()) {
            let message =
                format!("`{}` is resting, after {FAILURES_TO_OPEN} failures in a row", route.name);
            let resting = Fault {
                retry_after: Some(wait),
                should_retry: Some(false),
                ..Fault::new(FaultKind::Overload, message)
            };
            return Err(earlier.unwrap_or(ModelError::Provider(resting)));
        }

        let (input, prices) = (estimate::input(self.question), prices.unwrap_or_default());
        let question = self.fitted(input.input);
        let (payer, likely) =
            (Payer::today(principal.actor(), &route.name), estimate::whole(&question, input));
        let reservation = kernel.reserve(&workspace, payer, prices.of(&likely)).await?;
        drop(workspace);
        *outlet.seen.lock() = Seen::default();
        if reservation.is_bounded {
            estimate::check_foreseeable(&question)?;
        }
        let mut bill =
            Bill { reservation, outlet, prices, input, has_failed: false, has_ended: false };
        let inquiry = Inquiry {
            base_url: route.base_url.clone(),
            model: model.clone(),
            placeholder: route.placeholders.only(),
            options: options.clone().into_iter().collect(),
            question,
            streamed: outlet.events.is_some(),
            sink: outlet.clone(),
            giver: route.giver.clone(),
        };
        let host = Box::new(ProviderHost {
            secrets: secrets.clone(),
            footprint: record.footprint.clone(),
        });
        let Outcome { result, mut logs } = provider.ask(route.sandbox.clone(), host, inquiry).await;
        let scrubber = secrets.map(|secrets| secrets.scrubber()).unwrap_or_default();
        logs.iter_mut().for_each(|line| scrubber.text(&mut line.message));
        record.keep_logs(&logs);

        bill.has_ended = !result.as_ref().is_err_and(|error| error.reason == Some(Reason::Timeout));
        let verdict = match result {
            Ok(verdict) => verdict.and_then(|it| self.check(it)).map_err(ModelError::Provider),
            Err(error) if error.reason == Some(Reason::Timeout) => {
                Err(ModelError::Provider(Fault {
                    should_retry: Some(false),
                    ..Fault::new(FaultKind::CutOff, error.with_hint())
                }))
            }
            Err(error) => Err(error.context(format_args!("the model `{}`", route.name)).into()),
        };
        bill.has_failed = verdict.is_err();
        let (mut answer, tokens) = verdict.map_err(|mut failure| {
            if let ModelError::Provider(fault) = &mut failure {
                use FaultKind::{CutOff, Overload, Unreachable};

                let is_down = matches!(fault.kind, Overload | CutOff | Unreachable)
                    && fault.should_retry != Some(false);
                route.breaker.note(who, is_down, Instant::now());
                // WASI's codes carry no text, so the host has logged why the request failed.
                let cause =
                    logs.iter().rfind(|it| it.level == LogLevel::Warn && fault.kind == Unreachable);
                fault.message =
                    format!("{}: {}", route.name, cause.map_or(&fault.message, |it| &it.message));
                if fault.status == Some(404) {
                    fault.message +=
                        "\nhint: check the model's id and base URL, which `tenon model list` shows";
                }
                scrubber.text(&mut fault.message);
            }
            failure
        })?;
        route.breaker.note(who, false, Instant::now());

        if outlet.seen.lock().is_silent() {
            outlet.push(answer.events()).await?;
        }
        let tokens = tokens.or(outlet.seen.lock().tokens);
        outlet.seen.lock().tokens = tokens;
        if let Answer::Chat(reply) = &mut answer {
            for part in &mut reply.parts {
                if let Content::ToolCall(call) = &mut part.content {
                    outlet.renamed.restore(&mut call.name);
                }
            }
        }
        let warnings = std::mem::take(&mut bill.reservation.warnings);
        Ok(Answered { answer, tokens, model: route.name.clone(), warnings })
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

    fn check(&self, verdict: (Answer, Option<Tokens>)) -> Result<(Answer, Option<Tokens>), Fault> {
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

impl Seen {
    fn is_silent(&self) -> bool {
        self.text_bytes + self.audio_bytes == 0
    }
}

impl Outlet {
    pub(super) fn new(events: Option<EventSink>, renamed: Renamed, largest: u64) -> Self {
        Self { events, renamed, largest, seen: Mutex::default() }
    }

    pub(super) fn has_sent(&self) -> bool {
        self.events.is_some() && !self.seen.lock().is_silent()
    }

    fn count(&self, events: &mut Vec<Event>) -> Result<()> {
        let mut seen = self.seen.lock();
        events.retain_mut(|event| {
            let bytes = event.size();
            match event {
                Event::Usage(tokens) => seen.tokens = Some(*tokens),
                Event::Audio(_) => seen.audio_bytes += bytes,
                Event::CallStart { name, .. } => {
                    self.renamed.restore(name);
                    seen.text_bytes += bytes;
                }
                _ => seen.text_bytes += bytes,
            }
            bytes > 0
        });
        if seen.text_bytes as u64 + seen.audio_bytes as u64 / AUDIO_ALLOWANCE > self.largest {
            let message = format!("the reply is larger than the limit of {}", size(self.largest));
            return Err(Error::tool_failed(Reason::ResultTooLarge, message));
        }
        Ok(())
    }
}

#[async_trait::async_trait]
impl Sink for Outlet {
    async fn push(&self, mut events: Vec<Event>) -> Result<()> {
        self.count(&mut events)?;
        if let Some(sink) = self.events.as_ref().filter(|_| !events.is_empty()) {
            // A reader that leaves also drops the request.
            let _ = sink.send(events).await;
        }
        Ok(())
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let seen = *self.outlet.seen.lock();
        let guess = Tokens { output: estimate::tokens_in(seen.text_bytes), ..self.input };
        let (tokens, is_estimated) = match seen.tokens {
            // A count from the start of a stream that broke off lacks most of the output.
            Some(early) if early.output < guess.output / 4 => {
                (Tokens { output: guess.output, ..early }, true)
            }
            Some(tokens) => (tokens, false),
            None if self.has_failed && self.has_ended && seen.is_silent() => {
                (Tokens::default(), false)
            }
            None => (guess, true),
        };
        // With no stream, nothing tells how far the vendor has come, or that it stops.
        let is_unknown = !self.has_ended && seen.tokens.is_none() && self.outlet.events.is_none();
        let cost = self.prices.of(&tokens).max(if is_unknown {
            self.reservation.amount
        } else {
            Money::ZERO
        });
        self.reservation.used = UsageRow {
            requests: 1,
            failures: self.has_failed.into(),
            estimated: is_estimated.into(),
            input_tokens: tokens.input,
            cache_read_tokens: tokens.cache_read,
            cache_write_tokens: tokens.cache_write,
            output_tokens: tokens.output,
            reasoning_tokens: tokens.reasoning,
            seconds: tokens.seconds,
            cost,
            ..UsageRow::default()
        };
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
