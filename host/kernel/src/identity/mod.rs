//! Who is asking, and what they may do.

mod end_users;
mod errand;
mod issuer;
mod issuer_sign_in;
mod pace;
mod passwords;
mod principal;
mod rights;
mod sign_ins;
mod signature_header;
mod signatures;
mod tokens;
mod users;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenon_types::view::Identity;
use tenon_types::{Digest, Result};
use tokio::sync::Semaphore;

pub use self::errand::{Consent, Errand};
use self::issuer::Issuer;
pub use self::issuer::IssuerSettings;
pub use self::issuer_sign_in::IssuerClient;
use self::pace::Paces;
pub use self::principal::Principal;
pub use self::rights::Action;
pub(crate) use self::rights::Standing;
use self::sign_ins::Links;
pub use self::signature_header::Signature;
use self::signatures::Nonces;
pub use self::signatures::Signed;
pub(crate) use self::tokens::{Token, end_of as end_of_token, generate as generate_token};
use crate::Kernel;

/// Each takes 19 MiB and a core.
const PASSWORD_CHECKS_AT_ONCE: usize = 2;
const MOST_REMEMBERED: usize = 10_000;
/// Also how long a token outlasts the issuer's key that signed it.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

/// What authentication keeps outside the snapshot.
pub(crate) struct Door {
    issuer: Option<Issuer>,
    links: Links,
    nonces: Nonces,
    paces: Paces,
    hashing: Arc<Semaphore>,
    /// Tokens that carry their own claims, since checking one costs more than a call.
    verified: Mutex<HashMap<Digest, (Principal, Instant)>>,
}

impl Door {
    pub(crate) fn new(issuer: Option<IssuerSettings>) -> Self {
        Self {
            issuer: issuer.map(Issuer::new),
            links: Links::default(),
            nonces: Nonces::new(),
            paces: Paces::default(),
            hashing: Arc::new(Semaphore::new(PASSWORD_CHECKS_AT_ONCE)),
            verified: Mutex::default(),
        }
    }
}

impl Kernel {
    /// Takes any kind of bearer token.
    pub async fn authenticate(&self, token: &str) -> Result<Principal> {
        // This is a hash, so the time that a lookup takes tells nothing of a token.
        let hash = Digest::of(token);
        let known = self.snapshot.load().bearer(hash);
        let principal = match known {
            Some(principal) => principal,
            None => Box::pin(self.verify(token, hash)).await?,
        };
        principal.check_expiry()?;
        self.snapshot.load().standing(&principal, None)?;
        Ok(principal)
    }

    /// Whether it has the form of a token that [`authenticate`](Self::authenticate) could take.
    pub fn may_be_its_token(&self, token: &str) -> bool {
        token.starts_with("tenon_")
            || self.door.issuer.is_some() && token.contains('.')
            || self.snapshot.load().bearer(Digest::of(token)).is_some()
    }

    /// For work that the host starts on its operator's order, such as `--watch`.
    pub fn administrator(&self) -> Principal {
        self.snapshot.load().administrator.clone()
    }

    /// The OIDC issuer whose tokens this host takes.
    pub fn issuer(&self) -> Option<&IssuerSettings> {
        self.door.issuer.as_ref().map(|issuer| &issuer.settings)
    }

    pub fn identity(&self, principal: &Principal) -> Result<Identity> {
        let snapshot = self.snapshot.load();
        let roles = snapshot.roles_of(principal)?;
        Ok(Identity {
            actor: principal.actor().clone(),
            host_admin: snapshot.standing(principal, None)?.is_host_admin,
            roles: roles.map(|(workspace, role)| (workspace.record.name.clone(), role)).collect(),
        })
    }

    async fn verify(&self, token: &str, hash: Digest) -> Result<Principal> {
        if let Some((principal, since)) = self.door.verified.lock().get(&hash)
            && since.elapsed() < REMEMBERED_FOR
        {
            return Ok(principal.clone());
        }
        let principal = match (token.strip_prefix(end_users::PREFIX), &self.door.issuer) {
            (Some(claims), _) => self.snapshot.load().end_user(claims)?,
            (None, Some(issuer)) if token.contains('.') => issuer.verify(token).await?,
            (None, _) => return Err(tokens::unknown(token)),
        };
        let mut verified = self.door.verified.lock();
        if verified.len() >= MOST_REMEMBERED {
            verified.clear();
        }
        verified.insert(hash, (principal.clone(), Instant::now()));
        Ok(principal)
    }
}
