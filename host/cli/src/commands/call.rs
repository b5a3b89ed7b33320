use clap::Args;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::text::{excerpt, truncate};
use tenon_types::{Error, LogLevel, LogLine, Outcome, Output, Part, Result, ToolSpec};

use crate::client::Client;
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct Tools {
    /// Show this tool in full
    tool: Option<String>,
}

#[derive(Args)]
pub(crate) struct Call {
    /// The tool's name, as `tenon tools` lists it
    tool: String,
    #[command(flatten)]
    how: Calling,
}

#[derive(Args)]
pub(crate) struct Calling {
    /// The arguments: a JSON object, @FILE, or - for standard input
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Print the result together with its images, files and logs
    #[arg(long)]
    full: bool,
}

impl Tools {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let reply = client.ask(client.in_workspace(Method::GET, &["tools"])).await?;
        let Some(wanted) = self.tool else {
            return client.show(&reply, "tools", |tools: Vec<ToolSpec>| match tools.is_empty() {
                true => terminal::remark(format_args!(
                    "No tools yet. `tenon enable PLUGIN{}` adds some.",
                    client.workspace.flag()
                )),
                false => print_tools(&tools),
            });
        };
        let tool =
            reply["tools"].as_array().into_iter().flatten().find(|tool| tool["name"] == *wanted);
        let tool = tool.ok_or_else(|| {
            Error::not_found(format!(
                "workspace `{}` has no tool `{}`",
                client.workspace,
                excerpt(&wanted)
            ))
            .hint(format!("`tenon tools{}` lists the tools", client.workspace.flag()))
        })?;
        client.show(tool, "", |tool| print_in_full(&tool))
    }
}

impl Call {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        self.how.run(client, &["tools", &self.tool]).await
    }
}

impl Calling {
    /// `path` is within the workspace.
    pub(super) async fn run(self, client: &Client, path: &[&str]) -> Result<()> {
        let request = client.in_workspace(Method::POST, path).query(&[("logs", true)]);
        let response = client.exchange(request.body(input::arguments(self.arguments)?)).await?;
        let succeeded = response.status().is_success();
        let mut reply = client.body(response).await?;
        let logs = client.part::<Option<Vec<LogLine>>>(&reply, "logs")?.unwrap_or_default();
        let result = match succeeded {
            true => {
                let parts =
                    client.part::<Option<Vec<Part>>>(&reply, "content")?.unwrap_or_default();
                Ok(Output {
                    value: reply.get_mut("result").map(Value::take).unwrap_or_default(),
                    parts,
                })
            }
            false => Err(client.part(&reply, "error")?),
        };
        print_outcome(Outcome { result, logs }, self.full)
    }
}

pub(super) fn print_outcome(Outcome { result, mut logs }: Outcome, full: bool) -> Result<()> {
    let Output { value, parts } = result.inspect_err(|error| {
        // An error repeats the guest's last words and what it was denied.
        let said = error.with_hint();
        logs.retain(|line| {
            !line.message.split("; ").all(|part| said.contains(part.trim()))
                && !line.message.contains("RUST_BACKTRACE")
                && (full || line.level != LogLevel::Backtrace)
        });
        terminal::logs(&logs);
    })?;
    if full {
        terminal::json(&json!({ "result": value, "content": parts, "logs": logs }));
        return Ok(());
    }
    terminal::logs(&logs);
    terminal::json(&value);
    if parts.iter().any(|part| value.is_null() || matches!(part, Part::Media { .. })) {
        terminal::hint(&format!(
            "the tool also gave {}: --full prints them",
            terminal::count(parts.len(), "content part")
        ));
    }
    Ok(())
}

pub(super) fn print_in_full(
    ToolSpec { name, description, input_schema, output_schema, .. }: &ToolSpec,
) {
    terminal::line(format_args!("{name}\n\n{description}\n\nArguments: {:#}", json!(input_schema)));
    if let Some(schema) = output_schema {
        terminal::line(format_args!("\nResult: {:#}", json!(schema)));
    }
}

pub(super) fn print_tools(tools: &[ToolSpec]) {
    let row =
        |tool: &ToolSpec| [tool.name.clone(), parameters(tool), first_sentence(&tool.description)];
    terminal::table(["TOOL", "ARGUMENTS", "DESCRIPTION"], tools.iter().map(row));
}

/// The required ones by name, then how many more there are.
pub(super) fn parameters(tool: &ToolSpec) -> String {
    let all = tool
        .input_schema
        .get("properties")
        .and_then(Value::as_object)
        .map_or(0, |fields| fields.len());
    let required =
        tool.input_schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let mut names: Vec<String> = required.filter_map(|name| Some(name.as_str()?.into())).collect();
    if all > names.len() {
        names.push(format!("[{} optional]", all - names.len()));
    }
    truncate(&names.join(" "), 48).into()
}

pub(super) fn first_sentence(text: &str) -> String {
    let paragraph = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    truncate(paragraph.split_inclusive(". ").next().unwrap_or_default().trim(), 160).into()
}
