use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::KIB;
use crate::service::ServiceTraits;
use crate::{
    Access, AskedHost, Code, CommandTemplate, Error, Grant, PluginName, Result, SecretName, json,
    text,
};

const LARGEST: u64 = 64 * KIB;

/// What a plugin says of itself in `plugin.toml`. It is a request, and grants nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: PluginName,
    /// A semantic version.
    pub version: String,
    #[serde(default)]
    pub description: String,
    /// It lists its tools with its grant's hosts, files and storage, and not only its settings.
    #[serde(default)]
    pub discovers_tools: bool,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub config: BTreeMap<String, Setting>,
    /// By the variable that it reads the placeholder from.
    #[serde(default)]
    pub secrets: BTreeMap<SecretName, SecretRequest>,
    /// Those that a provider usually speaks to. The first is a model's default.
    #[serde(default)]
    pub services: Vec<Service>,
    /// Present for a plugin that makes sandboxes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<DriverTraits>,
    /// Present for a plugin that has storage, events and timers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<ServiceTraits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DriverTraits {
    /// What a tool asks for, and so the language of its scripts: `js`, `python`, `linux`, `android`.
    pub kind: String,
    pub place: Place,
}

/// Where a driver's sandboxes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// Each script runs within a fresh instance of the driver.
    Wasm,
    /// On the host's machine, under a keeper. It shares its folder, and keeps to its grant.
    Local,
    /// Its folder is synced, and its network is not the host's to limit.
    Remote,
    /// One of a fixed number, with no folder.
    Device,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Capabilities {
    pub network: Option<NetworkRequest>,
    pub files: Option<FilesRequest>,
    pub tools: Option<NamesRequest>,
    pub models: Option<NamesRequest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandboxes: Option<NamesRequest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<ProcessRequest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<NamesRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessRequest {
    pub commands: BTreeMap<String, CommandTemplate>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkRequest {
    pub hosts: Vec<AskedHost>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilesRequest {
    pub access: Access,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NamesRequest {
    pub names: Vec<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    pub description: String,
    pub default: Option<String>,
    pub required: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SecretRequest {
    pub description: String,
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub base_url: String,
    /// The environment variable that usually holds its key.
    pub key: Option<SecretName>,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Error::new(Code::InvalidComponent, format!("the plugin's manifest is invalid: {cause}"))
                .hint("correct plugin.toml and build the plugin again")
        };
        if bytes.len() as u64 > LARGEST {
            return Err(invalid(&format!("it is larger than {}", text::size(LARGEST))));
        }
        let source =
            str::from_utf8(json::without_bom(bytes)).map_err(|_| invalid(&"it is not UTF-8"))?;
        let manifest: Self = toml::from_str(source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            invalid(&format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        if semver::Version::parse(&manifest.version).is_err() {
            let version = text::excerpt(&manifest.version);
            return Err(invalid(&format!("the version `{version}` is not of the form 1.2.3")));
        }
        for host in manifest.capabilities.network.iter().flat_map(|network| &network.hosts) {
            if let AskedHost::Setting(key) = host
                && !manifest.config.contains_key(key)
            {
                return Err(invalid(&format!("the host `{host}` has no [config.{key}]")));
            }
        }
        manifest.service.iter().try_for_each(ServiceTraits::check).map_err(|it| invalid(&it))?;
        Ok(manifest)
    }

    /// All that the plugin asks for and `grant` lacks, as one grant.
    pub fn requests(&self, grant: &Grant) -> Grant {
        let mut all = Grant::default();
        self.unmet(grant).into_iter().for_each(|(asked, _)| all.extend(asked));
        all
    }

    /// Each thing that the plugin asks for and `grant` lacks, with the plugin's reason.
    pub fn unmet(&self, grant: &Grant) -> Vec<(Grant, &str)> {
        fn lacking<T: Clone + PartialEq>(asked: &[T], granted: &[T]) -> Vec<T> {
            asked.iter().filter(|item| !granted.contains(item)).cloned().collect()
        }
        let Capabilities { network, files, tools, models, sandboxes, process, events } =
            &self.capabilities;
        let setting = |key: &str| {
            grant.config.get(key).or(self.config.get(key)?.default.as_ref()).map(String::as_str)
        };
        let network = network.iter().map(|asked| {
            let hosts: Vec<_> =
                asked.hosts.iter().filter_map(|host| host.resolve(setting)).collect();
            (Grant { hosts: lacking(&hosts, &grant.hosts), ..Grant::default() }, &*asked.reason)
        });
        let files = files.iter().map(|asked| {
            let files = Some(asked.access).filter(|access| Some(*access) > grant.files);
            (Grant { files, ..Grant::default() }, &*asked.reason)
        });
        let tools = tools.iter().map(|asked| {
            (
                Grant { tools: lacking(&asked.names, &grant.tools), ..Grant::default() },
                &*asked.reason,
            )
        });
        let models = models.iter().map(|asked| {
            (
                Grant { models: lacking(&asked.names, &grant.models), ..Grant::default() },
                &*asked.reason,
            )
        });
        let events = events.iter().map(|asked| {
            let events = lacking(&asked.names, &grant.events);
            (Grant { events, ..Grant::default() }, &*asked.reason)
        });
        // An operator who has named a driver, or reworded a command, has answered.
        let sandboxes = sandboxes.iter().filter(|_| grant.sandboxes.is_empty()).map(|asked| {
            (Grant { sandboxes: asked.names.clone(), ..Grant::default() }, &*asked.reason)
        });
        let process = process.iter().map(|asked| {
            let mut commands = asked.commands.clone();
            commands.retain(|name, _| !grant.commands.contains_key(name));
            (Grant { commands, ..Grant::default() }, &*asked.reason)
        });
        let secrets = self.secrets.iter().filter(|(name, _)| !grant.secrets.contains_key(&***name));
        let secrets = secrets.map(|(name, asked)| {
            let secrets = [(name.to_string(), name.clone())].into();
            (Grant { secrets, ..Grant::default() }, &*asked.description)
        });
        network
            .chain(files)
            .chain(tools)
            .chain(models)
            .chain(events)
            .chain(sandboxes)
            .chain(process)
            .chain(secrets)
            .filter(|(more, _)| *more != Grant::default())
            .collect()
    }

    /// The values that the plugin falls back on where its grant sets none.
    pub fn defaults(&self) -> BTreeMap<String, String> {
        let default =
            |(key, setting): (&String, &Setting)| Some((key.clone(), setting.default.clone()?));
        self.config.iter().filter_map(default).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANIFEST: &str = "name = \"weather\"\nversion = \"1.0.0\"\n\n\
        [capabilities.network]\nhosts = [\"api.example.com\"]\nreason = \"forecasts\"\n";

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let windows = format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"));
        assert_eq!(
            Manifest::parse(windows.as_bytes()).unwrap(),
            Manifest::parse(MANIFEST.as_bytes()).unwrap()
        );
    }

    #[test]
    fn a_typo_is_named_with_its_line() {
        let error = Manifest::parse(MANIFEST.replace("hosts", "host").as_bytes()).unwrap_err();
        assert!(
            error.message.contains("line 5: unknown field `host`, expected `hosts`"),
            "{error}"
        );
    }

    #[test]
    fn damage_gives_a_manifest_or_an_error_that_says_so() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let mut bytes = MANIFEST.as_bytes().to_vec();
            bytes[random.usize(..MANIFEST.len())] = random.u8(..);
            bytes.truncate(random.usize(..=MANIFEST.len() * 2));
            if let Err(error) = Manifest::parse(&bytes) {
                assert_eq!(error.code, Code::InvalidComponent);
            }
        }
    }
}
