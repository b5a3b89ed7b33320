//! From the file to a plan. Each error carries the keys that lead to its cause.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use tenon_registry::remote::Catalog;
use tenon_types::view::{NewSecret, Plan, PlannedBinding, PlannedWorkspace, UserChange};
use tenon_types::{Access, Error, Mount, PluginName, Quota, Result, SecretTerms};

use super::format::{self, File};
use super::lock::Lock;
use super::plugins::Resolver;
use crate::grant_flags::{self, GrantFlags, duration, mount_parts, size};
use crate::toml_file::Source;
use crate::{input, terminal};

/// `current` is the host's set-up now. It spares sending a component, or knowing a secret's value.
pub(crate) async fn read(source: &Source, current: &Plan, lock: &mut Lock) -> Result<Plan> {
    let File { catalog, plugins, users, workspaces } = source.parse()?;
    if plugins.is_empty() && users.is_empty() && workspaces.is_empty() {
        terminal::warning("the file names nothing");
    }
    let plan = async {
        let user = |_: &_, user: format::User| {
            Ok(UserChange { host_admin: Some(user.host_admin), disabled: user.disabled })
        };
        let mut plan = Plan {
            plugins: BTreeMap::new(),
            users: entries("users", users, user)?,
            workspaces: entries("workspaces", workspaces, |name, table| {
                workspace(table, &source.folder, current.workspaces.get(name))
            })?,
        };
        let catalog = value("catalog", catalog, |text| Catalog::locate(text, &source.folder))?;
        let mut resolver = Resolver { folder: &source.folder, catalog, lock };
        for (name, table) in entries::<PluginName, _, _>("plugins", plugins, |_, table| Ok(table))?
        {
            let planned = resolver.plan(&name, table, current.plugins.get(&name)).await;
            let planned = planned.map_err(|error| error.at(&["plugins", &name]))?;
            plan.plugins.insert(name, planned);
        }
        Ok(plan)
    };
    plan.await.map_err(|error| source.locate(error))
}

/// Reads the names and the values of the table at `key`.
fn entries<K: FromStr<Err = Error> + Ord, V, T>(
    key: &str,
    table: BTreeMap<String, V>,
    read: impl Fn(&K, V) -> Result<T>,
) -> Result<BTreeMap<K, T>> {
    let mut all = BTreeMap::new();
    for (written, value) in table {
        let add = || {
            let name = written.parse()?;
            let value = read(&name, value)?;
            all.insert(name, value)
                .map_or(Ok(()), |_| Err(Error::invalid("this name is given twice")))
        };
        add().map_err(|error| error.at(&[key, &written]))?;
    }
    Ok(all)
}

/// Reads the value or the values at `key`.
fn values<T, E: Into<Fault>, C: FromIterator<T>>(
    key: &str,
    texts: impl IntoIterator<Item = impl std::ops::Deref<Target = str>>,
    read: impl Fn(&str) -> Result<T, E>,
) -> Result<C> {
    let read = |text: &str| read(text).map_err(|fault| fault.into().0.context(key).at(&[key]));
    texts.into_iter().map(|text| read(&text)).collect()
}

pub(super) fn value<T, E: Into<Fault>>(
    key: &str,
    text: Option<impl std::ops::Deref<Target = str>>,
    read: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    Ok(values::<_, _, Vec<T>>(key, text, read)?.pop())
}

/// What the readers of flags fail with.
pub(super) struct Fault(Error);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<&'static str> for Fault {
    fn from(advice: &'static str) -> Self {
        Self(Error::invalid(advice))
    }
}

