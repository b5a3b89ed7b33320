//! The path of a request to a model: authorise, limit, then each model in turn with its retries.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tenon_types::model::{Answer, Event, Fault, FaultKind, ModelError, Money, Question, Tokens};
use tenon_types::{Error, ModelName, Policy, Result};
use tokio::sync::mpsc;

use super::attempt::Attempt;
use super::outlet::Outlet;
use super::{Route, as_tool, history};
use crate::admission::take_place;
use crate::call::{Nesting, forbidden_by};
use crate::live::Live;
use crate::records::Underway;
use crate::{Action, Kernel, Principal};

/// The vendors' own SDKs wait as long.
const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(500))
    .with_max_delay(Duration::from_secs(8))
    .with_jitter();
/// A vendor that asks for more is left to a fallback, or to the caller.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MOST_TEXTS: usize = 2048;

/// The provider waits while it is full.
pub type EventSink = mpsc::Sender<Vec<Event>>;

pub struct Ask<'a> {
    pub workspace: &'a str,
    pub model: &'a str,
    pub question: Question,
    /// Once anything has gone here, nothing is tried again.
    pub events: Option<EventSink>,
}

pub struct Answered {
    pub answer: Answer,
    /// Absent where the vendor gave no count.
    pub tokens: Option<Tokens>,
    /// The one asked for, or a fallback.
    pub model: ModelName,
    pub cost: Money,
    pub warnings: Vec<String>,
}

impl Kernel {
    /// Dropping the future cancels the request, which is still charged.
    pub async fn ask_model(
        self: &Arc<Self>,
        principal: &Principal,
        ask: Ask<'_>,
    ) -> Result<Answered, ModelError> {
        self.ask_model_within(principal, ask, None).await
    }

    pub(crate) async fn ask_model_within(
        self: &Arc<Self>,
        principal: &Principal,
        ask: Ask<'_>,
        nesting: Option<&Nesting>,
    ) -> Result<Answered, ModelError> {
        self.until_ready().await;
        self.until_in_touch().await;
        self.recorder.wait_for_room().await?;
        let (mut record, live) = {
            let snapshot = self.snapshot.load();
            let (workspace, _) = snapshot.enter(principal, ask.workspace)?;
            (
                Underway::new(self, workspace, principal, &as_tool(ask.model), nesting),
                workspace.live.clone(),
            )
        };
        let name = ask.model;
        let answered = async {
            let routes = self.routes_for(principal, &live, name, nesting)?;
            check(&ask.question)?;
            if nesting.is_none() {
                live.gate.check_rate()?;
            }
            let _place =
                take_place(&self.model_streams, &live.model_streams, "requests to models")?;
            tokio::select! {
                biased;
                answered = self.try_each(principal, &live, &routes, ask, &mut record) => answered,
                refusal = live.until_refused(|| self.routes_for(principal, &live, name, nesting)) => Err(refusal.into()),
            }
        };
        let answered = answered.await;
        record.end_as(answered.as_ref().err().map(|error| (error.code(), error.message())));
        answered
    }

    /// The model and its fallbacks, if `principal` may ask it now.
    fn routes_for(
        &self,
        principal: &Principal,
        live: &Live,
        name: &str,
        nesting: Option<&Nesting>,
    ) -> Result<Vec<Arc<Route>>> {
        let snapshot = self.snapshot.load();
        let workspace = snapshot.still(&live.id)?;
        snapshot.standing(principal, Some(workspace))?.check(
            principal,
            Some(workspace),
            Action::Call,
        )?;
        // Whoever enables a service for all devices, with a model, means them to use the two together.
        let is_lent =
            principal.is_device() && nesting.is_some_and(|it| workspace.is_for_devices(&it.parent));
        if !principal.reaches(&as_tool(name)) && !is_lent {
            return Err(Error::forbidden("this token is not for that model")
                .hint("a token for some tools only needs `model:NAME` among them"));
        }
        let first = workspace.route(name)?;
        if workspace.denies_model(name) {
            return Err(forbidden_by(Policy::Deny, workspace, &as_tool(name)));
        }
        let fallbacks = first.settings.fallbacks.iter().filter_map(|it| workspace.routes.get(it));
        let fallbacks = fallbacks.filter(|it| !workspace.denies_model(&it.name));
        Ok([first].into_iter().chain(fallbacks).cloned().collect())
    }

    async fn try_each(
        self: &Arc<Self>,
        principal: &Principal,
        live: &Live,
        routes: &[Arc<Route>],
        Ask { mut question, events, .. }: Ask<'_>,
        record: &mut Underway<'_>,
    ) -> Result<Answered, ModelError> {
        let renamed = if let Question::Chat(chat) = &mut question {
            history::tidy(chat)
        } else {
            Default::default()
        };
        let outlet = Arc::new(Outlet::new(events, renamed, self.limits.payload));
        let mut first_failure = None;
        for route in routes {
            let attempt = Attempt {
                kernel: self,
                principal,
                live,
                route,
                question: &question,
                outlet: &outlet,
            };
            let mut pauses = PAUSES.with_max_times(route.settings.retries() as usize).build();
            let mut earlier = None;
            let failure = loop {
                let failure = match attempt.run(record, earlier.take()).await {
                    Ok(answered) => return Ok(answered),
                    Err(failure) if outlet.has_sent() || is_the_requests_own(&failure) => {
                        return Err(failure);
                    }
                    Err(failure) => failure,
                };
                match pauses.next().and_then(|usual| pause_after(&failure, usual)) {
                    Some(pause) if !route.breaker.is_open() => tokio::time::sleep(pause).await,
                    _ => break failure,
                }
                earlier = Some(failure);
            };
            first_failure.get_or_insert(failure);
        }
        Err(first_failure.unwrap_or_else(|| Error::not_found("there is no model to ask").into()))
    }
}

fn check(question: &Question) -> Result<()> {
    let fault = match question {
        Question::Chat(chat) if chat.max_output_tokens == Some(0) => {
            "the cap on the output is 0".into()
        }
        Question::Chat(chat) if chat.messages.is_empty() => "there is no message".into(),
        Question::Embed { texts, .. } if !(1..=MOST_TEXTS).contains(&texts.len()) => {
            format!("give 1 to {MOST_TEXTS} texts to embed")
        }
        Question::Embed { texts, .. } if texts.iter().any(String::is_empty) => {
            "a text to embed is empty".into()
        }
        Question::Speak(speak) if speak.text.trim().is_empty() => {
            "there is no text to speak".into()
        }
        Question::Transcribe(it) if it.audio.data.is_empty() => "the audio file is empty".into(),
        _ => return Ok(()),
    };
    Err(Error::invalid(fault))
}

/// No other model would do better, or should be asked to.
fn is_the_requests_own(failure: &ModelError) -> bool {
    let ModelError::Provider(Fault { kind, status, should_retry, .. }) = failure else {
        return false;
    };
    // A 404 is of a model that has been retired, or of a wrong URL.
    matches!(kind, FaultKind::BadRequest | FaultKind::Refusal)
        && *status != Some(404)
        && *should_retry != Some(true)
}

fn pause_after(failure: &ModelError, usual: Duration) -> Option<Duration> {
    let ModelError::Provider(fault) = failure else { return None };
    let pause = fault.retry_after.unwrap_or(usual);
    (fault.may_pass() && !fault.is_put_off && pause <= LONGEST_PAUSE).then_some(pause)
}
