//! The file's keys. Values stay text here, and are read by the same code as the flags of their name.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use tenon_types::OAuth;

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
    plugins: BTreeMap<String, Plugin>,
    users: BTreeMap<String, User>,
    workspaces: BTreeMap<String, Workspace>,
});

table!(Plugin {
    source: Option<String>,
    digest: Option<String>,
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

/// Text, for which a whole number or a boolean may stand. `1.50` would not come back as written.
#[derive(PartialEq, Serialize)]
#[serde(transparent)]
pub(super) struct Scalar(pub(super) String);

impl Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = String;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string, a whole number or a boolean")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<String, E> {
        Ok(text.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<String, E> {
        Ok(truth.to_string())
    }
}
