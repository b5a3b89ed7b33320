use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tenon_link::{Call, Head};
use tenon_types::peer::PeerTool;
use tenon_types::{Error, Reason, json};

use super::BODY;

type Handler = Arc<dyn Fn(Value) -> BoxFuture<'static, Result<Value, String>> + Send + Sync>;

/// One that this program serves while it is connected.
#[derive(Clone)]
pub struct Tool {
    pub(super) declared: PeerTool,
    handler: Handler,
}

impl Tool {
    /// `handler` gets arguments that fit the schema. It is dropped if the call is cancelled.
    pub fn new<F>(
        name: &str,
        description: &str,
        handler: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, String>> + Send + 'static,
    {
        let (name, description) = (name.into(), description.into());
        let declared =
            PeerTool { name, description, input_schema: None, read_only: false, idempotent: false };
        Self { declared, handler: Arc::new(move |arguments| handler(arguments).boxed()) }
    }

    /// The JSON Schema of its arguments. Without one it takes none.
    #[must_use]
    pub fn schema(mut self, schema: Value) -> Self {
        self.declared.input_schema = schema.as_object().cloned();
        self
    }

    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.declared.read_only = true;
        self
    }

    #[must_use]
    pub fn idempotent(mut self) -> Self {
        self.declared.idempotent = true;
        self
    }
}

pub(super) fn serve(tools: &[Tool], head: &Head, call: Call) -> impl Future<Output = ()> + use<> {
    let name = head.line.strip_prefix("POST tools/");
    let handler =
        tools.iter().find(|it| Some(&*it.declared.name) == name).map(|it| it.handler.clone());
    async move {
        let run = async {
            let handler =
                handler.ok_or_else(|| Error::not_found("this peer has no such method"))?;
            let result = handler(json::parse_arguments(&call.read_all(BODY).await?)?).await;
            Ok(json!({ "result": result.map_err(|it| Error::tool_failed(Reason::Error, it))? }))
        };
        tokio::select! {
            outcome = run => drop(call.answer(outcome).await),
            _ = call.cancelled() => {}
        }
    }
}
