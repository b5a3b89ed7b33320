//! What becomes of a request when its response points elsewhere. The host checks each hop anew.

use tenon_plugin::http::{HeaderMap, HeaderName, Method, Response, StatusCode, header};
use tenon_plugin::{Result, anyhow, ensure};
use url::Url;

/// What another origin may see. Any other header might be a credential, whatever its name.
const PLAIN_HEADERS: [HeaderName; 7] = [
    header::ACCEPT,
    header::ACCEPT_ENCODING,
    header::ACCEPT_LANGUAGE,
    header::CACHE_CONTROL,
    header::CONTENT_TYPE,
    header::RANGE,
    header::USER_AGENT,
];

/// One request of a chain.
pub(crate) struct Hop {
    pub(crate) method: Method,
    pub(crate) url: Url,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

impl Hop {
    /// Where `response` redirects to, if it does.
    pub(crate) fn location<B>(response: &Response<B>) -> Option<String> {
        let location = response.headers().get(header::LOCATION)?;
        matches!(response.status().as_u16(), 301..=303 | 307 | 308)
            .then(|| String::from_utf8_lossy(location.as_bytes()).into())
    }

    pub(crate) fn redirected(mut self, status: StatusCode, location: &str) -> Result<Self> {
        let url = (self.url.join(location)).map_err(|cause| {
            anyhow!("the server redirects to something that is no URL: {cause}")
        })?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the server redirects to a `{}:` URL, which cannot be fetched",
            url.scheme()
        );
        let becomes_get = match status {
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            _ => false,
        };
        if becomes_get {
            self.method = Method::GET;
            self.body.clear();
            self.headers.remove(header::CONTENT_TYPE);
        }
        if url.origin() != self.url.origin() {
            let plain = self.headers.iter().filter(|(name, _)| PLAIN_HEADERS.contains(name));
            self.headers = plain.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        Ok(Self { url, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirect(method: Method, status: u16, location: &str) -> Result<Hop> {
        let names = ["accept", "authorization", "cookie", "x-vendor-key"];
        let headers = names.map(|name| (HeaderName::from_static(name), "1".parse().unwrap()));
        let (url, headers) = ("https://a.test/x/y".parse()?, headers.into_iter().collect());
        Hop { method, url, headers, body: "sent".into() }.redirected(status.try_into()?, location)
    }

    #[test]
    fn credentials_stay_with_their_origin() {
        for (location, headers) in [
            ("../z", 4),
            ("https://a.test:443/", 4),
            ("//b.test/", 1),
            ("https://sub.a.test/", 1),
            ("https://a.test:8443/", 1),
            ("http://a.test/", 1),
        ] {
            let hop = redirect(Method::GET, 302, location).unwrap();
            assert_eq!(hop.headers.len(), headers, "{location}");
            assert!(hop.headers.contains_key("accept"));
        }
    }

    #[test]
    fn the_method_changes_as_it_does_in_a_browser() {
        for (method, status, next, body) in [
            (Method::POST, 302, Method::GET, ""),
            (Method::PUT, 303, Method::GET, ""),
            (Method::PUT, 301, Method::PUT, "sent"),
            (Method::POST, 307, Method::POST, "sent"),
        ] {
            let hop = redirect(method, status, "/").unwrap();
            assert_eq!((hop.method, hop.body.as_str()), (next, body), "{status}");
        }
    }

    #[test]
    fn only_http_is_followed() {
        let error = redirect(Method::GET, 302, "file:///a.txt").err().unwrap();
        assert!(error.to_string().contains("a `file:` URL"), "{error}");
    }
}
