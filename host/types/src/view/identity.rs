//! People and tokens.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Actor, Concealed, Role, Timestamp, UserName, WorkspaceName};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub role: Role,
    /// A note on who holds it.
    #[serde(default)]
    pub name: Option<String>,
    /// Glob patterns. With any, the token reaches these tools and nothing else.
    #[serde(default)]
    pub tools: Vec<String>,
    /// In seconds. Absent, it lasts until it is revoked.
    #[serde(default)]
    pub expires_in: Option<u64>,
    /// Makes a key that signs requests, and is never sent itself.
    #[serde(default)]
    pub signing: bool,
    /// Whom it acts for, if not its maker. Only a host administrator may name another.
    #[serde(default)]
    pub user: Option<UserName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenSummary {
    pub id: String,
    pub role: Role,
    pub name: Option<String>,
    pub created_at: String,
    pub expires_at: Option<Timestamp>,
    pub tools: Vec<String>,
    pub signing: bool,
    /// It never has more rights than this person has now.
    pub user: Option<UserName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    /// Shown this once.
    pub token: String,
    #[serde(flatten)]
    pub summary: TokenSummary,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEndUserToken {
    /// The application's own id for the person.
    pub subject: String,
    /// Glob patterns of the tools that it reaches.
    pub tools: Vec<String>,
    /// In seconds: 900 if absent, and a day at most.
    #[serde(default)]
    pub expires_in: Option<u64>,
}

/// A token that ends by itself.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExpiringToken {
    pub token: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    pub user: String,
    pub password: Concealed,
}

/// Who a request comes from, and what they are where.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Identity {
    #[serde(flatten)]
    pub actor: Actor,
    pub host_admin: bool,
    pub roles: BTreeMap<WorkspaceName, Role>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: UserName,
    #[serde(default)]
    pub roles: BTreeMap<WorkspaceName, Role>,
    #[serde(default)]
    pub host_admin: bool,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_admin: Option<bool>,
    /// Disabling also deletes the person's tokens and personal secrets, and stops their calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UserSummary {
    pub name: UserName,
    pub status: UserStatus,
    pub host_admin: bool,
    pub roles: BTreeMap<WorkspaceName, Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UserStatus {
    Active,
    /// Has a link that sets a password.
    Invited,
    /// Has neither a password nor a link that still works.
    NoPassword,
    Disabled,
}

/// A link for one person to open, once.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Link {
    pub link: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GroupSummary {
    /// As the OIDC issuer gives it.
    pub name: String,
    pub roles: BTreeMap<WorkspaceName, Role>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct People {
    pub users: Vec<UserSummary>,
    pub groups: Vec<GroupSummary>,
}

/// What a browser signs in with.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Credentials {
    Password(Login),
    /// What follows `#link=` in a one-time link.
    Link(Concealed),
    Oidc(IssuerAnswer),
}

/// A sign-in at the OIDC issuer that has been begun. The host keeps nothing of it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IssuerVisit {
    /// Where to send the browser.
    pub url: String,
    /// Go on only if the issuer sends this back.
    pub state: String,
    pub verifier: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IssuerAnswer {
    /// As the issuer sent it back.
    pub code: Concealed,
    /// That of the visit.
    pub verifier: Concealed,
}
