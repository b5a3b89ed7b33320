//! A running `tenon serve`, and HTTP to it.

use std::fs::File;
use std::ops::Deref;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{LazyLock, Once};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Home, PATIENCE, assert_mentions, fixture, wait_for};

/// It is also the [`Home`] that it runs in, so `host.run("tools")` is that user's command.
pub(crate) struct Host {
    home: Home,
    process: Child,
    pub(crate) url: String,
    pub(crate) token: String,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
    /// Null where the text is not JSON.
    pub(crate) body: Value,
}

impl Host {
    pub(crate) fn start() -> Self {
        Self::with(|_| {})
    }

    /// `adjust` changes the `serve` command.
    pub(crate) fn with(adjust: impl FnOnce(&mut Command)) -> Self {
        Self::fill_cache();
        Self::in_home(Home::new(), adjust)
    }

    /// With the probe enabled in `default` under the grant `flags`.
    pub(crate) fn with_probe(flags: &str) -> Self {
        let host = Self::start();
        host.add("probe", flags);
        host
    }

    /// Otherwise the first tests would all compile the built-ins at once.
    pub(crate) fn fill_cache() {
        static FILLED: Once = Once::new();
        FILLED.call_once_force(|_| Self::in_home(Home::new(), |_| {}).add("probe", ""));
    }

    pub(crate) fn in_home(home: Home, adjust: impl FnOnce(&mut Command)) -> Self {
        let process = spawn(&home, adjust);
        let mut host = Self { home, process, url: String::new(), token: String::new() };
        host.await_greeting();
        host
    }

    /// Stops the host with `signal`, and starts another on the same folder.
    pub(crate) fn restart(&mut self, signal: Signal, adjust: impl FnOnce(&mut Command)) {
        self.stop(signal);
        self.process = spawn(&self.home, adjust);
        self.await_greeting();
    }

    /// Gives the exit code.
    pub(crate) fn stop(&mut self, signal: Signal) -> Option<i32> {
        if self.process.try_wait().unwrap().is_none() {
            self.signal(signal);
        }
        self.process.wait().unwrap().code()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// All that `serve` has printed.
    pub(crate) fn output(&self) -> String {
        std::fs::read_to_string(self.path("serve.log")).unwrap()
    }

    /// Installs a fixture, and enables it in `default`.
    pub(crate) fn add(&self, name: &str, flags: &str) {
        self.run_with("plugin install", &[fixture(name)]).ok();
        self.run(&format!("enable {name} {flags}")).ok();
    }

    /// Installs `component` as the plugin `name`.
    pub(crate) fn install(&self, name: &str, component: &[u8]) -> super::Ran {
        self.write(&format!("{name}.wasm"), component);
        self.run(&format!("plugin install {name}.wasm"))
    }

    pub(crate) fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        static CLIENT: LazyLock<Client> = LazyLock::new(|| {
            let tls = tenon_egress::client_config_for(&"http://localhost".parse().unwrap());
            Client::builder()
                .tls_backend_preconfigured(tls)
                .no_proxy()
                .timeout(PATIENCE)
                .build()
                .unwrap()
        });
        CLIENT.request(
            method,
            format!("{}{}", self.url, path.replace("W/", "/v1/workspaces/default/")),
        )
    }

    /// As the administrator. `W/` stands for the routes of the workspace `default`.
    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path))
    }

    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.call_in("default", tool, arguments)
    }

    pub(crate) fn call_in(&self, workspace: &str, tool: &str, arguments: Value) -> Reply {
        let path = format!("/v1/workspaces/{workspace}/tools/{tool}?logs=true");
        Reply::to(self.request(Method::POST, &path).json(&arguments))
    }

    /// What the probe's guest holds in `variable`.
    pub(crate) fn placeholder(&self, variable: &str) -> String {
        self.call("probe_env", json!({})).result()[variable].as_str().unwrap().into()
    }

    /// The entries that `tenon logs` or `tenon audit` gives.
    pub(crate) fn entries(&self, line: &str) -> Vec<Value> {
        serde_json::from_value(self.run(&format!("{line} --json")).json()["entries"].take())
            .unwrap()
    }

    /// Whether `text` stands in any file of the data folder, or in what `serve` has printed.
    pub(crate) fn has_written(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &[u8]) -> bool {
            match path.read_dir() {
                Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
                Err(_) => {
                    std::fs::read(path).unwrap_or_default().windows(text.len()).any(|it| it == text)
                }
            }
        }
        ["data/db", "data/workspaces", "serve.log"]
            .iter()
            .any(|it| holds(&self.path(it), text.as_bytes()))
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        let tools = self.get("W/tools").body["tools"].take();
        tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    pub(crate) fn metric(&self, name: &str) -> u64 {
        let metrics = self.get("/metrics").text;
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&format!("tenon_{name} "))?.parse().ok())
            .unwrap()
    }

    pub(crate) fn wait_for_running_calls(&self, count: u64) {
        wait_for(&format!("{count} running calls"), || self.metric("calls_running") == count);
    }

    fn await_greeting(&mut self) {
        wait_for("the host to start", || {
            assert!(
                self.process.try_wait().unwrap().is_none(),
                "the host ended: {}",
                self.output()
            );
            self.output().contains("mcpServers")
        });
        let address: Value =
            serde_json::from_slice(&std::fs::read(self.path("data/host.json")).unwrap()).unwrap();
        self.url = address["url"].as_str().unwrap().into();
        self.token = std::fs::read_to_string(self.path("data/admin.token")).unwrap().trim().into();
    }
}

fn spawn(home: &Home, adjust: impl FnOnce(&mut Command)) -> Child {
    let log = File::create(home.path("serve.log")).unwrap();
    let mut serve = home.command("serve");
    adjust(&mut serve);
    serve.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}

impl Deref for Host {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop(Signal::KILL);
    }
}

impl Reply {
    pub(crate) fn to(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().unwrap();
        Self { status, headers, body: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// The result of a call that has to succeed.
    #[track_caller]
    pub(crate) fn result(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.body["result"].clone()
    }

    /// `saying` is looked for in the error's code, reason, message and hint.
    #[track_caller]
    pub(crate) fn fails(&self, status: u16, saying: &[&str]) {
        assert_eq!(self.status, status, "{}", self.text);
        let part = |key| self.body["error"][key].as_str().unwrap_or_default();
        assert_mentions(&["code", "reason", "message", "hint"].map(part).join("\n"), saying);
    }
}
