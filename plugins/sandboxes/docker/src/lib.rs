//! The built-in `docker` driver. A container is named after its sandbox, and has no mounts: the
//! Engine may be on another machine, or in a virtual one.

mod container;
mod engine;

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tenon_linux::api::escape;
use tenon_linux::{Machine, Print};
use tenon_plugin_sandbox::driver::{Order, Result, Sandbox};
use tenon_plugin_sandbox::export_driver;

tenon_plugin_base::manifest!();
pub type Driver = tenon_linux::Linux<Container>;

export_driver!(Driver);

const USUAL_IMAGE: &str = "debian:stable-slim";

pub struct Container {
    path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Created {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Exec {
    running: bool,
    exit_code: Option<i32>,
}

fn path_of(id: &str) -> String {
    format!("/containers/tenon-{id}")
}

fn change(id: &str, verb: &str) -> Result<()> {
    engine::ask("POST", &format!("{}/{verb}", path_of(id)), None)?.success().map(drop)
}

impl Machine for Container {
    const FOLDER: &str = "/workspace";

    fn create(Order { id, image, .. }: &Order) -> Result<String> {
        let image = image.as_deref().unwrap_or(USUAL_IMAGE);
        let (path, body) =
            (format!("/containers/create?name=tenon-{id}"), container::describe(id, image)?);
        let mut reply = engine::ask("POST", &path, Some(&body))?;
        if reply.status == 404 {
            container::pull(image)?;
            reply = engine::ask("POST", &path, Some(&body))?;
        }
        let created: Created = tenon_linux::api::json(reply.accepted()?)?;
        change(id, "start").map(|()| created.id)
    }

    fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self { path: path_of(&sandbox.id) })
    }

    fn run(&self, script: &str, input: &[u8], print: Print) -> Result<i32> {
        let body = json!({
            "Cmd": ["/bin/sh", "-c", script],
            "AttachStdin": !input.is_empty(),
            "AttachStdout": true,
            "AttachStderr": true,
        });
        let created: Created =
            engine::ask("POST", &format!("{}/exec", self.path), Some(&body))?.json()?;
        let exec = escape(&created.id);
        engine::attach(&exec, input, print)?;
        // The Engine may close the streams before it has noted the exit.
        loop {
            match engine::ask("GET", &format!("/exec/{exec}/json"), None)?.json()? {
                Exec { running: false, exit_code: Some(code) } => return Ok(code),
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn sleep(sandbox: &Sandbox) -> Result<()> {
        change(&sandbox.id, "pause")
    }

    /// The Engine refuses to unpause one whose pause had failed.
    fn wake(Sandbox { id, .. }: &Sandbox) -> Result<()> {
        let found: Value = engine::ask("GET", &format!("{}/json", path_of(id)), None)?.json()?;
        if found["State"]["Paused"] == true { change(id, "unpause") } else { Ok(()) }
    }

    fn destroy(Sandbox { id, .. }: &Sandbox) -> Result<()> {
        engine::ask("DELETE", &format!("{}?force=true&v=true", path_of(id)), None)?.done_or(404)
    }
}
