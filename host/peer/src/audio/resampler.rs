//! From one rate to another, a piece at a time.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters, WindowFunction};
use tenon_types::{Error, Result};

const CHUNK: usize = 240;
const TAPS: usize = 64;

pub struct Resampler {
    /// Absent where the rates are the same.
    filter: Option<Async<f32>>,
    waiting: Vec<f32>,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::internal("resample the sound", cause)
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self> {
        let (ratio, shape) = (f64::from(to) / f64::from(from), WindowFunction::Blackman2);
        let parameters = SincInterpolationParameters::new(TAPS, shape);
        let filter = (from != to)
            .then(|| Async::new_sinc(ratio, 1.0, &parameters, CHUNK, 1, FixedAsync::Input));
        Ok(Self { filter: filter.transpose().map_err(failed)?, waiting: Vec::new() })
    }

    /// It holds back the last few samples.
    pub fn push(&mut self, samples: impl IntoIterator<Item = f32>) -> Result<Vec<f32>> {
        self.waiting.extend(samples);
        let Some(filter) = &mut self.filter else { return Ok(std::mem::take(&mut self.waiting)) };
        let mut given = Vec::new();
        for chunk in self.waiting.as_chunks::<CHUNK>().0 {
            let chunk = InterleavedSlice::new(&chunk[..], 1, CHUNK).map_err(failed)?;
            given.extend(filter.process(&chunk, None).map_err(failed)?.take_data());
        }
        self.waiting.drain(..self.waiting.len() / CHUNK * CHUNK);
        Ok(given)
    }

    /// Gives those, with a little silence after them.
    pub fn flush(&mut self) -> Result<Vec<f32>> {
        let short = (self.waiting.len() + TAPS).next_multiple_of(CHUNK) - self.waiting.len();
        self.push(std::iter::repeat_n(0.0, if self.filter.is_some() { short } else { 0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_passes_however_it_is_cut_and_one_too_high_does_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for (pitch, to, expected) in
            [(1000.0, 16_000, 0.5), (1000.0, 48_000, 0.5), (11_000.0, 16_000, 0.0)]
        {
            let tone = (0..12_000)
                .map(|n| 0.5 * (n as f32 * pitch * std::f32::consts::TAU / 24_000.0).sin());
            let (mut resampler, mut passed) = (Resampler::new(24_000, to).unwrap(), Vec::new());
            for piece in Vec::from_iter(tone).chunks(random.usize(1..700)) {
                passed.extend(resampler.push(piece.iter().copied()).unwrap());
            }
            passed.extend(resampler.flush().unwrap());
            let peak = passed[500..7500].iter().copied().fold(0.0, f32::max);
            assert!((peak - expected).abs() < 0.02, "{pitch} to {to}: {peak}");
            assert!(
                (to / 2..to / 2 + to / 50).contains(&(passed.len() as u32)),
                "{}",
                passed.len()
            );
        }
    }
}
