use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::{self, KIB, MIB};
use crate::text::{exact_size, shell_word, size};
use crate::{CommandTemplate, Error, HostPattern, Result, SecretName};

/// Hosts, config keys and tool patterns that one grant may hold, each.
const MOST_ENTRIES: usize = 256;
/// Every response is searched for each of them.
const MOST_SECRETS: usize = 32;
const LARGEST_CONFIG: u64 = MIB;

/// All that a plugin may touch in one workspace. The default allows nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grant {
    pub hosts: Vec<HostPattern>,
    /// Access to the folder that the plugin sees as `/workspace`.
    pub files: Option<Access>,
    /// Which folder that is. Absent, the workspace's own.
    pub folder: Option<Folder>,
    /// Shows `.env*` in a mounted folder.
    pub dotenv: bool,
    /// Allows changes to `.git` in a mounted folder.
    pub git_write: bool,
    pub config: BTreeMap<String, String>,
    /// The secrets that it may use, by the variable that holds each one's placeholder.
    pub secrets: BTreeMap<String, SecretName>,
    /// Glob patterns of the other tools that the plugin may call.
    pub tools: Vec<String>,
    /// Glob patterns of the models that it may ask.
    pub models: Vec<String>,
    /// Glob patterns of the events that a service hears beside its own, as `SERVICE:TOPIC`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// The kinds of sandbox or the drivers that it may use, in the order in which they are tried.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sandboxes: Vec<String>,
    /// What it may run on the host's machine, by the names that it knows them by.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub commands: BTreeMap<String, CommandTemplate>,
    /// Glob patterns of the plugin's own tools that the workspace offers. Empty, all of them.
    pub only: Vec<String>,
    pub timeout_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    /// What one call may write to files and key-value storage.
    pub write_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Folder {
    /// A folder within the workspace's own.
    Subfolder(String),
    /// A folder of the host's machine, by its absolute path.
    #[schema(value_type = String)]
    Mount(PathBuf),
}

/// A folder of the host's machine that stands in for a workspace's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// The most that any grant in the workspace may allow.
    pub access: Access,
}

impl Grant {
    /// Adds `more`: lists grow, and a single value that is given replaces the one before.
    pub fn extend(&mut self, more: Self) {
        extend_unique(&mut self.hosts, more.hosts);
        extend_unique(&mut self.tools, more.tools);
        extend_unique(&mut self.models, more.models);
        extend_unique(&mut self.events, more.events);
        extend_unique(&mut self.sandboxes, more.sandboxes);
        self.commands.extend(more.commands);
        extend_unique(&mut self.only, more.only);
        // A variable is a setting or a secret, whichever was given last.
        self.config.retain(|key, _| !more.secrets.contains_key(key));
        self.secrets.retain(|variable, _| !more.config.contains_key(variable));
        self.config.extend(more.config);
        self.secrets.extend(more.secrets);
        self.files = more.files.or(self.files);
        if more.folder.is_some() && more.folder != self.folder {
            // These two were given for the folder before.
            (self.dotenv, self.git_write) = (false, false);
            self.folder = more.folder;
        }
        self.dotenv |= more.dotenv;
        self.git_write |= more.git_write;
        self.timeout_ms = more.timeout_ms.or(self.timeout_ms);
        self.memory_bytes = more.memory_bytes.or(self.memory_bytes);
        self.write_bytes = more.write_bytes.or(self.write_bytes);
    }

    pub fn timeout(&self) -> Duration {
        let usual =
            if self.sandboxes.is_empty() { limits::CALL_TIME } else { limits::SANDBOX_TIME };
        self.timeout_ms.map_or(usual, Duration::from_millis)
    }

    pub fn memory(&self) -> u64 {
        self.memory_bytes.unwrap_or(limits::CALL_MEMORY)
    }

    pub fn writes(&self) -> u64 {
        self.write_bytes.unwrap_or(limits::CALL_WRITES)
    }

    /// The first part of this grant that only a host administrator may give.
    pub fn privileged_part(&self) -> Option<String> {
        if let Some(Folder::Mount(path)) = &self.folder {
            return Some(format!("the host folder {}", path.display()));
        }
        if let Some(command) = self.commands.values().next() {
            return Some(format!("the use of {}", command.target()));
        }
        let host = self.hosts.iter().find(|host| host.is_privileged())?;
        Some(format!("the private address {host}"))
    }

    /// Whether a workspace's admin can be offered this at a guest's request, on top of `current`.
    /// The guest chose the names, so a pattern could give it far more than it was refused.
    pub fn is_plain_step_from(&self, current: &Self) -> bool {
        let is_mounted = matches!(current.folder, Some(Folder::Mount(_)));
        let widens_mount = self.dotenv || self.git_write || is_mounted && self.files.is_some();
        let hosts = self.hosts.iter().map(ToString::to_string);
        let is_pattern = |name: &String| name.contains(['*', '?', '[', '{', '\\']);
        !widens_mount
            && self.privileged_part().is_none()
            && !self.tools.iter().chain(&self.models).any(is_pattern)
            && !hosts.into_iter().any(|host| host.contains('*'))
    }

