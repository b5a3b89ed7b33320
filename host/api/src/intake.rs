//! Bounds the memory of all the requests' bodies that are read whole.
//!
//! Each is small beside the machine, but every connection may send one, and it is read before its
//! call is admitted. A request is charged as its body arrives, and until its answer begins. So is a
//! line of MCP on stdio.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tenon_kernel::Kernel;
use tenon_types::limits::KIB;
use tenon_types::text::size;
use tenon_types::{Code, Error, Result};

/// A request is not charged for this much, so that large ones cannot shut out the usual ones.
pub(crate) const FREE: u64 = 64 * KIB;
/// About what serde_json takes for each value, and for the smallest array or object.
const VALUE_BYTES: u64 = 96;
const CONTAINER_BYTES: u64 = 512;

/// By all claims together. Memory is the process's, and so is this.
static HELD: AtomicU64 = AtomicU64::new(0);

tokio::task_local! {
    static CLAIM: RefCell<Claim>;
}

/// What one request has taken. Dropping it gives that back.
pub(crate) struct Claim {
    /// Of all calls.
    memory: u64,
    used: u64,
}

/// Runs `answer`, and gives back what it has been charged when it ends or is dropped.
pub(crate) fn within<F: Future>(
    kernel: &Kernel,
    answer: F,
) -> impl Future<Output = F::Output> + use<F> {
    CLAIM.scope(RefCell::new(Claim::new(kernel.memory_for_calls())), answer)
}

/// Charges the request that is being answered [`within`].
pub(crate) fn charge(bytes: u64) -> Result<()> {
    CLAIM.try_with(|claim| claim.borrow_mut().grow(bytes)).unwrap_or(Ok(()))
}

pub(crate) fn charge_for_parsing(json: &[u8]) -> Result<()> {
    CLAIM.try_with(|claim| claim.borrow_mut().grow_for_parsing(json)).unwrap_or(Ok(()))
}

fn size_of_values(json: &[u8]) -> u64 {
    let (mut bytes, mut is_in_string, mut is_escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b',' if !is_in_string => bytes += VALUE_BYTES,
            b'[' | b'{' if !is_in_string => bytes += CONTAINER_BYTES,
            _ => {}
        }
    }
    bytes
}

impl Claim {
    pub(crate) fn new(memory: u64) -> Self {
        Self { memory, used: 0 }
    }

    fn charged(&self) -> u64 {
        self.used.saturating_sub(FREE)
    }

    /// By the values that `json` is about to become, which may be sixty times its length.
    pub(crate) fn grow_for_parsing(&mut self, json: &[u8]) -> Result<()> {
        // This count is several times quicker, and clears most bodies.
        let marks = json.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() as u64;
        if marks * CONTAINER_BYTES <= FREE {
            return Ok(());
        }
        let bytes = size_of_values(json);
        if bytes > self.memory {
            let message = format!(
                "once parsed, this JSON would take more than the {} of memory for all calls",
                size(self.memory)
            );
            return Err(Error::new(Code::TooLarge, message).hint(
                "send fewer values, or raise the limit with `tenon serve --max-memory SIZE`",
            ));
        }
        self.grow(bytes)
    }

    pub(crate) fn grow_to(&mut self, bytes: u64) -> Result<()> {
        self.grow(bytes.saturating_sub(self.used))
    }

    /// Only what the others hold counts against it, so a body that is within its own limit can pass.
    fn grow(&mut self, bytes: u64) -> Result<()> {
        // A body is copied a few times on its way to a guest.
        let capacity = self.memory / 4;
        let (own, used) = (self.charged(), self.used + bytes);
        let more = used.saturating_sub(FREE) - own;
        let with_more = |held: u64| (held - own < capacity).then_some(held + more);
        if more > 0 && HELD.fetch_update(Relaxed, Relaxed, with_more).is_err() {
            let message = format!(
                "the bodies of other requests fill the {} that the host has for them",
                size(capacity)
            );
            return Err(Error::new(Code::Unavailable, message).hint(
                "try again shortly, or raise the limit with `tenon serve --max-memory SIZE`",
            ));
        }
        self.used = used;
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Most requests never touch what all threads share.
        if self.charged() > 0 {
            HELD.fetch_sub(self.charged(), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_body_is_refused_beside_another_and_a_small_one_is_not() {
        let (mut first, mut second) = (Claim::new(4 * FREE), Claim::new(4 * FREE));
        first.grow(10 * FREE).unwrap();
        first.grow(1).unwrap();
        second.grow(FREE).unwrap();
        assert!(second.grow(1).is_err());
        drop(first);
        second.grow(10 * FREE).unwrap();
    }

    #[test]
    fn what_is_within_a_string_is_no_value() {
        let json = br#"{"a":"[,\"{,\\","b":[1,2]}"#;
        assert_eq!(size_of_values(json), 2 * CONTAINER_BYTES + 2 * VALUE_BYTES);
    }
}
