//! What a job has printed. An open reader misses nothing, and without one only the end is kept.

use std::collections::{HashMap, VecDeque};

/// How far a job may run ahead of a reader, and how much is kept for one that comes later.
pub(crate) const KEPT: u64 = 256 * 1024;
pub(crate) const LARGEST_CHUNK: usize = 32 * 1024;
/// Each change of channel begins a chunk.
const MOST_CHUNKS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    Stopped(String),
}

#[derive(Debug, Default)]
pub struct News {
    pub chunks: Vec<(Channel, Vec<u8>)>,
    pub skipped: u64,
    pub position: u64,
    pub ending: Option<Ending>,
}

#[derive(Default)]
pub(crate) struct Output {
    chunks: VecDeque<(Channel, Vec<u8>)>,
    start: u64,
    pub(crate) end: u64,
    pub(crate) ending: Option<Ending>,
    positions: HashMap<u64, u64>,
    readers_ever: u64,
}

impl Output {
    pub(crate) fn open(&mut self) -> u64 {
        self.readers_ever += 1;
        self.positions.insert(self.readers_ever, 0);
        self.readers_ever
    }

    pub(crate) fn close(&mut self, reader: u64) {
        self.positions.remove(&reader);
    }

    pub(crate) fn seek(&mut self, reader: u64, position: u64) {
        self.positions.insert(reader, position.min(self.end));
    }

    pub(crate) fn has_room(&self) -> bool {
        let unread = self.end - self.slowest();
        unread == 0 || unread < KEPT && self.chunks.len() <= MOST_CHUNKS
    }

    pub(crate) fn has_news(&self, reader: u64) -> bool {
        self.ending.is_some() || self.positions.get(&reader).is_some_and(|at| *at < self.end)
    }

    pub(crate) fn push(&mut self, channel: Channel, bytes: &[u8]) {
        match self.chunks.back_mut() {
            Some((last, chunk)) if *last == channel && chunk.len() < LARGEST_CHUNK => {
                chunk.extend_from_slice(bytes);
            }
            _ => self.chunks.push_back((channel, bytes.into())),
        }
        self.end += bytes.len() as u64;
        while let Some(next) = self.chunks.front().map(|(_, it)| self.start + it.len() as u64)
            && next <= self.slowest()
            && (self.end - next >= KEPT || self.chunks.len() > MOST_CHUNKS)
        {
            self.chunks.pop_front();
            self.start = next;
        }
    }

    pub(crate) fn read(&mut self, reader: u64) -> News {
        let from = self.positions.insert(reader, self.end).unwrap_or_default();
        let mut seen = from.saturating_sub(self.start) as usize;
        let unseen = self.chunks.iter().filter_map(|(channel, bytes)| {
            let rest = bytes.get(seen..).filter(|rest| !rest.is_empty());
            seen = seen.saturating_sub(bytes.len());
            Some((*channel, rest?.to_vec()))
        });
        News {
            chunks: unseen.collect(),
            skipped: self.start.saturating_sub(from),
            position: self.end,
            ending: self.ending.clone(),
        }
    }

    fn slowest(&self) -> u64 {
        self.positions.values().min().map_or(self.end, |at| self.start.max(*at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(news: &News) -> Vec<u8> {
        news.chunks.iter().flat_map(|(_, bytes)| bytes.clone()).collect()
    }

    #[test]
    fn an_open_reader_gets_everything_and_a_late_one_the_end() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..20 {
            let (mut output, mut printed, mut read) = (Output::default(), Vec::new(), Vec::new());
            let reader = output.open();
            for _ in 0..200 {
                if !output.has_room() || random.u8(..40) == 0 {
                    read.extend(bytes(&output.read(reader)));
                }
                let piece = vec![random.u8(..); random.usize(1..LARGEST_CHUNK / 4)];
                output.push(random.choice([Channel::Stdout, Channel::Stderr]).unwrap(), &piece);
                printed.extend(piece);
                assert!(output.end - output.start < KEPT + 4 * LARGEST_CHUNK as u64);
            }
            read.extend(bytes(&output.read(reader)));
            assert!(read == printed);

            let late = output.open();
            let news = output.read(late);
            assert!(news.skipped > 0 && bytes(&news) == printed[news.skipped as usize..]);
        }
    }
}
