//! Gets and renews OAuth 2 access tokens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tenon_egress::{Reach, SecretValue};
use tenon_types::{
    Actor, Allowance, Code, Concealed, Error, OAuth, Rate, Result, Timestamp, WorkspaceName,
};

use super::Secret;
use crate::oauth_client::OAuthClient;
use crate::{Kernel, detached};

/// How long before its end a token is renewed, unless that is more than half of its life.
const MARGIN: Duration = Duration::from_secs(60);
/// A guest can have its token refused at will, and must not flood the token endpoint that way.
const RENEWALS: Rate = Rate::new(30, Duration::from_secs(60));

/// One holder's value, which with OAuth changes while the snapshot stays.
#[derive(Default)]
pub(super) struct Session {
    tokens: Mutex<Option<Tokens>>,
    /// One renewal at a time: a refresh token may work only once.
    renewing: Arc<tokio::sync::Mutex<Allowance>>,
}

#[derive(Clone)]
pub(super) struct Tokens {
    access: Arc<SecretValue>,
    refresh: Option<Concealed>,
    renew_at: Option<Timestamp>,
    /// Not yet on disk, and so not to be used.
    is_unsaved: bool,
}

/// What a credential's seal holds. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Stored {
    value: Concealed,
    refresh: Option<Concealed>,
    renew_at: Option<Timestamp>,
}

impl Tokens {
    pub(super) fn lasting(value: Concealed) -> Result<Self> {
        Ok(Self {
            access: SecretValue::new(value)?,
            refresh: None,
            renew_at: None,
            is_unsaved: false,
        })
    }
}

impl Session {
    pub(super) fn with(tokens: Tokens) -> Self {
        Self { tokens: Mutex::new(Some(tokens)), ..Self::default() }
    }

    pub(super) fn restore(stored: &Concealed) -> Result<Self> {
        let Stored { value, refresh, renew_at } = serde_json::from_str(stored.reveal())
            .map_err(|_| Error::internal("read a credential", "it is not in the stored format"))?;
        Ok(Self::with(Tokens { refresh, renew_at, ..Tokens::lasting(value)? }))
    }

    pub(super) fn to_store(&self) -> Concealed {
        let stored =
            self.tokens.lock().clone().map(|Tokens { access, refresh, renew_at, .. }| Stored {
                value: access.concealed().clone(),
                refresh,
                renew_at,
            });
        serde_json::json!(stored).to_string().into()
    }

    pub(super) fn take_tokens_of(&self, other: &Self) {
        *self.tokens.lock() = other.tokens.lock().take();
    }

    /// Fresh or not.
    pub(super) fn latest(&self) -> Option<Arc<SecretValue>> {
        self.tokens.lock().as_ref().map(|tokens| tokens.access.clone())
    }

    /// Has `refused` renewed at its next use, unless that has been done already. One that cannot be
    /// renewed stays, since any guest can provoke a 401.
    pub(super) fn doubt(&self, refused: &Arc<SecretValue>, can_ask_anew: bool) {
        if let Some(tokens) =
            self.tokens.lock().as_mut().filter(|it| {
                Arc::ptr_eq(&it.access, refused) && (can_ask_anew || it.refresh.is_some())
            })
        {
            tokens.renew_at = Some(Timestamp::from_millis(0));
        }
    }

    fn fresh(&self) -> Option<Arc<SecretValue>> {
        let tokens = self.tokens.lock();
        let is_due = |it: &Tokens| it.is_unsaved || it.renew_at.is_some_and(Timestamp::has_passed);
        let fresh = tokens.as_ref().filter(|it| !is_due(it));
        fresh.map(|tokens| tokens.access.clone())
    }
}

