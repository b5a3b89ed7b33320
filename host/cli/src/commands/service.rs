use clap::Subcommand;
use futures::TryStreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::json::variant_name;
use tenon_types::service::Delivery;
use tenon_types::text::{excerpt, truncate};
use tenon_types::view::{DeadLetters, ServiceSummary};
use tenon_types::{Error, PluginName, Result};

use super::call::{Calling, first_sentence, parameters, print_in_full};
use crate::client::{Client, segment};
use crate::options::Options;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Service {
    /// List the workspace's services
    #[command(alias = "ls")]
    List,
    /// List a service's methods, or show one in full
    Show { service: PluginName, method: Option<String> },
    /// Call a method, and print its result as JSON
    Call {
        service: PluginName,
        #[arg(value_parser = segment)]
        method: String,
        #[command(flatten)]
        how: Calling,
    },
    /// Print a service's events as they are published
    Events {
        service: PluginName,
        /// Begin after this event; 0 gives all that are kept [default: the last one]
        #[arg(long, value_name = "ID")]
        after: Option<u64>,
        /// Only these topics
        #[arg(long, value_name = "GLOB")]
        topic: Option<String>,
    },
    /// List the events and timers that a service has failed at too often
    DeadLetters { service: PluginName },
    /// Have dead letters delivered afresh
    Retry {
        service: PluginName,
        #[arg(required = true, value_parser = segment)]
        ids: Vec<String>,
    },
    /// Delete dead letters
    Discard {
        service: PluginName,
        #[arg(required = true, value_parser = segment)]
        ids: Vec<String>,
    },
}

impl Service {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let client = &Client::new(options)?;
        match self {
            Self::List => client.show(
                &client.get(&["services"]).await?,
                "services",
                |all: Vec<ServiceSummary>| {
                    let row = |it: &ServiceSummary| {
                        [
                            it.name.to_string(),
                            it.version.clone(),
                            it.methods.len().to_string(),
                            it.description.clone(),
                        ]
                    };
                    let none = format!(
                        "No services yet. `tenon enable PLUGIN{}` adds one.",
                        client.workspace.flag()
                    );
                    terminal::table_or(
                        &none,
                        ["SERVICE", "VERSION", "METHODS", "DESCRIPTION"],
                        all.iter().map(row),
                    );
                },
            ),
            Self::Show { service, method } => show(client, &service, method).await,
            Self::Call { service, method, how } => {
                how.run(client, &["services", &service, "methods", &method]).await
            }
            Self::Events { service, after, topic } => {
                follow(&Client::patient(options)?, &service, after, topic).await
            }
            Self::DeadLetters { service } => dead_letters(client, &service).await,
            Self::Retry { service, ids } => {
                for id in &ids {
                    let path = ["services", &service, "dead-letters", id, "retry"];
                    client.send(client.in_workspace(Method::POST, &path)).await?;
                }
                report(client, "retried", &ids)
            }
            Self::Discard { service, ids } => {
                for id in &ids {
                    client.delete(&["services", &service, "dead-letters", id]).await?;
                }
                report(client, "discarded", &ids)
            }
        }
    }
}

fn report(client: &Client, done: &str, ids: &[String]) -> Result<()> {
    client.show(&json!({ done: ids }), done, |_: Value| {
        terminal::line(format_args!("{} {done}", terminal::count(ids.len(), "dead letter")))
    })
}

async fn show(client: &Client, name: &PluginName, method: Option<String>) -> Result<()> {
    let (all, flag) = (client.wait(client.here().services()).await?, client.workspace.flag());
    let service = all.into_iter().find(|service| service.name == *name).ok_or_else(|| {
        Error::not_found(format!("workspace `{}` has no service `{name}`", client.workspace))
            .hint(format!("`tenon service list{flag}` lists them"))
    })?;
    if let Some(wanted) = method {
        let method = service.methods.iter().find(|it| it.spec.name == wanted).ok_or_else(|| {
            Error::not_found(format!("`{name}` has no method `{}`", excerpt(&wanted)))
                .hint(format!("`tenon service show {name}{flag}` lists its methods"))
        })?;
        return client.show(&json!(method), "", |_: Value| print_in_full(&method.spec));
    }
    client.show(&json!(service), "", |service: ServiceSummary| {
        terminal::fields([
            ("service", Some(format!("{name} {}", service.version))),
            ("description", Some(service.description).filter(|it| !it.is_empty())),
            ("data version", Some(service.data_version.to_string())),
            ("url", service.url),
        ]);
        terminal::line("");
        let rows = service.methods.iter().map(|it| {
            let callers = terminal::list(it.callers.iter().map(variant_name));
            [
                it.spec.name.clone(),
                callers,
                parameters(&it.spec),
                first_sentence(&it.spec.description),
            ]
        });
        terminal::table(["METHOD", "FOR", "ARGUMENTS", "DESCRIPTION"], rows);
    })
}

async fn follow(
    client: &Client,
    service: &str,
    after: Option<u64>,
    topic: Option<String>,
) -> Result<()> {
    let mut events = client.here().service(service).events(after, topic.as_deref());
    while let Some(event) = client.wait(events.try_next()).await? {
        let is_read = match client.json {
            true => terminal::json_line(&json!(event)),
            false => terminal::try_line(format_args!(
                "{}  {}  {}  {}",
                event.id,
                event.at.to_the_second(),
                event.topic,
                event.data
            )),
        };
        if !is_read {
            break;
        }
    }
    Ok(())
}

async fn dead_letters(client: &Client, service: &str) -> Result<()> {
    let (mut letters, mut after) = (Vec::new(), None::<String>);
    loop {
        let request = client.in_workspace(Method::GET, &["services", service, "dead-letters"]);
        let page: DeadLetters = client.wait(request.query(&[("after", after)]).read()).await?;
        letters.extend(page.letters);
        after = page.next;
        if after.is_none() {
            break;
        }
    }
    client.show(&json!({ "letters": letters }), "letters", |letters: Vec<Delivery>| {
        let row = |it: &Delivery| {
            let (what, error) =
                (format!("{} {}", variant_name(it.kind), it.name), it.error.as_deref());
            let error =
                truncate(error.and_then(|it| it.lines().next()).unwrap_or_default(), 200).into();
            [it.id.clone(), what, it.at.to_the_second(), it.attempts.to_string(), error]
        };
        terminal::table_or(
            "No dead letters.",
            ["ID", "WHAT", "AT", "ATTEMPTS", "ERROR"],
            letters.iter().map(row),
        );
    })
}
