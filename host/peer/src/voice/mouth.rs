//! Sends sound at the pace at which it is played, and knows how much of it has been.

use std::time::Duration;

use tenon_link::Link;
use tenon_types::Result;
use tenon_types::peer::Codec;
use tokio::time::{Instant, Sleep, sleep_until};

use crate::audio::{Encoder, FRAME, Resampler, from_pcm, samples_in};

/// Of what providers give as `pcm`.
pub(super) const SPEAKERS_RATE: u32 = 24_000;
/// How far a frame is ahead of its moment, which is what a peer has to buffer.
const LEAD: Duration = Duration::from_millis(60);

pub(super) struct Mouth {
    link: Link,
    rate: u32,
    resampler: Resampler,
    encoder: Encoder,
    sequence: u32,
    /// Half a sample, and less than a frame.
    odd_byte: Option<u8>,
    unsent: Vec<f32>,
    /// When the peer will have played all that has been sent.
    played_at: Instant,
    sent: Duration,
}

impl Mouth {
    pub(super) fn new(link: Link, codec: Codec, rate: u32) -> Result<Self> {
        Ok(Self {
            link,
            rate,
            resampler: Resampler::new(SPEAKERS_RATE, rate)?,
            encoder: Encoder::new(codec, rate)?,
            sequence: 0,
            odd_byte: None,
            unsent: Vec::new(),
            played_at: Instant::now(),
            sent: Duration::ZERO,
        })
    }

    /// The length of all that it has sent.
    pub(super) fn sent(&self) -> Duration {
        self.sent
    }

    /// And of all that the peer has played.
    pub(super) fn played(&self) -> Duration {
        self.sent.saturating_sub(self.played_at.saturating_duration_since(Instant::now()))
    }

    /// `pcm` is a speaker's, cut anywhere.
    pub(super) async fn play(&mut self, pcm: &[u8]) -> Result<()> {
        // A frame at a time, so that the first does not wait for the rest to be resampled.
        for piece in pcm.chunks(2 * samples_in(FRAME, SPEAKERS_RATE)) {
            let piece =
                Vec::from_iter(self.odd_byte.take().into_iter().chain(piece.iter().copied()));
            self.odd_byte = piece.last().copied().filter(|_| piece.len() % 2 == 1);
            self.unsent.extend(self.resampler.push(from_pcm(&piece))?);
            self.send_whole_frames().await?;
        }
        Ok(())
    }

    /// Fills the last frame with silence.
    pub(super) async fn finish(&mut self) -> Result<()> {
        self.odd_byte = None;
        self.unsent.extend(self.resampler.flush()?);
        self.unsent.resize(self.unsent.len().next_multiple_of(samples_in(FRAME, self.rate)), 0.0);
        self.send_whole_frames().await
    }

    pub(super) fn until_played(&self) -> Sleep {
        sleep_until(self.played_at)
    }

    /// Tells the peer to drop what it has buffered.
    pub(super) fn hush(&mut self) -> Result<()> {
        self.resampler.flush()?;
        self.unsent.clear();
        (self.odd_byte, self.played_at) = (None, Instant::now());
        self.link.tell("voice.hush", &serde_json::json!({ "sequence": self.sequence }))
    }

    async fn send_whole_frames(&mut self) -> Result<()> {
        let length = samples_in(FRAME, self.rate);
        while self.unsent.len() >= length {
            if let Some(due) = self.played_at.checked_sub(LEAD).filter(|due| *due > Instant::now())
            {
                sleep_until(due).await;
            }
            // One that the peer has no room for is lost, as on a network.
            self.link.play(self.sequence, self.encoder.encode(&self.unsent[..length])?)?;
            self.unsent.drain(..length);
            self.played_at = self.played_at.max(Instant::now()) + FRAME;
            (self.sequence, self.sent) = (self.sequence.wrapping_add(1), self.sent + FRAME);
        }
        Ok(())
    }
}
