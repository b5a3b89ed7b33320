use std::fmt;
use std::str::FromStr;

use crate::text::excerpt;
use crate::{Digest, Error, Result};

/// Who has signed a plugin: the SHA-256 of a public key in DER, or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signer {
    #[default]
    Nobody,
    Key(Digest),
}

crate::as_text!(Signer);

impl Signer {
    /// `signed by sha256:…`, or `not signed`.
    pub fn in_words(self) -> String {
        match self {
            Self::Nobody => "not signed".into(),
            Self::Key(fingerprint) => format!("signed by {fingerprint}"),
        }
    }

    /// For a table.
    pub fn short(self) -> String {
        match self {
            Self::Nobody => "-".into(),
            Self::Key(fingerprint) => fingerprint.short(),
        }
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nobody => f.write_str("none"),
            Self::Key(fingerprint) => fingerprint.fmt(f),
        }
    }
}

impl FromStr for Signer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "none" => Ok(Self::Nobody),
            fingerprint => fingerprint.parse().map(Self::Key).map_err(|_| {
                Error::invalid(format!("`{}` is not a key's fingerprint", excerpt(text)))
                    .hint("write sha256: and all 64 digits, as `tenon plugin inspect` does")
            }),
        }
    }
}
