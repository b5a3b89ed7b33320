//! oci-client's errors in a user's words. The code says whether to try again.

use std::error::Error as StdError;

use oci_client::errors::{DigestError, OciDistributionError as Fault, OciErrorCode};
use oci_client::secrets::RegistryAuth;
use tenon_egress::Error as EgressError;
use tenon_types::text::truncate;
use tenon_types::{Code, Error};

pub(super) fn explain(fault: &Fault, registry: &str, auth: &RegistryAuth) -> Error {
    let (status, said) = match fault {
        Fault::UnauthorizedError { .. } => (401, ""),
        Fault::AuthenticationFailure(said) if is_of_rate(said) => (429, ""),
        Fault::AuthenticationFailure(_) => (401, ""),
        Fault::ServerError { code, message, .. } => (*code, message.as_str()),
        Fault::RegistryError { envelope, .. } => match envelope.errors.first() {
            Some(first) => (status_of(&first.code), first.message.as_str()),
            None => (400, ""),
        },
        Fault::DigestError(_) => return tampered(),
        Fault::IoError(cause) if cause.get_ref().is_some_and(|it| it.is::<DigestError>()) => {
            return tampered();
        }
        Fault::IoError(_) | Fault::RequestError(_) => return broken_off(fault, registry),
        _ => return Error::invalid(format!("{registry} does not answer as a registry: {fault}")),
    };
    match status {
        401 | 403 => {
            let message = match auth {
                RegistryAuth::Anonymous => format!("{registry} wants a login, or has no such name"),
                _ => format!("{registry} refuses your login, or it gives no right to this name"),
            };
            Error::unauthorized(message)
                .hint(format!("run `docker login {registry}` or `oras login {registry}`"))
        }
        404 => Error::not_found(format!("{registry} has no such name or version")),
        429 => Error::new(Code::TooManyCalls, format!("{registry} is limiting your requests"))
            .hint("try again later; many registries allow more after a login"),
        500.. => Error::new(Code::Unavailable, format!("{registry} keeps answering {status}")),
        _ => Error::invalid(format!("{registry} answers {status}: {}", truncate(said.trim(), 300))),
    }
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
        Unauthorized | Denied => 401,
        BlobUnknown | ManifestUnknown | NameUnknown | NotFound => 404,
        Toomanyrequests => 429,
        _ => 400,
    }
}

/// Of a token server's refusal, it keeps the body alone.
fn is_of_rate(said: &str) -> bool {
    said.to_ascii_lowercase().replace(' ', "").contains("toomanyrequests")
}

fn tampered() -> Error {
    Error::new(Code::InvalidComponent, "what the registry sent does not match its digest")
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
