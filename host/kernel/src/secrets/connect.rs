//! OAuth's authorisation code grant, with PKCE: a link out, and a callback in.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_types::view::Link;
use tenon_types::{Code, Digest, Error, Result, SecretName, SecretTerms, Timestamp, WorkspaceName};

use super::Secret;
use super::oauth::Session;
use crate::cluster::Question;
use crate::oauth_client::Authorisation;
use crate::snapshot::Snapshot;
use crate::{Action, Kernel, Principal, random};

const LINK_LIFE: Duration = Duration::from_secs(10 * 60);
/// In one workspace.
const MOST_WAITING: usize = 1000;

/// Authorisations that have been begun, by the hash of their `state`.
#[derive(Default)]
pub(crate) struct Consents(Mutex<HashMap<Digest, Consent>>);

struct Consent {
    principal: Principal,
    workspace: WorkspaceName,
    name: SecretName,
    terms: SecretTerms,
    verifier: String,
    callback: String,
    expires_at: Timestamp,
}

impl Kernel {
    /// Gives the page where a person authorises. It sends them on to `callback`.
    pub fn connect_secret(
        &self,
        principal: &Principal,
        workspace: &str,
        name: SecretName,
        callback: String,
    ) -> Result<Link> {
        let snapshot = self.snapshot.load();
        let (workspace, secret) = snapshot.connectable(principal, workspace, &name)?;
        let oauth = secret.oauth()?;
        self.pace(principal.actor())?;
        let page = oauth.authorize_url.as_deref().ok_or_else(|| {
            Error::conflict(format!(
                "`{name}` uses client credentials, which nobody has to authorise"
            ))
        })?;
        let (state, verifier) = (hex::encode(random::<24>()?), hex::encode(random::<32>()?));
        let authorisation = Authorisation { callback: &callback, verifier: &verifier };
        let link = authorisation.link(page, oauth, &[("state", &state)])?;
        let mut waiting = self.consents.0.lock();
        let is_replaced = |it: &Consent| {
            it.principal.actor().who == principal.actor().who
                && it.workspace == workspace
                && it.name == name
        };
        waiting.retain(|_, consent| !consent.expires_at.has_passed() && !is_replaced(consent));
        if waiting.values().filter(|consent| consent.workspace == workspace).count() >= MOST_WAITING
        {
            let message = format!("{MOST_WAITING} authorisations are under way");
            return Err(Error::new(Code::Unavailable, message).hint("try again in ten minutes"));
        }
        let (principal, terms) = (principal.clone(), secret.record.terms.clone());
        let expires_at = Timestamp::now() + LINK_LIFE;
        let consent = Consent { principal, workspace, name, terms, verifier, callback, expires_at };
        waiting.insert(Digest::of(state), consent);
        Ok(Link { link, expires_at })
    }

    /// Gives the secret's name, and who began the authorisation.
    pub async fn finish_connecting(
        self: &Arc<Self>,
        state: &str,
        code: &str,
    ) -> Result<(SecretName, Arc<str>)> {
        let mut finished = self.finish_own_connecting(state, code).await?;
        if let Some(node) = self.node.as_ref().filter(|_| finished.is_none()) {
            let question = Question::FinishConnecting { state: state.into(), code: code.into() };
            finished = node.ask_around(&question).await?;
        }
        finished.ok_or_else(|| {
            Error::not_found("this authorisation has been used, has expired, or was never begun")
                .hint("if `tenon secret list` does not show it as ready, run `tenon secret connect NAME` again")
        })
    }

    /// `None` where this node knows of none.
    pub(crate) async fn finish_own_connecting(
        self: &Arc<Self>,
        state: &str,
        code: &str,
    ) -> Result<Option<(SecretName, Arc<str>)>> {
        let consent = self.consents.0.lock().remove(&Digest::of(state));
        let Some(consent) = consent.filter(|it| !it.expires_at.has_passed()) else {
            return Ok(None);
        };
        let Consent { principal, workspace, name, terms, verifier, callback, .. } = consent;
        let unchanged =
            |snapshot: &Snapshot| match snapshot.connectable(&principal, &workspace, &name)? {
                (_, secret) if secret.record.terms == terms => Ok(secret.clone()),
                _ => Err(Error::conflict(format!("the secret `{name}` has changed meanwhile"))),
            };
        let secret = unchanged(&self.snapshot.load())?;
        let grant = Authorisation { callback: &callback, verifier: &verifier }.grant(code);
        let session = Arc::new(Session::with(secret.ask_for_tokens(&grant).await?));
        let mut change = self.begin_now(principal.actor()).await?;
        unchanged(&change.next)?;
        let who = principal.actor().who.clone();
        change.put_credential(&workspace, &name, secret.holder(&who), Some(session))?;
        change.note_in(&workspace, "secret.connect", &name)?;
        change.commit().await.map(|_| Some((name, who)))
    }
}

impl Snapshot {
    fn connectable(
        &self,
        principal: &Principal,
        workspace: &str,
        name: &SecretName,
    ) -> Result<(WorkspaceName, &Arc<Secret>)> {
        let found = self.authorise(principal, workspace, Action::KeepOwnSecrets)?;
        let secret = found.secret(name)?;
        if !secret.record.terms.personal {
            self.authorise(principal, workspace, Action::Manage)?;
        }
        Ok((found.record.name.clone(), secret))
    }
}