    pub fn validate(&self) -> Result<()> {
        let lists = [
            self.hosts.len(),
            self.config.len(),
            self.tools.len(),
            self.models.len(),
            self.events.len(),
            self.sandboxes.len(),
            self.commands.len(),
            self.only.len(),
        ];
        let config: usize = self.config.iter().map(|(key, value)| key.len() + value.len()).sum();
        let bad_setting = self.config.keys().chain(self.secrets.keys()).find(|key| {
            key.is_empty()
                || key.contains(['=', '\0'])
                || self.config.get(*key).is_some_and(|value| value.contains('\0'))
        });
        let clash = self.secrets.keys().find(|variable| self.config.contains_key(*variable));
        let stays_inside = |path: &str| {
            !path.is_empty()
                && Path::new(path).components().all(|c| matches!(c, Component::Normal(_)))
        };

        let fault = if lists.into_iter().any(|entries| entries > MOST_ENTRIES) {
            format!("a grant holds at most {MOST_ENTRIES} each of hosts, settings and patterns")
        } else if config as u64 > LARGEST_CONFIG {
            format!("a grant's config may be at most {}", size(LARGEST_CONFIG))
        } else if self.secrets.len() > MOST_SECRETS {
            format!("a grant holds at most {MOST_SECRETS} secrets")
        } else if let Some(variable) = clash {
            format!("`{variable}` is given both as a setting and as a secret")
        } else if let Some(key) = bad_setting {
            format!("the setting {key:?} needs a name without `=`, and may hold no NUL character")
        } else if self.timeout().is_zero() || self.timeout() > limits::LONGEST_CALL_TIME {
            "--timeout must be between 1ms and 24h".into()
        } else if !(64 * KIB..=limits::LARGEST_CALL_MEMORY).contains(&self.memory()) {
            "--memory must be between 64KiB and 4GiB; give a unit, as in 64MiB".into()
        } else if self.writes() > 1 << 50 {
            "--write-limit must be at most 1PiB".into()
        } else if self.folder.is_some() && self.files.is_none() {
            "a folder needs --allow-files read or --allow-files write".into()
        } else if (self.dotenv || self.git_write) && !matches!(self.folder, Some(Folder::Mount(_)))
        {
            "--allow-dotenv and --allow-git-write apply only to a folder given with --mount".into()
        } else if matches!(&self.folder, Some(Folder::Subfolder(path)) if !stays_inside(path)) {
            "--subfolder must be a relative path without `..`".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    /// Each secret as `NAME` or `VAR=NAME`.
    pub fn secret_words(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(|(variable, name)| match variable == &**name {
            true => name.to_string(),
            false => format!("{variable}={name}"),
        })
    }

    /// For those who may not see the values of its settings, which can be confidential.
    pub fn hide_settings(&mut self) {
        self.config.values_mut().for_each(|value| *value = "…".into());
    }

    /// Its flags on one line.
    pub fn summary(&self) -> String {
        if *self == Self::default() { "nothing".into() } else { self.flags().join(" ") }
    }

    /// The same for a table, with each command cut off after its program.
    pub fn brief(&self) -> String {
        let mut brief = self.clone();
        for command in brief.commands.values_mut() {
            if let CommandTemplate::Program { words, .. } = command {
                *words = vec![crate::Word::Fixed("…".into())];
            }
        }
        brief.summary()
    }

    /// Each command as `NAME=COMMAND`.
    pub fn command_words(&self) -> impl Iterator<Item = String> {
        self.commands.iter().map(|(name, command)| format!("{name}={command}"))
    }

    /// Says which of its commands can do anything at all.
    pub fn dangers(&self) -> impl Iterator<Item = String> {
        let free = self.commands.iter().filter(|(_, command)| command.gives_full_control());
        free.map(|(name, it)| {
            format!("its command `{name}` ({}) gives full control of this machine", it.target())
        })
    }

    /// The flags of `tenon enable` that give this grant, quoted for a shell.
    pub fn flags(&self) -> Vec<String> {
        let flag = |name: &str, value: &dyn fmt::Display| {
            format!("--{name} {}", shell_word(&value.to_string()))
        };
        let bytes = |name: &str, bytes: u64| flag(name, &exact_size(bytes));
        let mut flags: Vec<String> =
            self.hosts.iter().map(|host| flag("allow-host", host)).collect();
        flags.extend(self.files.map(|access| flag("allow-files", &access)));
        flags.extend(self.folder.iter().map(|folder| match folder {
            Folder::Subfolder(path) => flag("subfolder", path),
            Folder::Mount(path) => flag("mount", &path.display()),
        }));
        flags.extend(self.dotenv.then(|| "--allow-dotenv".into()));
        flags.extend(self.git_write.then(|| "--allow-git-write".into()));
        flags.extend(self.tools.iter().map(|tool| flag("allow-tool", tool)));
        flags.extend(self.models.iter().map(|model| flag("allow-model", model)));
        flags.extend(self.events.iter().map(|event| flag("allow-event", event)));
        flags.extend(self.sandboxes.iter().map(|name| flag("allow-sandbox", name)));
        flags.extend(self.command_words().map(|word| flag("allow-command", &word)));
        flags.extend(
            self.config.iter().map(|(key, value)| flag("config", &format!("{key}={value}"))),
        );
        flags.extend(self.secret_words().map(|word| flag("secret", &word)));
        flags.extend(self.only.iter().map(|glob| flag("only", glob)));
        flags.extend(self.timeout_ms.map(|ms| match ms % 1000 {
            0 => format!("--timeout {}s", ms / 1000),
            _ => format!("--timeout {ms}ms"),
        }));
        flags.extend(self.memory_bytes.map(|limit| bytes("memory", limit)));
        flags.extend(self.write_bytes.map(|limit| bytes("write-limit", limit)));
        flags
    }
}

fn extend_unique<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    // One past the limit is enough for `validate` to refuse it.
    for item in more {
        if list.len() <= MOST_ENTRIES && !list.contains(&item) {
            list.push(item);
        }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
        })
    }
}

impl FromStr for Access {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "read" => Ok(Self::Read),
            "write" => Ok(Self::Write),
            _ => Err(Error::invalid("file access is `read` or `write`")),
        }
    }
}
