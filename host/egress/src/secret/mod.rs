//! Lets a guest use a key without holding it: the value goes into one place of a request on its way
//! out, and is taken out of whatever comes back.

mod inject;
mod response;
mod scrub;

pub(crate) use inject::{holds, inject, is_in_place};
pub(crate) use response::{ask_for_scannable, scrubbed};
pub use scrub::{Scrubber, SecretValue, Sieve};
