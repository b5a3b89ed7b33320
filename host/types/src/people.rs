//! The names of those who act on a host. A prefix keeps each kind apart from the others.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result, text};

const ADMINISTRATOR: &str = "administrator";
const HOST: &str = "host";
const OIDC: &str = "oidc:";
const GROUP: &str = "group:";
const LONGEST: usize = 255;

/// A person with a password, by a handle or an email address in lower case, or one whom the OIDC
/// issuer vouches for, as `oidc:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UserName(Arc<str>);

/// Whom a workspace gives a role: a person, or everyone in an OIDC group, as `group:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member {
    User(UserName),
    Group(String),
}

crate::as_text!(UserName);
crate::as_text!(Member);

/// Whom a record names as having done something.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Actor {
    /// A person's name, `token:ID`, `end-user:SUBJECT`, `device:ID`, `plugin:NAME`, `administrator`, or `host` itself.
    #[schema(value_type = String)]
    pub who: Arc<str>,
    /// The id of the token that they used.
    #[schema(value_type = Option<String>)]
    pub token: Option<Arc<str>>,
}

impl Actor {
    /// Whoever holds `admin.token`.
    pub fn administrator() -> Self {
        Self { who: ADMINISTRATOR.into(), token: None }
    }

    pub fn host() -> Self {
        Self { who: HOST.into(), token: None }
    }

    /// A service, at its events and timers.
    pub fn plugin(name: &str) -> Self {
        Self { who: format!("plugin:{name}").into(), token: None }
    }

    pub fn device(id: &str) -> Self {
        Self { who: format!("device:{id}").into(), token: None }
    }

    pub fn user(name: &UserName) -> Self {
        Self { who: name.0.clone(), token: None }
    }

    /// A token is its own actor, unless it acts for a person.
    pub fn token(id: &str, user: Option<&UserName>) -> Self {
        let who = user.map_or_else(|| format!("token:{id}").into(), |user| user.0.clone());
        Self { who, token: Some(id.into()) }
    }

    pub fn end_user(subject: &str) -> Result<Self> {
        Ok(Self { who: format!("end-user:{}", foreign("subject", subject)?).into(), token: None })
    }
}

/// A name that another system chose, which is taken as it is.
fn foreign<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    if (1..=LONGEST).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(name);
    }
    Err(Error::invalid(format!("a {what} is 1 to {LONGEST} bytes, with no control character")))
}

impl UserName {
    pub fn from_issuer(name: &str) -> Result<Self> {
        Ok(Self(format!("{OIDC}{}", foreign("name from the issuer", name)?).into()))
    }

    pub fn is_from_issuer(&self) -> bool {
        self.0.starts_with(OIDC)
    }
}

impl FromStr for UserName {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if let Some(name) = given.strip_prefix(OIDC) {
            return Self::from_issuer(name);
        }
        let name = given.trim().to_ascii_lowercase();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-+@'".contains(c);
        if [ADMINISTRATOR, HOST].contains(&name.as_str()) {
            return Err(Error::invalid(format!("the name `{name}` is reserved")));
        }
        if name.len() <= LONGEST
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(is_plain)
        {
            return Ok(Self(name.into()));
        }
        Err(Error::invalid(format!(
            "`{}` is not a valid user name: use an email address, or letters, digits and `._-`, in up to {LONGEST} bytes",
            text::excerpt(given)
        )))
    }
}

impl FromStr for Member {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        match given.strip_prefix(GROUP) {
            Some(group) => Ok(Self::Group(foreign("group's name", group)?.into())),
            None => given.parse().map(Self::User),
        }
    }
}

impl Deref for UserName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for UserName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(name) => name.fmt(f),
            Self::Group(name) => write!(f, "{GROUP}{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_matters_only_in_names_from_the_issuer() {
        let read = |text: &str| text.parse::<Member>().unwrap().to_string();
        assert_eq!(read(" Ada@Example.COM "), "ada@example.com");
        assert_eq!(read("oidc:Ada"), "oidc:Ada");
        assert_eq!(read("group:/Platform Team"), "group:/Platform Team");
    }

    #[test]
    fn no_user_can_pass_for_another_kind_of_actor() {
        for text in
            ["Administrator", "host", "token:ab", "end-user:7", "group:a", "oidc:", "", "-w"]
        {
            assert!(text.parse::<UserName>().is_err(), "{text}");
        }
    }
}
