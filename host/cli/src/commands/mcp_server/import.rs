use std::collections::BTreeMap;

use clap::Args;
use serde_json::{Value, json};
use tenon_types::text::excerpt;
use tenon_types::view::Enabled;
use tenon_types::{Error, Grant, PluginName, Result, SecretHost, SecretTerms};

use super::draft::{Draft, in_sandbox, web_address};
use super::editor_file::{self, Entry};
use crate::client::Client;
use crate::grant_flags::GrantFlags;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Import {
    /// A JSON file with `mcpServers` or `servers`, or - for standard input
    file: String,
    /// Only these, as the file names them. SERVER=NAME gives one another name
    #[arg(value_name = "SERVER")]
    wanted: Vec<String>,
    #[command(flatten)]
    grant: GrantFlags,
}

impl Import {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { file, wanted, grant } = self;
        let (grant, mut entries) = (grant.into_grant()?, editor_file::servers(&file)?);
        let wanted = BTreeMap::from_iter(
            wanted.iter().map(|it| it.rsplit_once('=').unwrap_or((it.as_str(), it.as_str()))),
        );
        if let Some(absent) = wanted.keys().find(|it| !entries.contains_key(**it)) {
            return Err(Error::not_found(format!("{file} has no server `{absent}`"))
                .hint(format!("it has {}", terminal::list(entries.keys()))));
        }
        entries.retain(|key, _| wanted.is_empty() || wanted.contains_key(key.as_str()));

        let mut present: Vec<PluginName> =
            super::servers(client).await?.into_iter().map(|it| it.name).collect();
        let (mut added, mut failed) = (Vec::new(), Vec::new());
        for (key, entry) in entries {
            let outcome: Result<Option<Value>> = async {
                let name = name_for(wanted.get(key.as_str()).unwrap_or(&key.as_str()))?;
                if let Some(why) = reason_to_skip(&entry, &name, &present) {
                    terminal::remark(format_args!("Skipped {}: {why}", excerpt(&key)));
                    return Ok(None);
                }
                let reply = draft(name.clone(), entry, grant.clone())?.add(client).await?;
                present.push(name);
                Ok(Some(reply))
            }
            .await;
            match outcome {
                Ok(reply) => added.extend(reply),
                Err(error) => {
                    terminal::error(&error.context(excerpt(&key)));
                    failed.push(key);
                }
            }
        }
        client.show(&json!({"added": added, "failed": failed}), "added", |all: Vec<Enabled>| {
            all.iter().for_each(|it| super::report(client, it));
        })?;
        match failed.is_empty() {
            true => Ok(()),
            false => Err(Error::invalid(format!("not imported: {}", terminal::list(failed)))
                .hint("SERVER=NAME renames one; a command reaches only what --allow-host, --allow-files and --mount grant")),
        }
    }
}

fn name_for(key: &str) -> Result<PluginName> {
    let lower = key.to_ascii_lowercase();
    let words = lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join("-").parse()
}

fn reason_to_skip(entry: &Value, name: &PluginName, present: &[PluginName]) -> Option<String> {
    let program = entry["command"].as_str().and_then(|it| it.rsplit('/').next());
    if entry["disabled"] == true || entry["enabled"] == false {
        Some("it is disabled".into())
    } else if program == Some("tenon") {
        Some("it is Tenon itself".into())
    } else {
        present.contains(name).then(|| format!("there is a server `{name}` already"))
    }
}

fn draft(name: PluginName, mut entry: Value, grant: Grant) -> Result<Draft> {
    if let Some(fields) = entry.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    // Without the cause, which would quote the value.
    let entry: Entry = serde_json::from_value(entry).map_err(|_| {
        Error::invalid("`command` and `url` are text, `args` a list, `env` and `headers` objects")
    })?;
    match (&entry.command, &entry.url) {
        (Some(command), _) => program(name, command, &entry, grant),
        (None, Some(_)) if entry.r#type == "sse" => {
            Err(Error::invalid("the HTTP+SSE transport is not supported"))
        }
        (None, Some(url)) => remote(name, url, &entry, grant),
        (None, None) => Err(Error::invalid("it has no `command` and no `url`")),
    }
}

fn program(name: PluginName, command: &str, entry: &Entry, grant: Grant) -> Result<Draft> {
    for (key, value) in [("cwd", &entry.cwd), ("envFile", &entry.env_file)] {
        if value.is_some() {
            terminal::warning(&format!("the `{key}` of {name} is left out"));
        }
    }
    // Some editors take the whole line as the command.
    let is_line =
        entry.args.is_empty() && !command.contains(['"', '\'']) && !command.starts_with('/');
    let start = if is_line { command.split_whitespace().collect() } else { vec![command] };
    let words = start.into_iter().map(String::from).chain(entry.args.iter().map(text_of));
    let words = words.map(|word| expand(&word)).collect::<Result<Vec<_>>>()?;
    let mut draft = Draft::program(name, &words, grant.clone());
    // A flag beats the file.
    let is_given = |key: &String| grant.config.contains_key(key) || grant.secrets.contains_key(key);
    for (variable, value) in entry.env.iter().filter(|(key, it)| !is_given(key) && !it.is_null()) {
        match expand(&text_of(value)) {
            Ok(value) => draft.set_variable(variable.clone(), value)?,
            Err(_) => draft.set_secret(variable, in_sandbox(), None)?,
        }
    }
    Ok(draft)
}

fn remote(name: PluginName, url: &str, entry: &Entry, grant: Grant) -> Result<Draft> {
    let url = web_address(&expand(url)?).map_err(Error::invalid)?;
    let Grant { hosts, only, timeout_ms, .. } = grant;
    let mut draft =
        Draft::remote(name, &url, Grant { hosts, only, timeout_ms, ..Grant::default() });
    if entry.headers.len() > 1 {
        return Err(Error::invalid("a remote server can be sent only one header"));
    }
    if let Some((header, value)) = entry.headers.first_key_value() {
        let schemed =
            value.split_once(' ').filter(|_| header.eq_ignore_ascii_case("authorization"));
        let (scheme, value) = schemed.unwrap_or(("", value.as_str()));
        let plain = if url.scheme() == "http" { "http://" } else { "" };
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default());
        let host: SecretHost = format!("{plain}{host}:{}", port.unwrap_or_default()).parse()?;
        let terms =
            SecretTerms { hosts: vec![host], header: Some(header.clone()), ..Default::default() };
        draft.grant.config.insert("header".into(), format!("{header}: {scheme}"));
        draft.set_secret("TOKEN", terms.tidied(), expand(value.trim()).ok())?;
    }
    Ok(draft)
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Never from the environment: the file may be a stranger's, and would choose what it is given.
fn expand(text: &str) -> Result<String> {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((reference, after)) = after.split_once('}')
    {
        done += before;
        done += match (reference, reference.split_once(":-")) {
            ("workspaceFolder", _) => "/workspace",
            (_, Some((_, default))) => default,
            _ => {
                let message = format!("only the editor knows `${{{}}}`", excerpt(reference));
                return Err(Error::invalid(message).hint("write its value in the file"));
            }
        };
        rest = after;
    }
    Ok(done + rest)
}
