//! Secrets: sealed on disk, open in the snapshot, and never in a guest.

mod connect;
mod for_call;
mod keys;
mod manage;
mod oauth;
mod rotate;
mod watched;

use std::collections::HashMap;
use std::sync::Arc;

use tenon_egress::{Scrubber, SecretValue};
use tenon_store::{CredentialRecord, SecretRecord};
use tenon_types::{Error, Result, SecretName};

pub(crate) use self::connect::Consents;
pub(crate) use self::for_call::{CallSecrets, Placeholders};
pub use self::keys::{KeySource, generate_master_key};
pub(crate) use self::keys::{Keys, Purpose};
use self::oauth::Session;
pub(crate) use self::watched::WatchedSecrets;
use crate::snapshot::Workspace;

#[derive(Clone)]
pub(crate) struct Secret {
    pub(crate) record: SecretRecord,
    /// The key, or an OAuth client's secret.
    value: Option<Arc<SecretValue>>,
    /// The access token that client credentials give. It is never stored.
    client: Arc<Session>,
    /// By holder.
    credentials: HashMap<String, Arc<Credential>>,
}

struct Credential {
    record: CredentialRecord,
    session: Arc<Session>,
}

/// Where one caller's value of a secret comes from.
enum Source<'a> {
    Key(&'a Arc<SecretValue>),
    Session(&'a Arc<Session>),
}

impl Secret {
    pub(crate) fn open(record: SecretRecord, keys: &Keys) -> Result<Self> {
        let open = |sealed| SecretValue::new(keys.open(sealed, Purpose::of_secret(&record))?);
        let value = record.value.as_ref().map(open).transpose()?;
        Ok(Self { record, value, client: Arc::default(), credentials: HashMap::new() })
    }

    pub(crate) fn open_credential(&mut self, record: CredentialRecord, keys: &Keys) -> Result<()> {
        let stored = keys.open(&record.value, Purpose::of_credential(&record))?;
        let session = Arc::new(Session::restore(&stored)?);
        self.credentials.insert(record.holder.clone(), Arc::new(Credential { record, session }));
        Ok(())
    }

    /// With the credentials of `earlier`, which another node's change has replaced.
    pub(crate) fn succeeding(self, earlier: Option<&Self>) -> Self {
        Self { credentials: earlier.map(|it| it.credentials.clone()).unwrap_or_default(), ..self }
    }

    /// Those who hold its session see the new tokens, and so do not spend a refresh token twice.
    pub(crate) fn adopt_credential(
        &mut self,
        holder: &str,
        record: Option<CredentialRecord>,
        keys: &Keys,
    ) -> Result<()> {
        let known = self.credentials.remove(holder);
        let Some(record) = record else { return Ok(()) };
        self.open_credential(record.clone(), keys)?;
        if let Some((known, new)) = known.zip(self.credentials.get_mut(holder)) {
            known.session.take_tokens_of(&new.session);
            *new = Arc::new(Credential { record, session: known.session.clone() });
        }
        Ok(())
    }

    /// Whose credential serves `who`.
    fn holder<'a>(&self, who: &'a str) -> &'a str {
        if self.record.terms.personal { who } else { "" }
    }

    fn source(&self, who: &str) -> Option<Source<'_>> {
        let terms = &self.record.terms;
        if terms.personal || terms.needs_consent() {
            return self.credentials.get(self.holder(who)).map(|it| Source::Session(&it.session));
        }
        match terms.oauth {
            Some(_) => Some(Source::Session(&self.client)),
            None => self.value.as_ref().map(Source::Key),
        }
    }
}

impl Workspace {
    pub(crate) fn secret(&self, name: &SecretName) -> Result<&Arc<Secret>> {
        self.secrets.get(name).ok_or_else(|| {
            let (workspace, flag) = (&self.record.name, self.record.name.flag());
            let alike = self.secrets.keys().find(|known| known.eq_ignore_ascii_case(name));
            let question = alike.map(|meant| format!("did you mean `{meant}`? If not, "));
            Error::not_found(format!("workspace `{workspace}` has no secret `{name}`")).hint(
                format!(
                    "{}set it with `tenon secret set {name} --host HOST{flag}`",
                    question.unwrap_or_default()
                ),
            )
        })
    }

    /// For every value that it holds, whoever's that is.
    pub(crate) fn scrubber(&self) -> Scrubber {
        let mut scrubber = Scrubber::default();
        for secret in self.secrets.values() {
            let sessions =
                secret.credentials.values().map(|it| &it.session).chain([&secret.client]);
            let values =
                sessions.filter_map(|session| session.latest()).chain(secret.value.clone());
            values.for_each(|value| scrubber.add(&value));
        }
        scrubber
    }

    /// The secret `name`, and where the value for `who` comes from.
    fn secret_for(&self, name: &SecretName, who: &str) -> Result<(&Arc<Secret>, Source<'_>)> {
        let secret = self.secret(name)?;
        let (terms, flag) = (&secret.record.terms, self.record.name.flag());
        let lacking = || match terms.needs_consent() {
            true => Error::conflict(match terms.personal {
                true => {
                    format!("the secret `{name}` is personal, and `{who}` has not authorised it")
                }
                false => format!("the secret `{name}` has not been authorised"),
            })
            .hint(format!("run `tenon secret connect {name}{flag}`")),
            false => Error::conflict(format!(
                "the secret `{name}` is personal, and `{who}` has no value"
            ))
            .hint(format!("set yours with `tenon secret set {name} --mine{flag}`")),
        };
        Ok((secret, secret.source(who).ok_or_else(lacking)?))
    }
}
