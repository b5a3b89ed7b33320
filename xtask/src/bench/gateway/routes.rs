//! The four ways to the mock, each set up as it would be in production on two cores.

use anyhow::Result;
use serde_json::json;

use super::upstream::Upstream;
use crate::bench::mock::{self, ANSWER, KEY, MODEL};
use crate::bench::wrk::Post;
use crate::host::Host;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;

const WORKERS: &str = "2";
const LITELLM_KEY: &str = "sk-master-key-of-a-benchmark-on-loopback";
/// Each would otherwise allow a request to the outside.
const LITELLM_OFFLINE: [&str; 6] = [
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS",
    "LITELLM_LOCAL_BLOG_POSTS",
    "LITELLM_LOCAL_MODEL_COST_MAP",
    "LITELLM_LOCAL_POLICY_TEMPLATES",
    "LITELLM_TELEMETRY_DISABLED",
];

pub(super) struct Route {
    pub(super) name: &'static str,
    pub(super) origin: String,
    pub(super) post: Post,
    _server: Option<Server>,
}

impl Route {
    pub(super) fn direct(upstream: &Upstream) -> Self {
        let post = completion("/v1", KEY);
        Self { name: "the mock", origin: upstream.origin(), post, _server: None }
    }

    pub(super) fn tenon(host: &Host, upstream: &Upstream) -> Result<Self> {
        mock::add_model(host, &upstream.origin(), &[])?;
        let post = completion("/v1/workspaces/default/openai", &host.token);
        Ok(Self { name: "Tenon", origin: host.url.clone(), post, _server: None })
    }

    /// It has no keys of its own: a client sends the vendor's, and says where to go.
    pub(super) fn portkey(workspace: &Workspace, upstream: &Upstream) -> Result<Self> {
        let mut node = Scripts::install(workspace, "tests/bench/gateway/portkey")?.command("node");
        node.args(["serve.ts", WORKERS]).env("NODE_ENV", "production");
        let server = Server::announced_by(node.env_remove("REDIS_CONNECTION_STRING"))?;
        let mut post = completion("/v1", KEY);
        post.headers.push("x-portkey-provider: openai".to_owned());
        post.headers.push(format!("x-portkey-custom-host: {}", upstream.base_url()));
        Ok(Self { name: "Portkey", origin: server.origin.clone(), post, _server: Some(server) })
    }

    pub(super) fn litellm(workspace: &Workspace, upstream: &Upstream) -> Result<Self> {
        let scripts = Scripts::install(workspace, "tests/bench/gateway/litellm")?;
        let mut litellm = scripts.command("litellm");
        litellm
            .args(["--config", "config.yaml", "--num_workers", WORKERS])
            .envs(LITELLM_OFFLINE.map(|name| (name, "True")))
            .envs([("LITELLM_MODE", "PRODUCTION"), ("LITELLM_LOG", "ERROR")])
            .envs([("LITELLM_MASTER_KEY", LITELLM_KEY), ("UPSTREAM_KEY", KEY)])
            .env("UPSTREAM_URL", upstream.base_url())
            // It would migrate a developer's database.
            .env_remove("DATABASE_URL");
        let log = workspace.tools().join("bench-gateway-litellm.log");
        let server = Server::on_free_port(&mut litellm, "/health/liveliness", &log)?;
        let post = completion("/v1", LITELLM_KEY);
        Ok(Self { name: "LiteLLM", origin: server.origin.clone(), post, _server: Some(server) })
    }
}

fn completion(base: &str, key: &str) -> Post {
    Post {
        path: format!("{base}/chat/completions"),
        headers: vec![format!("Authorization: Bearer {key}")],
        body: json!({"model": MODEL, "messages": [
            {"role": "system", "content": "Answer in one sentence."},
            {"role": "user", "content": "What holds a table's legs to its frame?"},
        ]}),
        expected: ANSWER.to_owned(),
    }
}
