//! Setting, listing and deleting secrets. Nothing here gives a value back.

use std::sync::Arc;

use tenon_egress::SecretValue;
use tenon_store::{CredentialRecord, SecretRecord};
use tenon_types::text::excerpt;
use tenon_types::view::{NewSecret, SecretSummary};
use tenon_types::{Concealed, Error, Result, SecretName, SecretTerms, WorkspaceName};

use super::oauth::{Session, Tokens};
use super::{Credential, Purpose, Secret};
use crate::change::Change;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal, now};

const MOST_SECRETS: usize = 1000;
const MOST_HOLDERS: usize = 10_000;

impl Kernel {
    pub fn secrets(&self, principal: &Principal, workspace: &str) -> Result<Vec<SecretSummary>> {
        let snapshot = self.snapshot.load();
        let workspace = snapshot.authorise(principal, workspace, Action::KeepOwnSecrets)?;
        let is_theirs_to_see =
            |secret: &&Arc<Secret>| secret.record.terms.personal || !principal.is_for_tools_only();
        let visible = workspace.secrets.values().filter(is_theirs_to_see);
        Ok(visible.map(|secret| secret.summary(workspace, principal)).collect())
    }

    pub async fn set_secret(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: SecretName,
        request: NewSecret,
    ) -> Result<SecretSummary> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        change.set_secret(principal, &workspace, &name, request)?;
        commit_and_describe(change, principal, &workspace, &name).await
    }

    /// Plugins that are granted it are refused their calls until it is set again.
    pub async fn delete_secret(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &SecretName,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        change.delete_secret(&workspace, name)?;
        change.commit().await.map(drop)
    }

    /// The caller's own value of a personal secret. `None` deletes it, or their authorisation.
    pub async fn set_own_value(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &SecretName,
        value: Option<Concealed>,
    ) -> Result<SecretSummary> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::KeepOwnSecrets)?;
        self.pace(principal.actor())?;
        let (terms, flag) =
            (&change.workspace(&workspace)?.secret(name)?.record.terms, workspace.flag());
        if !terms.personal {
            return Err(Error::conflict(format!(
                "the secret `{name}` is shared, and not personal"
            )));
        }
        if terms.oauth.is_some() && value.is_some() {
            return Err(Error::conflict(format!("the value of `{name}` comes from OAuth"))
                .hint(format!("run `tenon secret connect {name}{flag}`")));
        }
        let session = value.map(|value| Tokens::lasting(value).map(Session::with)).transpose()?;
        let action = if session.is_some() { "secret.set-own" } else { "secret.delete-own" };
        change.put_credential(&workspace, name, &principal.actor().who, session.map(Arc::new))?;
        change.note_in(&workspace, action, name)?;
        commit_and_describe(change, principal, &workspace, name).await
    }

    /// Deletes the value that `holder`, named as in records, has of a personal secret.
    pub async fn delete_value_of(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &SecretName,
        holder: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        if !change.workspace(&workspace)?.secret(name)?.credentials.contains_key(holder) {
            return Err(Error::not_found(format!(
                "`{}` has no value of `{name}`",
                excerpt(holder)
            )));
        }
        change.drop_value(&workspace, name, holder)?;
        change.commit().await.map(drop)
    }
}

async fn commit_and_describe(
    change: Change,
    principal: &Principal,
    workspace: &WorkspaceName,
    name: &SecretName,
) -> Result<SecretSummary> {
    let workspace = change.workspace(workspace)?;
    let summary = workspace.secret(name)?.summary(workspace, principal);
    change.commit().await.map(|_| summary)
}

impl Secret {
    fn summary(&self, workspace: &Workspace, principal: &Principal) -> SecretSummary {
        let SecretRecord { name, terms, updated_at, .. } = self.record.clone();
        let records = workspace.bindings.values().map(|binding| &binding.record);
        let granted = records.filter(|it| it.grant.secrets.values().any(|other| *other == name));
        let plugins = granted.map(|record| record.name.clone()).collect();
        let ready = self.source(&principal.actor().who).is_some();
        SecretSummary { name, terms, ready, values: self.credentials.len(), plugins, updated_at }
    }

    pub(crate) fn value(&self) -> Option<&Concealed> {
        self.value.as_ref().map(|value| value.concealed())
    }
}