impl Kernel {
    pub(super) async fn access_token(
        self: &Arc<Self>,
        workspace: &WorkspaceName,
        secret: &Arc<Secret>,
        session: &Arc<Session>,
    ) -> Result<Arc<SecretValue>> {
        if let Some(token) = session.fresh() {
            return Ok(token);
        }
        let mut allowance = session.renewing.clone().lock_owned().await;
        if let Some(token) = session.fresh() {
            return Ok(token);
        }
        let (kernel, workspace) = (self.clone(), workspace.clone());
        let (secret, session) = (secret.clone(), session.clone());
        // A call that is cancelled must not lose the refresh token that replaces the one it spent.
        detached(async move {
            let name = &secret.record.name;
            let renewed = match allowance.take(RENEWALS, 1, Instant::now()) {
                Ok(()) => kernel.renew(&workspace, &secret, &session).await,
                Err(wait) => Err(Error::too_often("it has been asked for too often", wait)),
            };
            renewed.map_err(|error| error.context(format_args!("cannot get a token for `{name}`")))
        })
        .await
    }

    async fn renew(
        self: &Arc<Self>,
        workspace: &WorkspaceName,
        secret: &Secret,
        session: &Arc<Session>,
    ) -> Result<Arc<SecretValue>> {
        let (name, oauth) = (&secret.record.name, secret.oauth()?);
        let _only_node = match self.cluster().filter(|_| oauth.authorize_url.is_some()) {
            Some(cluster) => {
                Some(cluster.claim(&format!("oauth/{}/{name}", secret.record.workspace)).await?)
            }
            None => None,
        };
        // Another node may have done it.
        self.catch_up().await?;
        if let Some(token) = session.fresh() {
            return Ok(token);
        }
        let old = session.tokens.lock().clone();
        let again = format!("run `tenon secret connect {name}{}`", workspace.flag());
        let tokens = match &old {
            Some(Tokens { refresh: Some(refresh), .. }) if oauth.authorize_url.is_some() => {
                let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh.reveal())];

                let new =
                    secret.ask_for_tokens(&grant).await.map_err(|error| match error.code {
                        Code::Forbidden => error.hint(again),
                        _ => error,
                    })?;
                Tokens { refresh: new.refresh.or(Some(refresh.clone())), ..new }
            }
            Some(_) if oauth.authorize_url.is_some() => {
                let cause = "the last one has ended, and came with no refresh token";
                return Err(Error::conflict(cause)
                    .hint(again + "; its server may need a scope such as `offline_access`"));
            }
            _ => {
                let scope = oauth.scope();
                secret
                    .ask_for_tokens(&[("grant_type", "client_credentials"), ("scope", &scope)])
                    .await?
            }
        };
        let access = tokens.access.clone();
        if oauth.authorize_url.is_some() {
            // Other calls wait until it is on disk, and a failure here is mended by the next.
            *session.tokens.lock() = Some(Tokens { is_unsaved: true, ..tokens.clone() });
            let mut change = self.begin_now(&Actor::host()).await?;
            // It may have been replaced or deleted meanwhile.
            let now = change.workspace(workspace).and_then(|it| it.secret(name)).ok();
            let mut credentials = now.into_iter().flat_map(|secret| secret.credentials.values());
            if let Some(own) = credentials.find(|it| Arc::ptr_eq(&it.session, session)).cloned() {
                change.put_credential(
                    workspace,
                    name,
                    &own.record.holder,
                    Some(session.clone()),
                )?;
                change.commit().await?;
            }
        }
        *session.tokens.lock() = Some(tokens);
        Ok(access)
    }
}

impl Secret {
    pub(super) fn oauth(&self) -> Result<&OAuth> {
        let name = &self.record.name;
        let lacking = || Error::conflict(format!("the secret `{name}` is a key, and not OAuth"));
        self.record.terms.oauth.as_ref().ok_or_else(lacking)
    }

    pub(super) async fn ask_for_tokens(&self, grant: &[(&str, &str)]) -> Result<Tokens> {
        let reach = if self.record.is_trusted { Reach::Anywhere } else { Reach::PublicInternet };
        let client = OAuthClient { server: self.oauth()?, secret: self.value(), reach };
        let (access, answer) = client.exchange(grant).await?;
        let refresh = answer["refresh_token"].as_str().map(|text| text.to_owned().into());
        let life = &answer["expires_in"];
        let life = life.as_u64().or_else(|| life.as_str()?.parse().ok()).map(Duration::from_secs);
        let renew_at = life.map(|life| Timestamp::now() + (life - MARGIN.min(life / 2)));
        Ok(Tokens { refresh, renew_at, ..Tokens::lasting(access)? })
    }
}
