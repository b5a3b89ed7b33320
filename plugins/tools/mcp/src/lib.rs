//! The built-in `mcp` plugin: an MCP client over Streamable HTTP or [stdio].
//!
//! The first listing asks the server for its [`Era`] and its tools, and [pins](pin) both. Later
//! listings read the pin alone. A call loads one pinned tool, and sends it in the way of that era.

mod bookmark;
mod catalog;
mod content;
mod endpoint;
mod era;
mod message;
mod param_headers;
mod pin;
mod refusal;
mod rounds;
mod schema;
mod session;
mod sessions;
mod settings;
mod stateless;
mod stdio;
mod tool;

use std::time::Duration;

use serde_json::{Map, Value, json};
use tenon_plugin::http::Deadline;
use tenon_plugin::{Context, Definition, Reply, Result, Toolset, caller, config, log};

use crate::catalog::Catalog;
use crate::endpoint::Endpoint;
use crate::era::Era;
use crate::pin::Pin;
use crate::session::Session;
use crate::sessions::Sessions;
use crate::settings::{Program, Remote, Settings, Transport};
use crate::stdio::Process;
use crate::tool::Tool;

tenon_plugin::manifest!();
tenon_plugin::toolset!(Server);

/// Leaves time to end the session and to store the pin, within the host's 30 s.
const LONGEST_LISTING: Duration = Duration::from_secs(20);

/// A program may have to be fetched first, and has no session to end.
const LONGEST_START: Duration = Duration::from_secs(25);

struct Server;

impl Toolset for Server {
    fn list() -> Result<Vec<Definition>> {
        let settings = Settings::parse(&config::all()?)?;
        let pin = Pin::open(&settings)?;
        let catalog = match pin.catalog()? {
            Some(pinned) => pinned,
            None => {
                let (era, catalog) = match &settings.transport {
                    Transport::Http(remote) => discover(remote)?,
                    Transport::Stdio(program) => discover_on_stdio(program)?,
                };
                pin.keep(era, &catalog)?;
                catalog
            }
        };
        catalog.warnings.iter().for_each(log::warn);
        Ok(catalog.tools.into_iter().map(|(name, tool)| tool.into_definition(name)).collect())
    }

    fn call(name: &str, arguments: Map<String, Value>) -> Result<Reply<Value>> {
        let settings = Settings::parse(&config::all()?)?;
        let pin = Pin::open(&settings)?;
        let tool = pin.tool(name)?;
        if let Err(error) = pin.delete_older() {
            log::warn(format_args!("cannot delete an earlier listing: {error:#}"));
        }
        match &settings.transport {
            Transport::Http(remote) => {
                call(&Endpoint::new(remote, None), &pin, &tool, arguments.into())
            }
            Transport::Stdio(program) => {
                let params = json!({"name": tool.remote_name, "arguments": arguments});
                let process = Process::join(program, None)?;
                let outcome = rounds::finish(params, |it| process.request("tools/call", it));
                content::reply(
                    &outcome.map_err(refusal::blame_arguments)?,
                    tool.has_output_schema(),
                )
            }
        }
    }
}

fn discover(remote: &Remote) -> Result<(Era, Catalog)> {
    let endpoint = Endpoint::new(remote, Some(Deadline::after(LONGEST_LISTING)));
    let era = Era::probe(&endpoint)?;
    let catalog = match era {
        Era::Stateless => Catalog::read(era, |params| {
            stateless::request(&endpoint, "tools/list", params, Vec::new())
        }),
        Era::Sessions => {
            let session = Session::open(&endpoint)?;
            let catalog =
                Catalog::read(era, |params| session.request(&endpoint, "tools/list", params));
            session.close(&endpoint);
            catalog
        }
    };
    Ok((era, catalog.context("cannot read the server's tools")?))
}

/// The pinned era concerns only headers here, since each process is asked for its own.
fn discover_on_stdio(program: &Program) -> Result<(Era, Catalog)> {
    let process = Process::join(program, Some(LONGEST_START))?;
    let catalog = Catalog::read(Era::Sessions, |params| process.request("tools/list", params));
    Ok((Era::Sessions, catalog.context("cannot read the server's tools")?))
}

fn call(endpoint: &Endpoint, pin: &Pin, tool: &Tool, arguments: Value) -> Result<Reply<Value>> {
    let headers = param_headers::for_call(tool, &arguments);
    let params = json!({"name": tool.remote_name, "arguments": arguments});
    let outcome = match pin.era()? {
        Era::Stateless => rounds::finish(params, |params| {
            stateless::request(endpoint, "tools/call", params, headers.clone())
        }),
        Era::Sessions => {
            let sessions = Sessions::new(endpoint, pin.bucket(), caller().as_deref());
            sessions.run(|session| session.request(endpoint, "tools/call", params.clone()))?
        }
    };
    let result = outcome.map_err(refusal::blame_arguments).map_err(era::blame_pin)?;
    content::reply(&result, tool.has_output_schema())
}
