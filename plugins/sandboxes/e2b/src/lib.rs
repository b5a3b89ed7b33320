//! The built-in `e2b` driver. A sandbox's handle is E2B's id for it, and its metadata has the host's.

mod envd;
mod frames;

use serde::Deserialize;
use serde_json::json;
use tenon_linux::api::{self, Api, escape};
use tenon_linux::{Machine, Print, settings, spool};
use tenon_plugin_sandbox::driver::{Order, Result, Sandbox};
use tenon_plugin_sandbox::export_driver;

use crate::envd::Envd;

tenon_plugin_base::manifest!();
pub type Driver = tenon_linux::Linux<E2b>;

export_driver!(Driver);

const USUAL_TEMPLATE: &str = "base";
/// From each use or health check, so E2B ends only a sandbox whose host has gone.
const SECONDS_TO_LIVE: u32 = 15 * 60;

pub struct E2b(Envd);

#[derive(Deserialize)]
struct Found {
    #[serde(rename = "sandboxID")]
    id: String,
    #[serde(rename = "envdAccessToken")]
    token: Option<String>,
}

fn control() -> Result<Api> {
    let headers = vec![("x-api-key", settings::require("E2B_API_KEY")?)];
    Ok(Api { service: "E2B", url: settings::require("url")?, headers })
}

fn path_of(handle: &str) -> String {
    format!("/sandboxes/{}", escape(handle))
}

fn handles_of(id: &str) -> Result<Vec<String>> {
    let path = format!("/v2/sandboxes?metadata={}", escape(&format!("tenon={id}")));
    let found: Vec<Found> = control()?.ask("GET", &path)?.json()?;
    Ok(found.into_iter().map(|found| found.id).collect())
}

impl Machine for E2b {
    const FOLDER: &str = r#""$HOME/workspace""#;

    fn create(Order { id, image, .. }: &Order) -> Result<String> {
        let body = json!({
            "templateID": image.as_deref().unwrap_or(USUAL_TEMPLATE),
            "timeout": SECONDS_TO_LIVE,
            "secure": true,
            "allow_internet_access": settings::has_network()?,
            "network": { "allowPublicTraffic": false },
            "metadata": { "tenon": id },
        });
        Ok(api::json::<Found>(control()?.post("/sandboxes", &body)?.accepted()?)?.id)
    }

    /// Connecting also resumes it and extends its life. It gives the token, so none has to be stored.
    fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = format!("{}/connect", path_of(&sandbox.handle));
        let Found { id, token } =
            control()?.post(&path, &json!({ "timeout": SECONDS_TO_LIVE }))?.json()?;
        Envd::of(id, token).map(Self)
    }

    fn run(&self, script: &str, input: &[u8], print: Print) -> Result<i32> {
        self.0.run(script, input, print)
    }

    /// A plugin with a secret gets the end of a stream only when a line ends, and Connect has no lines.
    fn follow(&self, job: &str, script: &str, print: Print) -> Result<i32> {
        spool::follow(self, job, script, print)
    }

    fn sleep(sandbox: &Sandbox) -> Result<()> {
        control()?.ask("POST", &format!("{}/pause", path_of(&sandbox.handle)))?.done_or(409)
    }

    fn wake(sandbox: &Sandbox) -> Result<()> {
        Self::open(sandbox).map(drop)
    }

    fn destroy(Sandbox { id, handle }: &Sandbox) -> Result<()> {
        let handles = if handle.is_empty() { handles_of(id)? } else { vec![handle.clone()] };
        handles.iter().try_for_each(|it| control()?.ask("DELETE", &path_of(it))?.done_or(404))
    }
}
