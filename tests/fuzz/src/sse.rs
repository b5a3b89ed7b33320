//! Server-sent events, and the providers' framing, which also finds JSON objects.

#[allow(unused, unreachable_pub)]
#[path = "../../../sdk/plugin/provider/src/framing/mod.rs"]
mod subject;

use self::subject::{Framing, Receiver, Sse};

/// Stands in for the provider SDK's, which would bring a guest's dependencies into the host's build.
#[allow(unreachable_pub)]
#[derive(Debug)]
pub struct Failure;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn too_large(_what: &str, _limit: usize) -> Self {
        Self
    }
}

/// The documents are the same however the body is cut, and events with any end of line.
pub(crate) fn documents(body: &[u8]) {
    let whole = framed([body]);
    assert_eq!(framed(body.chunks(1)), whole);
    assert_eq!(framed(crate::cut(body)), whole);

    let whole = events([body]);
    assert_eq!(events(body.chunks(1)), whole);
    assert_eq!(events(crate::cut(body)), whole);
    if !body.contains(&b'\r') {
        let lines = Vec::from_iter(body.split(|byte| *byte == b'\n'));
        for end in ["\r", "\r\n"] {
            assert_eq!(events(crate::cut(&lines.join(end.as_bytes()))), whole);
        }
    }
}

fn framed<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let mut framing = Framing::default();
    let mut found = gather(reads, |read, receive| framing.feed(read, receive));
    found.extend(framing.rest().expect("it is small"));
    found
}

fn events<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let mut decoder = Sse::default();
    let mut found = gather(reads, |read, receive| decoder.feed(read, receive));
    found.extend(decoder.rest().expect("it is small"));
    found
}

fn gather<'a>(
    reads: impl IntoIterator<Item = &'a [u8]>,
    mut feed: impl FnMut(&[u8], Receiver<'_>) -> Result<()>,
) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    let mut receive = |document: &[u8]| -> Result<()> {
        found.push(document.to_vec());
        Ok(())
    };
    for read in reads {
        feed(read, &mut receive).expect("it is small");
    }
    found
}
