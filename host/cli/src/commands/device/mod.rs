mod import;
mod registration;
mod simulate;
mod view;

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::device::{self, DeviceChange, DeviceKey, DeviceTerms, NewDevice, PairingApproval};
use tenon_types::{AgentName, DeviceName, Error, Result};

use crate::client::{Client, segment};
use crate::options::Options;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Device {
    /// List devices, and show which are connected
    #[command(alias = "ls")]
    List,
    /// Show a device, with the tools that it has declared
    Show(Named),
    /// Let in the device that shows this code; unless you are an admin, it becomes yours
    #[command(aliases = ["claim", "approve"])]
    Pair {
        /// [default: list the devices that are waiting]
        #[arg(value_parser = segment)]
        code: Option<String>,
        #[arg(long)]
        name: Option<DeviceName>,
        #[command(flatten)]
        terms: Terms,
    },
    /// Add a device by its public key
    Add {
        /// Ed25519, in hex or in base64
        #[arg(allow_hyphen_values = true)]
        key: DeviceKey,
        /// [default: its id]
        #[arg(long)]
        name: Option<DeviceName>,
        #[command(flatten)]
        terms: Terms,
    },
    /// Add devices from a list of keys, or from a table with the columns key, name, owner and agent
    Import {
        /// A file, or - for standard input
        file: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Create, list and revoke the tokens by which devices join
    #[command(subcommand)]
    Token(registration::Token),
    /// Rename a device, or give it another owner, agent or tools
    Edit(Edit),
    /// Give a device's owner the tools that it has declared
    Accept {
        #[command(flatten)]
        named: Named,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// End a device's connection, and keep it out
    Block(Named),
    /// Let a blocked device in again
    Unblock(Named),
    /// Remove a device, with its threads, its files and its memory
    #[command(aliases = ["rm", "delete"])]
    Remove {
        #[command(flatten)]
        named: Named,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Be a device: join, serve two tools, and talk from and to WAV files
    Simulate(simulate::Simulate),
}

#[derive(Args)]
pub(crate) struct Named {
    /// Its name or its id
    #[arg(value_parser = segment)]
    device: String,
}

#[derive(Args)]
pub(crate) struct Terms {
    /// Who may manage it, and whose runs get its tools
    #[arg(long, value_name = "PERSON")]
    owner: Option<String>,
    /// The agent that it may talk to
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// Let it call these tools by itself
    #[arg(long, value_name = "GLOB")]
    tool: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Edit {
    #[command(flatten)]
    named: Named,
    #[arg(long)]
    name: Option<DeviceName>,
    #[command(flatten)]
    terms: Terms,
    #[arg(long, conflicts_with = "owner")]
    no_owner: bool,
    #[arg(long, conflicts_with = "agent")]
    no_agent: bool,
    #[arg(long, conflicts_with = "tool")]
    no_tools: bool,
    /// Do not ask before it is taken from its owner, which deletes its threads and its memory
    #[arg(short, long)]
    yes: bool,
}

impl From<Terms> for DeviceTerms {
    fn from(Terms { owner, agent, tool }: Terms) -> Self {
        Self { owner, agent, tools: tool }
    }
}

impl Device {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let client = || Client::new(options);
        let blocking = |blocked| DeviceChange { blocked: Some(blocked), ..DeviceChange::default() };
        match self {
            Self::List => list(&client()?).await,
            Self::Show(Named { device }) => {
                let client = client()?;
                client.show(&client.get(&["devices", &device]).await?, "", view::device)
            }
            Self::Pair { code: None, .. } => {
                let client = client()?;
                client.show(&client.get(&["pairings"]).await?, "pairings", view::pairings)
            }
            Self::Pair { code: Some(code), name, terms } => {
                let (client, approval) = (client()?, PairingApproval { name, terms: terms.into() });
                let request =
                    client.in_workspace(Method::POST, &["pairings", &code]).json(&approval);
                client.show(&client.ask(request).await?, "", |it| view::joined("Paired", &it))
            }
            Self::Add { key, name, terms } => {
                import::add(&client()?, NewDevice { key, name, terms: terms.into() }).await
            }
            Self::Import { file, terms } => import::import(&client()?, &file, &terms.into()).await,
            Self::Token(command) => command.run(&client()?).await,
            Self::Edit(edit) => edit.run(&client()?).await,
            Self::Accept { named, yes } => named.accept(&client()?, yes).await,
            Self::Block(named) => named.change(&client()?, blocking(true), "Blocked").await,
            Self::Unblock(named) => named.change(&client()?, blocking(false), "Unblocked").await,
            Self::Remove { named, yes } => named.remove(&client()?, yes).await,
            Self::Simulate(command) => command.run(options).await,
        }
    }
}

impl Edit {
    async fn run(self, client: &Client) -> Result<()> {
        let Self {
            named,
            name,
            terms: Terms { owner, agent, tool },
            no_owner,
            no_agent,
            no_tools,
            yes,
        } = self;
        let change = DeviceChange {
            name,
            owner: (no_owner || owner.is_some()).then_some(owner),
            agent: (no_agent || agent.is_some()).then_some(agent),
            tools: (no_tools || !tool.is_empty()).then_some(tool),
            ..DeviceChange::default()
        };
        if json!(change) == json!(DeviceChange::default()) {
            return Err(
                Error::invalid("nothing is to be changed").hint("see `tenon device edit --help`")
            );
        }
        let device = named.read(client).await?;
        if let Some(old) = device
            .terms
            .owner
            .filter(|old| change.owner.as_ref().is_some_and(|new| new.as_ref() != Some(old)))
        {
            terminal::make_sure(
                yes,
                &format!("Take {} from {old}, and delete its threads and its memory?", device.name),
            )?;
        }
        named.change(client, change, "Changed").await
    }
}

impl Named {
    async fn read(&self, client: &Client) -> Result<device::Device> {
        client.part(&client.get(&["devices", &self.device]).await?, "")
    }

    async fn change(&self, client: &Client, change: DeviceChange, done: &str) -> Result<()> {
        let request = client.in_workspace(Method::PATCH, &["devices", &self.device]).json(&change);
        let print = |it: device::Device| terminal::line(format_args!("{done} {}", it.name));
        client.show(&client.ask(request).await?, "", print)
    }

    /// By the digest of what it has shown, in case the device declares others meanwhile.
    async fn accept(&self, client: &Client, yes: bool) -> Result<()> {
        let device::Device { name, connection, .. } = self.read(client).await?;
        let connection = connection.filter(|it| !it.tools.is_empty()).ok_or_else(|| {
            Error::conflict(format!("`{name}` is not connected, or has declared no tools"))
        })?;
        if !client.json {
            view::tools(&connection.tools);
        }
        terminal::make_sure(yes, "Give these to its owner's runs?")?;
        let change = DeviceChange { accept: Some(connection.digest), ..DeviceChange::default() };
        self.change(client, change, "Accepted the tools of").await
    }

    async fn remove(&self, client: &Client, yes: bool) -> Result<()> {
        let device::Device { id, name, .. } = self.read(client).await?;
        terminal::make_sure(
            yes,
            &format!("Remove {name}, with its threads, its files and its memory?"),
        )?;
        client.delete(&["devices", &id]).await?;
        client.show(&json!({ "removed": name }), "removed", |name: String| {
            terminal::line(format_args!("Removed {name}"))
        })
    }
}

async fn list(client: &Client) -> Result<()> {
    let (mut devices, mut after) = (Vec::<Value>::new(), String::new());
    loop {
        let request = client
            .in_workspace(Method::GET, &["devices"])
            .query(&[("limit", "1000"), ("after", &after)]);
        let page = client.ask(request).await?;
        devices.extend(client.part::<Vec<Value>>(&page, "devices")?);
        match client.part(&page, "next")? {
            Some(next) => after = next,
            None => return client.show(&json!({ "devices": devices }), "devices", view::devices),
        }
    }
}
