use std::error::Error as _;
use std::fmt::Display;

use tenon_types::Code;
use url::Url;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The host's own answer. Within a stream, `status` is 200.
    #[error("{}", error.with_hint())]
    Host { status: u16, error: Box<tenon_types::Error> },
    /// Nothing was sent.
    #[error("cannot reach a host at {origin}: {cause}")]
    Unreachable { origin: String, cause: String },
    /// The request may have had its effect.
    #[error("the connection to {origin} broke off: {cause}")]
    Broken { origin: String, cause: String },
    /// Such as a proxy's page.
    #[error("{origin} did not answer as a Tenon host does ({detail})")]
    Unexpected { origin: String, status: u16, detail: String },
    /// No request could be made of what was given.
    #[error("{0}")]
    Invalid(String),
    /// The token is malformed, or its callback failed.
    #[error("{0}")]
    Token(String),
    #[error("`{0}` is a file")]
    IsAFile(String),
    #[error("`{0}` is a folder")]
    IsAFolder(String),
}

impl Error {
    /// What programs should go by, where the host has answered.
    pub fn code(&self) -> Option<Code> {
        if let Self::Host { error, .. } = self { Some(error.code) } else { None }
    }

    pub(crate) fn unexpected(url: &Url, status: u16, detail: impl Display) -> Self {
        let origin = url.origin().ascii_serialization();
        Self::Unexpected { origin, status, detail: detail.to_string() }
    }

    pub(crate) fn broken(url: &Url, cause: impl Display) -> Self {
        Self::Broken { origin: url.origin().ascii_serialization(), cause: cause.to_string() }
    }

    /// For a failure while a reply from `url` is being read.
    pub fn of_transport(url: &Url, error: &reqwest::Error) -> Self {
        let deepest = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = deepest.map_or_else(|| error.to_string(), ToString::to_string);
        match error {
            error if error.is_builder() => Self::Invalid(cause),
            error if error.is_connect() => {
                Self::Unreachable { origin: url.origin().ascii_serialization(), cause }
            }
            _ => Self::broken(url, cause),
        }
    }
}
