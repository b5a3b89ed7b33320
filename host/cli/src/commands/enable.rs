use clap::Args;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::view::{self, Enabled, Request, version_label};
use tenon_types::{Grant, PluginName, Result, WorkspaceName};

use crate::client::Client;
use crate::grant_flags::GrantFlags;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Enable {
    /// An installed plugin, or the name of a second copy
    plugin: PluginName,
    /// Enable a second copy under this name, with a grant and storage of its own
    #[arg(long = "as", value_name = "NAME")]
    alias: Option<PluginName>,
    /// Start from an empty grant and no pin, instead of adding to them
    #[arg(long)]
    reset: bool,
    /// Hold this workspace at a version, by number or digest [default: the current one]
    #[arg(long, value_name = "VERSION", num_args = 0..=1, default_missing_value = "current")]
    pin: Option<String>,
    /// Follow the plugin's current version again
    #[arg(long, conflicts_with = "pin")]
    unpin: bool,
    #[command(flatten)]
    grant: GrantFlags,
}

#[derive(Args)]
pub(crate) struct Disable {
    /// An enabled plugin, or the name of a second copy
    plugin: PluginName,
    /// Also delete what it has stored in this workspace, which cannot be undone
    #[arg(long)]
    delete_data: bool,
}

impl Enable {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let Self { plugin, alias, reset, pin, unpin, grant } = self;
        let (name, plugin) = match alias {
            Some(alias) => (alias, Some(plugin)),
            None => (plugin, None),
        };
        let send = async |request: view::Enable| -> Result<Value> {
            client.ask(client.in_workspace(Method::POST, &["plugins", &name]).json(&request)).await
        };
        let grant_requests = grant.yes;
        let mut reply = send(view::Enable {
            plugin,
            grant: grant.into_grant()?,
            reset,
            grant_requests,
            pin,
            unpin,
        })
        .await?;

        // What is shown is what is sent, so a version installed meanwhile cannot widen the consent.
        let enabled: Enabled = client.part(&reply, "")?;
        let (asks, grant) = unanswered(&enabled);
        if !asks.is_empty()
            && terminal::confirm(&format!("{name} asks for:\n{asks}Grant this?")) == Some(true)
        {
            reply = send(view::Enable { grant, ..Default::default() }).await?;
        }
        client.show(&reply, "", |enabled| report(&enabled, &client.workspace))
    }
}

impl Disable {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let request = client.in_workspace(Method::DELETE, &["plugins", &self.plugin]);
        client.send(request.query(&[("delete_data", self.delete_data)])).await?;
        let data = if self.delete_data { ", and deleted its data" } else { "" };
        client.show(&json!({ "disabled": self.plugin }), "disabled", |name: String| {
            terminal::line(format_args!("Disabled {name} in {}{data}", client.workspace));
        })
    }
}

pub(super) async fn list(client: &Client) -> Result<()> {
    let reply = client.ask(client.in_workspace(Method::GET, &["plugins"])).await?;
    client.show(&reply, "plugins", |plugins: Vec<Enabled>| {
        let row =
            |it: &Enabled| [name(it), version(it), it.tools.len().to_string(), it.grant.brief()];
        terminal::table(["PLUGIN", "VERSION", "TOOLS", "GRANT"], plugins.iter().map(row));
        for Enabled { name, problem, .. } in &plugins {
            problem.as_ref().inspect(|problem| {
                terminal::warning(&format!("{name} offers no tools: {problem}"))
            });
        }
    })
}

pub(crate) fn report(enabled: &Enabled, workspace: &WorkspaceName) {
    terminal::line(format_args!("Enabled {} {} in {workspace}", name(enabled), version(enabled)));
    terminal::line(format_args!("  grant: {}", enabled.grant.brief()));
    terminal::line(format_args!(
        "  tools: {}",
        if enabled.tools.is_empty() { "none".into() } else { enabled.tools.join(", ") }
    ));
    if enabled.is_service {
        let (name, flag) = (&enabled.name, workspace.flag());
        terminal::line(format_args!("  methods: see `tenon service show {name}{flag}`"));
    }
    enabled.warnings.iter().for_each(|warning| terminal::warning(warning));
    let (asks, grant) = unanswered(enabled);
    if !asks.is_empty() {
        terminal::warning(&format!(
            "{} asks for more, which it has not been given:\n{}",
            enabled.name,
            asks.trim_end()
        ));
        terminal::hint(&format!(
            "to grant it, run `tenon enable {} {}{}`",
            enabled.name,
            if grant.commands.is_empty() { grant.flags().join(" ") } else { "--yes".into() },
            workspace.flag()
        ));
    }
}

/// The requests as lines to show, and as one grant. An operator who gave less than was asked has
/// answered, and is not asked again.
fn unanswered(enabled: &Enabled) -> (String, Grant) {
    let given = &enabled.grant;
    let is_open = |asked: &Grant| {
        (!asked.hosts.is_empty() && given.hosts.is_empty())
            || (asked.files.is_some() && given.files.is_none())
            || (!asked.tools.is_empty() && given.tools.is_empty())
            || (!asked.models.is_empty() && given.models.is_empty())
            || (!asked.events.is_empty() && given.events.is_empty())
            || !asked.secrets.is_empty()
            || !asked.sandboxes.is_empty()
            || !asked.commands.is_empty()
    };
    let (mut lines, mut all) = (String::new(), Grant::default());
    for Request { grant, reason } in
        enabled.requests.iter().filter(|request| is_open(&request.grant))
    {
        lines += &format!("  {}  ({})\n", grant.flags().join(" "), reason.replace('\n', " "));
        lines.extend(grant.dangers().map(|danger| format!("    {danger}\n")));
        all.extend(grant.clone());
    }
    (lines, all)
}

fn name(enabled: &Enabled) -> String {
    match enabled.name == enabled.plugin {
        true => enabled.name.to_string(),
        false => format!("{} (a copy of {})", enabled.name, enabled.plugin),
    }
}

fn version(enabled: &Enabled) -> String {
    let label = enabled
        .digest
        .map(|digest| version_label(enabled.version.as_deref(), digest))
        .unwrap_or_default();
    if enabled.pinned { format!("{label}, pinned") } else { label }
}