fn workspace(
    table: format::Workspace,
    folder: &Path,
    current: Option<&PlannedWorkspace>,
) -> Result<PlannedWorkspace> {
    let format::Workspace {
        mount,
        quota: limits,
        members,
        policy,
        secrets,
        plugins,
        models,
        budgets,
        agents,
        triggers,
    } = table;
    let mount = value("mount", mount, |text| mount_parts(&folder.join(text).to_string_lossy()))?;
    let rule = |(tools, policy): (String, String)| match policy.parse() {
        Ok(policy) => Ok((tools, policy)),
        Err(error) => Err(Error::at(error, &["policy", &tools])),
    };
    Ok(PlannedWorkspace {
        mount: mount.map(|(path, access)| Mount { path, access: access.unwrap_or(Access::Write) }),
        quota: limits.map(quota).transpose().map_err(|error| error.at(&["quota"]))?,
        members: entries("members", members, |_, role| role.parse())?,
        policy: policy.into_iter().map(rule).collect::<Result<_>>()?,
        secrets: entries("secrets", secrets, |name, table| {
            secret(table, current.and_then(|current| current.secrets.get(name)))
        })?,
        plugins: entries("plugins", plugins, |_, table| binding(table, folder))?,
        models: entries("models", models, |_, model| Ok(model))?,
        budgets: entries("budgets", budgets, |_, budget| Ok(budget))?,
        agents: entries("agents", agents, |_, agent| Ok(agent))?,
        triggers: entries("triggers", triggers, |_, trigger| Ok(trigger))?,
    })
}

fn quota(format::Quota { storage, calls, rate }: format::Quota) -> Result<Quota> {
    Ok(Quota {
        storage_bytes: value("storage", storage, size)?,
        calls,
        rate: value("rate", rate, str::parse)?,
    })
}

fn secret(table: format::Secret, current: Option<&NewSecret>) -> Result<NewSecret> {
    let format::Secret { value: reference, hosts, header, query, personal, in_sandbox, oauth } =
        table;
    let terms = SecretTerms {
        hosts: values("hosts", hosts, str::parse)?,
        header,
        query,
        personal,
        in_sandbox,
        oauth,
    }
    .tidied();
    let Some(reference) = reference else { return Ok(NewSecret { terms, value: None }) };
    let variable = reference.trim().strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let variable =
        variable.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    let variable = variable.ok_or_else(|| {
        let error = Error::invalid(
            "this is not a ${VARIABLE}, and a secret itself does not belong in a file",
        );
        error.hint("name an environment variable, as in value = \"${API_KEY}\"").at(&["value"])
    })?;
    let value = input::secret_from_environment(variable);
    // A public OAuth client has no secret, which an empty variable says.
    let is_public_client = terms.needs_consent() && std::env::var_os(variable).is_some();
    if value.is_none() && !is_public_client {
        let unset = format!("the environment variable {variable} is not set");
        if current.is_none_or(|current| current.terms != terms) {
            return Err(Error::invalid(unset)
                .hint("a new secret, or one with new terms, needs its value")
                .at(&["value"]));
        }
        terminal::warning(&format!("{unset}, so its secret keeps the value that it has"));
    }
    Ok(NewSecret { terms, value })
}

fn binding(table: format::Binding, folder: &Path) -> Result<PlannedBinding> {
    if table.mount.is_some() && table.subfolder.is_some() {
        return Err(Error::invalid("give `mount` or `subfolder`, not both").at(&["subfolder"]));
    }
    for (key, _) in table.config.iter().filter(|(_, value)| value.contains("${")) {
        terminal::warning(&format!(
            "the setting `{key}` stays as it is written: only a secret's value is expanded"
        ));
    }
    let flags = GrantFlags {
        allow_host: values("allow_hosts", table.allow_hosts, str::parse)?,
        allow_files: value("allow_files", table.allow_files, str::parse)?,
        mount: table.mount.map(|path| folder.join(path).to_string_lossy().into()),
        subfolder: table.subfolder,
        allow_dotenv: table.allow_dotenv,
        allow_git_write: table.allow_git_write,
        allow_tool: table.allow_tools,
        allow_model: table.allow_models,
        allow_event: table.allow_events,
        allow_sandbox: values("allow_sandboxes", table.allow_sandboxes, str::parse)?,
        allow_command: values("allow_commands", table.allow_commands, grant_flags::command)?,
        config: table.config.into_iter().map(|(key, value)| (key, value.0)).collect(),
        secret: values("secrets", table.secrets, grant_flags::secret)?,
        only: table.only,
        timeout: value("timeout", table.timeout, duration)?,
        memory: value("memory", table.memory, size)?,
        write_limit: value("write_limit", table.write_limit, size)?,
        yes: false,
    };
    Ok(PlannedBinding {
        plugin: value("plugin", table.plugin, str::parse)?,
        grant: flags.into_grant()?,
        pin: table.pin,
    })
}
