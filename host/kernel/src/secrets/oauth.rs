//! Gets and renews OAuth 2 access tokens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_egress::{Reach, Scrubber, SecretValue};
use tenon_types::text::truncate;
use tenon_types::{
    Actor, Allowance, Code, Concealed, Error, OAuth, Rate, Result, Timestamp, WorkspaceName,
};
use url::form_urlencoded;

use super::Secret;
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
            let mut change = self.begin_now(&Actor::host()).await;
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

    /// Servers differ in where they want the client's secret: first Basic, and then the body.
    pub(super) async fn ask_for_tokens(&self, grant: &[(&str, &str)]) -> Result<Tokens> {
        let mut answer = self.post(grant, self.value.is_some()).await?;
        if self.value.is_some()
            && answer["access_token"].is_null()
            && answer["error"] != "invalid_grant"
        {
            let second = self.post(grant, false).await?;
            if second["error"] != "invalid_client" {
                answer = second;
            }
        }
        let text = |key: &str| answer[key].as_str().map(|text| Concealed::from(text.to_owned()));
        let access = text("access_token").ok_or_else(|| self.refusal(&answer, grant))?;
        let life = &answer["expires_in"];
        let life = life.as_u64().or_else(|| life.as_str()?.parse().ok()).map(Duration::from_secs);
        let renew_at = life.map(|life| Timestamp::now() + (life - MARGIN.min(life / 2)));
        Ok(Tokens { refresh: text("refresh_token"), renew_at, ..Tokens::lasting(access)? })
    }

    async fn post(&self, grant: &[(&str, &str)], with_basic: bool) -> Result<Value> {
        let oauth = self.oauth()?;
        let (id, secret) = (oauth.client_id.as_str(), self.value().map_or("", Concealed::reveal));
        let mut request = http::Request::post(OAuth::url(&oauth.token_url)?.as_str())
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut fields = grant.to_vec();
        if with_basic {
            let encode =
                |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
            let pair = BASE64_STANDARD.encode(format!("{}:{}", encode(id), encode(secret)));
            request = request.header(AUTHORIZATION, format!("Basic {pair}"));
        } else {
            fields.extend([("client_id", id), ("client_secret", secret)]);
        }
        fields.retain(|(_, value)| !value.is_empty());
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request =
            request.body(form.into()).map_err(|it| Error::internal("ask for a token", it))?;
        let unavailable = |cause: &dyn std::fmt::Display| {
            Error::new(Code::Unavailable, format!("{}: {cause}", oauth.token_url))
        };
        let reach = if self.record.is_trusted { Reach::Anywhere } else { Reach::PublicInternet };
        let response =
            tenon_egress::ask(request, reach).await.map_err(|cause| match cause.needs() {
                Some(_) => unavailable(&"it is at a private address")
                    .hint("that needs a secret that a host administrator has set"),
                None => unavailable(&cause),
            })?;
        let (status, answer) = (response.status(), serde_json::from_slice(response.body()).ok());
        match answer.filter(Value::is_object) {
            Some(answer) if status.is_success() || status.is_client_error() => Ok(answer),
            None if status.is_client_error() => {
                Ok(serde_json::json!({ "error": status.to_string() }))
            }
            _ => Err(unavailable(&format_args!("it answered {status}, with no token"))),
        }
    }

    /// The server's words, without what it may have repeated of ours.
    fn refusal(&self, answer: &Value, grant: &[(&str, &str)]) -> Error {
        let words = ["error", "error_description"].map(|key| answer[key].as_str());
        let mut words = words.into_iter().flatten().collect::<Vec<_>>().join(": ");
        let mut scrubber = Scrubber::default();
        self.value.iter().for_each(|value| scrubber.add(value));
        let private = grant.iter().filter(|(key, _)| ["refresh_token", "code"].contains(key));
        let private =
            private.filter_map(|(_, value)| SecretValue::new(value.to_string().into()).ok());
        private.for_each(|value| scrubber.add(&value));
        scrubber.text(&mut words);
        Error::forbidden(format!("its OAuth server refused: {}", truncate(&words, 300)))
    }
}
