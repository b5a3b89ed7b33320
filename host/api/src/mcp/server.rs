//! One client's view of one workspace.
#![expect(
    deprecated,
    reason = "2026-07-28 deprecates logging, but it is how a client sees a guest's output"
)]

use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, CustomResult,
    ErrorCode, Implementation, ListToolsResult, LoggingLevel, LoggingMessageNotificationParam,
    PaginatedRequestParams, ProgressNotificationParam, ProgressToken, ServerCapabilities,
    ServerConfig, SetLevelRequestParams, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use serde_json::Value;
use tenon_kernel::{Call, Kernel, Principal, ProgressSink};
use tenon_observe::spans::Operation;
use tenon_types::{LogLevel, LogLine, Progress, ToolSpec, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::{content, span};
use crate::App;

const WAITING_REPORTS: usize = 64;

/// The key in a request's `_meta`.
pub(super) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

type Context = RequestContext<RoleServer>;

/// The latest token of a client, which may replace one that expires and keep its session.
#[derive(Clone)]
pub(super) struct Holder(Arc<Mutex<Principal>>);

impl Holder {
    pub(super) fn new(principal: &Principal) -> Self {
        Self(Arc::new(Mutex::new(principal.clone())))
    }

    pub(super) fn renew(&self, principal: &Principal) {
        *self.0.lock() = principal.clone();
    }

    /// An MCP client is a member at most, whichever token it holds.
    pub(super) fn get(&self) -> Principal {
        self.0.lock().as_member()
    }
}

pub(super) struct Server {
    kernel: Arc<Kernel>,
    holder: Holder,
    pub(super) workspace: String,
    /// Ends subscriptions, which have no end of their own.
    pub(super) ending: CancellationToken,
    /// Nothing is sent until a client asks.
    log_level: Mutex<Option<LoggingLevel>>,
    announcer: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl Server {
    pub(super) fn new(app: &App, holder: Holder, workspace: &str) -> Self {
        Self {
            kernel: app.kernel.clone(),
            holder,
            workspace: workspace.into(),
            ending: app.stopping.clone(),
            log_level: Mutex::default(),
            announcer: Mutex::default(),
        }
    }

    pub(super) fn spec(&self, tool: &str) -> Option<ToolSpec> {
        self.kernel.tool(&self.holder.get(), &self.workspace, tool)
    }

    pub(super) async fn call(
        &self,
        operation: Operation,
        tool: &str,
        arguments: Value,
        progress: Option<ProgressSink>,
    ) -> (Result<CallToolResult, ErrorData>, Vec<LogLine>) {
        let answer = self.answer(tool, arguments, progress).instrument(operation.span()).await;
        span::end(operation, &answer.0);
        answer
    }

    async fn answer(
        &self,
        tool: &str,
        arguments: Value,
        progress: Option<ProgressSink>,
    ) -> (Result<CallToolResult, ErrorData>, Vec<LogLine>) {
        if let Err(error) =
            self.kernel.limits().payload_limit().check(json::approximate_size(&arguments) as u64)
        {
            return (content::result(Err(error), None), Vec::new());
        }
        self.kernel.until_ready().await;
        let schema = self.spec(tool).and_then(|spec| spec.output_schema);
        let outcome = self
            .kernel
            .call(
                &self.holder.get(),
                Call { workspace: &self.workspace, tool, arguments, progress },
            )
            .await;
        (content::result(outcome.result, schema.as_deref()), outcome.logs)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("tenon", env!("CARGO_PKG_VERSION")))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.spec(name).map(content::tool)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        // Some clients ask for the first page with an empty one.
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("the list has one page, and no cursor", None));
        }
        let tools = self
            .kernel
            .tools(&self.holder.get(), &self.workspace)
            .await
            .map_err(content::protocol_error)?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(content::tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let names_a_level = context.meta.get(LOG_LEVEL).is_some_and(|level| !level.is_null());
        if names_a_level && context.meta.log_level().is_none() {
            return Err(unknown_level());
        }
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let operation = span::of_handled(&self.workspace, &request.name, &context);
        let answer = async {
            let (result, logs) = match context.meta.get_progress_token() {
                None => self.call(operation, &request.name, arguments, None).await,
                Some(token) => {
                    let (sink, reports) = mpsc::channel(WAITING_REPORTS);
                    let call = self.call(operation, &request.name, arguments, Some(sink));
                    tokio::join!(call, send_progress(&context.peer, token, reports)).0
                }
            };
            let level = context.meta.log_level().or(*self.log_level.lock());
            if let Some(level) = level {
                send_logs(&context.peer, level, &request.name, logs).await;
            }
            result.map(CallToolResponse::from)
        };
        let cancelled = || Err(ErrorData::internal_error("the call was cancelled", None));
        context.ct.run_until_cancelled(answer).await.unwrap_or_else(cancelled)
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<(), ErrorData> {
        *self.log_level.lock() = Some(request.level);
        Ok(())
    }

    /// rmcp also brings a known method here, if its parameters do not fit.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Result<CustomResult, ErrorData> {
        // The revision that names itself in `_meta` has no such method.
        if request.method == "logging/setLevel" && context.meta.protocol_version().is_none() {
            return Err(unknown_level());
        }
        Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Ok(mut changes) = self.kernel.tool_changes(&self.holder.get(), &self.workspace) else {
            return;
        };
        let holder = self.holder.clone();
        let announce = async move {
            while changes.next(|| holder.get()).await
                && context.peer.notify_tool_list_changed().await.is_ok()
            {}
        };
        *self.announcer.lock() = Some(AbortOnDropHandle::new(tokio::spawn(announce)));
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.supported_by(&self.get_info().capabilities))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self
            .kernel
            .tool_changes(&self.holder.get(), &self.workspace)
            .map_err(content::protocol_error)?;
        let announce = async {
            while changes.next(|| self.holder.get()).await {
                // This fails for a client that did not ask for the notice, whose stream stays open.
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = announce => {}
            () = context.cancelled() => {}
            () = self.ending.cancelled() => {}
        }
        Ok(())
    }
}

fn unknown_level() -> ErrorData {
    let levels = "debug, info, notice, warning, error, critical, alert or emergency";
    ErrorData::invalid_params(format!("a log level is {levels}"), None)
}

/// Ends when the call drops its sink, so every report comes before the result.
async fn send_progress(
    peer: &Peer<RoleServer>,
    token: ProgressToken,
    mut reports: mpsc::Receiver<Progress>,
) {
    let mut furthest = f64::NEG_INFINITY;
    while let Some(Progress { done, total, message }) = reports.recv().await {
        // MCP requires progress to increase.
        if done > furthest {
            furthest = done;
            let mut notice = ProgressNotificationParam::new(token.clone(), done);
            (notice.total, notice.message) = (total, message);
            let _ = peer.notify_progress(notice).await;
        }
    }
}

async fn send_logs(peer: &Peer<RoleServer>, least: LoggingLevel, tool: &str, logs: Vec<LogLine>) {
    for LogLine { level, message } in logs {
        let level = match level {
            LogLevel::Trace | LogLevel::Debug | LogLevel::Backtrace => LoggingLevel::Debug,
            LogLevel::Stdout | LogLevel::Stderr | LogLevel::Info => LoggingLevel::Info,
            LogLevel::Warn => LoggingLevel::Warning,
            LogLevel::Error => LoggingLevel::Error,
            LogLevel::Critical => LoggingLevel::Critical,
        };
        if level as u8 >= least as u8 {
            let notice =
                LoggingMessageNotificationParam::new(level, message.into()).with_logger(tool);
            let _ = peer.notify_logging_message(notice).await;
        }
    }
}
