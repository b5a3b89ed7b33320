//! Asks the kernel, and turns its answer, or its events, into a response.

use std::sync::Arc;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{HeaderValue, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_kernel::{Action, Answered, Ask, Principal};
use tenon_types::Error;
use tenon_types::agent::AGENT_PREFIX;
use tenon_types::model::{Event, ModelError, Question};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::error::{Refusal, Reply};
use crate::App;
use crate::extract::Upload;

pub(super) const EVENT_STREAM: &str = "text/event-stream";
/// Beyond these, the provider stops reading from its vendor.
const WAITING_BATCHES: usize = 4;

pub(super) struct Exchange {
    app: Arc<App>,
    who: Principal,
    workspace: String,
}

/// Writes one kind of stream.
pub(super) trait Encoder: Send + 'static {
    fn event(&mut self, event: Event, out: &mut Vec<u8>);

    fn end(self, answered: Answered, out: &mut Vec<u8>);

    /// `false` breaks the connection, where the format has no way to say it.
    fn fail(self, refusal: Refusal, out: &mut Vec<u8>) -> bool;
}

impl Exchange {
    /// Refuses before any body is read.
    pub(super) fn begin(app: Arc<App>, who: Principal, workspace: String) -> Reply<Self> {
        app.kernel.authorise(&who, &workspace, Action::Call)?;
        Ok(Self { app, who, workspace })
    }

    pub(super) async fn read<T: DeserializeOwned>(&self, body: Upload) -> Reply<T> {
        let mut limit = self.app.kernel.limits().payload_limit();
        limit.what = "a request to a model";
        Ok(body.json(limit).await?)
    }

    async fn ask(
        &self,
        model: &str,
        question: Question,
        events: Option<mpsc::Sender<Vec<Event>>>,
    ) -> Result<Answered, ModelError> {
        if let Some(agent) = model.strip_prefix(AGENT_PREFIX) {
            let Question::Chat(chat) = question else {
                return Err(Error::invalid("an agent can only chat").into());
            };
            // Boxed, so that other requests do not carry the room for a run.
            return Box::pin(self.app.agents.as_model(
                &self.who,
                &self.workspace,
                agent,
                chat,
                events,
            ))
            .await;
        }
        self.app
            .kernel
            .ask_model(&self.who, Ask { workspace: &self.workspace, model, question, events })
            .await
    }

    pub(super) async fn whole<R: IntoResponse>(
        self,
        model: &str,
        question: Question,
        respond: impl FnOnce(Answered) -> Reply<R>,
    ) -> Reply<Response> {
        let mut answered = self.ask(model, question, None).await?;
        let warnings = std::mem::take(&mut answered.warnings);
        let mut response = respond(answered)?.into_response();
        for warning in warnings.into_iter().flat_map(HeaderValue::try_from) {
            response.headers_mut().append("x-tenon-warning", warning);
        }
        Ok(response)
    }

    /// The head waits for the first output, so that a failure before it still has its status.
    pub(super) async fn streamed(
        self,
        model: String,
        question: Question,
        media_type: &'static str,
        encoder: impl Encoder,
    ) -> Reply<Response> {
        let (sender, mut events) = mpsc::channel(WAITING_BATCHES);
        // A task, so that its clock runs while a client does not read. It ends with the body.
        let asking = async move { self.ask(&model, question, Some(sender)).await };
        let asking = AbortOnDropHandle::new(tokio::spawn(asking.in_current_span()));
        let outcome = async { asking.await.map_err(|it| Error::internal("ask the model", it))? };
        let body = match events.recv().await {
            Some(first) => Body::from_stream(encode(first, events, outcome, encoder)),
            None => {
                let (answered, mut out) = (outcome.await?, Vec::new());
                encoder.end(answered, &mut out);
                out.into()
            }
        };
        let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "no-cache")];
        Ok((headers, [("x-accel-buffering", "no")], body).into_response())
    }
}

fn encode(
    first: Vec<Event>,
    events: mpsc::Receiver<Vec<Event>>,
    outcome: impl Future<Output = Result<Answered, ModelError>> + Send,
    encoder: impl Encoder,
) -> impl futures::Stream<Item = Result<Bytes, Error>> {
    let state = Some((Some(first), events, Box::pin(outcome), encoder));
    let next = |state: Option<(Option<Vec<Event>>, mpsc::Receiver<_>, _, _)>| async move {
        let ((first, mut events, outcome, mut encoder), mut out) = (state?, Vec::new());
        let batch = match first {
            None => events.recv().await,
            first => first,
        };
        if let Some(batch) = batch {
            batch.into_iter().for_each(|event| Encoder::event(&mut encoder, event, &mut out));
            return Some((Ok(out.into()), Some((None, events, outcome, encoder))));
        }
        let is_said = match outcome.await {
            Ok(answered) => {
                Encoder::end(encoder, answered, &mut out);
                true
            }
            Err(error) => Encoder::fail(encoder, Refusal(error), &mut out),
        };
        Some((
            if is_said { Ok(out.into()) } else { Err(Error::invalid("the reply broke off")) },
            None,
        ))
    };
    stream::unfold(state, next).fuse()
}

/// One server-sent event. JSON holds no line break, so the value stays within it.
pub(super) fn write_event(out: &mut Vec<u8>, name: Option<&str>, data: &Value) {
    use std::io::Write as _;
    let _ = match name {
        Some(name) => write!(out, "event: {name}\ndata: {data}\n\n"),
        None => write!(out, "data: {data}\n\n"),
    };
}
