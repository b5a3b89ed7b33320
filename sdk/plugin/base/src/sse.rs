//! Server-sent events. The decoder works on bytes, so a read may end anywhere.

use std::marker::PhantomData;
use std::time::Duration;
use std::{fmt, mem};

/// The limit on a line and on an event. Images and audio arrive inside one.
pub const LARGEST_DOCUMENT: usize = 32 << 20;

/// An id goes back in a header, so a longer one is of no use.
const LONGEST_ID: usize = 4096;

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// Receives each document as soon as it is whole.
pub type Receiver<'a, E> = &'a mut dyn FnMut(&[u8]) -> Result<(), E>;

/// A document grew past [`LARGEST_DOCUMENT`].
#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one piece of the reply is larger than {} MiB", LARGEST_DOCUMENT >> 20)
    }
}

impl std::error::Error for TooLarge {}

/// Adds to a document that is still arriving.
pub fn extend<E: From<TooLarge>>(document: &mut Vec<u8>, bytes: &[u8]) -> Result<(), E> {
    if document.len() + bytes.len() > LARGEST_DOCUMENT {
        return Err(TooLarge.into());
    }
    document.extend_from_slice(bytes);
    Ok(())
}

/// Decodes server-sent events, and gives the data of each. Vendors repeat an event's name in it.
///
/// `E` is the error of the SDK that uses it.
pub struct Sse<E> {
    /// The start of a line whose end is in a later read.
    line: Vec<u8>,
    /// Each line of the event so far, with an LF after it.
    data: Vec<u8>,
    /// An LF that comes next belongs to the line before.
    after_cr: bool,
    past_first_line: bool,
    /// Inside an object that came with no `data:`, as Gemini's errors can.
    in_bare_object: bool,
    last_id: Option<String>,
    /// It counts only once its event is whole, or a resumed stream would skip that event.
    next_id: Option<String>,
    retry: Option<Duration>,
    error: PhantomData<E>,
}

// A derived one would ask `E` for a default.
impl<E> Default for Sse<E> {
    fn default() -> Self {
        Self {
            line: Vec::new(),
            data: Vec::new(),
            after_cr: false,
            past_first_line: false,
            in_bare_object: false,
            last_id: None,
            next_id: None,
            retry: None,
            error: PhantomData,
        }
    }
}

impl<E: From<TooLarge>> Sse<E> {
    pub fn feed(&mut self, mut bytes: &[u8], receive: Receiver<E>) -> Result<(), E> {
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
                extend::<E>(&mut begun, &bytes[..end])?;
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

    /// The latest `id` of a whole event. An empty one means that the stream cannot be resumed.
    pub fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref()
    }

    /// How long the server wants a client to wait before it resumes.
    pub fn retry(&self) -> Option<Duration> {
        self.retry
    }

    /// The data of an event that the end of the body left open.
    pub fn rest(mut self) -> Result<Option<Vec<u8>>, E> {
        let line = mem::take(&mut self.line);
        if !line.is_empty() {
            self.read_field(&line)?;
        }
        Ok(self.data.pop().map(|_| self.data))
    }

    fn read_field(&mut self, mut line: &[u8]) -> Result<(), E> {
        if !mem::replace(&mut self.past_first_line, true) {
            line = line.strip_prefix(BOM).unwrap_or(line);
        }
        self.in_bare_object |= self.data.is_empty() && line.starts_with(b"{");
        let Some(value) = value_of("data", line).or(self.in_bare_object.then_some(line)) else {
            self.read_resumption(line);
            return Ok(());
        };
        extend::<E>(&mut self.data, value)?;
        extend(&mut self.data, b"\n")
    }

    fn read_resumption(&mut self, line: &[u8]) {
        if let Some(id) = value_of("id", line) {
            let is_usable = id.len() <= LONGEST_ID;
            self.next_id = Some(if is_usable {
                String::from_utf8_lossy(id).into_owned()
            } else {
                String::new()
            });
        } else if let Some(digits) = value_of("retry", line)
            && let Ok(milliseconds) = String::from_utf8_lossy(digits).parse::<u64>()
        {
            self.retry = Some(Duration::from_millis(milliseconds));
        }
    }

    fn dispatch(&mut self, receive: Receiver<E>) -> Result<(), E> {
        self.in_bare_object = false;
        if let Some(id) = self.next_id.take() {
            self.last_id = Some(id);
        }
        if self.data.pop().is_some() {
            receive(&self.data)?;
            self.data.clear();
        }
        Ok(())
    }
}

/// `None` for a line of another field.
fn value_of<'a>(field: &str, line: &'a [u8]) -> Option<&'a [u8]> {
    match line.strip_prefix(field.as_bytes())? {
        [b':', b' ', value @ ..] | [b':', value @ ..] | value @ [] => Some(value),
        _ => None,
    }
}
