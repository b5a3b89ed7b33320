use clap::{ArgGroup, Args};
use serde_json::{Map, Value};
use tenon_types::agent::Trigger;
use tenon_types::{AgentName, Error, Result, TriggerName};

use crate::host_url::HostUrl;
use crate::input;

#[derive(Args)]
#[command(group = ArgGroup::new("when").required(true))]
#[command(group = ArgGroup::new("what").required(true))]
pub(crate) struct Add {
    name: TriggerName,
    /// On a schedule, as in '30 9 * * mon-fri'
    #[arg(long, value_name = "LINE", group = "when", help_heading = "When")]
    cron: Option<String>,
    /// Once, as in 2027-01-31T09:30
    #[arg(long, value_name = "TIME", group = "when", help_heading = "When")]
    at: Option<String>,
    /// At each signed request to its URL
    #[arg(long, group = "when", help_heading = "When")]
    webhook: bool,
    /// At a host's event: run.completed, run.failed, run.waiting, or an action of the audit log; or at a service's, as SERVICE:TOPIC
    #[arg(long, value_name = "GLOB", group = "when", help_heading = "When")]
    event: Option<String>,
    /// The time zone of --cron or --at, as in Europe/Oslo [default: UTC]
    #[arg(long, conflicts_with_all = ["webhook", "event"], help_heading = "When")]
    zone: Option<String>,
    /// Pass over slots that the host missed; otherwise they fire as one
    #[arg(long, conflicts_with_all = ["webhook", "event"], help_heading = "When")]
    skip_missed: bool,

    /// Start a thread of this agent
    #[arg(long, value_name = "NAME", group = "what", requires = "message", help_heading = "What")]
    agent: Option<AgentName>,
    /// That thread's first message
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["tool", "target"], help_heading = "What")]
    message: Option<String>,
    /// That thread's project [default: your personal one]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["tool", "target"], help_heading = "What")]
    project: Option<String>,
    /// Call this tool
    #[arg(long, group = "what", help_heading = "What")]
    tool: Option<String>,
    /// Its arguments: a JSON object, @FILE, or -; ${payload} in a string is the webhook's or event's text
    #[arg(long, value_name = "JSON", conflicts_with_all = ["agent", "target"], help_heading = "What")]
    arguments: Option<String>,
    /// Send a signed request to this URL
    #[arg(long = "url", value_name = "URL", group = "what", help_heading = "What")]
    target: Option<String>,
    #[command(flatten)]
    _host: HostUrl,
}

impl Add {
    pub(super) fn into_trigger(self) -> Result<(TriggerName, Trigger)> {
        let trigger = Trigger {
            cron: self.cron,
            at: self.at,
            zone: self.zone,
            skip_missed: self.skip_missed,
            webhook: self.webhook,
            event: self.event,
            agent: self.agent,
            message: self.message,
            project: self.project,
            tool: self.tool,
            arguments: self.arguments.map(object).transpose()?.unwrap_or_default(),
            url: self.target,
            paused: false,
        };
        Ok((self.name, trigger))
    }
}

fn object(given: String) -> Result<Map<String, Value>> {
    serde_json::from_slice(&input::arguments(Some(given))?).map_err(|cause| {
        Error::invalid(format!("--arguments is not a JSON object: {cause}"))
            .hint(r#"write it as '{"path": "notes.txt"}'"#)
    })
}
