//! Puts frames back in order. It holds one only while an earlier one is missing.

use std::collections::BTreeMap;

use bytes::Bytes;

/// So many may overtake a frame before it counts as lost.
const DEPTH: usize = 3;
/// A longer gap is a pause in sending, and nothing is made up for it.
const MOST_LOST: u32 = 5;
/// A frame this far behind means that the sender has begun to count afresh.
const RESTART: i32 = -100;

#[derive(Default)]
pub(crate) struct JitterBuffer {
    next: Option<u32>,
    /// By how far each is past the `next`.
    early: BTreeMap<u32, Bytes>,
}

impl JitterBuffer {
    /// Gives those that are now due. `None` stands for one that is lost.
    pub(crate) fn push(&mut self, sequence: u32, frame: Bytes) -> Vec<Option<Bytes>> {
        let ahead = sequence.wrapping_sub(*self.next.get_or_insert(sequence));
        match ahead.cast_signed() {
            ..RESTART => [self.flush(), self.push(sequence, frame)].concat(),
            RESTART..0 => Vec::new(),
            _ => {
                self.early.insert(ahead, frame);
                self.release(DEPTH)
            }
        }
    }

    /// Gives all that it holds, and takes any number next.
    pub(crate) fn flush(&mut self) -> Vec<Option<Bytes>> {
        let rest = self.release(0);
        self.next = None;
        rest
    }

    fn release(&mut self, depth: usize) -> Vec<Option<Bytes>> {
        let (mut due, mut passed) = (Vec::new(), 0);
        while let Some((&ahead, _)) = self.early.first_key_value()
            && (ahead == passed || self.early.len() > depth)
        {
            let lost = Some(ahead - passed).filter(|lost| *lost <= MOST_LOST).unwrap_or(0);
            due.extend((0..lost).map(|_| None).chain([self.early.remove(&ahead)]));
            passed = ahead + 1;
        }
        self.early = std::mem::take(&mut self.early)
            .into_iter()
            .map(|(ahead, it)| (ahead - passed, it))
            .collect();
        self.next = self.next.map(|next| next.wrapping_add(passed));
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_that_are_swapped_repeated_or_lost_come_out_in_their_places() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..500 {
            let first = u32::MAX - random.u32(..200);
            let sent = Vec::from_iter(
                (0..100_u8).map(|n| (n % 3 > 0 || n % 99 == 0 || random.bool()).then_some(n)),
            );
            let mut arriving = Vec::from_iter(sent.iter().flatten().copied());
            arriving[1..].chunks_mut(3).for_each(|few| random.shuffle(few));
            let (mut buffer, mut given) = (JitterBuffer::default(), Vec::new());
            for n in arriving
                .into_iter()
                .flat_map(|n| std::iter::repeat_n(n, 1 + usize::from(n % 7 == 0)))
            {
                given.extend(buffer.push(first.wrapping_add(n.into()), vec![n].into()));
            }
            given.extend(buffer.flush());
            assert_eq!(Vec::from_iter(given.iter().map(|it| it.as_ref().map(|it| it[0]))), sent);
        }
    }
}
