//! Tokens that give one role in one workspace.

use std::sync::Arc;

use tenon_store::TokenRecord;
use tenon_types::text::excerpt;
use tenon_types::view::{IssuedToken, NewToken, TokenSummary};
use tenon_types::{Digest, Error, Result};

use crate::{Action, Kernel, Principal, now, random};

const LONGEST_NAME: usize = 200;
const MOST_PER_WORKSPACE: usize = 10_000;

/// The prefix lets secret scanners and people tell what it is.
pub(crate) fn generate() -> Result<String> {
    Ok(format!("tenon_{}", hex::encode(random::<32>()?)))
}

impl Kernel {
    pub fn tokens(&self, principal: Principal, workspace: &str) -> Result<Vec<TokenSummary>> {
        let snapshot = self.snapshot.load();
        let id = &snapshot.authorise(principal, workspace, Action::Manage)?.record.id;
        let own = snapshot.tokens.values().filter(|token| token.workspace == *id);
        let mut tokens: Vec<TokenSummary> = own.map(|token| summary(token)).collect();
        tokens.sort_by(|a, b| (&a.created_at, &a.id).cmp(&(&b.created_at, &b.id)));
        Ok(tokens)
    }

    pub async fn create_token(
        self: &Arc<Self>,
        principal: Principal,
        workspace: &str,
        request: NewToken,
    ) -> Result<IssuedToken> {
        let NewToken { role, name } = request;
        let mut change = self.begin_now().await;
        let workspace =
            change.next.authorise(principal, workspace, Action::Manage)?.record.id.clone();
        if name.as_ref().is_some_and(|name| name.len() > LONGEST_NAME) {
            return Err(Error::invalid(format!(
                "a token's name may be at most {LONGEST_NAME} bytes"
            )));
        }
        if change.next.tokens.values().filter(|token| token.workspace == workspace).count()
            >= MOST_PER_WORKSPACE
        {
            return Err(Error::conflict(format!(
                "a workspace may have at most {MOST_PER_WORKSPACE} tokens"
            ))
            .hint("revoke some with `tenon token revoke ID`"));
        }
        let token = generate()?;
        let record =
            TokenRecord { hash: Digest::of(&token), workspace, role, name, created_at: now() };
        let summary = summary(&record);
        change.writes.push(record.save());
        change.next.tokens.insert(record.hash, Arc::new(record));
        change.commit().await.map(|_| IssuedToken { token, summary })
    }

    pub async fn revoke_token(
        self: &Arc<Self>,
        principal: Principal,
        workspace: &str,
        id: &str,
    ) -> Result<()> {
        let mut change = self.begin_now().await;
        let workspace = change.next.authorise(principal, workspace, Action::Manage)?.clone();
        let is_meant = |token: &TokenRecord| {
            token.workspace == workspace.record.id && token.hash.short().eq_ignore_ascii_case(id)
        };
        let (_, token) =
            change.next.tokens.extract_if(|_, token| is_meant(token)).next().ok_or_else(|| {
                Error::not_found(format!(
                    "this workspace has no token with the id `{}`",
                    excerpt(id)
                ))
                .hint(format!("see `tenon token list{}`", workspace.record.name.flag()))
            })?;
        change.writes.push(token.delete());
        change.commit().await?;
        // Wakes the token's open streams, which then find that they have to end.
        workspace.live.changed.send_replace(());
        Ok(())
    }
}

fn summary(token: &TokenRecord) -> TokenSummary {
    TokenSummary {
        id: token.hash.short(),
        role: token.role,
        name: token.name.clone(),
        created_at: token.created_at.clone(),
    }
}
