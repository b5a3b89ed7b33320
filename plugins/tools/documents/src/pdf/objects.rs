//! Reading a PDF's objects, and the ways in which that fails.

use lopdf::{DecompressError, Document, Error, Object};
use tenon_plugin::{anyhow, invalid};

use crate::MIB;

/// Once inflated. Pictures are never inflated.
pub(super) const LARGEST_STREAM: usize = 16 * MIB;

pub(super) fn number(object: &Object) -> Option<f32> {
    object.as_float().ok()
}

/// Of an array, with references followed.
pub(super) fn elements<'a>(pdf: &'a Document, array: Option<&'a Object>) -> Vec<&'a Object> {
    let elements = array.and_then(|array| array.as_array().ok()).into_iter().flatten();
    elements.map(|element| pdf.dereference(element).map_or(element, |(_, target)| target)).collect()
}

pub(super) fn explain(cause: Error) -> tenon_plugin::Error {
    match cause {
        Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => {
            anyhow!("one of its streams inflates to over {} MiB", LARGEST_STREAM / MIB)
        }
        Error::InvalidPassword => invalid!("it is encrypted, and `password` does not open it"),
        Error::Decryption(_) | Error::UnsupportedSecurityHandler(_) => {
            anyhow!("it is encrypted in a way that is not supported ({cause})")
        }
        _ => anyhow!("the PDF is damaged or cut short ({cause})"),
    }
}
