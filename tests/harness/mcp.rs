//! An MCP client on stdio, down to the single message. The official clients are in tests/interop.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use serde_json::{Value, json};

use super::PATIENCE;

pub(crate) struct Editor {
    process: Child,
    messages: mpsc::Receiver<String>,
    last_id: u64,
    /// The notifications that came before the replies so far.
    pub(crate) notices: Vec<Value>,
}

impl Editor {
    /// Runs `command`, and shakes hands.
    pub(crate) fn open(command: &mut Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut editor = Self { process, messages, last_id: 0, notices: Vec::new() };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(editor.ask("initialize", hello)["result"]["serverInfo"]["name"], "tenon");
        editor.notify("notifications/initialized", json!({}));
        editor
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the request's id.
    pub(crate) fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    pub(crate) fn write(&mut self, line: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Panics at any line that is not JSON.
    pub(crate) fn receive(&mut self) -> Value {
        serde_json::from_str(&self.messages.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        loop {
            match self.receive() {
                reply if reply["id"] == id => return reply,
                notice => self.notices.push(notice),
            }
        }
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    /// Waits for the server to exit while its input is still open, and gives its exit code.
    pub(crate) fn outlive(mut self) -> Option<i32> {
        let _open = self.process.stdin.take();
        self.quit()
    }

    /// Closes the server's input, as an editor does, and gives its exit code.
    pub(crate) fn quit(mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
