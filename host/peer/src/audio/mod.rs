//! Sound in one channel, as samples from -1 to 1.

mod codec;
mod detector;
mod jitter;
mod resampler;
pub mod wav;

use std::time::Duration;

pub use self::codec::{Decoder, Encoder};
pub(crate) use self::detector::{Detector, Verdict};
pub(crate) use self::jitter::JitterBuffer;
pub use self::resampler::Resampler;

/// Of each frame that the host sends.
pub const FRAME: Duration = Duration::from_millis(20);

pub fn samples_in(time: Duration, rate: u32) -> usize {
    (time.as_micros() * u128::from(rate) / 1_000_000) as usize
}

/// An odd byte at the end is left out.
pub(crate) fn from_pcm(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|pair| f32::from(i16::from_le_bytes(*pair)) / 32_768.0)
}

fn to_integer(sample: f32) -> i16 {
    (sample * 32_768.0) as i16
}
