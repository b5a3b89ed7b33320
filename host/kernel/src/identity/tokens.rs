//! Tokens that the host stores, as hashes.

use std::sync::Arc;
use std::time::Duration;

use tenon_store::{Person, TokenRecord};
use tenon_types::text::excerpt;
use tenon_types::view::{IssuedToken, NewToken, TokenSummary};
use tenon_types::{Actor, Concealed, Digest, Error, Result, Role, Timestamp, UserName};

use super::principal::{Proof, Reach, Source};
use super::signatures;
use crate::change::Change;
use crate::secrets::{Keys, Purpose};
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal, now, random};

const LONGEST_NAME: usize = 200;
const MOST_PER_WORKSPACE: usize = 10_000;
/// So that no member can take all of a workspace's.
const MOST_PER_PERSON: usize = 100;
const LONGEST_LIFE: Duration = Duration::from_secs(10 * 366 * 24 * 60 * 60);

pub(crate) struct Token {
    pub(crate) record: TokenRecord,
    pub(crate) principal: Principal,
    pub(crate) signing_key: Option<Concealed>,
}

/// The prefix lets secret scanners and people tell what it is.
pub(crate) fn generate() -> Result<String> {
    Ok(format!("tenon_{}", hex::encode(random::<32>()?)))
}

pub(super) fn revoked() -> Error {
    Error::unauthorized("the token is unknown to this host, or has been revoked")
        .hint("an administrator can make one with `tenon token create --role member`")
}

pub(super) fn unknown(token: &str) -> Error {
    match token.starts_with(signatures::KEY_PREFIX) {
        true => Error::unauthorized("this is a signing key, which must never be sent itself")
            .hint("revoke it, and sign requests with its successor"),
        false => revoked(),
    }
}

/// The end of a life of `seconds` that begins now.
pub(crate) fn end_of(seconds: u64, longest: Duration) -> Result<Timestamp> {
    if !(1..=longest.as_secs()).contains(&seconds) {
        let longest = match longest.as_secs() / (60 * 60) {
            hours @ ..=48 => format!("{hours} hours"),
            hours => format!("{} years", hours / (365 * 24)),
        };
        return Err(Error::invalid(format!("this token may last from 1 second to {longest}")));
    }
    Ok(Timestamp::now() + Duration::from_secs(seconds))
}

impl Token {
    pub(crate) fn new(record: TokenRecord, keys: &Keys) -> Result<Self> {
        let owner = record.owner.as_ref().map(|owner| &owner.name);
        let proof = Proof {
            source: Source::StoredToken,
            actor: match (&record.workspace, owner) {
                (None, Some(signed_in)) => Actor::user(signed_in),
                (None, None) => Actor::administrator(),
                _ => Actor::token(&record.hash.short(), owner),
            },
            key: record.hash,
            tools: (!record.tools.is_empty()).then(|| Reach::of(&record.tools)).transpose()?,
            expires_at: record.expires_at,
        };
        let open = |sealed| keys.open(sealed, Purpose::SigningKey(record.hash));
        let signing_key = record.signing_key.as_ref().map(open).transpose()?;
        Ok(Self { record, principal: proof.into(), signing_key })
    }

    pub(crate) fn is_owned_by(&self, user: &UserName) -> bool {
        self.record.owner.as_ref().is_some_and(|owner| owner.name == *user)
    }

    pub(super) fn is_sign_in(&self) -> bool {
        self.record.workspace.is_none()
    }

    fn is_for(&self, workspace: &Workspace) -> bool {
        self.record.workspace.as_ref() == Some(&workspace.record.id)
    }

    fn summary(&self) -> TokenSummary {
        let TokenRecord { hash, role, name, created_at, expires_at, tools, owner, .. } =
            self.record.clone();
        let (signing, user) = (self.signing_key.is_some(), owner.map(|owner| owner.name));
        TokenSummary { id: hash.short(), role, name, created_at, expires_at, tools, signing, user }
    }

