//! Devices and pages, on the peer protocol.

mod calls;
mod edge;
mod joining;
mod limits;
pub(crate) mod peer;
mod rights;
mod simulate;
mod tools;
mod transports;
mod voice;
mod voiceprint;
mod webrtc;
