//! Requests that are signed with HMAC, so that the key never travels. docs/identity.md has the format.

use std::collections::{BTreeSet, HashMap, HashSet};

use aws_lc_rs::hmac;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tenon_store::Document;
use tenon_types::{Code, Digest, Error, Result, Timestamp, WorkspaceId};

use super::signature_header::{SCHEME, Signature};
use super::tokens;
use crate::{Kernel, Principal, random};

pub(super) const KEY_PREFIX: &str = "tenon_sk_";
/// In seconds.
const OLDEST: u64 = 5 * 60;
/// Nonces end with the process, so a request from the future could be replayed after a restart.
const NEWEST: u64 = 30;
/// In one workspace.
const MOST_NONCES: usize = 300_000;

/// A signature that is right, for a body that has yet to be seen.
pub struct Signed {
    signature: Signature,
    principal: Principal,
    workspace: Option<WorkspaceId>,
}

pub(super) struct Nonces {
    /// What was signed before this may have been seen by an earlier process.
    since: u64,
    seen: Mutex<HashMap<Option<WorkspaceId>, Seen>>,
}

/// Keeps a request from being replayed on another node. Its key is the time, and then the nonce.
#[derive(Serialize, Deserialize)]
struct Spent {}

impl Document for Spent {
    const KIND: &'static str = "nonce";
}

#[derive(Default)]
struct Seen {
    all: HashSet<Digest>,
    by_time: BTreeSet<(u64, Digest)>,
}

/// It must fit HMAC's block of 64 bytes. A longer key is replaced by its hash, which is its public id.
pub(super) fn generate_key() -> Result<String> {
    Ok(format!("{KEY_PREFIX}{}", hex::encode(random::<24>()?)))
}

fn seconds_now() -> u64 {
    Timestamp::now().millis() / 1000
}

impl Kernel {
    /// The first half, which comes before any of the body is read. `target` is the path and query.
    pub fn check_signature(
        &self,
        signature: Signature,
        method: &str,
        target: &str,
    ) -> Result<Signed> {
        let snapshot = self.snapshot.load();
        let token = snapshot.tokens.get(&signature.key).ok_or_else(tokens::revoked)?;
        let key = token.signing_key.as_ref().ok_or_else(tokens::revoked)?;
        let key = hmac::Key::new(hmac::HMAC_SHA256, key.reveal().as_bytes());
        let Signature { time, nonce, body, .. } = &signature;
        let signed = format!("{SCHEME}\n{method}\n{target}\n{}\n{time}\n{nonce}", body.hex());
        hmac::verify(&key, signed.as_bytes(), &signature.signature).map_err(|_| {
            Error::unauthorized("the signature does not match the request")
                .hint(format!("the text to sign is {signed:?}"))
        })?;
        token.principal.check_expiry()?;
        snapshot.standing(&token.principal, None)?;
        self.door.nonces.check_time(*time)?;
        Ok(Signed {
            signature,
            principal: token.principal.clone(),
            workspace: token.record.workspace.clone(),
        })
    }

    /// The nonce is used up last, so that a forgery cannot spend the nonce of a true request.
    pub async fn accept_signed(&self, signed: Signed, body: &[u8]) -> Result<Principal> {
        if Digest::of(body) != signed.signature.body {
            return Err(Error::unauthorized("the body is not the one that was signed"));
        }
        let nonce = self.door.nonces.spend(signed.workspace, &signed.signature)?;
        if self.node.is_some() {
            let documents = self.host_documents();
            let spent = documents
                .put(&format!("{:012}/{}", signed.signature.time, nonce.hex()), &Spent {})?;
            if !documents.apply_fenced(spent, 0, 0, Vec::new()).await? {
                return Err(used_nonce());
            }
        }
        Ok(signed.principal)
    }

    pub(crate) async fn drop_old_nonces(&self) -> Result<()> {
        let end = format!("{:012}", seconds_now().saturating_sub(2 * OLDEST));
        self.host_documents().clear::<Spent>(String::new()..end).await
    }
}

impl Nonces {
    pub(super) fn new() -> Self {
        Self { since: seconds_now(), seen: Mutex::default() }
    }

    fn check_time(&self, time: u64) -> Result<()> {
        let now = seconds_now();
        if (self.since.max(now.saturating_sub(OLDEST))..=now + NEWEST).contains(&time) {
            return Ok(());
        }
        Err(Error::unauthorized(format!(
            "the signature's time is too far from the host's, {now}, or before the host started"
        ))
        .hint("check the client's clock, and sign the request again"))
    }

    fn spend(&self, workspace: Option<WorkspaceId>, signature: &Signature) -> Result<Digest> {
        let (mut all, oldest) = (self.seen.lock(), seconds_now().saturating_sub(OLDEST));
        all.retain(|_, seen| seen.by_time.last().is_some_and(|(newest, _)| *newest >= oldest));
        let seen = all.entry(workspace).or_default();
        // Again, since a slow body could otherwise outlast the memory of its nonce.
        self.check_time(signature.time)?;
        while let Some(&(time, nonce)) = seen.by_time.first().filter(|(time, _)| *time < oldest) {
            seen.by_time.remove(&(time, nonce));
            seen.all.remove(&nonce);
        }
        if seen.all.len() >= MOST_NONCES {
            let message =
                format!("a workspace takes {MOST_NONCES} signed requests in five minutes");
            return Err(Error::new(Code::TooManyCalls, message));
        }
        let nonce = Digest::of(format!("{}{}", signature.key, signature.nonce));
        if !seen.all.insert(nonce) {
            return Err(used_nonce());
        }
        seen.by_time.insert((signature.time, nonce));
        Ok(nonce)
    }
}

fn used_nonce() -> Error {
    Error::unauthorized("this nonce has been used").hint("sign each request with a new one")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_fits_the_block_of_hmac() {
        assert!(generate_key().unwrap().len() <= 64);
    }
}
