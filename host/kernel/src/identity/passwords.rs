//! Invitations, passwords, and signing in with them.

use std::sync::Arc;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use tenon_store::{Person, UserRecord};
use tenon_types::text::shell_word;
use tenon_types::view::{ExpiringToken, Link, Login, NewUser, UserChange};
use tenon_types::{Actor, Concealed, Digest, Error, Member, Result, Timestamp, UserName};

use super::Token;
use super::sign_ins::WEEK;
use crate::change::Change;
use crate::snapshot::Snapshot;
use crate::{Action, Kernel, Principal, blocking, random};

const SHORTEST_PASSWORD: usize = 10;
const LONGEST_PASSWORD: usize = 1024;

impl Kernel {
    /// The link is `link_base` with a code after it.
    pub async fn invite(
        self: &Arc<Self>,
        principal: &Principal,
        request: NewUser,
        link_base: &str,
    ) -> Result<Link> {
        self.authorise_host(principal, Action::ManageUsers)?;
        let NewUser { name, roles, host_admin } = request;
        let mut change = self.begin_now(principal.actor()).await?;
        if change.next.users.get(&name).is_some_and(|user| user.password.is_some()) {
            let word = shell_word(&name);
            return Err(Error::conflict(format!("the user `{name}` already has a password")).hint(
                format!("see `tenon user role {word} ROLE` and `tenon user reset-password {word}`"),
            ));
        }
        let host_admin = host_admin.then_some(true);
        change.change_user(&name, &UserChange { host_admin, disabled: None })?;
        for (workspace, role) in roles {
            change.set_role(&workspace, Member::User(name.clone()), Some(role))?;
        }
        let link = change.new_link(&name, link_base)?;
        change.note("user.invite", name);
        change.commit().await.map(|_| link)
    }

    /// The old password and its sign-ins end now.
    pub async fn reset_password(
        self: &Arc<Self>,
        principal: &Principal,
        name: &UserName,
        link_base: &str,
    ) -> Result<Link> {
        self.authorise_host(principal, Action::ManageUsers)?;
        let mut change = self.begin_now(principal.actor()).await?;
        let link = change.new_link(name, link_base)?;
        change.drop_tokens(|token| is_sign_in_of(token, name));
        change.note("user.reset-password", name);
        change.commit().await.map(|_| link)
    }

    /// Whose invitation this is.
    pub fn invited(&self, code: &str) -> Result<UserName> {
        self.snapshot.load().invited(code).map(|user| user.name.clone())
    }

    pub async fn accept_invitation(
        self: &Arc<Self>,
        code: &str,
        password: Concealed,
    ) -> Result<UserName> {
        let name = self.invited(code)?;
        let text = password.reveal();
        if text.chars().count() < SHORTEST_PASSWORD || text.len() > LONGEST_PASSWORD {
            return Err(Error::invalid(format!(
                "a password has at least {SHORTEST_PASSWORD} characters, and at most {LONGEST_PASSWORD} bytes"
            )));
        }
        let hash = self.with_argon2(move || hash(&password)).await?;
        let mut change = self.begin_now(&Actor::user(&name)).await?;
        let user = change.next.invited(code)?.clone();
        change.put_user(UserRecord { password: Some(hash), invitation: None, ..user });
        change.note("user.set-password", &name);
        change.commit().await.map(|_| name)
    }

    pub async fn sign_in(
        self: &Arc<Self>,
        Login { user, password }: Login,
    ) -> Result<ExpiringToken> {
        let wrong = || Error::unauthorized("the user's name or the password is wrong");
        let name = user.parse::<UserName>().ok();
        let password_of = |snapshot: &Snapshot| {
            snapshot.users.get(name.as_ref()?).filter(|user| !user.disabled)?.password.clone()
        };
        let stored = password_of(&self.snapshot.load());
        let checked = stored.clone();
        if password.reveal().len() > LONGEST_PASSWORD
            || !self.with_argon2(move || matches(&password, checked.as_deref())).await?
        {
            return Err(wrong());
        }
        let name = name.clone().ok_or_else(wrong)?;
        self.pace(&Actor::user(&name))?;
        let mut change = self.begin_now(&Actor::user(&name)).await?;
        // It may have been reset while it was checked.
        if password_of(&change.next) != stored {
            return Err(wrong());
        }
        let token = change
            .add_sign_in(Some(Person { name, groups: Vec::new() }), Timestamp::now() + WEEK)?;
        change.commit().await.map(|_| token)
    }

    /// The work holds the place, so that a client which leaves does not free it early.
    async fn with_argon2<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.door.hashing.clone().acquire_owned().await;
        blocking(move || work().inspect(|_| drop(place))).await
    }
}

fn is_sign_in_of(token: &Token, name: &UserName) -> bool {
    token.is_sign_in() && token.is_owned_by(name)
}

/// Argon2id with 19 MiB and two passes, which is the crate's default and OWASP's advice.
fn hash(password: &Concealed) -> Result<String> {
    let failed = |cause| Error::internal("hash the password", cause);
    let salt = SaltString::encode_b64(&random::<16>()?).map_err(failed)?;
    let hash = Argon2::default().hash_password(password.reveal().as_bytes(), &salt);
    Ok(hash.map_err(failed)?.to_string())
}

/// Takes as long with no stored hash, so that the time does not tell who has an account.
fn matches(password: &Concealed, stored: Option<&str>) -> Result<bool> {
    let Some(stored) = stored else { return hash(password).map(|_| false) };
    let stored =
        PasswordHash::new(stored).map_err(|it| Error::internal("read a password's hash", it))?;
    Ok(Argon2::default().verify_password(password.reveal().as_bytes(), &stored).is_ok())
}

impl Snapshot {
    fn invited(&self, code: &str) -> Result<&UserRecord> {
        let wanted = Digest::of(code);
        let is_meant = |(hash, end): (Digest, Timestamp)| hash == wanted && !end.has_passed();
        let user = self.users.values().find(|user| user.invitation.is_some_and(is_meant));
        user.map(|user| &**user).ok_or_else(|| {
            Error::not_found("this link has been used, has expired, or was never valid")
                .hint("ask an administrator of this host for a new one")
        })
    }
}

impl Change {
    /// Replaces the user's password, and any earlier link.
    fn new_link(&mut self, name: &UserName, link_base: &str) -> Result<Link> {
        let (user, word) = (self.next.user(name)?, shell_word(name));
        if name.is_from_issuer() {
            return Err(Error::invalid(format!(
                "`{name}` signs in with the issuer, and has no password"
            ))
            .hint(format!("give them a role with `tenon user role {word} member`")));
        }
        if user.disabled {
            return Err(Error::conflict(format!("the user `{name}` is disabled"))
                .hint(format!("first run `tenon user enable {word}`")));
        }
        let (code, expires_at) = (hex::encode(random::<24>()?), Timestamp::now() + WEEK);
        let invitation = Some((Digest::of(&code), expires_at));
        self.put_user(UserRecord { password: None, invitation, ..user });
        Ok(Link { link: format!("{link_base}{code}"), expires_at })
    }
}
