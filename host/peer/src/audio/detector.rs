//! Tells speech from quiet by its loudness against that of the room.

use std::time::Duration;

/// In decibels of full scale. Nothing quieter is speech.
const QUIETEST_SPEECH: f32 = -45.0;
const ABOVE_THE_ROOM: f32 = 10.0;
/// Decibels a second. The room's level falls at once, so the gaps in speech keep it down, while a
/// steady noise soon becomes the room.
const ROOM_RISE: f32 = 6.0;
/// A click or a knock is shorter.
const ONSET: Duration = Duration::from_millis(160);

pub(crate) struct Detector {
    rate: u32,
    pause: Duration,
    room: f32,
    is_speech: bool,
    /// How long it has sounded otherwise than `is_speech` says.
    doubt: Duration,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    Began,
    Ended,
}

impl Detector {
    /// Speech ends at a `pause`.
    pub(crate) fn new(rate: u32, pause: Duration) -> Self {
        Self {
            rate,
            pause,
            room: QUIETEST_SPEECH - ABOVE_THE_ROOM,
            is_speech: false,
            doubt: Duration::ZERO,
        }
    }

    pub(crate) fn judge(&mut self, samples: &[f32]) -> Option<Verdict> {
        let (count, length) =
            (samples.len() as f32, Duration::from_secs(samples.len() as u64) / self.rate);
        // Cheap microphones have an offset.
        let mean = samples.iter().sum::<f32>() / count;
        let level =
            10.0 * (samples.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / count).log10();
        let is_loud = level > self.room + ABOVE_THE_ROOM;
        let risen = self.room + ROOM_RISE * length.as_secs_f32();
        self.room = risen.min(level).max(QUIETEST_SPEECH - ABOVE_THE_ROOM);

        self.doubt = match (self.is_speech, is_loud) {
            (true, true) => Duration::ZERO,
            (false, false) => self.doubt.saturating_sub(length),
            _ => self.doubt + length,
        };
        if self.doubt < if self.is_speech { self.pause } else { ONSET } {
            return None;
        }
        (self.is_speech, self.doubt) = (!self.is_speech, Duration::ZERO);
        Some(if self.is_speech { Verdict::Began } else { Verdict::Ended })
    }

    pub(crate) fn forget_speech(&mut self) {
        (self.is_speech, self.doubt) = (false, Duration::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each part is noise of a loudness, for so many frames. Gives the frame of each verdict.
    fn verdicts(parts: &[(f32, usize)]) -> Vec<usize> {
        let (mut detector, mut random) =
            (Detector::new(16_000, Duration::from_millis(500)), fastrand::Rng::with_seed(2));
        let frames =
            parts.iter().flat_map(|(loudness, count)| std::iter::repeat_n(*loudness, *count));
        let mut judge = |loudness: f32| {
            detector.judge(&Vec::from_iter((0..320).map(|_| 0.1 + loudness * (random.f32() - 0.5))))
        };
        frames.enumerate().filter_map(|(place, loudness)| judge(loudness).map(|_| place)).collect()
    }

    #[test]
    fn a_knock_begins_nothing_and_a_breath_ends_nothing() {
        assert_eq!(
            verdicts(&[
                (0.0, 10),
                (0.5, 3),
                (0.0, 37),
                (0.3, 30),
                (0.001, 15),
                (0.3, 30),
                (0.0, 50)
            ]),
            [57, 149]
        );
    }

    #[test]
    fn a_fan_becomes_the_room_and_speech_is_heard_over_it() {
        let found = verdicts(&[(0.05, 500), (0.6, 40), (0.05, 100)]);
        assert!(found[1] < 150 && found[2..] == [507, 564], "{found:?}");
    }
}
