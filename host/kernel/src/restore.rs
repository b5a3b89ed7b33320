//! Makes the first snapshot from the stored records.

use std::collections::HashMap;
use std::sync::Arc;

use tenon_store::{PluginRecord, Records, Store, Write};
use tenon_types::{Digest, Error, Result};

use crate::agents::Enlisted;
use crate::binding::Binding;
use crate::identity::{Token, generate_token};
use crate::live::Live;
use crate::plugin::Plugin;
use crate::secrets::{KeySource, Keys, Secret};
use crate::snapshot::{Snapshot, Workspace};
use crate::triggers::Armed;
use crate::{Principal, Settings, devices};

/// Shorter ones could be guessed.
const SHORTEST_ADMIN_TOKEN: usize = 16;

/// The deletion of each record that the master key does not open, with the reason.
pub(crate) type Unreadable = Vec<(Write, Error)>;

pub(crate) async fn restore(
    store: &Arc<Store>,
    settings: &Settings,
    source: &KeySource,
) -> Result<(Snapshot, Unreadable)> {
    let records = store.records().await?;
    let may_lose_key = settings.discard_unreadable || records.master_keys().is_empty();
    let keys = Keys::load(source, may_lose_key)
        .map_err(|it| if may_lose_key { it } else { key_is_lost(it) })?;
    let Records {
        plugins,
        workspaces,
        bindings,
        tokens,
        users,
        secrets,
        credentials,
        approvals,
        agents,
        triggers,
    } = records;
    let mut unreadable = Unreadable::new();

    let mut by_id = HashMap::new();
    for record in workspaces {
        let live = Live::new(&record, store, &settings.limits);
        by_id.insert(record.id.clone(), Workspace::new(record, live)?);
    }
    devices::restore(store, &by_id).await?;
    for record in bindings {
        if let Some(workspace) = by_id.get_mut(&record.workspace) {
            workspace.bindings.insert(record.name.clone(), Arc::new(Binding::idle(record, None)));
        }
    }
    for record in approvals {
        if let Some(workspace) = by_id.get_mut(&record.workspace) {
            workspace.approvals.insert(record.id.clone(), Arc::new(record));
        }
    }
    for record in agents {
        if let Some(workspace) = by_id.get_mut(&record.workspace) {
            workspace.agents.insert(record.name.clone(), Enlisted::new(record)?);
        }
    }
    for record in triggers {
        let Some(workspace) = by_id.get_mut(&record.workspace) else { continue };
        match Armed::new(record.clone(), &keys) {
            Ok(trigger) => drop(workspace.triggers.insert(record.name, trigger)),
            Err(error) => unreadable.push((record.delete(), error)),
        }
    }
    for record in secrets {
        let Some(workspace) = by_id.get_mut(&record.workspace) else { continue };
        match Secret::open(record.clone(), &keys) {
            Ok(secret) => drop(workspace.secrets.insert(record.name, Arc::new(secret))),
            Err(error) => unreadable.push((record.delete(), error)),
        }
    }
    for record in credentials {
        let secret =
            by_id.get_mut(&record.workspace).and_then(|it| it.secrets.get_mut(&record.secret));
        let secret = secret.ok_or_else(|| Error::invalid(format!("`{}` is gone", record.secret)));

        if let Err(error) =
            secret.and_then(|it| Arc::make_mut(it).open_credential(record.clone(), &keys))
        {
            unreadable.push((record.delete(), error));
        }
    }
    let mut by_hash = HashMap::new();
    for record in tokens {
        match Token::new(record.clone(), &keys) {
            Ok(token) => drop(by_hash.insert(record.hash, Arc::new(token))),
            Err(error) => unreadable.push((record.delete(), error)),
        }
    }
    if let Some((_, error)) = unreadable.first().filter(|_| !settings.discard_unreadable) {
        return Err(key_is_lost(error.clone()));
    }

    let plugin = |record: PluginRecord| (record.name.clone(), Arc::new(Plugin::new(record)));
    let snapshot = Snapshot {
        ready: false,
        keys: Arc::new(keys),
        administrator: Principal::of_admin_token(admin_token(store)?),
        admin_groups: settings
            .issuer
            .iter()
            .flat_map(|issuer| issuer.admin_groups.clone())
            .collect(),
        tokens: Arc::new(by_hash),
        users: Arc::new(
            users.into_iter().map(|user| (user.name.clone(), Arc::new(user))).collect(),
        ),
        plugins: plugins.into_iter().map(plugin).collect(),
        workspaces: by_id.into_values().map(|it| (it.record.name.clone(), Arc::new(it))).collect(),
    };
    Ok((snapshot, unreadable))
}

fn key_is_lost(error: Error) -> Error {
    error.hint(
        "give the key that this data folder was used with, in TENON_MASTER_KEY or --master-key-file; \
         if it is lost, --discard-unreadable-secrets deletes all that it protected",
    )
}

/// The file is the only record of it, so deleting the file and restarting replaces the token.
fn admin_token(store: &Store) -> Result<Digest> {
    let folder = store.folder();
    match folder.admin_token()? {
        Some(token) if token.len() >= SHORTEST_ADMIN_TOKEN => Ok(Digest::of(token)),
        Some(_) => {
            let path = folder.admin_token_path();
            Err(Error::invalid(format!(
                "the token in {} is shorter than {SHORTEST_ADMIN_TOKEN} characters",
                path.display()
            ))
            .hint("delete the file, and the next start writes a new one"))
        }
        None => {
            let token = generate_token()?;
            folder.save_admin_token(&token).map(|()| Digest::of(token))
        }
    }
}