    fn in_words(&self) -> String {
        let TokenSummary { role, name, expires_at, tools, signing, user, .. } = self.summary();
        let parts = [
            Some(role.to_string()),
            name.map(|name| format!("named {name:?}")),
            user.map(|user| format!("for {user}")),
            (!tools.is_empty()).then(|| format!("only {}", tools.join(" "))),
            expires_at.map(|end| format!("until {}", end.to_the_second())),
            signing.then(|| "signs requests".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Snapshot {
    /// The holder of the stored token, or of `admin.token`, that has this hash.
    pub(super) fn principal(&self, hash: Digest) -> Option<&Principal> {
        let stored = self.tokens.get(&hash).map(|token| &token.principal);
        stored.or((self.administrator.key() == hash).then_some(&self.administrator))
    }

    pub(super) fn bearer(&self, hash: Digest) -> Option<Principal> {
        match self.tokens.get(&hash) {
            Some(token) => token.signing_key.is_none().then(|| token.principal.clone()),
            None => self.principal(hash).cloned(),
        }
    }

    /// Whom `principal` acts for.
    fn person<'a>(&'a self, principal: &'a Principal) -> Option<&'a Person> {
        match principal.source() {
            Source::Issuer { person, .. } => Some(person),
            Source::StoredToken => self.tokens.get(&principal.key())?.record.owner.as_ref(),
            Source::AdminToken
            | Source::EndUser { .. }
            | Source::Plugin(_)
            | Source::Device { .. } => None,
        }
    }

    /// Whether a person has signed in, as against having made a token or let an MCP client in.
    fn is_in_person(&self, principal: &Principal) -> bool {
        match principal.source() {
            Source::Issuer { only_in, .. } => only_in.is_none(),
            _ => self.tokens.get(&principal.key()).is_some_and(|token| token.is_sign_in()),
        }
    }

    /// An admin manages all of a workspace's tokens. A person who has signed in manages their own,
    /// which a token of theirs cannot: an MCP client may hold that.
    fn tokens_managed_by<'a>(
        &'a self,
        principal: &'a Principal,
        workspace: &str,
    ) -> Result<(&'a Arc<Workspace>, impl Iterator<Item = &'a Arc<Token>> + use<'a>)> {
        let managed = self.authorise(principal, workspace, Action::Manage);
        let (workspace, owner) = match (managed, self.person(principal)) {
            (Err(_), Some(person)) if self.is_in_person(principal) => {
                (self.authorise(principal, workspace, Action::KeepOwnTokens)?, Some(&person.name))
            }
            (managed, _) => (managed?, None),
        };
        let is_managed = move |token: &&Arc<Token>| {
            token.is_for(workspace) && owner.is_none_or(|owner| token.is_owned_by(owner))
        };
        Ok((workspace, self.tokens.values().filter(is_managed)))
    }

    fn owner_of_new(
        &self,
        principal: &Principal,
        named: Option<UserName>,
    ) -> Result<Option<Person>> {
        let maker = self.person(principal);
        match named.filter(|name| maker.is_none_or(|maker| maker.name != *name)) {
            Some(name) => {
                self.authorise_host(principal, Action::ManageUsers)?;
                Ok(Some(Person { name: self.user(&name)?.name.clone(), groups: Vec::new() }))
            }
            None => Ok(maker.cloned()),
        }
    }
}

impl Kernel {
    pub fn tokens(&self, principal: &Principal, workspace: &str) -> Result<Vec<TokenSummary>> {
        let snapshot = self.snapshot.load();
        let (_, managed) = snapshot.tokens_managed_by(principal, workspace)?;
        let mut tokens: Vec<TokenSummary> = managed.map(|token| token.summary()).collect();
        tokens.sort_by(|a, b| (&a.created_at, &a.id).cmp(&(&b.created_at, &b.id)));
        Ok(tokens)
    }

    pub async fn create_token(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        request: NewToken,
    ) -> Result<IssuedToken> {
        let NewToken { role, name, tools, expires_in, signing, user } = request;
        let mut change = self.begin_now(principal.actor()).await?;
        let (workspace, managed) = change.next.tokens_managed_by(principal, workspace)?;
        let (workspace, managed) = (workspace.clone(), managed.count());
        let owner = change.next.owner_of_new(principal, user)?;
        if let Some(person) = &owner
            && change.next.standing_of(person, Some(&workspace))?.role < Some(role)
        {
            return Err(Error::forbidden(format!(
                "`{}` is not a {role} here, and so may not have a token that is",
                person.name
            )));
        }
        let is_admin = change.next.standing(principal, Some(&workspace))?.role == Some(Role::Admin);
        if !is_admin {
            self.pace(principal.actor())?;
        }
        let all = change.next.tokens.values().filter(|token| token.is_for(&workspace)).count();
        if all >= MOST_PER_WORKSPACE || !is_admin && managed >= MOST_PER_PERSON {
            return Err(Error::conflict(format!(
                "a workspace may have {MOST_PER_WORKSPACE} tokens, and a member {MOST_PER_PERSON}"
            ))
            .hint("revoke some with `tenon token revoke ID`"));
        }
        if name.as_ref().is_some_and(|name| name.len() > LONGEST_NAME) {
            return Err(Error::invalid(format!(
                "a token's name may be at most {LONGEST_NAME} bytes"
            )));
        }
        if role == Role::Admin && !tools.is_empty() {
            return Err(Error::invalid("a token for some tools only is a viewer or a member"));
        }
        let wanted = expires_in.map(|seconds| end_of(seconds, LONGEST_LIFE)).transpose()?;
        // Otherwise a token could outlive its end in one that it makes.
        let inherited = principal.expires_at().filter(|_| !change.next.is_in_person(principal));
        let token = if signing { signatures::generate_key()? } else { generate()? };
        let hash = Digest::of(&token);
        let seal = || change.next.keys.seal(&token, Purpose::SigningKey(hash));
        let record = TokenRecord {
            hash,
            workspace: Some(workspace.record.id.clone()),
            role,
            name,
            created_at: now(),
            expires_at: wanted.into_iter().chain(inherited).min(),
            tools,
            owner,
            administrator: None,
            signing_key: signing.then(seal).transpose()?,
        };
        let added = change.put_token(record)?;
        change.note("token.create", hash.short()).within(&workspace).to(added.in_words());
        change.commit().await.map(|_| IssuedToken { token, summary: added.summary() })
    }

    pub async fn revoke_token(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let before = self.snapshot.load_full();
        let (workspace, mut managed) = before.tokens_managed_by(principal, workspace)?;
        let token = managed.find(|token| token.record.hash.short().eq_ignore_ascii_case(id));
        let token = token.ok_or_else(|| {
            Error::not_found(format!("you manage no token with the id `{}` here", excerpt(id)))
                .hint(format!("see `tenon token list{}`", workspace.record.name.flag()))
        })?;
        change.drop_tokens(|other| other.record.hash == token.record.hash);
        if token.record.owner.is_none() {
            change.drop_values_of(&token.principal.actor().who)?;
        }
        change
            .note("token.revoke", token.record.hash.short())
            .within(workspace)
            .from(token.in_words());
        change.commit().await.map(drop)
    }
}

impl Change {
    pub(crate) fn put_token(&mut self, record: TokenRecord) -> Result<Arc<Token>> {
        let token = Arc::new(Token::new(record, &self.next.keys)?);
        self.writes.push(token.record.save());
        Arc::make_mut(&mut self.next.tokens).insert(token.record.hash, token.clone());
        Ok(token)
    }

    pub(crate) fn drop_tokens(&mut self, is_meant: impl Fn(&Token) -> bool) {
        let dropped = Arc::make_mut(&mut self.next.tokens).extract_if(|_, token| is_meant(token));
        for (_, token) in dropped {
            self.writes.push(token.record.delete());
            self.narrowed.push(token.record.workspace.clone());
        }
    }
}
