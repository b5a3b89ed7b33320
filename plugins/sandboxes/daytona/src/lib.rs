//! The built-in `daytona` driver. A sandbox is named after the host's id for it, and its handle is
//! the address of its toolbox, the API that runs commands there.

mod toolbox;

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tenon_linux::api::{Api, Reply};
use tenon_linux::{Machine, Print, settings, spool};
use tenon_plugin_sandbox::driver::{Failure, Order, Result, Sandbox};
use tenon_plugin_sandbox::export_driver;

tenon_plugin_base::manifest!();
pub type Driver = tenon_linux::Linux<Daytona>;

export_driver!(Driver);

/// Health checks count as use, so only a sandbox whose host has gone is idle this long.
const IDLE_MINUTES: u32 = 15;
const PAUSE: Duration = Duration::from_millis(250);
/// Half a minute of pauses. A sandbox can be stuck in a change for good.
const MOST_CONFLICTS: u32 = 120;

pub struct Daytona {
    toolbox: Api,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    id: String,
    toolbox_proxy_url: String,
    state: Option<String>,
    error_reason: Option<String>,
}

fn api_at(url: String) -> Result<Api> {
    let key = settings::require("DAYTONA_API_KEY")?;
    Ok(Api { service: "Daytona", url, headers: vec![("authorization", format!("Bearer {key}"))] })
}

fn control() -> Result<Api> {
    api_at(settings::require("url")?)
}

fn path_of(id: &str) -> String {
    format!("/sandbox/tenon-{id}")
}

/// Daytona answers 409 to a change while another is under way, such as the stop of a sleep.
fn change(method: &str, path: &str) -> Result<Reply> {
    let control = control()?;
    for _ in 0..MOST_CONFLICTS {
        let reply = control.ask(method, path)?;
        if reply.status != 409 {
            return Ok(reply);
        }
        std::thread::sleep(PAUSE);
    }
    control.ask(method, path)
}

/// Waits out whatever change it is going through. The call's time limit bounds this.
fn started(id: &str) -> Result<Found> {
    let (control, path, mut has_asked) = (control()?, path_of(id), false);
    loop {
        let found: Found = control.ask("GET", &path)?.json()?;
        match found.state.as_deref().unwrap_or_default() {
            "started" => return Ok(found),
            "stopped" | "archived" | "paused" if !has_asked => {
                change("POST", &format!("{path}/start"))?.success()?;
                has_asked = true;
            }
            state @ ("error" | "build_failed" | "destroying" | "destroyed") => {
                let why = found.error_reason.as_deref().unwrap_or(state);
                return Err(Failure::unavailable(format!("Daytona cannot start it: {why}")));
            }
            _ => std::thread::sleep(PAUSE),
        }
    }
}

impl Machine for Daytona {
    const FOLDER: &str = r#""$HOME/workspace""#;

    fn create(Order { id, image, .. }: &Order) -> Result<String> {
        let mut body = json!({
            "name": format!("tenon-{id}"),
            "labels": { "tenon": id },
            "public": false,
            "networkBlockAll": !settings::has_network()?,
            "autoStopInterval": IDLE_MINUTES,
        });
        for (field, value) in
            [("snapshot", image.clone()), ("target", settings::get("region", "text")?)]
        {
            if let Some(value) = value {
                body[field] = value.into();
            }
        }
        control()?.post("/sandbox", &body)?.accepted()?;
        let found = started(id)?;
        Ok(format!("{}/{}", found.toolbox_proxy_url.trim_end_matches('/'), found.id))
    }

    fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self { toolbox: api_at(sandbox.handle.clone())? })
    }

    fn run(&self, script: &str, input: &[u8], print: Print) -> Result<i32> {
        toolbox::run(&self.toolbox, script, input, print)
    }

    fn follow(&self, job: &str, script: &str, print: Print) -> Result<i32> {
        spool::follow(self, job, script, print)
    }

    /// Only some classes of sandbox can pause, and all can stop.
    fn sleep(sandbox: &Sandbox) -> Result<()> {
        change("POST", &format!("{}/stop", path_of(&sandbox.id)))?.success().map(drop)
    }

    fn wake(sandbox: &Sandbox) -> Result<()> {
        started(&sandbox.id).map(drop)
    }

    fn destroy(sandbox: &Sandbox) -> Result<()> {
        change("DELETE", &path_of(&sandbox.id))?.done_or(404)
    }
}
