//! Acting on a host as someone other than its administrator.

use std::io::Write;
use std::net::TcpStream;

use reqwest::Method;
use serde_json::Value;

use super::{Host, Ran, Reply};

pub(crate) const PASSWORD: &str = "correct horse battery";

impl Host {
    /// `flags` are those of `token create`.
    pub(crate) fn new_token(&self, flags: &str) -> String {
        self.run(&format!("token create {flags}")).ok().trim().into()
    }

    /// Invites `name`, who then chooses [`PASSWORD`] and signs in. Gives their token.
    pub(crate) fn new_user(&self, name: &str, flags: &str) -> String {
        let link = self.run(&format!("user invite {name} {flags}"));
        self.pipe(&format!("user accept {}", link.ok()), PASSWORD.as_bytes()).ok();
        self.pipe(&format!("user login {name}"), PASSWORD.as_bytes()).ok().trim().into()
    }

    pub(crate) fn run_as(&self, token: &str, line: &str) -> Ran {
        self.pipe_as(token, line, "")
    }

    pub(crate) fn pipe_as(&self, token: &str, line: &str, input: &str) -> Ran {
        Ran::fed(self.command(line).env("TENON_TOKEN", token), input.as_bytes())
    }

    pub(crate) fn get_as(&self, token: &str, path: &str) -> Reply {
        Reply::to(self.anonymous(Method::GET, path).bearer_auth(token))
    }

    pub(crate) fn call_as(&self, token: &str, tool: &str, arguments: Value) -> Reply {
        let request = self.anonymous(Method::POST, &format!("W/tools/{tool}?logs=true"));
        Reply::to(request.bearer_auth(token).json(&arguments))
    }

    /// Starts a call, which lasts no longer than the connection that this gives.
    pub(crate) fn begin(
        &self,
        token: &str,
        workspace: &str,
        tool: &str,
        arguments: Value,
    ) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        let (path, body) =
            (format!("/v1/workspaces/{workspace}/tools/{tool}"), arguments.to_string());
        let head = format!(
            "host: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {}",
            body.len()
        );
        write!(stream, "POST {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
        stream
    }
}
