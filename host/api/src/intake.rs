//! Bounds the memory of all the requests' bodies that are read whole.
//!
//! Each is small beside the machine, but every connection may send one, and it is read before its
//! call is admitted. A request is charged as its body arrives, and until its answer begins. So is a
//! line of MCP on stdio.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use parking_lot::Mutex;
use tenon_kernel::{Kernel, Principal};
use tenon_types::limits::KIB;
use tenon_types::text::size;
use tenon_types::{Code, Error, Result};

/// A request is not charged for this much, so that large ones cannot shut out the usual ones.
pub(crate) const FREE: u64 = 64 * KIB;
/// About what serde_json takes for each value, and for the smallest array or object.
const VALUE_BYTES: u64 = 96;
const CONTAINER_BYTES: u64 = 512;

/// Memory is the process's, and so is this. Most requests never touch it.
static HELD: Mutex<Held> = Mutex::new(Held { total: 0, by_sender: BTreeMap::new() });

tokio::task_local! {
    static CLAIM: RefCell<Claim>;
}

struct Held {
    total: u64,
    by_sender: BTreeMap<Sender, u64>,
}

/// All of a person's tokens are one sender, and so is everyone who has yet to be known.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sender(u64);

/// What one request has taken. Dropping it gives that back.
pub(crate) struct Claim {
    /// Of all calls.
    memory: u64,
    sender: Sender,
    used: u64,
}

/// Runs `answer`, and gives back what it has been charged when it ends or is dropped.
pub(crate) fn within<F: Future>(
    kernel: &Kernel,
    sender: Sender,
    answer: F,
) -> impl Future<Output = F::Output> + use<F> {
    CLAIM.scope(RefCell::new(Claim::new(kernel.memory_for_calls(), sender)), answer)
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

impl Sender {
    pub(crate) fn of(who: &Principal) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(&who.actor().who))
    }
}

impl Held {
    /// Past `capacity`, half as much again is kept for those who hold less than a sixteenth of it.
    fn has_reserve_for(&self, sender: Sender, more: u64, capacity: u64) -> bool {
        let modest = capacity / 16;
        let reserved = || self.by_sender.values().map(|held| modest.min(*held)).sum::<u64>();
        self.by_sender.get(&sender).unwrap_or(&0) + more <= modest
            && reserved() + more <= capacity / 2
    }
}

impl Claim {
    pub(crate) fn new(memory: u64, sender: Sender) -> Self {
        Self { memory, sender, used: 0 }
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
        if more > 0 {
            let mut held = HELD.lock();
            if held.total - own >= capacity && !held.has_reserve_for(self.sender, more, capacity) {
                return Err(no_room(capacity));
            }
            held.total += more;
            *held.by_sender.entry(self.sender).or_default() += more;
        }
        self.used = used;
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let charged @ 1.. = self.charged() {
            let mut held = HELD.lock();
            held.total -= charged;
            if let left @ 1.. = held.by_sender.remove(&self.sender).unwrap_or(charged) - charged {
                held.by_sender.insert(self.sender, left);
            }
        }
    }
}

fn no_room(capacity: u64) -> Error {
    let message = format!(
        "the bodies of other requests fill the {} that the host has for them",
        size(capacity)
    );
    Error::new(Code::Unavailable, message)
        .hint("try again shortly, or raise the limit with `tenon serve --max-memory SIZE`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn once_the_room_is_full_only_small_bodies_pass_and_those_of_modest_senders() {
        let claim = |sender| Claim::new(64 * FREE, Sender(sender));
        let (mut first, mut second) = (claim(0), claim(0));
        first.grow(100 * FREE).unwrap();
        first.grow(1).unwrap();
        second.grow(FREE).unwrap();
        assert!(second.grow(1).is_err());

        let mut others = Vec::from_iter((1..8).map(claim));
        for other in &mut others {
            other.grow(2 * FREE).unwrap();
            assert!(other.grow(1).is_err());
        }
        assert!(claim(8).grow(FREE + 1).is_err());

        drop((first, others));
        second.grow(100 * FREE).unwrap();
        drop(second);
        assert!(HELD.lock().by_sender.is_empty());
    }

    #[test]
    fn what_is_within_a_string_is_no_value() {
        let json = br#"{"a":"[,\"{,\\","b":[1,2]}"#;
        assert_eq!(size_of_values(json), 2 * CONTAINER_BYTES + 2 * VALUE_BYTES);
    }
}