fn check_value(terms: &SecretTerms, has_value: bool) -> Result<()> {
    let fault = match (&terms.oauth, terms.personal, has_value) {
        (None, true, true) => "a personal secret has no shared value: each caller sets their own",
        (None, false, false) => "the secret needs its value, also when only its terms change",
        (Some(_), _, false) if !terms.needs_consent() => {
            "client credentials need the client's secret"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(fault).at(&["value"]))
}

impl Change {
    pub(crate) fn set_secret(
        &mut self,
        principal: &Principal,
        workspace: &WorkspaceName,
        name: &SecretName,
        NewSecret { terms, value }: NewSecret,
    ) -> Result<()> {
        let terms = terms.tidied();
        terms.validate()?;
        check_value(&terms, value.is_some())?;
        value.clone().map(SecretValue::new).transpose().map_err(|error| error.at(&["value"]))?;
        let place = self.workspace(workspace)?.clone();
        let before = place.secrets.get(name);
        if before.is_none() && place.secrets.len() >= MOST_SECRETS {
            return Err(Error::conflict(format!(
                "a workspace may have at most {MOST_SECRETS} secrets"
            )));
        }
        let (id, keys) = (&place.record.id, &self.next.keys);
        let seal = |value: Concealed| keys.seal(value.reveal(), Purpose::Secret(id, name));
        let record = SecretRecord {
            workspace: id.clone(),
            name: name.clone(),
            terms,
            value: value.map(seal).transpose()?,
            is_trusted: self.next.authorise_host(principal, Action::GrantPrivileged).is_ok(),
            updated_at: now(),
        };
        let mut secret = Secret::open(record, keys)?;
        match before {
            Some(before) if before.record.terms == secret.record.terms => {
                secret.credentials = before.credentials.clone();
            }
            // People gave their values for the hosts that were named then.
            Some(before) if !before.credentials.is_empty() => {
                self.writes.extend(before.credentials.values().map(|it| it.record.delete()));
                let lost = format!("{} given under its old terms", before.credentials.len());
                self.note("secret.delete-values", name).within(&place).from(lost);
            }
            _ => {}
        }
        let terms = (before.map(|it| &it.record.terms), Some(&secret.record.terms));
        self.note("secret.set", name).within(&place).between(terms.0, terms.1);
        self.writes.push(secret.record.save());
        self.workspace_mut(workspace)?.secrets.insert(name.clone(), Arc::new(secret));
        Ok(())
    }

    pub(crate) fn delete_secret(
        &mut self,
        workspace: &WorkspaceName,
        name: &SecretName,
    ) -> Result<()> {
        let secret = self.workspace(workspace)?.secret(name);
        let hint = || Some(format!("see `tenon secret list{}`", workspace.flag()));
        let secret = secret.map_err(|error| Error { hint: hint(), ..error })?.clone();
        self.workspace_mut(workspace)?.secrets.remove(name);
        self.writes.push(secret.record.delete());
        self.writes.extend(secret.credentials.values().map(|it| it.record.delete()));
        self.note_in(workspace, "secret.delete", name)?.from(&secret.record.terms);
        Ok(())
    }

    /// Deletes all of one holder's values of personal secrets, in every workspace.
    pub(crate) fn drop_values_of(&mut self, holder: &str) -> Result<()> {
        self.drop_values_in(None, holder)
    }

    pub(crate) fn drop_values_in(
        &mut self,
        only: Option<&tenon_types::WorkspaceId>,
        holder: &str,
    ) -> Result<()> {
        let workspaces =
            self.next.workspaces.values().filter(|it| only.is_none_or(|id| it.record.id == *id));
        let secrets = workspaces.flat_map(|workspace| workspace.secrets.values());
        let held: Vec<_> =
            secrets.filter(|secret| secret.credentials.contains_key(holder)).cloned().collect();
        held.iter().try_for_each(|it| {
            self.drop_value(&it.record.workspace.name(), &it.record.name, holder)
        })
    }

    fn drop_value(
        &mut self,
        workspace: &WorkspaceName,
        name: &SecretName,
        holder: &str,
    ) -> Result<()> {
        self.note_in(workspace, "secret.delete-values", name)?
            .from(format_args!("that of {holder}"));
        self.put_credential(workspace, name, holder, None)
    }

    /// Stores the tokens that `session` has now, or with `None` deletes the holder's.
    pub(super) fn put_credential(
        &mut self,
        workspace: &WorkspaceName,
        name: &SecretName,
        holder: &str,
        session: Option<Arc<Session>>,
    ) -> Result<()> {
        let mut secret = Secret::clone(self.workspace(workspace)?.secret(name)?);
        self.writes.extend(secret.credentials.remove(holder).map(|it| it.record.delete()));
        if let Some(session) = session {
            if secret.credentials.len() >= MOST_HOLDERS {
                return Err(Error::conflict(format!(
                    "a secret may have {MOST_HOLDERS} personal values"
                )));
            }
            let id = secret.record.workspace.clone();
            let purpose = Purpose::Credential(&id, name, holder);
            let value = self.next.keys.seal(session.to_store().reveal(), purpose)?;
            let record = CredentialRecord {
                workspace: id,
                secret: name.clone(),
                holder: holder.into(),
                value,
            };
            self.writes.push(record.save());
            secret.credentials.insert(holder.into(), Arc::new(Credential { record, session }));
        }
        self.workspace_mut(workspace)?.secrets.insert(name.clone(), Arc::new(secret));
        Ok(())
    }
}
