//! JWTs from the operator's OIDC issuer, checked against the keys that it publishes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use bytes::Bytes;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header, Validation};
use serde_json::Value;
use tenon_egress::Reach;
use tenon_store::Person;
use tenon_types::text::{excerpt, quoted};
use tenon_types::{
    Actor, Allowance, Code, Digest, Error, Rate, Result, Timestamp, UserName, network,
};
use tokio::sync::Mutex;
use url::Url;

use super::IssuerClient;
use super::principal::{Proof, Source};
use crate::Principal;

const KEYS_ARE_FRESH: Duration = Duration::from_secs(10 * 60);
/// An issuer that is down does not lock everyone out at once.
const KEYS_ARE_USABLE: Duration = Duration::from_secs(24 * 60 * 60);
/// Anyone can send a token that names an unknown key.
const FETCHES: Rate = Rate::new(6, Duration::from_secs(60));
const CLOCK_SKEW: Duration = Duration::from_secs(30);
const LONGEST_TOKEN: usize = 32 * 1024;

#[derive(Clone)]
pub struct IssuerSettings {
    pub url: String,
    /// A token must be for one of these, or for `resource` or an MCP endpoint beneath it.
    pub audiences: Vec<String>,
    /// This host's public URL.
    pub resource: Option<String>,
    /// What the console asks the issuer for, and MCP clients are told to.
    pub scopes: Vec<String>,
    pub name_claim: String,
    pub groups_claim: String,
    pub admin_groups: Vec<String>,
    /// With it, people can sign in to the console at the issuer.
    pub client: Option<IssuerClient>,
}

pub(super) struct Issuer {
    pub(super) settings: IssuerSettings,
    keys: ArcSwapOption<KeySet>,
    fetching: Mutex<Allowance>,
}

struct KeySet {
    keys: Vec<(Option<String>, DecodingKey)>,
    /// The discovery document that led to them.
    about: Value,
    fetched: Instant,
}

impl KeySet {
    fn named_by(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let named = self.keys.iter().filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        named.map(|(_, key)| key)
    }
}

pub(super) fn refused(why: impl std::fmt::Display) -> Error {
    Error::unauthorized(format!("the token is refused: {why}"))
}

impl Issuer {
    pub(super) fn new(settings: IssuerSettings) -> Self {
        Self { settings, keys: ArcSwapOption::empty(), fetching: Mutex::default() }
    }

