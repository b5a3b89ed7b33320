//! The span and the metrics of an attempt.

use std::time::Instant;

use tenon_observe::metrics::{
    FIRST_CHUNK_TIMES, MODEL_COSTS, MODEL_REQUESTS, MODEL_TIMES, MODEL_TOKENS,
};
use tenon_observe::spans::{Content, ModelRequest, Operation};
use tenon_types::model::{Answer, ModelError, Question, UsageRow};
use tracing::Instrument;

use super::attempt::Attempt;
use super::{Answered, Route};
use crate::records::Underway;

/// Dropping it counts the attempt, however that ended.
struct Tally<'a> {
    attempt: &'a Attempt<'a>,
    operation: Operation,
    began: Instant,
    outcome: Option<String>,
}

impl Attempt<'_> {
    /// `earlier` is why the attempt before this one failed, which says more than a breaker does.
    pub(super) async fn run(
        &self,
        record: &mut Underway<'_>,
        earlier: Option<ModelError>,
    ) -> Result<Answered, ModelError> {
        let mut tally = Tally {
            attempt: self,
            operation: self.begin_span(),
            began: Instant::now(),
            outcome: None,
        };
        let answered =
            self.ask(record, earlier, &tally.operation).instrument(tally.operation.span()).await;
        tally.end(&answered);
        answered
    }

    fn begin_span(&self) -> Operation {
        let Route { name, settings, base_url, .. } = self.route;
        let request = ModelRequest {
            workspace: &self.live.name,
            name,
            model: &settings.model,
            provider: &settings.provider,
            base_url,
            question: self.question,
            is_streamed: self.outlet.is_streamed(),
            thread: self.principal.thread(),
        };
        let operation = request.begin();
        if let Question::Chat(chat) = self.question {
            self.kernel.keep_content(&operation, &self.live.name, Content::Chat(chat));
        }
        operation
    }
}

impl Tally<'_> {
    fn end(&mut self, answered: &Result<Answered, ModelError>) {
        let Attempt { kernel, live, .. } = self.attempt;
        match answered {
            Ok(Answered { answer, tokens, cost, .. }) => {
                self.outcome = Some("ok".into());
                self.operation.has_heard(answer, *tokens, *cost);
                if let Answer::Chat(reply) = answer {
                    kernel.keep_content(&self.operation, &live.name, Content::Reply(reply));
                }
            }
            Err(error) => {
                self.operation.fail(self.outcome.insert(error.code()));
                let message = error.message();
                kernel.keep_content(&self.operation, &live.name, Content::Failure(&message));
            }
        }
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        let Attempt { route, outlet, .. } = self.attempt;
        let [provider, model] = route.labels();
        let outcome = self.outcome.as_deref().unwrap_or("cancelled");
        MODEL_REQUESTS.with([provider, model, outcome]).add(1);
        MODEL_TIMES.with([provider, model]).add(self.began.elapsed());
        let first_output = outlet.seen().first_output.filter(|_| outlet.is_streamed());
        if let Some(wait) = first_output.and_then(|at| at.checked_duration_since(self.began)) {
            FIRST_CHUNK_TIMES.with([provider, model]).add(wait);
            self.operation.had_first_chunk(wait);
        }
    }
}

impl Route {
    fn labels(&self) -> [&str; 2] {
        [&self.settings.provider, &self.name]
    }

    pub(super) fn count(&self, charged: &UsageRow) {
        let [provider, model] = self.labels();
        let kinds = [
            ("input", charged.input_tokens),
            ("output", charged.output_tokens),
            ("cache_read", charged.cache_read_tokens),
            ("cache_write", charged.cache_write_tokens),
            ("reasoning", charged.reasoning_tokens),
        ];
        for (kind, tokens) in kinds.into_iter().filter(|(_, tokens)| *tokens > 0) {
            MODEL_TOKENS.with([provider, model, kind]).add(tokens);
        }
        MODEL_COSTS.with([provider, model]).add(charged.cost.into());
    }
}
