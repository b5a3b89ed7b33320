//! What a peer sends: frames, an offer of WebRTC, and packets by way of an edge.

use bytes::Bytes;
use futures::FutureExt as _;
use tenon_edge::{decode_packet, encode_packet};
use tenon_link::webrtc::Offer;
use tenon_link::{End, Frame, Head, Incoming, LARGEST_FRAME, Link, MOST_CALLS, Room};

const LARGEST_HEAD: usize = 4096;
/// Small, so that short inputs run out of credit.
const WINDOW: usize = 32;

/// Whatever decodes is the same after a round trip.
pub(crate) fn frame(input: &[u8]) {
    let Ok(frame) = Frame::decode(Bytes::copy_from_slice(input)) else { return };
    let encoded = frame.encode();
    // Each field gains a space, which may take a head past its limit.
    if encoded.len() <= LARGEST_HEAD {
        assert_eq!(Frame::decode(encoded).expect("it decodes again"), frame);
    }
}

/// No order of frames makes the host hold more calls or bytes than it allows, or send nonsense.
pub(crate) fn link(input: &[u8]) {
    let (link, mut outbox) = Link::new(End::Host, Room { frame: LARGEST_FRAME, window: WINDOW });
    let own = link.call(Head::new("ask"), Bytes::new(), true).now_or_never();
    let mut calls = vec![own.expect("the outbox has room").expect("the call opens")];
    for message in input.split(|byte| *byte == b'|') {
        match link.receive(Bytes::copy_from_slice(message)) {
            Ok(Some(Incoming::Call(_, call))) => calls.push(call),
            Ok(_) => {}
            Err(_) => break,
        }
    }
    assert!(calls.len() <= 1 + MOST_CALLS);
    for call in calls {
        if let Some(Ok(Some(unread))) = call.read().now_or_never() {
            assert!(unread.len() <= WINDOW);
        }
    }
    while let Some(sent) = outbox.try_next() {
        Frame::decode(sent).expect("the host sends only frames");
    }
}

/// An offer means the same with either end of line.
pub(crate) fn offer(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let read = |text: &str| Offer::parse(text.as_bytes()).ok().map(|offer| offer.has_audio());
    assert_eq!(read(text), read(&text.replace('\n', "\r\n")));
}

/// Whatever holds an address is a packet, which is encoded as it came.
pub(crate) fn packet(input: &[u8]) {
    let again = decode_packet(Bytes::copy_from_slice(input)).map(encode_packet);
    assert_eq!(again.as_deref(), (input.len() >= 18).then_some(input));
}
