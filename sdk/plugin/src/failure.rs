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

/// Names the `T` of a `Result`, whichever alias spells it.
pub trait Fallible {
    type Success;
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
}
