//! A browser's token, in two halves: a cookie that no script can read, and a key that its page
//! sends in a header.
//!
//! Another site can cause the cookie to be sent, and a server on another port of this machine
//! receives it, but neither has the key. A script that has run in the page can take the key
//! elsewhere, but not the cookie. And a browser that follows a link to a file sends no key, so
//! nothing that a guest wrote is ever shown as one of the host's pages.

use http::uri::Authority;
use http::{HeaderMap, header};
use tenon_types::Timestamp;

pub(crate) const KEY_HEADER: &str = "tenon-session";
/// 128 bits, which leaves as many for the cookie.
const KEY_LENGTH: usize = 32;

/// Gives the `Set-Cookie` and the key.
pub(crate) fn split(token: &str, end: Timestamp, request: &HeaderMap) -> (String, String) {
    let (cookie, key) = token.split_at(token.len() - KEY_LENGTH);
    let seconds = end.millis().saturating_sub(Timestamp::now().millis()) / 1000;
    (set_cookie(cookie, seconds, request), key.into())
}

pub(crate) fn token(request: &HeaderMap) -> Option<String> {
    let key = request.get(KEY_HEADER)?.to_str().ok()?;
    Some([cookie(request)?, key].concat())
}

pub(crate) fn cookie(request: &HeaderMap) -> Option<&str> {
    let name = cookie_name(request);
    let cookies = request.get_all(header::COOKIE).iter();
    // Another program on this machine may have set one that is not ASCII.
    let mut cookies = cookies.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    cookies.find_map(|cookie| {
        str::from_utf8(cookie).ok()?.trim().strip_prefix(&name)?.strip_prefix('=')
    })
}

/// The `Set-Cookie` that ends the request's session, if it has one.
pub(crate) fn end(request: &HeaderMap) -> Option<String> {
    request.contains_key(KEY_HEADER).then(|| set_cookie("", 0, request))
}

fn set_cookie(value: &str, seconds: u64, request: &HeaderMap) -> String {
    // Only the page knows whether a proxy has added TLS.
    let origin = request.get(header::ORIGIN);
    let is_secure = origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let (name, secure) = (cookie_name(request), if is_secure { "; Secure" } else { "" });
    format!("{name}={value}; Max-Age={seconds}; Path=/v1; HttpOnly; SameSite=Strict{secure}")
}

/// Hosts on one machine share their cookies, and must not replace each other's.
fn cookie_name(request: &HeaderMap) -> String {
    let host = request.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    host.and_then(|host| host.port_u16()).map_or("tenon".into(), |port| format!("tenon-{port}"))
}
