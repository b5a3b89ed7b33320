use std::mem;

use super::{BOM, Receiver, extend};
use crate::Result;

/// Decodes server-sent events, and gives the data of each. Vendors repeat an event's name in it.
#[derive(Default)]
pub struct Sse {
    /// The start of a line whose end is in a later read.
    line: Vec<u8>,
    /// Each line of the event so far, with an LF after it.
    data: Vec<u8>,
    /// An LF that comes next belongs to the line before.
    after_cr: bool,
    past_first_line: bool,
    /// Inside an object that came with no `data:`, as Gemini's errors can.
    in_bare_object: bool,
}

impl Sse {
    pub fn feed(&mut self, mut bytes: &[u8], receive: Receiver) -> Result<()> {
        while let [first, rest @ ..] = bytes {
            if mem::take(&mut self.after_cr) && *first == b'\n' {
                bytes = rest;
                continue;
            }
            let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
                return extend(&mut self.line, bytes);
            };
            let mut begun = mem::take(&mut self.line);
            let line = if begun.is_empty() {
                &bytes[..end]
            } else {
                extend(&mut begun, &bytes[..end])?;
                &begun
            };
            if line.is_empty() {
                self.dispatch(receive)?;
            } else {
                self.read_field(line)?;
            }
            self.after_cr = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
        }
        Ok(())
    }

    /// The data of an event that the end of the body left open.
    pub fn rest(mut self) -> Result<Option<Vec<u8>>> {
        let line = mem::take(&mut self.line);
        if !line.is_empty() {
            self.read_field(&line)?;
        }
        Ok(self.data.pop().map(|_| self.data))
    }

    fn read_field(&mut self, mut line: &[u8]) -> Result<()> {
        if !mem::replace(&mut self.past_first_line, true) {
            line = line.strip_prefix(BOM).unwrap_or(line);
        }
        self.in_bare_object |= self.data.is_empty() && line.starts_with(b"{");
        let value = match line.strip_prefix(b"data") {
            Some([b':', b' ', value @ ..] | [b':', value @ ..] | value @ []) => value,
            _ if self.in_bare_object => line,
            _ => return Ok(()),
        };
        extend(&mut self.data, value)?;
        extend(&mut self.data, b"\n")
    }

    fn dispatch(&mut self, receive: Receiver) -> Result<()> {
        self.in_bare_object = false;
        if self.data.pop().is_some() {
            receive(&self.data)?;
            self.data.clear();
        }
        Ok(())
    }
}
