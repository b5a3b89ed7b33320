use std::error::Error as StdError;
use std::io;
use std::net::IpAddr;

use tenon_types::HostPattern;
use tenon_types::text::{excerpt, size};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("network access to {needs} is not granted")]
    NotGranted { needs: HostPattern },
    #[error("{name} resolves to {address}, which is not a public address and is not granted")]
    PrivateAddress { name: String, address: IpAddr, needs: HostPattern },
    #[error("{0}")]
    BadRequest(String),
    #[error("cannot look up {name}: {cause}")]
    Dns { name: String, cause: String },
    #[error("cannot connect: {0}")]
    Connect(String),
    #[error("connecting took longer than the request allows")]
    ConnectTimeout,
    #[error("the server's certificate was refused: {0}")]
    Certificate(String),
    #[error("TLS failed: {0}")]
    Tls(String),
    #[error("the server took too long to answer")]
    Timeout,
    #[error("the body is larger than {}", size(*limit))]
    TooLarge { limit: u64 },
    #[error("the response is in `{}`, in which a secret could not be seen", excerpt(.0))]
    Unscannable(String),
    #[error("the exchange broke off: {0}")]
    Protocol(String),
}

impl Error {
    /// The pattern that a grant would need for this request to pass.
    pub fn needs(&self) -> Option<&HostPattern> {
        match self {
            Self::NotGranted { needs } | Self::PrivateAddress { needs, .. } => Some(needs),
            _ => None,
        }
    }

    /// One word for it, which quotes nothing.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::NotGranted { .. } | Self::PrivateAddress { .. } => "not_granted",
            Self::BadRequest(_) => "bad_request",
            Self::Dns { .. } => "dns",
            Self::Connect(_) => "connect",
            Self::Certificate(_) | Self::Tls(_) => "tls",
            Self::ConnectTimeout | Self::Timeout => "timeout",
            Self::TooLarge { .. } => "too_large",
            Self::Unscannable(_) | Self::Protocol(_) => "protocol",
        }
    }

    /// Finds the real cause beneath the layers that the HTTP client wraps around it.
    pub(crate) fn from_chain(error: &(dyn StdError + 'static), connecting: bool) -> Self {
        let mut cause = error;
        loop {
            if let Some(ours) = cause.downcast_ref::<Self>() {
                return ours.clone();
            }
            match cause.downcast_ref::<rustls::Error>() {
                Some(rustls::Error::InvalidCertificate(fault)) => {
                    return Self::Certificate(fault.to_string());
                }
                Some(fault) => return Self::Tls(fault.to_string()),
                None => {}
            }
            // The `source` of an I/O error skips the error that it wraps.
            let wrapped = cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
            match wrapped.map(|inner| inner as &(dyn StdError + 'static)).or_else(|| cause.source())
            {
                Some(next) => cause = next,
                None if connecting => return Self::Connect(cause.to_string()),
                None => return Self::Protocol(cause.to_string()),
            }
        }
    }
}
