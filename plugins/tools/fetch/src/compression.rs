//! Undoes a response's `Content-Encoding` as the body is read.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use tenon_plugin::http::{HeaderMap, header};
use tenon_plugin::{Result, bail, ensure};

use crate::{KIB, MIB};

pub(crate) const ACCEPTED: &str = "gzip, br, zstd, deflate";

const MOST_LAYERS: usize = 4;
/// What RFC 9659 allows over HTTP.
const LARGEST_ZSTD_WINDOW: u64 = 8 * MIB as u64;
const CHUNK: usize = 64 * KIB;

type Source<'a> = BufReader<Box<dyn Read + 'a>>;

/// In the order in which they were applied.
pub(crate) fn codings(headers: &HeaderMap) -> Vec<String> {
    let values = headers.get_all(header::CONTENT_ENCODING).iter().flat_map(|value| value.to_str());
    let names = values.flat_map(|list| list.split(',')).map(|name| name.trim().to_lowercase());
    // Servers that are set up wrongly name their charset here.
    names.filter(|name| !matches!(name.as_str(), "" | "identity" | "none" | "utf-8")).collect()
}

pub(crate) fn decompress<'a>(
    body: impl Read + 'a,
    codings: &[String],
) -> Result<Box<dyn Read + 'a>> {
    ensure!(
        codings.len() <= MOST_LAYERS,
        "the response is compressed {} times over",
        codings.len()
    );
    codings.iter().rev().try_fold(Box::new(body) as Box<dyn Read>, |body, coding| {
        let mut source = BufReader::with_capacity(CHUNK, body);
        Ok(match (coding.as_str(), source.fill_buf()?) {
            // The answer to HEAD names a coding and has no body.
            (_, []) => Box::new(source) as Box<dyn Read>,
            ("gzip" | "x-gzip", _) => Box::new(MultiGzDecoder::new(source)),
            ("deflate", [first, ..]) if first & 0x0f == 8 => Box::new(ZlibDecoder::new(source)),
            // Against the standard, some servers leave out zlib's header.
            ("deflate", _) => Box::new(DeflateDecoder::new(source)),
            ("br", _) => Box::new(brotli_decompressor::Decompressor::new(source, CHUNK)),
            ("zstd", _) => Box::new(ZstdFrames(Some(zstd_frame(source)?))),
            _ => bail!("the response has the content encoding `{coding}`, which is not supported"),
        })
    })
}

/// The library stops after one frame, and a server that flushes may send many.
struct ZstdFrames<'a>(Option<StreamingDecoder<Source<'a>, FrameDecoder>>);

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut frame) = self.0.take() {
            let length = frame.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                self.0 = Some(frame);
                return Ok(length);
            }
            let mut source = frame.into_inner();
            if !source.fill_buf()?.is_empty() {
                self.0 = Some(zstd_frame(source)?);
            }
        }
        Ok(0)
    }
}

fn zstd_frame(source: Source<'_>) -> io::Result<StreamingDecoder<Source<'_>, FrameDecoder>> {
    StreamingDecoder::new_with_max_window_size(source, LARGEST_ZSTD_WINDOW)
        .map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    const TEXT: &[u8] = b"a text, a text, a text, and its end";

    fn all(mut reader: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn decode(content_encoding: &str, body: &[u8]) -> Result<Vec<u8>> {
        let headers = HeaderMap::from_iter([(header::CONTENT_ENCODING, content_encoding.parse()?)]);
        all(decompress(body, &codings(&headers))?)
    }

    fn samples() -> [(&'static str, Vec<u8>); 6] {
        let level = Compression::default();
        let gzip = |bytes: &[u8]| all(GzEncoder::new(bytes, level)).unwrap();
        let zstd = |bytes: &[u8]| compress_to_vec(bytes, CompressionLevel::Fastest);
        // One uncompressed block, after 21 bits that give its length, and the empty last block.
        let brotli_header = ((TEXT.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
        [
            ("GZIP", gzip(TEXT)),
            ("deflate", all(ZlibEncoder::new(TEXT, level)).unwrap()),
            ("deflate", all(DeflateEncoder::new(TEXT, level)).unwrap()),
            ("br", [&brotli_header[..3], TEXT, &[3]].concat()),
            ("zstd", zstd(TEXT)),
            ("zstd, gzip", gzip(&[zstd(&TEXT[..9]), zstd(&TEXT[9..])].concat())),
        ]
    }

    #[test]
    fn every_coding_is_undone() {
        for (coding, body) in samples() {
            assert_eq!(decode(coding, &body).unwrap(), TEXT, "{coding}");
            assert_eq!(decode(coding, b"").unwrap(), b"", "{coding}");
        }
    }

    #[test]
    fn a_body_that_is_cut_short_never_passes_for_a_shorter_text() {
        for (coding, body) in samples() {
            for length in 1..body.len() {
                let decoded = decode(coding, &body[..length]).ok();
                assert!(decoded.is_none_or(|text| text == TEXT), "{coding} at {length}");
            }
        }
    }

    #[test]
    fn an_unknown_coding_is_named() {
        assert!(decode("compress", TEXT).unwrap_err().to_string().contains("`compress`"));
    }
}
