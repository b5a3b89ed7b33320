//! From a plan to the file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use tenon_types::text::{exact_size, slug};
use tenon_types::view::{Plan, PlannedBinding, PlannedPlugin, PlannedWorkspace, UserChange};
use tenon_types::{
    Access, Digest, Error, Folder, PluginName, Result, SecretName, SecretTerms, WorkspaceName,
};

use super::format::{self, File, Scalar};

/// `source` gives the path of a plugin's file, where there is one.
pub(crate) fn write(plan: Plan, source: impl Fn(&PluginName) -> Option<String>) -> Result<String> {
    let plugin = |name: &PluginName, planned: PlannedPlugin| format::Plugin {
        source: source(name),
        digest: Some(planned.digest.to_string()),
        signer: planned.signer.map(|signer| signer.to_string()),
        allow_missing_imports: planned.allow_missing_imports,
    };
    let user = |_: &_, user: UserChange| format::User {
        host_admin: user.host_admin == Some(true),
        disabled: user.disabled,
    };
    let mut variables = BTreeSet::new();
    let file = File {
        catalog: None,
        plugins: table(plan.plugins, plugin),
        users: table(plan.users, user),
        workspaces: table(plan.workspaces, |name, planned| {
            workspace(name, planned, &mut variables)
        }),
    };
    toml::to_string(&file).map_err(|cause| Error::internal("write the file", cause))
}

fn table<K: Display, V, T>(
    map: BTreeMap<K, V>,
    mut write: impl FnMut(&K, V) -> T,
) -> BTreeMap<String, T> {
    map.into_iter().map(|(name, value)| (name.to_string(), write(&name, value))).collect()
}

fn workspace(
    name: &WorkspaceName,
    planned: PlannedWorkspace,
    variables: &mut BTreeSet<String>,
) -> format::Workspace {
    format::Workspace {
        mount: planned.mount.map(|it| mount(&it.path, it.access)),
        quota: planned.quota.map(|quota| format::Quota {
            storage: quota.storage_bytes.map(size),
            calls: quota.calls,
            rate: quota.rate.map(|rate| Scalar(rate.to_string())),
        }),
        members: table(planned.members, |_, role| role.to_string()),
        policy: table(planned.policy, |_, policy| policy.to_string()),
        secrets: table(planned.secrets, |secret, planned| {
            let SecretTerms { hosts, header, query, personal, in_sandbox, oauth } = planned.terms;
            let value = (!personal || oauth.is_some()).then(|| reference(name, secret, variables));
            format::Secret {
                value,
                hosts: texts(hosts),
                header,
                query,
                personal,
                in_sandbox,
                oauth,
            }
        }),
        plugins: table(planned.plugins, |_, planned| binding(planned)),
        models: table(planned.models, |_, model| model),
        budgets: table(planned.budgets, |_, budget| budget),
        agents: table(planned.agents, |_, agent| agent),
        triggers: table(planned.triggers, |_, trigger| trigger),
    }
}

/// A workspace's admin chooses a secret's name. So no name may lead to a variable that is set for
/// another purpose, or for another workspace: `apply` would hand them its value.
fn reference(
    workspace: &WorkspaceName,
    secret: &SecretName,
    taken: &mut BTreeSet<String>,
) -> Scalar {
    let place = match slug(workspace) {
        plain if plain == **workspace => plain,
        // Its `_` or `--` could pass for the end of another name.
        _ => format!("_{}", Digest::of(&**workspace).short()),
    };
    let mut variable =
        format!("TENON_SECRET_{place}__{secret}").to_ascii_uppercase().replace('-', "_");
    while !taken.insert(variable.clone()) {
        variable.push('_');
    }
    Scalar(format!("${{{variable}}}"))
}

fn binding(PlannedBinding { plugin, grant, pin }: PlannedBinding) -> format::Binding {
    let (mount, subfolder) = match (&grant.folder, grant.files) {
        (Some(Folder::Mount(path)), Some(access)) => (Some(mount(path, access)), None),
        (Some(Folder::Subfolder(path)), _) => (None, Some(path.clone())),
        _ => (None, None),
    };
    let time = |ms| Scalar(humantime::format_duration(Duration::from_millis(ms)).to_string());
    format::Binding {
        plugin: plugin.map(|name| name.to_string()),
        pin,
        secrets: grant.secret_words().collect(),
        allow_commands: grant.command_words().collect(),
        allow_sandboxes: grant.sandboxes,
        allow_hosts: texts(grant.hosts),
        allow_files: grant.files.filter(|_| mount.is_none()).map(|access| access.to_string()),
        mount,
        subfolder,
        allow_dotenv: grant.dotenv,
        allow_git_write: grant.git_write,
        allow_tools: grant.tools,
        allow_models: grant.models,
        allow_events: grant.events,
        only: grant.only,
        timeout: grant.timeout_ms.map(time),
        memory: grant.memory_bytes.map(size),
        write_limit: grant.write_bytes.map(size),
        config: table(grant.config, |_, value| Scalar(value)),
    }
}

fn mount(path: &Path, access: Access) -> String {
    format!("{}:{}", path.display(), if access == Access::Read { "ro" } else { "rw" })
}

fn size(bytes: u64) -> Scalar {
    Scalar(exact_size(bytes))
}

fn texts(items: Vec<impl Display>) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
