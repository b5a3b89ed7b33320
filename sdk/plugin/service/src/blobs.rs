//! Bytes too many for a document. [`Transaction::keep`](crate::Transaction::keep) gives an upload its name.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use tenon_plugin::Result;

use crate::bindings::{blobs, explain};

const PIECE: usize = 256 * 1024;

/// Bytes on their way into storage.
pub struct Upload(BufWriter<Sink>);

/// Bytes that are stored until the call ends, and for longer once a transaction has kept them.
#[derive(Clone, Debug, PartialEq)]
pub struct Uploaded {
    /// In lower-case hex.
    pub sha256: String,
}

pub struct Blob {
    blob: blobs::Blob,
    position: u64,
}

struct Sink(blobs::Upload);

/// Stores all that `source` gives, without holding it in memory.
pub fn upload(mut source: impl Read) -> Result<Uploaded> {
    let mut upload = Upload::new()?;
    io::copy(&mut source, &mut upload)?;
    upload.finish()
}

pub fn open(name: &str) -> Result<Option<Blob>> {
    Ok(blobs::open(name).map_err(explain)?.map(|blob| Blob { blob, position: 0 }))
}

impl Upload {
    pub fn new() -> Result<Self> {
        Ok(Self(BufWriter::with_capacity(PIECE, Sink(blobs::create().map_err(explain)?))))
    }

    pub fn finish(self) -> Result<Uploaded> {
        let Sink(upload) = self.0.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(Uploaded { sha256: blobs::Upload::finish(upload).map_err(explain)? })
    }
}

impl Blob {
    pub fn size(&self) -> u64 {
        self.blob.size()
    }

    pub fn sha256(&self) -> String {
        self.blob.sha256()
    }

    /// All that is left of it.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size().saturating_sub(self.position).try_into()?];
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.0.write(piece).map(|()| piece.len()).map_err(|error| io::Error::other(error.message))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Blob {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.blob.read(self.position, buffer.len().try_into().unwrap_or(u32::MAX));
        let piece = piece.map_err(|error| io::Error::other(error.message))?;
        buffer[..piece.len()].copy_from_slice(&piece);
        self.position += piece.len() as u64;
        Ok(piece.len())
    }
}

impl Seek for Blob {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
