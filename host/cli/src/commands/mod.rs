//! One module for each command, or family of commands.

mod agent;
mod approvals;
mod backup;
mod budget;
mod call;
mod chat;
mod device;
mod edge;
pub(crate) mod enable;
mod files;
mod fleet;
mod knowledge;
mod login;
mod logs;
pub(crate) mod mcp;
mod mcp_server;
mod memory;
mod model;
mod nodes;
mod plan;
pub(crate) mod plugin;
mod policy;
mod project;
mod quota;
mod run;
mod sandbox;
mod secret;
mod serve;
mod service;
mod skill;
mod thread;
mod token;
mod trigger;
mod usage;
mod user;
mod workspace;

use clap::{CommandFactory, Subcommand};
use tenon_types::{Error, Result};
use tokio::runtime::Builder;

pub(crate) use self::serve::report_bad_config;
use crate::client::Client;
use crate::options::Options;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the host
    Serve(Box<serve::Serve>),
    /// Check a host's set-up, and say how to mend it; takes the settings of `serve`
    Doctor(Box<serve::Doctor>),
    /// Run public ingress for a host that has no public address
    Edge(edge::Edge),
    /// Print a link that signs you in to the web console, once
    Console,
    /// Serve tools to an MCP client on standard input and output
    Mcp(mcp::Mcp),
    /// List a component's tools or call one, with no host
    Run(run::Run),
    /// Write, test, sign and publish plugins; find, install, upgrade and remove them
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    /// Offer a plugin's tools in a workspace, or add to its grant
    Enable(enable::Enable),
    /// Take a plugin's tools and grant out of a workspace
    Disable(enable::Disable),
    /// List a workspace's plugins with their grants
    Grants,
    /// List a workspace's tools
    Tools(call::Tools),
    /// Call a tool, and print its result as JSON
    Call(call::Call),
    /// Offer the tools of other MCP servers in a workspace
    #[command(subcommand)]
    McpServer(mcp_server::McpServer),
    /// List sandboxes, run commands in them, and stop them
    #[command(subcommand)]
    Sandbox(sandbox::Sandbox),
    /// List services, call their methods, and follow their events
    #[command(subcommand)]
    Service(service::Service),
    /// Add documents for agents to search, and search them
    Knowledge(knowledge::Knowledge),
    /// List and erase what agents remember of you, and see what they have learnt
    Memory(memory::Memory),
    /// Add, list, roll back and remove Agent Skills
    #[command(alias = "skills")]
    Skill(skill::Skill),
    /// Talk to an agent
    Chat(chat::Chat),
    /// Create, edit, compare and roll back agents
    #[command(subcommand)]
    Agent(agent::Agent),
    /// List, read, share and delete conversations with agents
    #[command(subcommand)]
    Thread(thread::Thread),
    /// Create and share projects, each a folder of files with its threads
    #[command(subcommand)]
    Project(project::Project),
    /// Start agents and call tools on a schedule, at a webhook or at an event
    #[command(subcommand)]
    Trigger(trigger::Trigger),
    /// Let devices join, see which are connected, and block them
    #[command(subcommand, alias = "devices")]
    Device(device::Device),
    /// Publish signed firmware, and roll it out to devices in stages
    Ota(fleet::ota::Ota),
    /// See devices' readings, and set alerts on them
    Telemetry(fleet::telemetry::Telemetry),
    /// Publish audio, images and animations for devices, and say who gets them
    Content(fleet::content::Content),
    /// Make friends and groups, and send messages
    Social(fleet::social::Social),
    /// Keep pets, and see and grant players' points
    Gameplay(fleet::gameplay::Gameplay),
    /// Enrol, recognise and erase speakers' voices
    Voiceprint(fleet::voiceprint::Voiceprint),
    /// Add, list, test and remove a workspace's models
    #[command(subcommand)]
    Model(model::Model),
    /// Show what models were used for, and what that cost
    Usage(usage::Usage),
    /// Bound what models may cost in a day or a month
    #[command(subcommand)]
    Budget(budget::Budget),
    /// List, download, upload and delete the files of a workspace or a project
    Files(files::Files),
    /// Create, list and delete workspaces
    #[command(subcommand)]
    Workspace(workspace::Workspace),
    /// Create, list and revoke a workspace's tokens
    #[command(subcommand)]
    Token(token::Token),
    /// Set, list and delete the secrets that plugins use without holding them
    #[command(subcommand)]
    Secret(secret::Secret),
    /// Rotate the master key that encrypts secrets, or make one
    #[command(subcommand)]
    Key(secret::Key),
    /// Invite people, give them roles, and sign in
    #[command(subcommand)]
    User(user::User),
    /// Sign in to a host, and keep it as a context for later commands
    Login(login::Login),
    /// End the current context's sign-in, and forget it
    Logout,
    /// List the hosts that you have signed in to, and switch between them
    #[command(subcommand)]
    Context(login::Context),
    /// Show who your token says you are
    Whoami,
    /// Allow tools, deny them, or have each call approved
    #[command(subcommand)]
    Policy(policy::Policy),
    /// List, approve and deny the calls that wait for a person
    Approvals(approvals::Approvals),
    /// Show or set a workspace's limits on storage and calls
    Quota(quota::Quota),
    /// Print the records of a workspace's calls
    Logs(logs::Logs),
    /// Print who changed what
    Audit(logs::Audit),
    /// Make the host match a tenon.toml
    Apply(plan::Apply),
    /// Print the host's set-up as a tenon.toml
    Export(plan::Export),
    /// Save all that a running host has stored to a file
    Backup(backup::Backup),
    /// Verify a backup, and fill a data folder or an empty cluster from it
    Restore(Box<backup::Restore>),
    /// List the nodes of a cluster
    Nodes,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "For example, in ~/.bashrc: source <(tenon completions bash)")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, options: &mut Options) -> Result<()> {
        match &self {
            Self::Serve(_) | Self::Edge(_) | Self::Run(_) | Self::Context(_) => {}
            Self::Completions { .. } | Self::Restore(_) => {}
            Self::Plugin(plugin::Plugin::Test(_) | plugin::Plugin::New(_)) => {}
            Self::Login(login) if login.names_host() => {}
            // An editor's settings must not come to mean another host.
            Self::Mcp(_) | Self::Doctor(_) => options.adopt_context(false)?,
            _ => options.adopt_context(true)?,
        }
        // For the doctor, a failure of this is one more finding.
        if !matches!(self, Self::Doctor(_)) {
            options.trust_extra_authorities()?;
        }
        let mut builder = match &self {
            Self::Serve(_)
            | Self::Edge(_)
            | Self::Restore(_)
            | Self::Run(_)
            | Self::Plugin(plugin::Plugin::Test(_) | plugin::Plugin::Inspect(_)) => {
                Builder::new_multi_thread()
            }
            _ => Builder::new_current_thread(),
        };
        let runtime =
            builder.enable_all().build().map_err(|cause| Error::internal("start", cause))?;
        let result = runtime.block_on(self.dispatch(options));
        // A read of standard input, or a cancelled guest's file access, may never return.
        runtime.shutdown_background();
        result
    }

    async fn dispatch(self, options: &Options) -> Result<()> {
        let client = || Client::new(options);
        match self {
            Self::Serve(command) => command.run(options).await,
            Self::Doctor(command) => command.run(options).await,
            Self::Edge(command) => command.run(options).await,
            Self::Console => user::console_link(&client()?).await,
            Self::Mcp(command) => command.run(options).await,
            Self::Run(command) => command.run(options).await,
            Self::Plugin(command) => command.run(options).await,
            Self::Enable(command) => command.run(&client()?).await,
            Self::Disable(command) => command.run(&client()?).await,
            Self::Grants => enable::list(&client()?).await,
            Self::Tools(command) => command.run(&client()?).await,
            Self::Call(command) => command.run(&client()?).await,
            Self::McpServer(command) => command.run(&client()?).await,
            Self::Sandbox(command) => command.run(&client()?).await,
            Self::Service(command) => command.run(options).await,
            Self::Knowledge(command) => command.run(&client()?).await,
            Self::Memory(command) => command.run(&client()?).await,
            Self::Skill(command) => command.run(&client()?).await,
            Self::Chat(command) => command.run(options).await,
            Self::Agent(command) => command.run(&client()?).await,
            Self::Thread(command) => command.run(&client()?).await,
            Self::Project(command) => command.run(&client()?).await,
            Self::Trigger(command) => command.run(&client()?).await,
            Self::Device(command) => command.run(options).await,
            Self::Ota(command) => command.run(options).await,
            Self::Telemetry(command) => command.run(&client()?).await,
            Self::Content(command) => command.run(&client()?).await,
            Self::Social(command) => command.run(&client()?).await,
            Self::Gameplay(command) => command.run(&client()?).await,
            Self::Voiceprint(command) => command.run(&client()?).await,
            Self::Model(command) => command.run(&client()?).await,
            Self::Usage(command) => command.run(&client()?).await,
            Self::Budget(command) => command.run(&client()?).await,
            Self::Files(command) => command.run(&client()?).await,
            Self::Workspace(command) => command.run(&client()?).await,
            Self::Token(command) => command.run(&client()?).await,
            Self::Secret(command) => command.run(&client()?).await,
            Self::Key(command) => command.run(options).await,
            Self::User(command) => command.run(options).await,
            Self::Login(command) => command.run(options).await,
            Self::Logout => login::logout(options).await,
            Self::Context(command) => command.run(options),
            Self::Whoami => user::who_am_i(&client()?).await,
            Self::Policy(command) => command.run(&client()?).await,
            Self::Approvals(command) => command.run(&client()?).await,
            Self::Quota(command) => command.run(&client()?).await,
            Self::Logs(command) => command.run(options).await,
            Self::Audit(command) => command.run(options).await,
            Self::Apply(command) => command.run(&client()?).await,
            Self::Export(command) => command.run(&client()?).await,
            Self::Backup(command) => command.run(&client()?).await,
            Self::Restore(command) => command.run(options).await,
            Self::Nodes => nodes::list(&client()?).await,
            Self::Completions { shell } => {
                print_completions(shell);
                Ok(())
            }
        }
    }
}

fn print_completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "tenon", &mut script);
    terminal::document(String::from_utf8_lossy(&script));
}
