//! Signing in at the OIDC issuer, by an authorisation code. The browser keeps all that lies between
//! the two steps, so nobody can fill the host's memory by beginning many.

use std::sync::Arc;
use std::time::Duration;

use tenon_egress::Reach;
use tenon_types::view::{ExpiringToken, IssuerAnswer, IssuerVisit};
use tenon_types::{Actor, Code, Concealed, Error, OAuth, Result, Timestamp};

use super::issuer::{Issuer, refused, strings};
use crate::oauth_client::{Authorisation, OAuthClient};
use crate::{Kernel, random};

/// Short, since the person keeps the groups that they had when they signed in.
const LIFE: Duration = Duration::from_secs(12 * 60 * 60);

/// The console, as the issuer knows it.
#[derive(Clone)]
pub struct IssuerClient {
    pub id: String,
    pub secret: Option<Concealed>,
}

impl Kernel {
    pub async fn begin_issuer_sign_in(&self, callback: &str) -> Result<IssuerVisit> {
        let (_, _, server) = self.issuer_client().await?;
        let (state, verifier) = (hex::encode(random::<24>()?), hex::encode(random::<32>()?));
        let authorisation = Authorisation { callback, verifier: &verifier };
        let page = server.authorize_url.as_deref().unwrap_or_default();
        // The nonce ties the ID token to the verifier, also where the issuer does not check PKCE.
        let more = [("state", &*state), ("nonce", &authorisation.challenge())];
        Ok(IssuerVisit { url: authorisation.link(page, &server, &more)?, state, verifier })
    }

    pub async fn sign_in_by_issuer(
        self: &Arc<Self>,
        IssuerAnswer { code, verifier }: IssuerAnswer,
        callback: &str,
    ) -> Result<ExpiringToken> {
        let (issuer, client, server) = self.issuer_client().await?;
        let authorisation = Authorisation { callback, verifier: verifier.reveal() };
        let secret = client.secret.as_ref();
        let asking = OAuthClient { server: &server, secret, reach: Reach::Anywhere };
        let exchanged = asking.exchange(&authorisation.grant(code.reveal())).await;
        let (_, answer) = exchanged.map_err(|error| match error.code {
            Code::Forbidden => Error::unauthorized(error.message).context("cannot sign in"),
            _ => error,
        })?;
        let claims = issuer.claims(answer["id_token"].as_str().unwrap_or_default()).await?;
        if !strings(&claims["aud"]).contains(&client.id) {
            return Err(refused("it is for another client"));
        }
        if claims["nonce"] != authorisation.challenge() {
            return Err(refused("it belongs to another sign-in"));
        }
        let person = issuer.person(&claims)?;
        let actor = Actor::user(&person.name);
        self.pace(&actor)?;
        let mut change = self.begin_now(&actor).await?;
        // Otherwise everyone who has an account at the issuer could store tokens here.
        let mut places = change.next.workspaces.values();
        change.next.standing_of(&person, None)?;
        if !places
            .any(|it| change.next.standing_of(&person, Some(it)).is_ok_and(|it| it.role.is_some()))
        {
            return Err(Error::forbidden(format!("`{}` has no role on this host", person.name))
                .hint("ask an admin to give that name, or one of your groups, a role"));
        }
        let token = change.add_sign_in(Some(person), Timestamp::now() + LIFE)?;
        change.commit().await.map(|_| token)
    }

    async fn issuer_client(&self) -> Result<(&Issuer, &IssuerClient, OAuth)> {
        let issuer = self.door.issuer.as_ref();
        let both = issuer.and_then(|issuer| Some((issuer, issuer.settings.client.as_ref()?)));
        let (issuer, client) = both.ok_or_else(|| {
            Error::not_found("this host has no OIDC sign-in")
                .hint("see `tenon serve --oidc-client-id`")
        })?;
        let about = issuer.about().await?;
        let endpoint = |name: &str| about[name].as_str().unwrap_or_default().to_owned();
        let mut scopes = issuer.settings.scopes.clone();
        if !scopes.iter().any(|scope| scope == "openid") {
            scopes.insert(0, "openid".into());
        }
        let server = OAuth {
            token_url: endpoint("token_endpoint"),
            authorize_url: Some(endpoint("authorization_endpoint")),
            client_id: client.id.clone(),
            scopes,
        };
        Ok((issuer, client, server))
    }
}
