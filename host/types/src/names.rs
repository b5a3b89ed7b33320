use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Error, Result};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $what:literal, $rule:literal, $is_valid:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(Arc<str>);

        crate::as_text!($name);

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let is_valid: fn(&str) -> bool = $is_valid;
                if is_valid(text) {
                    return Ok(Self(text.into()));
                }
                let (text, near) = (crate::text::excerpt(text), text.to_ascii_lowercase().replace(['_', ' '], "-"));
                let example = if is_valid(&near) { format!(", as in `{near}`") } else { String::new() };
                Err(Error::invalid(format!("`{text}` is not a valid {}: use {}{example}", $what, $rule)))
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

name!(
    /// Has no `_`, so the first `_` of a tool's name always ends the plugin's.
    PluginName,
    "plugin name",
    "up to 40 lower-case letters, digits and `-`, starting with a letter",
    |text| text.starts_with(|c: char| c.is_ascii_lowercase()) && is_word(text, 40, "-")
);

name!(
    WorkspaceName,
    "workspace name",
    "up to 63 lower-case letters, digits, `-` and `_`, starting with a letter or digit",
    |text| is_word(text, 63, "-_")
);

name!(
    /// Names a workspace's stored data. A workspace that is deleted and made again has a new id,
    /// so a call that outlives the first cannot write into the second.
    WorkspaceId,
    "workspace id",
    "a workspace name, `.` and hex digits",
    |text| is_word(text, 80, "-_.")
);

name!(
    /// It is also the name of the variable that a guest finds the placeholder in, unless renamed.
    SecretName,
    "secret name",
    "up to 64 letters, digits, `_` and `-`, starting with a letter",
    |text| text.starts_with(|c: char| c.is_ascii_alphabetic())
        && is_word(&text.to_ascii_lowercase(), 64, "-_")
);

name!(
    /// Wide enough for a vendor's own id, so that a client need not be changed.
    ModelName,
    "model name",
    "up to 128 letters, digits and `._-:/@`, starting with a letter or digit",
    |text| is_word(&text.to_ascii_lowercase(), 128, "._-:/@")
);

name!(
    BudgetName,
    "budget name",
    "up to 63 lower-case letters, digits, `-` and `_`, starting with a letter or digit",
    |text| is_word(text, 63, "-_")
);

name!(
    /// Has no `_`, so that as a tool it cannot pass for a plugin's.
    AgentName,
    "agent name",
    "up to 40 lower-case letters, digits and `-`, starting with a letter",
    |text| text.starts_with(|c: char| c.is_ascii_lowercase()) && is_word(text, 40, "-")
);

name!(
    /// It stands in the names of the device's tools.
    DeviceName,
    "device name",
    "up to 24 lower-case letters, digits and `-`, starting with a letter or digit",
    |text| is_word(text, 24, "-")
);

name!(
    TriggerName,
    "trigger name",
    "up to 63 lower-case letters, digits, `-` and `_`, starting with a letter or digit",
    |text| is_word(text, 63, "-_")
);

fn is_word(text: &str, longest: usize, punctuation: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.len() <= longest
        && text.starts_with(plain)
        && text.chars().all(|c| plain(c) || punctuation.contains(c))
}

impl PluginName {
    /// The name for a component that has no manifest: `Word_Count.wasm` gives `word-count`.
    pub fn from_file_name(file_name: &str) -> Result<Self> {
        let lower = file_name.to_ascii_lowercase();
        crate::text::slug(lower.strip_suffix(".wasm").unwrap_or(&lower)).parse().map_err(|_| {
            Error::invalid(format!("cannot make a plugin name from `{file_name}`"))
                .hint("choose one with --name")
        })
    }
}

impl Default for WorkspaceName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl WorkspaceName {
    pub fn is_default(&self) -> bool {
        &*self.0 == "default"
    }

    /// What a command needs at its end to act on this workspace.
    pub fn flag(&self) -> String {
        if self.is_default() { String::new() } else { format!(" -w {self}") }
    }
}

impl WorkspaceId {
    pub fn new(name: &WorkspaceName, nonce: [u8; 4]) -> Self {
        Self(format!("{name}.{}", hex::encode(nonce)).into())
    }

    pub fn name(&self) -> WorkspaceName {
        WorkspaceName(self.0.split('.').next().unwrap_or_default().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_become_plugin_names() {
        let name = |file| PluginName::from_file_name(file).map(|name| name.to_string()).ok();
        assert_eq!(name("Word_Count.WASM").as_deref(), Some("word-count"));
        assert_eq!(name("my tool (1).wasm").as_deref(), Some("my-tool-1"));
        assert_eq!(name("7zip.wasm"), None);
    }

    #[test]
    fn names_cannot_leave_a_folder_or_pass_for_a_flag() {
        for text in ["", "..", "a/b", "-w", "A", "a b", ".hidden"] {
            assert!(text.parse::<WorkspaceName>().is_err(), "{text}");
            assert!(text.parse::<PluginName>().is_err(), "{text}");
        }
        assert!("a_b".parse::<PluginName>().is_err());
    }
}
