//! The client's side of OAuth 2, for secrets and for signing in at the OIDC issuer.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use serde_json::Value;
use tenon_egress::{Reach, Scrubber, SecretValue};
use tenon_types::text::truncate;
use tenon_types::{Code, Concealed, Error, OAuth, Result};
use url::form_urlencoded;

pub(crate) struct OAuthClient<'a> {
    pub(crate) server: &'a OAuth,
    pub(crate) secret: Option<&'a Concealed>,
    pub(crate) reach: Reach,
}

/// One authorisation by a person, with PKCE.
pub(crate) struct Authorisation<'a> {
    pub(crate) callback: &'a str,
    pub(crate) verifier: &'a str,
}

impl<'a> Authorisation<'a> {
    pub(crate) fn challenge(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, self.verifier.as_bytes()))
    }

    /// Where the person goes. `more` has at least the `state`.
    pub(crate) fn link(&self, page: &str, server: &OAuth, more: &[(&str, &str)]) -> Result<String> {
        let (mut link, scope, challenge) = (OAuth::url(page)?, server.scope(), self.challenge());
        let fields = [
            ("response_type", "code"),
            ("client_id", &server.client_id),
            ("redirect_uri", self.callback),
            ("scope", &scope),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        let fields = fields.iter().chain(more).filter(|(_, value)| !value.is_empty());
        link.query_pairs_mut().extend_pairs(fields);
        Ok(link.into())
    }

    pub(crate) fn grant(&self, code: &'a str) -> [(&'a str, &'a str); 4] {
        [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", self.callback),
            ("code_verifier", self.verifier),
        ]
    }
}

impl OAuthClient<'_> {
    /// Gives the access token, and the whole answer that it came in.
    ///
    /// Servers differ in where they want the client's secret: first Basic, and then the body.
    pub(crate) async fn exchange(&self, grant: &[(&str, &str)]) -> Result<(Concealed, Value)> {
        let mut answer = self.post(grant, self.secret.is_some()).await?;
        if self.secret.is_some()
            && answer["access_token"].is_null()
            && answer["error"] != "invalid_grant"
        {
            let second = self.post(grant, false).await?;
            if second["error"] != "invalid_client" {
                answer = second;
            }
        }
        let access = answer["access_token"].as_str().ok_or_else(|| self.refusal(&answer, grant))?;
        Ok((access.to_owned().into(), answer))
    }

    async fn post(&self, grant: &[(&str, &str)], with_basic: bool) -> Result<Value> {
        let oauth = self.server;
        let (id, secret) = (oauth.client_id.as_str(), self.secret.map_or("", Concealed::reveal));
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
        let response =
            tenon_egress::ask(request, self.reach).await.map_err(|cause| match cause.needs() {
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
        let private = grant.iter().filter(|(key, _)| ["refresh_token", "code"].contains(key));
        let private =
            private.map(|(_, value)| value.to_string().into()).chain(self.secret.cloned());
        private.filter_map(|it| SecretValue::new(it).ok()).for_each(|value| scrubber.add(&value));
        scrubber.text(&mut words);
        Error::forbidden(format!("its OAuth server refused: {}", truncate(&words, 300)))
    }
}
