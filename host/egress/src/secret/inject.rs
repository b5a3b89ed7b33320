//! Swaps a placeholder for the value, in the one place that the secret's terms name. Anywhere else,
//! a guest could have the server store the value, and later read it back in disguise.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use http::request::Parts;
use http::{HeaderName, HeaderValue, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tenon_types::SecretTerms;

use crate::Error;

pub(super) const QUERY_VALUE: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// With the space or the `=` after it.
const LONGEST_SCHEME: usize = 16;
const LONGEST_USER: usize = 128;
/// docs/secrets.md lists them.
const USUAL_HEADERS: [&str; 9] = [
    "authorization",
    "api-key",
    "apikey",
    "x-api-key",
    "x-api-token",
    "x-auth-token",
    "x-goog-api-key",
    "x-subscription-token",
    "private-token",
];

/// Whether [`inject`] would find anything to swap.
pub(crate) fn is_in_place(head: &Parts, placeholder: &str, terms: &SecretTerms) -> bool {
    match &terms.query {
        Some(name) => in_query(&head.uri, name, placeholder, "").is_some(),
        None => head.headers.iter().any(|(name, value)| {
            is_its_header(name, terms) && in_header(value, placeholder, "").is_some()
        }),
    }
}

/// Whether the placeholder is anywhere in the URL or the headers.
pub(crate) fn holds(head: &Parts, placeholder: &str) -> bool {
    head.uri.path_and_query().is_some_and(|rest| rest.as_str().contains(placeholder))
        || head.headers.values().map(|value| String::from_utf8_lossy(value.as_bytes())).any(
            |text| {
                text.contains(placeholder)
                    || basic_pair(&text).is_some_and(|pair| pair.contains(placeholder))
            },
        )
}

pub(crate) fn inject(
    head: &mut Parts,
    placeholder: &str,
    terms: &SecretTerms,
    value: &str,
) -> Result<(), Error> {
    // The cause is dropped, since it might quote the value.
    let unfit = || Error::BadRequest("the request cannot hold the secret".into());
    if let Some(name) = &terms.query {
        if let Some(query) = in_query(&head.uri, name, placeholder, value) {
            let mut parts = head.uri.clone().into_parts();
            let rest = format!("{}?{query}", head.uri.path());
            parts.path_and_query = Some(rest.parse().map_err(|_| unfit())?);
            head.uri = Uri::from_parts(parts).map_err(|_| unfit())?;
        }
        return Ok(());
    }
    for (_, header) in head.headers.iter_mut().filter(|(name, _)| is_its_header(name, terms)) {
        if let Some(filled) = in_header(header, placeholder, value) {
            *header = HeaderValue::try_from(filled).map_err(|_| unfit())?;
            header.set_sensitive(true);
        }
    }
    Ok(())
}

fn is_its_header(name: &HeaderName, terms: &SecretTerms) -> bool {
    match &terms.header {
        Some(own) => own.eq_ignore_ascii_case(name.as_str()),
        None => USUAL_HEADERS.contains(&name.as_str()),
    }
}

/// The placeholder must end the header, after a scheme at most, or be one half of Basic. Otherwise a
/// guest could push the value across the point where a server cuts off what it repeats.
fn in_header(header: &HeaderValue, placeholder: &str, value: &str) -> Option<String> {
    let text = str::from_utf8(header.as_bytes()).ok()?;
    if let Some(scheme) = text.strip_suffix(placeholder) {
        let is_scheme =
            scheme.len() <= LONGEST_SCHEME && (scheme.is_empty() || scheme.ends_with([' ', '=']));
        return is_scheme.then(|| format!("{scheme}{value}"));
    }
    let pair = basic_pair(text)?;
    let pair = match pair.split_once(':')? {
        (user, password) if user == placeholder => format!("{value}:{password}"),
        (user, password) if password == placeholder && user.len() <= LONGEST_USER => {
            format!("{user}:{value}")
        }
        _ => return None,
    };
    Some(format!("Basic {}", BASE64_STANDARD.encode(pair)))
}

fn basic_pair(header: &str) -> Option<String> {
    let (_, pair) =
        header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))?;
    String::from_utf8(BASE64_STANDARD.decode(pair.trim()).ok()?).ok()
}

/// The placeholder must be the parameter's whole value. Some servers also split at `;`, and so
/// would find a longer one to hold a parameter of the guest's choice.
fn in_query(uri: &Uri, name: &str, placeholder: &str, value: &str) -> Option<String> {
    let mut pairs: Vec<&str> = uri.query()?.split('&').collect();
    let filled = format!("{name}={}", utf8_percent_encode(value, QUERY_VALUE));
    *pairs.iter_mut().find(|pair| pair.split_once('=') == Some((name, placeholder)))? = &filled;
    Some(pairs.join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(terms: SecretTerms, url: &str, header: (&str, &str)) -> (String, String) {
        let request = http::Request::get(url).header(header.0, header.1).body(()).unwrap();
        let mut head = request.into_parts().0;
        inject(&mut head, "HOLE", &terms, "a b&c").unwrap();
        (head.uri.to_string(), head.headers[header.0].to_str().unwrap().into())
    }

    #[test]
    fn by_default_only_the_usual_headers_are_filled() {
        let header = |name, value| sent(SecretTerms::default(), "/HOLE?key=HOLE", (name, value));
        let url = || String::from("/HOLE?key=HOLE");
        assert_eq!(header("Authorization", "Bearer HOLE"), (url(), "Bearer a b&c".into()));
        assert_eq!(header("X-Api-Key", "HOLE"), (url(), "a b&c".into()));
        assert_eq!(header("User-Agent", "HOLE"), (url(), "HOLE".into()));
    }

    #[test]
    fn a_placeholder_with_padding_around_it_stays() {
        let long_user = format!("Basic {}", BASE64_STANDARD.encode("u".repeat(129) + ":HOLE"));
        let inside = format!("Basic {}", BASE64_STANDARD.encode("u:xHOLE"));
        for padded in
            ["Bearer xHOLE", "Bearer HOLE x", "Bearer           HOLE", &long_user, &inside]
        {
            assert_eq!(sent(SecretTerms::default(), "/", ("authorization", padded)).1, padded);
        }
    }

    #[test]
    fn basic_authentication_is_encoded_again() {
        let basic = |pair: &str| format!("Basic {}", BASE64_STANDARD.encode(pair));
        let filled = |pair| sent(SecretTerms::default(), "/", ("authorization", &basic(pair))).1;
        assert_eq!(filled("ada:HOLE"), basic("ada:a b&c"));
        assert_eq!(filled("HOLE:"), basic("a b&c:"));
    }

    #[test]
    fn a_named_parameter_is_the_only_place() {
        let terms = || SecretTerms { query: Some("key".into()), ..SecretTerms::default() };
        assert_eq!(
            sent(terms(), "/?note=HOLE&key=HOLE", ("authorization", "HOLE")),
            ("/?note=HOLE&key=a%20b%26c".into(), "HOLE".into())
        );
        assert_eq!(sent(terms(), "/?key=x;note=HOLE", ("a", "b")).0, "/?key=x;note=HOLE");
    }
}
