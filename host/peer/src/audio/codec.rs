//! Between samples and the frames of Opus or of PCM.

use std::time::Duration;

use bytes::Bytes;
use opus_rs::{Application, OpusDecoder, OpusEncoder};
use tenon_types::peer::Codec;
use tenon_types::{Error, Result};

use super::{FRAME, from_pcm, samples_in, to_integer};

/// Those that Opus has.
const RATES: [u32; 5] = [8000, 12_000, 16_000, 24_000, 48_000];
const LONGEST_FRAME: Duration = Duration::from_millis(120);
/// Plenty for speech, and a frame always fits the smallest that a peer may ask for.
const BITS_PER_SECOND: i32 = 24_000;
const LARGEST_PACKET: usize = 400;
/// From 0 to 10. Higher ones take twice the time, for a gain that few would hear.
const COMPLEXITY: i32 = 3;

pub struct Encoder(Option<OpusEncoder>);

pub struct Decoder {
    opus: Option<OpusDecoder>,
    rate: u32,
    last_length: usize,
}

fn check(rate: u32) -> Result<i32> {
    match RATES.contains(&rate) {
        true => Ok(rate as i32),
        false => Err(Error::invalid(format!("the rate is one of {RATES:?}"))),
    }
}

fn failed(cause: &str) -> Error {
    Error::internal("use Opus", cause)
}

impl Encoder {
    pub fn new(codec: Codec, rate: u32) -> Result<Self> {
        let rate = check(rate)?;
        let opus = (codec == Codec::Opus).then(|| OpusEncoder::new(rate, 1, Application::Voip));
        let mut opus = opus.transpose().map_err(failed)?;
        if let Some(opus) = &mut opus {
            (opus.bitrate_bps, opus.complexity) = (BITS_PER_SECOND, COMPLEXITY);
        }
        Ok(Self(opus))
    }

    /// It takes the samples of one [`FRAME`].
    pub fn encode(&mut self, samples: &[f32]) -> Result<Bytes> {
        let Some(opus) = &mut self.0 else {
            return Ok(samples.iter().flat_map(|it| to_integer(*it).to_le_bytes()).collect());
        };
        let mut packet = [0; LARGEST_PACKET];
        let length = opus.encode(samples, samples.len(), &mut packet).map_err(failed)?;
        Ok(Bytes::copy_from_slice(&packet[..length]))
    }
}

impl Decoder {
    pub fn new(codec: Codec, rate: u32) -> Result<Self> {
        let checked = check(rate)?;
        let opus = (codec == Codec::Opus).then(|| OpusDecoder::new(checked, 1));
        Ok(Self {
            opus: opus.transpose().map_err(failed)?,
            rate,
            last_length: samples_in(FRAME, rate),
        })
    }

    /// For a frame that is lost, damaged or too long, it gives a guess at what was there.
    pub fn decode(&mut self, frame: Option<&[u8]>) -> Vec<f32> {
        let longest = samples_in(LONGEST_FRAME, self.rate);
        let decoded = frame.and_then(|frame| match &mut self.opus {
            Some(opus) => decode_opus(opus, frame, longest),
            None => (frame.len() <= 2 * longest).then(|| from_pcm(frame).collect()),
        });
        match decoded.filter(|samples| !samples.is_empty()) {
            Some(samples) => {
                self.last_length = samples.len();
                samples
            }
            None => {
                let guess =
                    self.opus.as_mut().and_then(|it| decode_opus(it, &[], self.last_length));
                guess.unwrap_or_else(|| vec![0.0; self.last_length])
            }
        }
    }
}

fn decode_opus(opus: &mut OpusDecoder, packet: &[u8], most: usize) -> Option<Vec<f32>> {
    let mut samples = vec![0.0; most];
    let length = opus.decode(packet, most, &mut samples).ok()?;
    samples.truncate(length);
    Some(samples).filter(|samples| samples.iter().all(|it| it.is_finite()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_keeps_its_pitch_and_its_loudness_at_every_rate() {
        for (codec, rate) in
            RATES.into_iter().flat_map(|rate| [(Codec::Opus, rate), (Codec::Pcm, rate)])
        {
            let tone = (0..rate / 2)
                .map(|n| 0.3 * (n as f32 * 400.0 * std::f32::consts::TAU / rate as f32).sin());
            let (mut encoder, mut decoder) =
                (Encoder::new(codec, rate).unwrap(), Decoder::new(codec, rate).unwrap());
            let mut passed = Vec::new();
            for frame in Vec::from_iter(tone).chunks(samples_in(FRAME, rate)) {
                passed.extend(decoder.decode(Some(&encoder.encode(frame).unwrap())));
            }
            let settled = &passed[passed.len() / 2..];
            let rises = settled.windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
            let peak = settled.iter().copied().fold(0.0, f32::max);
            assert!(
                (98..=102).contains(&rises) && (0.2..0.4).contains(&peak),
                "{codec:?} {rate}: {rises} {peak}"
            );
        }
    }

    #[test]
    fn any_bytes_give_a_bounded_sound() {
        let mut random = fastrand::Rng::with_seed(6);
        for rate in RATES {
            let mut decoder = Decoder::new(Codec::Opus, rate).unwrap();
            for _ in 0..150 {
                let bytes = Vec::from_iter((0..random.usize(..200)).map(|_| random.u8(..)));
                let samples = decoder.decode((random.u8(..8) > 0).then_some(&bytes));
                assert!((1..=samples_in(LONGEST_FRAME, rate)).contains(&samples.len()));
            }
        }
    }
}
