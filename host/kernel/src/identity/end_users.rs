//! Tokens that an application's back end mints for its own users. The host stores nothing of them,
//! so minting costs no write. They end with the token that minted them, and with the master key.

use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use tenon_types::view::{ExpiringToken, NewEndUserToken};
use tenon_types::{Actor, Digest, Error, Result, Timestamp, WorkspaceId};

use super::principal::{Proof, Reach, Source};
use super::tokens;
use crate::patterns::globs;
use crate::snapshot::Snapshot;
use crate::{Action, Kernel, Principal};

pub(super) const PREFIX: &str = "tenon_eu_";
const USUAL_LIFE: u64 = 15 * 60;
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    workspace: WorkspaceId,
    tools: Vec<String>,
    minter: Digest,
    until: Timestamp,
}

impl Kernel {
    pub fn mint_end_user_token(
        &self,
        principal: &Principal,
        workspace: &str,
        request: NewEndUserToken,
    ) -> Result<ExpiringToken> {
        let NewEndUserToken { subject, tools, expires_in } = request;
        let snapshot = self.snapshot.load();
        let workspace = snapshot.authorise(principal, workspace, Action::Manage)?;
        if snapshot.principal(principal.key()).is_none() {
            return Err(Error::forbidden(
                "only a token of this host's own may mint end-user tokens",
            )
            .hint("make one with `tenon token create --role admin`"));
        }
        Actor::end_user(&subject)?;
        globs(&tools)?;
        let until = tokens::end_of(expires_in.unwrap_or(USUAL_LIFE), LONGEST_LIFE)?;
        let claims = Claims {
            sub: subject,
            workspace: workspace.record.id.clone(),
            tools,
            minter: principal.key(),
            until: principal.expires_at().map_or(until, |end| end.min(until)),
        };
        let key = EncodingKey::from_secret(snapshot.keys.for_end_users());
        let signed = jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &key)
            .map_err(|cause| Error::internal("sign the token", cause))?;
        Ok(ExpiringToken { token: format!("{PREFIX}{signed}"), expires_at: claims.until })
    }
}

impl Snapshot {
    pub(super) fn end_user(&self, signed: &str) -> Result<Principal> {
        let mut rules = Validation::new(Algorithm::HS256);
        // A principal's end is checked at each use.
        rules.required_spec_claims.clear();
        let key = DecodingKey::from_secret(self.keys.for_end_users());
        let decoded = jsonwebtoken::decode(signed, &key, &rules).map_err(|_| tokens::revoked())?;
        let Claims { sub, workspace, tools, minter, until } = decoded.claims;
        let proof = Proof {
            actor: Actor { token: Some(minter.short().into()), ..Actor::end_user(&sub)? },
            key: Digest::of(format!("{minter} {workspace} {sub:?} {tools:?}")),
            tools: Some(Reach::of(&tools)?),
            expires_at: Some(until),
            source: Source::EndUser { minter, workspace, master_key: self.keys.id().into(), tools },
        };
        Ok(proof.into())
    }
}
