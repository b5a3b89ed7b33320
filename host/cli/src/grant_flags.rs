//! The flags that make a grant, which `enable` and `run` share.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;
use tenon_types::{
    Access, CommandTemplate, Error, Folder, Grant, HostPattern, PluginName, Result, SecretHost,
    SecretName, SecretTerms,
};

#[derive(Args)]
#[command(next_help_heading = "Grant")]
pub(crate) struct GrantFlags {
    /// Allow HTTP to HOST, HOST:PORT, '*.DOMAIN', an address range, or '*' for the public internet
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub(crate) allow_host: Vec<HostPattern>,
    /// Allow access to a folder, which the plugin sees as /workspace
    #[arg(long, value_name = "read|write")]
    pub(crate) allow_files: Option<Access>,
    /// Make that folder one of the host's machine; with :ro, for reading only
    #[arg(long, value_name = "DIR[:ro]")]
    pub(crate) mount: Option<String>,
    /// Make that folder one within the workspace's own
    #[arg(long, value_name = "PATH", conflicts_with = "mount")]
    pub(crate) subfolder: Option<String>,
    /// Show .env files in a mounted folder
    #[arg(long)]
    pub(crate) allow_dotenv: bool,
    /// Allow changes to .git in a mounted folder
    #[arg(long)]
    pub(crate) allow_git_write: bool,
    /// Allow calls to the workspace's other tools
    #[arg(long, value_name = "GLOB")]
    pub(crate) allow_tool: Vec<String>,
    /// Allow requests to the workspace's models
    #[arg(long, value_name = "GLOB")]
    pub(crate) allow_model: Vec<String>,
    /// Let a service hear another's events, as SERVICE:TOPIC, or those of runs, as 'host:run.*'
    #[arg(long, value_name = "GLOB")]
    pub(crate) allow_event: Vec<String>,
    /// Allow sandboxes of a kind, or of an enabled driver; again for the next to try
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = str::parse::<PluginName>)]
    pub(crate) allow_sandbox: Vec<PluginName>,
    /// Allow a command on the host's machine, or a socket as unix:/path
    #[arg(long, value_name = "NAME=COMMAND", value_parser = command)]
    pub(crate) allow_command: Vec<(String, CommandTemplate)>,
    /// Give the plugin a setting
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub(crate) config: Vec<(String, String)>,
    /// Let the plugin use a secret, through a placeholder in the variable NAME, or VAR
    #[arg(long, value_name = "[VAR=]NAME", value_parser = secret)]
    pub(crate) secret: Vec<(String, SecretName)>,
    /// Offer only some of the plugin's tools
    #[arg(long, value_name = "GLOB")]
    pub(crate) only: Vec<String>,
    /// Time for one call [default: 30s, and 10m with a sandbox]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(crate) timeout: Option<Duration>,
    /// Memory for one call [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) memory: Option<u64>,
    /// What one call may write to files and storage [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) write_limit: Option<u64>,
    /// Grant all that the plugin's manifest asks for
    #[arg(short, long)]
    pub(crate) yes: bool,
}

impl GrantFlags {
    pub(crate) fn into_grant(self) -> Result<Grant> {
        let (mut files, mut folder) = (self.allow_files, self.subfolder.map(Folder::Subfolder));
        if let Some(mount) = &self.mount {
            let (path, access) = mount_parts(mount)?;
            if access.zip(files).is_some_and(|(suffix, flag)| suffix != flag) {
                return Err(Error::invalid("--mount and --allow-files ask for different access"));
            }
            (files, folder) = (access.or(files).or(Some(Access::Write)), Some(Folder::Mount(path)));
        }
        Ok(Grant {
            hosts: self.allow_host,
            files,
            folder,
            dotenv: self.allow_dotenv,
            git_write: self.allow_git_write,
            config: self.config.into_iter().collect(),
            secrets: self.secret.into_iter().collect(),
            tools: self.allow_tool,
            models: self.allow_model,
            events: self.allow_event,
            sandboxes: self.allow_sandbox.iter().map(ToString::to_string).collect(),
            commands: self.allow_command.into_iter().collect(),
            only: self.only,
            timeout_ms: self
                .timeout
                .map(|time| u64::try_from(time.as_millis()).unwrap_or(u64::MAX)),
            memory_bytes: self.memory,
            write_bytes: self.write_limit,
        })
    }
}

/// For a secret from the environment, which has no terms of its own: the hosts that `grant` names.
pub(crate) fn terms_within(grant: &Grant, secret: &SecretName) -> Result<SecretTerms> {
    let hosts: Vec<SecretHost> = grant.hosts.iter().cloned().filter_map(SecretHost::new).collect();
    if hosts.is_empty() {
        return Err(Error::invalid(format!(
            "the secret `{secret}` has no host that it may be sent to"
        ))
        .hint("name one with --allow-host; `*` does not count"));
    }
    Ok(SecretTerms { hosts, ..SecretTerms::default() })
}

pub(crate) fn mount_parts(mount: &str) -> Result<(PathBuf, Option<Access>)> {
    let (path, access) = match mount.rsplit_once(':') {
        Some((path, suffix)) if suffix.eq_ignore_ascii_case("ro") => (path, Some(Access::Read)),
        Some((path, suffix)) if suffix.eq_ignore_ascii_case("rw") => (path, Some(Access::Write)),
        _ => (mount, None),
    };
    let path = std::path::absolute(path)
        .map_err(|cause| Error::invalid(format!("cannot mount `{path}`: {cause}")))?;
    Ok((path, access))
}

pub(crate) fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

pub(crate) fn command(text: &str) -> Result<(String, CommandTemplate)> {
    let named = text.split_once('=').filter(|(name, _)| name.trim().parse::<PluginName>().is_ok());
    let (name, command) = named.ok_or_else(|| Error::invalid("write it as NAME=COMMAND"))?;
    Ok((name.trim().into(), command.parse()?))
}

pub(crate) fn secret(text: &str) -> Result<(String, SecretName)> {
    let (variable, name) = text.split_once('=').unwrap_or((text, text));
    Ok((variable.trim().into(), name.trim().parse()?))
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let lower = text.trim().to_ascii_lowercase();
    humantime::parse_duration(&lower)
        .map_err(|_| "write a number and a unit, as in 500ms, 5s, 2h or 30d")
}

pub(crate) fn size(text: &str) -> Result<u64, &'static str> {
    let size: ByteSize = text
        .trim()
        .parse()
        .map_err(|_| "write a number and a unit, as in 512KiB, 64MiB or 2GiB")?;
    Ok(size.as_u64())
}
