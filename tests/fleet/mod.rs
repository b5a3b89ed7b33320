//! The built-in services for devices. `cargo xtask interop fleet` runs them together, at size.

mod content;
mod gameplay;
mod ota;
mod social;
mod telemetry;

use serde_json::Value;
use tenon_link::Head;

use crate::harness::Host;
use crate::peers::peer::Peer;

fn host_with(service: &str) -> Host {
    let host = Host::start();
    host.run(&format!("enable {service}")).ok();
    host
}

/// `method` is `SERVICE.METHOD`.
fn route(method: &str) -> String {
    format!("POST services/{}", method.replace('.', "/methods/"))
}

impl Peer {
    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, arguments: Value) -> Value {
        self.ok(&route(method), arguments)["result"].take()
    }

    #[track_caller]
    fn is_refused(&mut self, method: &str, arguments: Value, status: u16, saying: &str) {
        self.fails(&route(method), arguments, status, saying);
    }

    /// Gives the status, and the body as text.
    fn download(&mut self, service: &str, path: &Value, range: Option<&str>) -> (String, String) {
        let head = Head::new(format!("GET services/{service}/http/{}", path.as_str().unwrap()));
        let id =
            self.begin(range.iter().fold(head, |head, range| head.with("range", range)), "", true);
        let (head, body) = self.reply(id);
        (head.line, String::from_utf8(body).unwrap())
    }
}
