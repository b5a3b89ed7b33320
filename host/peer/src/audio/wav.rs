//! WAV files, in memory.

use std::io::Cursor;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use tenon_types::{Error, Result};

use super::to_integer;

const RATES: std::ops::RangeInclusive<u32> = 4000..=192_000;

pub fn write(samples: &[f32], rate: u32) -> Result<Vec<u8>> {
    let spec = WavSpec {
        channels: 1,
        sample_rate: rate,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::with_capacity(44 + 2 * samples.len()));
    let written = WavWriter::new(&mut file, spec).and_then(|mut writer| {
        let mut quick = writer.get_i16_writer(samples.len() as u32);
        samples.iter().for_each(|sample| quick.write_sample(to_integer(*sample)));
        quick.flush().and_then(|()| writer.finalize())
    });
    written.map(|()| file.into_inner()).map_err(|cause| Error::internal("write a WAV file", cause))
}

/// Gives its channels mixed into one, and its rate. One that is cut short gives what it has, since a
/// program that writes to a pipe cannot know the length.
pub fn read(file: &[u8]) -> Result<(Vec<f32>, u32)> {
    let refused =
        |cause| Error::invalid(format!("it is not a WAV file of plain samples ({cause})"));
    let reader = WavReader::new(file).map_err(refused)?;
    let WavSpec { channels, sample_rate, bits_per_sample, sample_format } = reader.spec();
    let samples: Vec<f32> = match sample_format {
        SampleFormat::Float => reader.into_samples().map_while(Result::ok).collect(),
        SampleFormat::Int => {
            let scale = 2_f32.powi(i32::from(bits_per_sample) - 1);
            reader.into_samples::<i32>().map_while(Result::ok).map(|it| it as f32 / scale).collect()
        }
    };
    if samples.is_empty() || !RATES.contains(&sample_rate) {
        return Err(Error::invalid(format!("it needs some sound, at a rate of {RATES:?}")));
    }
    let mix = |frame: &[f32]| frame.iter().sum::<f32>() / f32::from(channels);
    Ok((samples.chunks(channels.into()).map(mix).collect(), sample_rate))
}
