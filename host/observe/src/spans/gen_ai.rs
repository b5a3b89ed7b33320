//! Tools, models and agents.

use std::time::Duration;

use http::Uri;
use opentelemetry::trace::TraceContextExt;
use opentelemetry::{Array, Value};
use tenon_types::Digest;
use tenon_types::agent::Run;
use tenon_types::json::variant_name;
use tenon_types::model::{Answer, Money, Question, Tokens};
use tenon_types::text::excerpt;
use tracing::{Span, info_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::{Operation, TARGET, are_exported, propagation};

const MCP_SPAN: &str = "mcp";

/// The conventions' names for vendors, by how a server's name ends.
const VENDORS: [(&str, &str); 7] = [
    ("api.openai.com", "openai"),
    (".openai.azure.com", "azure.ai.openai"),
    ("api.anthropic.com", "anthropic"),
    ("generativelanguage.googleapis.com", "gcp.gemini"),
    ("aiplatform.googleapis.com", "gcp.vertex_ai"),
    ("api.deepseek.com", "deepseek"),
    ("api.mistral.ai", "mistral"),
];

/// Of the run that some work is a part of.
#[derive(Clone, Copy)]
pub struct Thread<'a> {
    pub agent: &'a str,
    pub id: &'a str,
}

pub struct ToolCall<'a> {
    pub workspace: &'a str,
    pub tool: &'a str,
    pub thread: Option<Thread<'a>>,
    /// It is not a plugin's, nor a hook.
    pub is_a_clients: bool,
}

pub struct McpCall<'a> {
    pub workspace: &'a str,
    pub tool: &'a str,
    pub id: &'a str,
    pub revision: Option<&'a str>,
    pub traceparent: Option<&'a str>,
    pub tracestate: Option<&'a str>,
    /// That of the HTTP request, and none on standard streams.
    pub request: &'a Span,
}

/// One attempt, with one vendor.
pub struct ModelRequest<'a> {
    pub workspace: &'a str,
    /// What the workspace calls the model.
    pub name: &'a str,
    /// The vendor's id.
    pub model: &'a str,
    /// The plugin.
    pub provider: &'a str,
    pub base_url: &'a str,
    pub question: &'a Question,
    pub is_streamed: bool,
    pub thread: Option<Thread<'a>>,
}

/// A run, until it ends or waits.
pub struct AgentRun<'a> {
    pub workspace: &'a str,
    pub thread: Thread<'a>,
    pub run: u64,
    /// From [`current_context`](super::current_context), when its message came.
    pub cause: Option<&'a str>,
}

impl ToolCall<'_> {
    /// The span of an MCP call stands for its tool's too, or the call would count twice.
    pub fn begin(self) -> Operation {
        if !are_exported() {
            return Operation::none();
        }
        let around = Span::current();
        if self.is_a_clients && around.metadata().is_some_and(|it| it.name() == MCP_SPAN) {
            return Operation { span: around, is_open: false };
        }
        let tool = excerpt(self.tool);
        Operation::of(info_span!(
            target: TARGET,
            "tool",
            otel.name = format!("execute_tool {tool}"),
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = &*tool,
            "gen_ai.tool.type" = "function",
            gen_ai.agent.name = self.thread.map(|it| it.agent),
            gen_ai.conversation.id = self.thread.map(|it| it.id),
            tenon.workspace = &*excerpt(self.workspace),
        ))
    }
}

impl McpCall<'_> {
    pub fn begin(self) -> Operation {
        if !are_exported() {
            return Operation::none();
        }
        let (tool, revision) = (excerpt(self.tool), self.revision.map(excerpt));
        let transport = if self.request.is_none() { "pipe" } else { "tcp" };
        let span = info_span!(
            target: TARGET,
            parent: self.request,
            MCP_SPAN,
            otel.name = format!("tools/call {tool}"),
            otel.kind = "server",
            mcp.method.name = "tools/call",
            mcp.protocol.version = revision.as_deref(),
            jsonrpc.request.id = &*excerpt(self.id),
            network.transport = transport,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = &*tool,
            "gen_ai.tool.type" = "function",
            tenon.workspace = &*excerpt(self.workspace),
        );
        if propagation::join(&span, self.traceparent, self.tracestate) {
            span.add_link(self.request.context().span().span_context().clone());
        }
        Operation::of(span)
    }
}

impl ModelRequest<'_> {
    pub fn begin(self) -> Operation {
        if !are_exported() {
            return Operation::none();
        }
        let operation = match self.question {
            Question::Chat(_) => "chat",
            Question::Embed { .. } => "embeddings",
            Question::Transcribe(_) => "transcription",
            Question::Speak(_) => "speech",
        };
        let url: Uri = self.base_url.parse().unwrap_or_default();
        let usual_port = if url.scheme_str() == Some("http") { 80 } else { 443 };
        let provider = url.host().and_then(vendor_at).unwrap_or(self.provider);
        Operation::of(info_span!(
            target: TARGET,
            "model",
            otel.name = format!("{operation} {}", self.model),
            otel.kind = "client",
            gen_ai.operation.name = operation,
            gen_ai.provider.name = provider,
            gen_ai.request.model = self.model,
            gen_ai.request.stream = self.is_streamed,
            gen_ai.conversation.id = self.thread.map(|it| it.id),
            server.address = url.host(),
            server.port = i64::from(url.port_u16().unwrap_or(usual_port)),
            tenon.workspace = self.workspace,
            tenon.model = self.name,
        ))
    }
}

