//! From sound to a vector of length 1.

use tenon_plugin::{Result, config, ensure, invalid, models};

const LARGEST_RECORDING: usize = 2 << 20;

pub(crate) struct Encoder {
    pub(crate) model: String,
    pub(crate) threshold: f32,
}

impl Encoder {
    pub(crate) fn configured() -> Result<Self> {
        Ok(Self { model: config::require("model")?, threshold: threshold()? })
    }

    /// The mean of the recordings' voices.
    pub(crate) fn voice_of(&self, recordings: &[String]) -> Result<Vec<f32>> {
        let urls = recordings.iter().map(|it| as_url(it)).collect::<Result<Vec<_>>>()?;
        let mut sum = Vec::new();
        for vector in models::embed(&self.model, &urls)? {
            sum.resize(vector.len(), 0.0);
            sum.iter_mut().zip(to_unit(vector)?).for_each(|(total, part)| *total += part);
        }
        to_unit(sum)
    }
}

pub(crate) fn threshold() -> Result<f32> {
    let threshold = config::require("threshold")?;
    ensure!((0.0..=1.0).contains(&threshold), "`threshold` is from 0 to 1");
    Ok(threshold)
}

pub(crate) fn similarity(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

fn to_unit(vector: Vec<f32>) -> Result<Vec<f32>> {
    let length = similarity(&vector, &vector).sqrt();
    ensure!(length.is_normal(), "the model has found no voice in the sound");
    Ok(vector.into_iter().map(|part| part / length).collect())
}

fn as_url(recording: &str) -> Result<String> {
    let recording: String = recording.split_ascii_whitespace().collect();
    // Padding is two signs at most, so that a longer run of them counts.
    let digits = recording.strip_suffix("==").or(recording.strip_suffix('=')).unwrap_or(&recording);
    ensure!(digits.len() * 3 / 4 <= LARGEST_RECORDING, invalid!("a recording may have 2 MiB"));
    // `RIF`, as base64 has it.
    ensure!(recording.starts_with("UklG"), invalid!("a recording is a WAV file, in base64"));
    Ok(format!("data:audio/wav;base64,{recording}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_on_the_bytes_however_their_base64_is_written() {
        // Two bytes short of the limit, in lines.
        let start = format!("UklG{}", "AAAA\n".repeat(LARGEST_RECORDING / 3 - 1));
        for (end, fits) in [("AAA=", true), ("AAA", true), ("AAAA", false), ("AAAAAA==", false)] {
            assert_eq!(as_url(&format!("{start}{end}")).is_ok(), fits, "{end}");
        }
    }
}
