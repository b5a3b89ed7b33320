//! Reads a text file of any size a line at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tenon_plugin::workspace::{Explain, Location};
use tenon_plugin::{Result, ensure};

use super::Encoding;
use crate::{KIB, MIB};

const LONGEST_LINE: usize = 32 * MIB;
/// Each read is a call to the host, so few and large ones are much faster.
const CHUNK: usize = 64 * KIB;

pub(crate) struct Lines {
    file: Location,
    reader: Box<dyn BufRead>,
    encoding: Encoding,
    line: Vec<u8>,
}

impl Lines {
    /// `None` for a binary file.
    pub(crate) fn open(file: &Location) -> Result<Option<Self>> {
        let mut reader = BufReader::with_capacity(CHUNK, File::open(file).explain("read", file)?);
        let head = reader.fill_buf().explain("read", file)?;
        let Some(encoding) = Encoding::sniff(head) else { return Ok(None) };
        reader.consume(encoding.bom_length());
        let reader: Box<dyn BufRead> = match encoding {
            Encoding::Utf16 { .. } => Box::new(BufReader::new(
                DecodeReaderBytesBuilder::new().encoding(Some(encoding.codec())).build(reader),
            )),
            _ => Box::new(reader),
        };
        Ok(Some(Self { file: file.clone(), reader, encoding, line: Vec::new() }))
    }

    /// As far as the lines that were read show it.
    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The next line with its line end. One that is not UTF-8 is taken for Latin-1.
    pub(crate) fn next(&mut self) -> Result<Option<Cow<'_, str>>> {
        self.line.clear();
        let mut bounded = self.reader.by_ref().take(LONGEST_LINE as u64 + 1);
        let length = bounded.read_until(b'\n', &mut self.line).explain("read", &self.file)?;
        ensure!(
            length <= LONGEST_LINE,
            "`{}` has a line of more than {} MiB; read it with `bytes`",
            self.file,
            LONGEST_LINE / MIB
        );
        Ok(match str::from_utf8(&self.line) {
            Ok("") => None,
            Ok(line) => Some(line.into()),
            Err(_) if self.encoding.bom_length() > 0 => Some(String::from_utf8_lossy(&self.line)),
            Err(_) => {
                self.encoding = Encoding::Latin1;
                self.encoding.decode(&self.line)
            }
        })
    }

    /// Passes over up to `most` lines, and returns how many there were.
    pub(crate) fn skip(&mut self, most: u64) -> Result<u64> {
        let mut skipped = 0;
        while skipped < most && self.reader.skip_until(b'\n').explain("read", &self.file)? > 0 {
            skipped += 1;
        }
        Ok(skipped)
    }

    pub(crate) fn is_at_end(&mut self) -> Result<bool> {
        Ok(self.reader.fill_buf().explain("read", &self.file)?.is_empty())
    }
}

pub(crate) fn without_line_end(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}
