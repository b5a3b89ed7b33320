use std::fmt;

use http::Uri;
pub use wasip2::http::types::ErrorCode;

/// An exchange that gave no response, or not all of it.
///
/// When a call fails after a denial, the host adds the command that would allow the request.
#[derive(Debug)]
pub struct Error {
    /// The host and port. The rest of a URL may hold a key, so it stays out of messages.
    pub server: String,
    pub code: ErrorCode,
}

impl Error {
    pub(super) fn new(uri: &Uri, code: ErrorCode) -> Self {
        let host = uri.host().unwrap_or_default();
        Self {
            server: uri.port().map_or_else(|| host.into(), |port| format!("{host}:{port}")),
            code,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ErrorCode::*;
        let server = &self.server;
        match &self.code {
            HttpRequestDenied => write!(f, "network access to {server} is not granted"),
            DestinationIpProhibited => {
                write!(f, "{server} has a private address, which is not granted")
            }
            DnsTimeout | DnsError(_) | DestinationNotFound => {
                write!(f, "cannot look up {server}; check its spelling")
            }
            ConnectionRefused | DestinationUnavailable | DestinationIpUnroutable => {
                write!(f, "cannot connect to {server}")
            }
            ConnectionTimeout
            | ConnectionReadTimeout
            | ConnectionWriteTimeout
            | HttpResponseTimeout => {
                write!(f, "the request to {server} timed out")
            }
            TlsCertificateError => write!(f, "the certificate of {server} is not trusted"),
            TlsProtocolError | TlsAlertReceived(_) => write!(f, "TLS with {server} failed"),
            ConnectionTerminated | HttpResponseIncomplete | HttpProtocolError => {
                write!(f, "the response of {server} broke off or is not valid HTTP")
            }
            HttpRequestBodySize(_) => {
                write!(f, "the request to {server} is larger than the host allows")
            }
            HttpResponseBodySize(_) => {
                write!(f, "the response of {server} is larger than the host allows")
            }
            InternalError(Some(cause)) => write!(f, "the request to {server} failed: {cause}"),
            other => write!(f, "the request to {server} failed: {other:?}"),
        }
    }
}

impl std::error::Error for Error {}