fn vendor_at(host: &str) -> Option<&'static str> {
    let is_bedrock = host.starts_with("bedrock-") && host.ends_with(".amazonaws.com");
    let listed = VENDORS.into_iter().find(|(ending, _)| host.ends_with(ending));
    listed.map(|(_, vendor)| vendor).or(is_bedrock.then_some("aws.bedrock"))
}

impl AgentRun<'_> {
    pub fn begin(self) -> Operation {
        if !are_exported() {
            return Operation::none();
        }
        let span = info_span!(
            target: TARGET,
            parent: None,
            "run",
            otel.name = format!("invoke_agent {}", self.thread.agent),
            gen_ai.operation.name = "invoke_agent",
            gen_ai.agent.name = self.thread.agent,
            gen_ai.conversation.id = self.thread.id,
            tenon.workspace = self.workspace,
            tenon.run.id = self.run as i64,
        );
        propagation::resume(&span, self.cause);
        Operation::of(span)
    }
}

/// A thread is given its title after its first run has ended.
pub fn title(cause: Option<&str>) -> Span {
    if !are_exported() {
        return Span::none();
    }
    let span = info_span!(target: TARGET, parent: None, "title_thread");
    propagation::resume(&span, cause);
    span
}

impl Operation {
    /// `outcome` is as in the call's record.
    pub fn has_called(&mut self, outcome: &str, code: Option<Digest>) {
        self.set("tenon.outcome", outcome.to_owned());
        code.inspect(|digest| self.set("tenon.plugin.digest", digest.to_string()));
        if outcome == "ok" { self.succeed() } else { self.fail(outcome) }
    }

    pub fn fail_as_json_rpc(&mut self, code: i32) {
        self.set("rpc.status_code", code.to_string());
        self.fail(&code.to_string());
    }

    /// `question` is as the vendor gets it, with the model's defaults.
    pub fn is_asking(&self, question: &Question) {
        let (Question::Chat(chat), true) = (question, self.is_traced()) else { return };
        chat.max_output_tokens.inspect(|it| self.set("gen_ai.request.max_tokens", i64::from(*it)));
        chat.temperature.inspect(|it| self.set("gen_ai.request.temperature", *it));
        chat.top_p.inspect(|it| self.set("gen_ai.request.top_p", *it));
        if let Some(level) = &chat.reasoning_effort {
            self.set("gen_ai.request.reasoning.level", excerpt(level).into_owned());
        }
    }

    pub fn had_first_chunk(&self, after: Duration) {
        self.set("gen_ai.response.time_to_first_chunk", after.as_secs_f64());
    }

    /// `tokens` is absent where the vendor gave no count.
    pub fn has_heard(&mut self, answer: &Answer, tokens: Option<Tokens>, cost: Money) {
        self.succeed();
        if !self.is_traced() {
            return;
        }
        if let Answer::Chat(reply) = answer {
            let reasons = Array::String(vec![variant_name(reply.finish).into()]);
            self.set("gen_ai.response.finish_reasons", Value::Array(reasons));
        }
        self.set("tenon.cost", f64::from(cost));
        let Some(tokens) = tokens else { return };
        self.set_usage(tokens.input, tokens.output);
        let parts = [
            ("gen_ai.usage.cache_read.input_tokens", tokens.cache_read),
            ("gen_ai.usage.cache_write.input_tokens", tokens.cache_write),
            ("gen_ai.usage.reasoning.output_tokens", tokens.reasoning),
        ];
        for (name, count) in parts.into_iter().filter(|(_, count)| *count > 0) {
            self.set(name, count as i64);
        }
    }

    /// A run's totals go on its last span only, so that they can be summed.
    pub fn has_run(&mut self, run: &Run) {
        // A span ends when it is last left.
        self.span.in_scope(|| {});
        self.set("tenon.run.status", variant_name(run.status));
        if run.status.has_ended() {
            self.set_usage(run.input_tokens, run.output_tokens);
        }
        match &run.error {
            Some(error) => self.fail(&error.code),
            None => self.succeed(),
        }
    }

    fn set_usage(&self, input: u64, output: u64) {
        self.set("gen_ai.usage.input_tokens", input as i64);
        self.set("gen_ai.usage.output_tokens", output as i64);
    }
}

#[test]
fn a_vendor_is_known_by_its_server() {
    assert_eq!(vendor_at("team.openai.azure.com"), Some("azure.ai.openai"));
    assert_eq!(vendor_at("us-east5-aiplatform.googleapis.com"), Some("gcp.vertex_ai"));
    assert_eq!(vendor_at("bedrock-runtime.eu-west-1.amazonaws.com"), Some("aws.bedrock"));
    assert_eq!(vendor_at("models.example.com"), None);
}
