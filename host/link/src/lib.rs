//! The protocol of docs/peer-protocol.md, for either end and any channel that keeps messages whole.
//!
//! A [`Carrier`] gives each message to [`Link::receive`], and writes what its [`Outbox`] gives. Nothing
//! here grows with what the other end does: calls are counted, bodies wait for credit, and an end that
//! takes no frames is dropped.

mod call;
mod carrier;
mod frame;
mod head;
mod link;
mod outbox;
#[cfg(feature = "webrtc")]
pub mod webrtc;
pub mod websocket;

pub use call::Call;
pub use carrier::Carrier;
pub use frame::{Frame, LARGEST_FRAME};
pub use head::Head;
pub use link::{End, Incoming, Link, MOST_CALLS, Room};
pub use outbox::Outbox;
