//! Tokens that stand for a person everywhere, and the one-time links that lead to one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_store::{Person, TokenRecord};
use tenon_types::view::{ExpiringToken, Link};
use tenon_types::{Actor, Concealed, Digest, Error, Result, Role, Timestamp};

use super::principal::Source;
use super::tokens;
use crate::change::Change;
use crate::cluster::Question;
use crate::{Kernel, Principal, now, random};

pub(super) const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const LINK_LIFE: Duration = Duration::from_secs(60 * 60);
/// Past it, a person's oldest sign-in ends.
const MOST_SIGN_INS: usize = 50;

/// Who made each link, and when it ends, by the hash of its code. A restart ends them all.
#[derive(Default)]
pub(super) struct Links(Mutex<HashMap<Digest, (Principal, Timestamp)>>);

impl Kernel {
    /// The link is `link_base` with a code after it, and signs in as `principal`.
    pub fn sign_in_link(&self, principal: &Principal, link_base: &str) -> Result<Link> {
        let snapshot = self.snapshot.load();
        let is_sign_in = snapshot.tokens.get(&principal.key()).is_some_and(|it| it.is_sign_in());
        if !is_sign_in && !matches!(principal.source(), Source::AdminToken) {
            return Err(Error::invalid("an API token cannot sign in to the console")
                .hint("sign in there with a password, or use the host's `admin.token`"));
        }
        self.pace(principal.actor())?;
        let (code, expires_at) = (hex::encode(random::<24>()?), Timestamp::now() + LINK_LIFE);
        let mut links = self.door.links.0.lock();
        links.retain(|_, (_, end)| !end.has_passed());
        links.insert(Digest::of(&code), (principal.clone(), expires_at));
        Ok(Link { link: format!("{link_base}{code}"), expires_at })
    }

    pub async fn sign_in_by_link(self: &Arc<Self>, code: &Concealed) -> Result<ExpiringToken> {
        let mut token = self.sign_in_by_own_link(code).await?;
        if let Some(node) = self.node.as_ref().filter(|_| token.is_none()) {
            token = node.ask_around(&Question::SignIn(code.clone())).await?;
        }
        token.ok_or_else(spent)
    }

    /// `None` where this node knows of none.
    pub(crate) async fn sign_in_by_own_link(
        self: &Arc<Self>,
        code: &Concealed,
    ) -> Result<Option<ExpiringToken>> {
        let link = self.door.links.0.lock().remove(&Digest::of(code.reveal()));
        let Some((maker, _)) = link.filter(|(_, end)| !end.has_passed()) else { return Ok(None) };
        let mut change = self.begin_now(maker.actor()).await?;
        maker.check_expiry().and(change.next.standing(&maker, None)).map_err(|_| spent())?;
        let person = change.next.tokens.get(&maker.key()).and_then(|it| it.record.owner.clone());
        // Otherwise a sign-in could renew itself for ever.
        let end = maker.expires_at().unwrap_or(Timestamp::now() + WEEK);
        let token = change.add_sign_in(person, end)?;
        change.commit().await.map(|_| Some(token))
    }

    pub async fn sign_out(self: &Arc<Self>, principal: &Principal) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let token = change.next.tokens.get(&principal.key());
        if !token.is_some_and(|token| token.is_sign_in()) {
            return Err(Error::invalid("this token does not come from signing in")
                .hint("`tenon token revoke ID` ends an API token"));
        }
        change.drop_tokens(|token| token.record.hash == principal.key());
        change.note("user.sign-out", &principal.actor().who);
        change.commit().await.map(drop)
    }
}

fn spent() -> Error {
    Error::unauthorized("this link has been used, has expired, or was never valid")
        .hint("`tenon console` prints a new one")
}

impl Change {
    /// With no person, it is the administrator's.
    pub(super) fn add_sign_in(
        &mut self,
        person: Option<Person>,
        expires_at: Timestamp,
    ) -> Result<ExpiringToken> {
        let actor = person.as_ref().map_or_else(Actor::administrator, |it| Actor::user(&it.name));
        let earlier = self.next.tokens.values();
        let mut earlier: Vec<_> = earlier
            .filter(|token| token.is_sign_in() && token.principal.actor().who == actor.who)
            .map(|token| (token.record.expires_at, token.record.hash))
            .collect();
        earlier.sort_unstable();
        earlier.truncate((earlier.len() + 1).saturating_sub(MOST_SIGN_INS));
        self.drop_tokens(|token| earlier.iter().any(|(_, hash)| *hash == token.record.hash));

        let token = tokens::generate()?;
        self.note("user.sign-in", &actor.who);
        self.put_token(TokenRecord {
            hash: Digest::of(&token),
            workspace: None,
            // The most that it may have. Its person's own roles decide.
            role: Role::Admin,
            name: None,
            created_at: now(),
            expires_at: Some(expires_at),
            tools: Vec::new(),
            administrator: person.is_none().then(|| self.next.administrator.key()),
            owner: person,
            signing_key: None,
        })?;
        Ok(ExpiringToken { token, expires_at })
    }
}