    fn url(&self) -> &str {
        &self.settings.url
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Principal> {
        self.read(&self.claims(token).await?)
    }

    pub(super) async fn about(&self) -> Result<Value> {
        Ok(self.keys_for(&Header::default()).await?.about.clone())
    }

    /// Those of a token that the issuer has signed and that is valid now, whoever it is for.
    pub(super) async fn claims(&self, token: &str) -> Result<Value> {
        let header =
            jsonwebtoken::decode_header(token).ok().filter(|_| token.len() <= LONGEST_TOKEN);
        let header = header.ok_or_else(|| refused("it is not a signed JWT of at most 32 KiB"))?;
        // The library refuses an algorithm of another family than the key's, and no key is symmetric.
        let mut rules = Validation::new(header.alg);
        (rules.validate_aud, rules.validate_nbf, rules.leeway) =
            (false, true, CLOCK_SKEW.as_secs());
        let mut why = "the issuer has no key with its id";
        for key in self.keys_for(&header).await?.named_by(&header) {
            why = match jsonwebtoken::decode::<Value>(token, key, &rules)
                .map_err(|it| it.into_kind())
            {
                Ok(verified) if self.is_named_by(&verified.claims["iss"]) => {
                    return Ok(verified.claims);
                }
                Ok(_) => return Err(refused(format_args!("its issuer is not {}", self.url()))),
                Err(ErrorKind::ExpiredSignature) => return Err(refused("it has expired")),
                Err(ErrorKind::ImmatureSignature) => return Err(refused("it is not valid yet")),
                Err(ErrorKind::MissingRequiredClaim(_)) => return Err(refused("it has no `exp`")),
                Err(_) => "its signature is not the issuer's",
            };
        }
        Err(refused(why))
    }

    pub(super) fn person(&self, claims: &Value) -> Result<Person> {
        let IssuerSettings { name_claim, groups_claim, .. } = &self.settings;
        let name = claim(claims, name_claim).as_str();
        let name = name.ok_or_else(|| refused(format_args!("it has no `{name_claim}`")))?;
        let verified = &claims["email_verified"];
        if name_claim == "email" && (*verified == false || *verified == "false") {
            return Err(refused("its email address is not verified"));
        }
        let name = UserName::from_issuer(name).map_err(refused)?;
        Ok(Person { name, groups: strings(claim(claims, groups_claim)) })
    }

    fn read(&self, claims: &Value) -> Result<Principal> {
        let only_in = self.confinement(&strings(&claims["aud"]))?;
        let person = self.person(claims)?;
        let end = Timestamp::from_millis((claims["exp"].as_f64().unwrap_or(0.0) * 1000.0) as u64);
        let proof = Proof {
            actor: Actor::user(&person.name),
            key: Digest::of(format!("{person:?} {only_in:?}")),
            tools: None,
            expires_at: Some(end + CLOCK_SKEW),
            source: Source::Issuer { person, only_in },
        };
        Ok(proof.into())
    }

    fn is_named_by(&self, issuer: &Value) -> bool {
        issuer.as_str().map(|url| url.trim_end_matches('/'))
            == Some(self.url().trim_end_matches('/'))
    }

    /// The workspace, where the token is only for its MCP endpoint.
    fn confinement(&self, audiences: &[String]) -> Result<Option<String>> {
        let IssuerSettings { audiences: ours, resource, .. } = &self.settings;
        let paths = || audiences.iter().filter_map(|url| url.strip_prefix(resource.as_deref()?));
        if audiences.iter().any(|it| ours.contains(it)) || paths().any(|it| matches!(it, "" | "/"))
        {
            return Ok(None);
        }
        let workspace =
            paths().find_map(|it| it.strip_prefix("/v1/workspaces/")?.strip_suffix("/mcp"));
        workspace.map(|name| Some(name.into())).ok_or_else(|| {
            refused(format_args!("it is for {}", excerpt(&quoted(audiences))))
                .hint(format!("this host takes tokens for {}", quoted(ours.iter().chain(resource))))
        })
    }

    async fn keys_for(&self, header: &Header) -> Result<Arc<KeySet>> {
        let known = |age| {
            let keys = self.keys.load_full().filter(|keys| keys.fetched.elapsed() < age);
            keys.filter(|keys| keys.named_by(header).next().is_some())
        };
        if let Some(keys) = known(KEYS_ARE_FRESH) {
            return Ok(keys);
        }
        let mut allowance = match (self.fetching.try_lock(), known(KEYS_ARE_USABLE)) {
            (Ok(turn), _) => turn,
            (Err(_), Some(stale)) => return Ok(stale),
            (Err(_), None) => self.fetching.lock().await,
        };
        if known(KEYS_ARE_FRESH).is_none() && allowance.take(FETCHES, 1, Instant::now()).is_ok() {
            match self.fetch_keys().await {
                Ok(keys) => self.keys.store(Some(Arc::new(keys))),
                Err(cause) => tracing::warn!("cannot get the keys of {}: {cause}", self.url()),
            }
        }
        self.keys.load_full().filter(|keys| keys.fetched.elapsed() < KEYS_ARE_USABLE).ok_or_else(
            || {
                Error::new(Code::Unavailable, format!("cannot get the keys of {}", self.url()))
                    .hint("the host's log says why")
            },
        )
    }

    async fn fetch_keys(&self) -> Result<KeySet, String> {
        let base = self.url().trim_end_matches('/');
        let about = get(&format!("{base}/.well-known/openid-configuration")).await?;
        if !self.is_named_by(&about["issuer"]) {
            return Err(format!("it calls itself {}", about["issuer"]));
        }
        let mut published = get(about["jwks_uri"].as_str().unwrap_or_default()).await?;
        // One by one, so that a key of a kind unknown here does not spoil the rest.
        let keys = published.get_mut("keys").and_then(Value::as_array_mut).into_iter().flatten();
        let keys =
            keys.filter_map(|key| serde_json::from_value::<Jwk>(key.take()).ok()).filter(|key| {
                key.common.public_key_use != Some(PublicKeyUse::Encryption)
                    && !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))
            });
        let usable =
            |key: Jwk| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?));
        Ok(KeySet { keys: keys.filter_map(usable).collect(), about, fetched: Instant::now() })
    }
}

async fn get(url: &str) -> Result<Value, String> {
    let failed = |cause: &dyn std::fmt::Display| format!("{url}: {cause}");
    let checked = Url::parse(url).ok().filter(network::is_confidential);
    let checked = checked.ok_or_else(|| failed(&"it is not an https URL"))?;
    let request =
        http::Request::get(checked.as_str()).body(Bytes::new()).map_err(|it| failed(&it))?;
    let response = tenon_egress::ask(request, Reach::Anywhere).await.map_err(|it| failed(&it))?;
    match response.status() {
        status if status.is_success() => {
            serde_json::from_slice(response.body()).map_err(|it| failed(&it))
        }
        status => Err(failed(&status)),
    }
}

/// By its whole name, or else by a path such as `realm_access.roles`.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |within, key| &within[key]))
}

/// A claim that is one string, or a list of them.
pub(super) fn strings(claim: &Value) -> Vec<String> {
    let items = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(Into::into).collect()
}
