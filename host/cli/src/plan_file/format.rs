//! The file's keys. Values stay text here, and are read by the same code as the flags of their name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenon_types::OAuth;
use tenon_types::agent::{Agent, Trigger};
use tenon_types::model::{Budget, Model};

pub(super) use crate::toml_file::Scalar;

/// Declares a table whose keys are all optional, and are written only where they say something.
macro_rules! table {
    ($name:ident { $($key:ident: $type:ty),* $(,)? }) => {
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        pub(super) struct $name {
            $(#[serde(skip_serializing_if = "is_default")] pub(super) $key: $type,)*
        }
    };
}

table!(File {
    catalog: Option<String>,
    plugins: BTreeMap<String, Plugin>,
    users: BTreeMap<String, User>,
    workspaces: BTreeMap<String, Workspace>,
});

table!(Plugin {
    source: Option<String>,
    digest: Option<String>,
    signer: Option<String>,
    allow_missing_imports: bool,
});

table!(User { host_admin: bool, disabled: Option<bool> });

table!(Workspace {
    mount: Option<String>,
    quota: Option<Quota>,
    members: BTreeMap<String, String>,
    policy: BTreeMap<String, String>,
    secrets: BTreeMap<String, Secret>,
    plugins: BTreeMap<String, Binding>,
    models: BTreeMap<String, Model>,
    budgets: BTreeMap<String, Budget>,
    agents: BTreeMap<String, Agent>,
    triggers: BTreeMap<String, Trigger>,
});

table!(Quota {
    storage: Option<Scalar>,
    calls: Option<usize>,
    rate: Option<Scalar>,
});

table!(Secret {
    value: Option<Scalar>,
    hosts: Vec<String>,
    header: Option<String>,
    query: Option<String>,
    personal: bool,
    in_sandbox: bool,
    oauth: Option<OAuth>,
});

table!(Binding {
    plugin: Option<String>,
    pin: Option<String>,
    allow_hosts: Vec<String>,
    allow_files: Option<String>,
    mount: Option<String>,
    subfolder: Option<String>,
    allow_dotenv: bool,
    allow_git_write: bool,
    allow_tools: Vec<String>,
    allow_models: Vec<String>,
    allow_events: Vec<String>,
    allow_sandboxes: Vec<String>,
    allow_commands: Vec<String>,
    secrets: Vec<String>,
    only: Vec<String>,
    timeout: Option<Scalar>,
    memory: Option<Scalar>,
    write_limit: Option<Scalar>,
    config: BTreeMap<String, Scalar>,
});

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toml_file::Source;

    const TEXT: &str = "[workspaces.team]\nquota.calls = 2\n\n[workspaces.team.plugins.fetch]\n\
        allow_hosts = [\"é.example\"]\nconfig = { pages = 3 }\n";

    fn source(text: String) -> Source {
        Source::of("tenon.toml", text)
    }

    #[test]
    fn a_wrong_key_gets_its_line_and_the_nearest_right_one() {
        for typo in ["allow_host", "Allow-Hosts", "hosts", "alow_hosts"] {
            let error = source(TEXT.replace("allow_hosts", typo)).parse::<File>().err().unwrap();
            let expected = format!(
                "tenon.toml:5: there is no key `{typo}` here\nhint: did you mean `allow_hosts`?"
            );
            assert_eq!(error.with_hint(), expected);
        }
    }

    #[test]
    fn damage_anywhere_gives_a_file_or_an_error_with_a_line() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let mut letters: Vec<char> = TEXT.chars().collect();
            let at = random.usize(..letters.len());
            letters[at] =
                random.choice(['"', '[', ']', '=', '.', '\n', '`', 'é', '{', '7', '\0']).unwrap();
            if let Err(error) = source(String::from_iter(letters)).parse::<File>() {
                assert!(
                    error.message.split(':').nth(1).unwrap().parse::<usize>().is_ok(),
                    "{error}"
                );
            }
        }
    }
}
