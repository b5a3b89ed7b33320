use super::{Receiver, extend};
use crate::Result;

/// Finds the outermost JSON objects of a body: one alone, those of an array, or one on each line.
#[derive(Default)]
pub(crate) struct Objects {
    /// The start of an object whose end is in a later read.
    begun: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Objects {
    pub(super) fn feed(&mut self, bytes: &[u8], receive: Receiver) -> Result<()> {
        let mut start = 0;
        for (at, byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' if self.depth == 0 => (self.depth, start) = (1, at),
                b'{' => self.depth += 1,
                b'}' if self.depth == 1 => {
                    self.depth = 0;
                    extend(&mut self.begun, &bytes[start..=at])?;
                    receive(&self.begun)?;
                    self.begun.clear();
                }
                b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        if self.depth > 0 { extend(&mut self.begun, &bytes[start..]) } else { Ok(()) }
    }
}
