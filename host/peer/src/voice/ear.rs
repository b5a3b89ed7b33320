//! From frames to utterances, by a button or by their loudness.

use std::time::{Duration, Instant};

use bytes::Bytes;
use tenon_types::peer::Codec;
use tenon_types::{Allowance, Rate, Result};

use crate::audio::{Decoder, Detector, JitterBuffer, Verdict, samples_in};

/// Then it ends, and is answered.
const LONGEST_UTTERANCE: Duration = Duration::from_secs(60);
/// What came just before speech was detected, and holds its first sound.
const LEAD_IN: Duration = Duration::from_millis(400);
/// Milliseconds of sound. The rest is dropped, so a flood costs little more than speech does.
const SOUND: Rate = Rate::new(120_000, Duration::from_secs(60));

pub(super) struct Ear {
    rate: u32,
    jitter: JitterBuffer,
    decoder: Decoder,
    /// With the pause that ends an utterance.
    detector: Option<(Detector, Duration)>,
    allowance: Allowance,
    is_flooded_until: Instant,
    is_hearing: bool,
    is_pressed: bool,
    samples: Vec<f32>,
}

pub(super) enum Heard {
    Start,
    Utterance(Vec<f32>),
}

impl Ear {
    /// With a `pause`, it detects speech.
    pub(super) fn new(codec: Codec, rate: u32, pause: Option<Duration>) -> Result<Self> {
        Ok(Self {
            rate,
            jitter: JitterBuffer::default(),
            decoder: Decoder::new(codec, rate)?,
            detector: pause.map(|pause| (Detector::new(rate, pause), pause)),
            allowance: Allowance::default(),
            is_flooded_until: Instant::now(),
            is_hearing: false,
            is_pressed: false,
            samples: Vec::new(),
        })
    }

    pub(super) fn is_hearing(&self) -> bool {
        self.is_hearing
    }

    /// With no frame for this long, an utterance has ended. Some senders send nothing of silence.
    pub(super) fn patience(&self) -> Duration {
        let pause = self.detector.as_ref().filter(|_| self.is_hearing && !self.is_pressed);
        pause.map_or(LONGEST_UTTERANCE, |(_, pause)| *pause)
    }

    pub(super) fn take(&mut self, sequence: u32, frame: Bytes) -> Vec<Heard> {
        if self.detector.is_none() && !self.is_pressed || Instant::now() < self.is_flooded_until {
            return Vec::new();
        }
        let due = self.jitter.push(sequence, frame);
        due.into_iter().filter_map(|frame| self.hear(frame)).collect()
    }

    pub(super) fn press(&mut self) -> Vec<Heard> {
        self.is_pressed = true;
        Vec::from_iter(self.begin())
    }

    pub(super) fn release(&mut self) -> Vec<Heard> {
        let rest = self.jitter.flush();
        let mut heard: Vec<_> = rest.into_iter().filter_map(|frame| self.hear(frame)).collect();
        heard.extend(self.end());
        heard
    }

    fn hear(&mut self, frame: Option<Bytes>) -> Option<Heard> {
        let (samples, now) = (self.decoder.decode(frame.as_deref()), Instant::now());
        let millis = (samples.len() as u32 * 1000 / self.rate).max(5);
        if let Err(wait) = self.allowance.take(SOUND, millis, now) {
            self.is_flooded_until = now + wait;
            return None;
        }
        self.samples.extend(&samples);
        match self.detector.as_mut().and_then(|(detector, _)| detector.judge(&samples)) {
            Some(Verdict::Began) => self.begin(),
            Some(Verdict::Ended) if !self.is_pressed => self.end(),
            _ if self.samples.len() >= samples_in(LONGEST_UTTERANCE, self.rate) => self.end(),
            _ if self.is_hearing => None,
            _ => {
                self.samples
                    .drain(..self.samples.len().saturating_sub(samples_in(LEAD_IN, self.rate)));
                None
            }
        }
    }

    fn begin(&mut self) -> Option<Heard> {
        (!std::mem::replace(&mut self.is_hearing, true)).then_some(Heard::Start)
    }

    fn end(&mut self) -> Option<Heard> {
        self.is_pressed = false;
        self.detector.iter_mut().for_each(|(detector, _)| detector.forget_speech());
        let samples = std::mem::take(&mut self.samples);
        std::mem::take(&mut self.is_hearing).then_some(Heard::Utterance(samples))
    }
}
