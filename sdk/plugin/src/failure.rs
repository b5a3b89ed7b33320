use std::fmt;

/// Marks a failure as the caller's mistake, under any context that is added later.
///
/// The host answers it with `invalid_arguments` in place of `tool_failed`. [`invalid!`] makes one.
///
/// [`invalid!`]: crate::invalid
#[derive(Debug)]
pub struct InvalidArguments(pub String);

impl fmt::Display for InvalidArguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidArguments {}

/// Like [`anyhow!`](crate::anyhow), for arguments that the schema allows and the tool does not.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::Error::new($crate::InvalidArguments(::std::format!($($message)+)))
    };
}

/// A failure with a code of its own, and so an HTTP status, under any context that is added later.
///
/// [`not_found!`](crate::not_found), [`conflict!`](crate::conflict) and [`forbidden!`](crate::forbidden) make one.
#[derive(Debug)]
pub struct Refusal {
    /// `not_found`, `conflict` or `forbidden`.
    pub code: &'static str,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// Like [`anyhow!`](crate::anyhow), for what does not exist. On HTTP it is 404.
#[macro_export]
macro_rules! not_found {
    ($($message:tt)+) => {
        $crate::Error::new($crate::Refusal { code: "not_found", message: ::std::format!($($message)+) })
    };
}

/// Like [`anyhow!`](crate::anyhow), for what the present state does not allow. On HTTP it is 409.
#[macro_export]
macro_rules! conflict {
    ($($message:tt)+) => {
        $crate::Error::new($crate::Refusal { code: "conflict", message: ::std::format!($($message)+) })
    };
}

/// Like [`anyhow!`](crate::anyhow), for what this caller may not do. On HTTP it is 403.
#[macro_export]
macro_rules! forbidden {
    ($($message:tt)+) => {
        $crate::Error::new($crate::Refusal { code: "forbidden", message: ::std::format!($($message)+) })
    };
}

/// Names the `T` of a `Result`, whichever alias spells it.
pub trait Fallible {
    type Success;
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
}
