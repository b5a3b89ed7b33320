//! A blob as a response that can be resumed.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use http::{Request, Response, StatusCode, header};
use tenon_plugin::Result;

use crate::blobs::Blob;
use crate::site::Body;

/// Answers with `blob`, or with the one range of it that `request` asks for. Its `ETag` is its SHA-256.
pub fn download(
    request: &Request<Body>,
    mut blob: Blob,
    mime_type: &str,
) -> Result<Response<Body>> {
    let (size, tag) = (blob.size(), format!("\"{}\"", blob.sha256()));
    let field = |name| request.headers().get(name).and_then(|it| it.to_str().ok());
    let is_the_same = field(header::IF_RANGE).is_none_or(|known| known == tag);
    let wanted = field(header::RANGE).filter(|_| is_the_same).and_then(|text| range(text, size));
    let response =
        Response::builder().header(header::ACCEPT_RANGES, "bytes").header(header::ETAG, tag);
    let (response, part) = match wanted {
        None => (response, 0..size),
        Some(part) if part.is_empty() => {
            let response = response.status(StatusCode::RANGE_NOT_SATISFIABLE);
            (response.header(header::CONTENT_RANGE, format!("bytes */{size}")), part)
        }
        Some(part) => {
            let place = format!("bytes {}-{}/{size}", part.start, part.end - 1);
            (
                response.status(StatusCode::PARTIAL_CONTENT).header(header::CONTENT_RANGE, place),
                part,
            )
        }
    };
    blob.seek(SeekFrom::Start(part.start))?;
    let length = part.end - part.start;
    let response =
        response.header(header::CONTENT_TYPE, mime_type).header(header::CONTENT_LENGTH, length);
    Ok(response.body(Body::from_reader(blob.take(length)))?)
}

/// `None` for one to pass over, as HTTP allows. It is empty where it lies outside.
fn range(text: &str, size: u64) -> Option<Range<u64>> {
    let wanted = http_range_header::parse_range_header(text).ok().filter(|it| it.len() == 1)?;
    Some(match wanted.validate(size).as_deref() {
        Ok([part]) if *part.start() < size => *part.start()..part.end() + 1,
        _ => 0..0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_cut_to_the_blob_or_passed_over() {
        let read = ["bytes=2-4", "bytes=8-99", "bytes=-3", "bytes=10-", "bytes=0-1,4-5", "pages=1"];
        let meant = [Some(2..5), Some(8..10), Some(7..10), Some(0..0), None, None];
        assert_eq!(read.map(|text| range(text, 10)), meant);
    }
}
