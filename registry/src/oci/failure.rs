//! oci-client's errors in a user's words. The code says whether to try again.

use std::error::Error as StdError;

use oci_client::errors::{
    DigestError, OciDistributionError as Fault, OciEnvelope, OciError, OciErrorCode,
};
use oci_client::secrets::RegistryAuth;
use tenon_egress::Error as EgressError;
use tenon_types::text::{excerpt, truncate};
use tenon_types::{Code, Error};

pub(super) fn explain(fault: &Fault, registry: &str, auth: &RegistryAuth) -> Error {
    let (status, said) = match fault {
        Fault::UnauthorizedError { .. } => (401, String::new()),
        Fault::AuthenticationFailure(body) => (status_in(body), String::new()),
        Fault::ServerError { code, message, .. } => match first_error(message) {
            // The specification has the client begin again.
            Some(OciError { code: OciErrorCode::BlobUploadUnknown, .. }) => {
                return Error::new(
                    Code::Unavailable,
                    format!("{registry} keeps losing the upload"),
                );
            }
            Some(first) => (*code, first.message),
            None => (*code, message.clone()),
        },
        Fault::RegistryError { envelope, .. } => match envelope.errors.first() {
            Some(first) => (status_of(&first.code), first.message.clone()),
            None => (400, String::new()),
        },
        Fault::DigestError(DigestError::UnsupportedAlgorithm(name)) => {
            let name = excerpt(name);
            return Error::invalid(format!(
                "{registry} gives a digest of the unknown kind `{name}`"
            ));
        }
        Fault::DigestError(_) => return tampered("digest"),
        Fault::IoError(cause) if cause.get_ref().is_some_and(|it| it.is::<DigestError>()) => {
            return tampered("digest");
        }
        Fault::IoError(_) | Fault::RequestError(_) => return broken_off(fault, registry),
        _ => return Error::invalid(format!("{registry} does not answer as a registry: {fault}")),
    };
    let reason = match said.trim() {
        "" => String::new(),
        words => format!(": {}", truncate(words, 300)),
    };
    let log_in = format!("run `docker login {registry}` or `oras login {registry}`");
    match status {
        // A full quota, or a tag that may not move, is refused in this way too.
        403 if !reason.is_empty() => Error::unauthorized(format!("{registry} denies it{reason}"))
            .hint(format!("if that is for want of a login, {log_in}")),
        401 | 403 => {
            let message = match auth {
                RegistryAuth::Anonymous => format!("{registry} wants a login, or has no such name"),
                _ => format!("{registry} refuses your login, or it gives no right to this name"),
            };
            Error::unauthorized(message).hint(log_in)
        }
        404 => Error::not_found(format!("{registry} has no such name or version")),
        429 => Error::new(Code::TooManyCalls, format!("{registry} is limiting your requests"))
            .hint("try again later; many registries allow more after a login"),
        500.. => Error::new(Code::Unavailable, format!("{registry} keeps answering {status}")),
        400 => Error::invalid(format!("{registry} refuses the request{reason}")),
        _ => Error::invalid(format!("{registry} answers {status}{reason}")),
    }
}

pub(super) fn may_pass(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::TooManyCalls)
}

pub(super) fn asks_for_login(fault: &Fault) -> bool {
    matches!(fault, Fault::UnauthorizedError { .. } | Fault::ServerError { code: 401, .. })
}

pub(super) fn of_egress(cause: &EgressError, registry: &str) -> Error {
    let code = match cause {
        EgressError::Connect(_) | EgressError::Timeout | EgressError::Protocol(_) => {
            Code::Unavailable
        }
        _ => Code::InvalidArguments,
    };
    Error::new(code, format!("{registry} cannot be used: {cause}"))
}

/// oci-client keeps the status only where the body is not the registry's JSON.
fn status_of(code: &OciErrorCode) -> u16 {
    use OciErrorCode::*;
    match code {
        Unauthorized => 401,
        Denied => 403,
        BlobUnknown | ManifestUnknown | NameUnknown | NotFound => 404,
        Toomanyrequests => 429,
        _ => 400,
    }
}

/// Of a refused upload, it keeps the body unread.
fn first_error(body: &str) -> Option<OciError> {
    serde_json::from_str::<OciEnvelope>(body).ok()?.errors.into_iter().next()
}

/// Of a token server's refusal, it keeps the body alone.
fn status_in(body: &str) -> u16 {
    const PHRASES: [(&str, u16); 5] = [
        ("toomanyrequests", 429),
        ("internalservererror", 500),
        ("badgateway", 502),
        ("unavailable", 503),
        ("gatewaytimeout", 504),
    ];
    let letters = body.to_ascii_lowercase().replace([' ', '-', '_'], "");
    let found = PHRASES.into_iter().find(|(phrase, _)| letters.contains(*phrase));
    found.map_or(401, |(_, status)| status)
}

pub(super) fn tampered(measure: &str) -> Error {
    let message = format!("what the registry sent does not match its {measure}");
    Error::new(Code::InvalidComponent, message)
        .hint("it has been damaged or tampered with, and nothing of it was used")
}

fn broken_off(fault: &Fault, registry: &str) -> Error {
    let causes = std::iter::successors(Some(fault as &dyn StdError), |cause| (*cause).source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    match cause.as_str() {
        said if said.contains("certificate") => {
            Error::invalid(format!("TLS to {registry} failed: {cause}"))
                .hint("name a company's own authority with --extra-ca")
        }
        said if said.contains("corrupt message") => {
            Error::invalid(format!("{registry} does not speak TLS"))
                .hint("for plain HTTP, begin the reference with oci+http://")
        }
        _ => Error::new(
            Code::Unavailable,
            format!("the exchange with {registry} broke off: {cause}"),
        ),
    }
}
