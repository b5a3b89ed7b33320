//! `sandbox`: leases, and scripts in them.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use clap::{Args, Subcommand};
use reqwest::{Method, Response};
use serde_json::{Value, json};
use tenon_types::limits::HostLimits;
use tenon_types::text::shell_word;
use tenon_types::view::{self, Lease, NewLease, NewPreview, Preview, SandboxDriver, Sandboxes};
use tenon_types::{Code, Error, Result, json as wire};

use crate::client::{Client, segment};
use crate::grant_flags::{duration, setting};
use crate::{input, terminal};

#[derive(Subcommand)]
pub(crate) enum Sandbox {
    /// List the workspace's drivers, and the sandboxes that are leased
    #[command(alias = "ls")]
    List,
    /// Run a command in a sandbox, and exit with its code
    Exec(Exec),
    /// Print a link to a port of a sandbox
    Preview {
        port: u16,
        #[command(flatten)]
        which: Which,
        /// How long the link works [default: 1h]
        #[arg(long, value_name = "TIME", value_parser = duration)]
        expires_in: Option<Duration>,
    },
    /// End a lease, and all that runs in its sandbox; its folder stays
    Stop {
        #[arg(value_parser = segment)]
        id: String,
    },
}

#[derive(Args)]
pub(crate) struct Which {
    /// A sandbox of yours, as `list` names it [default: the one that your tool calls use]
    #[arg(long, value_parser = segment, conflicts_with_all = ["driver", "project"])]
    id: Option<String>,
    /// A kind, or an enabled driver; again for the next to try [default: linux]
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    driver: Vec<String>,
    /// Work on this project's folder, and not on the workspace's
    #[arg(short, long, value_name = "NAME")]
    project: Option<String>,
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tenon sandbox exec -- ls -l\n  tenon sandbox exec 'echo $HOME | wc -c'\n  tenon sandbox exec -d js '6 * 7'"
)]
pub(crate) struct Exec {
    /// One word is a script. More are a program and its arguments, or in js and python a script's
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
    #[command(flatten)]
    which: Which,
    /// Give it a variable
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = setting)]
    env: Vec<(String, String)>,
    /// Give it this text file as its input; - is standard input
    #[arg(short, long, value_name = "FILE")]
    input: Option<String>,
    /// Stop it after this long [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
}

impl Sandbox {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::List => client.show(&client.get(&["sandboxes"]).await?, "", list),
            Self::Exec(exec) => exec.run(client).await,
            Self::Preview { port, which, expires_in } => {
                let id = which.lease(client).await?.id;
                let wanted =
                    NewPreview { port, expires_in: expires_in.map(|it| it.as_secs()), fence: None };
                let request = client.in_workspace(Method::POST, &["sandboxes", &id, "previews"]);
                client.show(&client.ask(request.json(&wanted)).await?, "", |it: Preview| {
                    terminal::line(&it.url);
                    terminal::aside(format_args!(
                        "Whoever has it can use the port, until {}",
                        it.expires_at.to_the_second()
                    ));
                })
            }
            Self::Stop { id } => {
                client.delete(&["sandboxes", &id]).await?;
                client.show(&json!({ "stopped": id }), "stopped", |id: String| {
                    terminal::line(format_args!("Stopped the sandbox {id}"));
                })
            }
        }
    }
}

impl Which {
    async fn lease(self, client: &Client) -> Result<Lease> {
        let request = match &self.id {
            Some(id) => client.in_workspace(Method::GET, &["sandboxes", id]),
            None => {
                let wanted =
                    NewLease { drivers: self.driver, project: self.project, ..NewLease::default() };
                client.in_workspace(Method::POST, &["sandboxes"]).json(&wanted)
            }
        };
        client.wait(request.read()).await
    }
}

impl Exec {
    async fn run(self, client: &Client) -> Result<()> {
        let Self { mut command, which, env, input, timeout } = self;
        let input = input.map(|path| input::text(&path, HostLimits::default().payload_limit()));
        let (input, Lease { id, kind, .. }) = (input.transpose()?, which.lease(client).await?);
        if command.len() > 1 && !["js", "python"].contains(&&*kind) {
            command = vec![Vec::from_iter(command.iter().map(|word| shell_word(word))).join(" ")];
        }
        let exec = view::Exec {
            script: command.remove(0),
            arguments: command,
            environment: env.into_iter().collect(),
            input: input.unwrap_or_default(),
            timeout_ms: timeout.map(|time| u64::try_from(time.as_millis()).unwrap_or(u64::MAX)),
            stream: !client.json,
            ..view::Exec::default()
        };
        let request = client.in_workspace(Method::POST, &["sandboxes", &id, "exec"]).json(&exec);
        let code = if client.json {
            let result = client.ask(request).await?;
            terminal::json(&result);
            client.part(&result, "exit_code")?
        } else {
            relay(client, client.send(request).await?).await?
        };
        std::process::exit(code)
    }
}

/// Gives the exit code.
async fn relay(client: &Client, mut events: Response) -> Result<i32> {
    let mut unread = Vec::new();
    while let Some(piece) = events.chunk().await.map_err(|cause| client.unreachable(&cause))? {
        unread.extend(piece);
        while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            let line: Vec<u8> = unread.drain(..=end).collect();
            let Some(event) = line.strip_prefix(b"data: ").map(wire::parse_arguments) else {
                continue;
            };
            let event: Value = event?;
            let bytes = || BASE64_STANDARD.decode(event["data"].as_str().unwrap_or_default());
            let written = match event["type"].as_str() {
                Some("stdout") => pass_on(io::stdout(), &bytes().unwrap_or_default()),
                Some("stderr") => pass_on(io::stderr(), &bytes().unwrap_or_default()),
                Some("exit") => return client.part(&event, "exit_code"),
                _ if event["error"].is_object() => return Err(client.part(&event, "error")?),
                _ => Ok(()),
            };
            // As a program does whose reader has left.
            if written.is_err() {
                return Ok(141);
            }
        }
    }
    Err(Error::new(Code::Unavailable, "the host stopped before the command had ended"))
}

/// A file gets the very bytes, and a terminal no control sequence.
fn pass_on(mut stream: impl Write + IsTerminal, bytes: &[u8]) -> io::Result<()> {
    match stream.is_terminal() {
        true => stream.write_all(terminal::tame(&String::from_utf8_lossy(bytes)).as_bytes()),
        false => stream.write_all(bytes),
    }?;
    stream.flush()
}

fn list(Sandboxes { leases, drivers }: Sandboxes) {
    let driver = |it: &SandboxDriver| {
        let count = |count: usize| it.most.map_or("-".into(), |_| count.to_string());
        let all = it.most.map_or("-".into(), |most| format!("{} of {most}", it.sandboxes));
        let place = wire::variant_name(it.traits.place);
        [it.name.to_string(), it.traits.kind.clone(), place, all, count(it.warm)]
    };
    terminal::table(["DRIVER", "KIND", "PLACE", "SANDBOXES", "WARM"], drivers.iter().map(driver));
    for SandboxDriver { name, problem, .. } in &drivers {
        problem.as_ref().inspect(|problem| terminal::warning(&format!("{name}: {problem}")));
    }
    if leases.is_empty() {
        return;
    }
    let lease = |it: &Lease| {
        let purposes = [
            ("thread", it.thread.as_deref()),
            ("plugin", it.plugin.as_deref()),
            ("name", it.name.as_deref()),
        ];
        let purpose =
            purposes.into_iter().find_map(|(what, name)| Some(format!("{what} {}", name?)));
        [
            it.id.clone(),
            it.driver.to_string(),
            it.owner.clone().unwrap_or_else(|| "-".into()),
            purpose.unwrap_or_else(|| "tool calls".into()),
            if it.asleep { "asleep".into() } else { terminal::count(it.jobs, "job") },
            it.expires_at.to_the_second(),
        ]
    };
    terminal::line("");
    terminal::table(
        ["ID", "DRIVER", "HOLDER", "FOR", "STATE", "EXPIRES"],
        leases.iter().map(lease),
    );
}
