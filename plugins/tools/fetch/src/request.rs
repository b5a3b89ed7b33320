//! The arguments that both tools share, and the exchange that they describe.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tenon_plugin::http::{
    self, Body, Deadline, HeaderMap, HeaderName, HeaderValue, Method, header,
};
use tenon_plugin::{Context, Result, bail, ensure, invalid};
use url::{ParseError, Url};

use crate::redirect::Hop;

const USER_AGENT: &str = concat!("tenon-fetch/", env!("CARGO_PKG_VERSION"));
const MOST_REDIRECTS: usize = 10;
/// Less than a call's default time, so that the error is this plugin's and a download is cleared away.
const DEFAULT_SECONDS: u64 = 25;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Request {
    /// Such as `https://example.com/page`.
    url: String,
    /// Default: POST if there is a `body` or `json`, and GET otherwise.
    method: Option<String>,
    /// A redirect to another origin drops all but the plain ones, such as `Accept`.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// Text to send. Give its `Content-Type` in `headers`.
    body: Option<String>,
    /// A value to send as `application/json`, in place of `body`.
    json: Option<Value>,
    /// Follows up to 10 redirects. Default: true.
    follow_redirects: Option<bool>,
    /// For the whole exchange. Default: 25. The plugin's own time limit applies too.
    #[schemars(range(min = 1))]
    timeout_seconds: Option<u64>,
}

pub(crate) struct Exchange {
    /// After redirects.
    pub(crate) url: Url,
    pub(crate) response: http::Response<Body>,
}

impl Request {
    /// Whether sending it again would change nothing.
    pub(crate) fn is_repeatable(&self) -> bool {
        self.method().is_ok_and(|method| method.is_safe())
    }

    /// `defaults` are headers that the caller's own overrule.
    pub(crate) fn send(self, defaults: &[(HeaderName, &'static str)]) -> Result<Exchange> {
        let seconds = self.timeout_seconds.unwrap_or(DEFAULT_SECONDS);
        let deadline = Deadline::after(Duration::from_secs(seconds));
        let follows_redirects = self.follow_redirects.unwrap_or(true);
        let mut hop = self.into_hop(defaults)?;
        for redirects in 0..=MOST_REDIRECTS {
            let response = send_once(&hop, deadline).map_err(|error| match redirects {
                0 => error,
                _ => error.context("after a redirect"),
            })?;
            match Hop::location(&response).filter(|_| follows_redirects) {
                Some(location) => hop = hop.redirected(response.status(), &location)?,
                None => return Ok(Exchange { url: hop.url, response }),
            }
        }
        bail!(
            "gave up after {MOST_REDIRECTS} redirects; set `follow_redirects` to false to see one"
        )
    }

    fn method(&self) -> Result<Method> {
        match &self.method {
            Some(name) => Method::from_bytes(name.to_ascii_uppercase().as_bytes())
                .map_err(|_| invalid!("`{name}` is not an HTTP method")),
            None if self.body.is_some() || self.json.is_some() => Ok(Method::POST),
            None => Ok(Method::GET),
        }
    }

    fn into_hop(self, defaults: &[(HeaderName, &'static str)]) -> Result<Hop> {
        let (method, url) = (self.method()?, parse_url(self.url.trim())?);
        let (body, content_type) = match (self.body, self.json) {
            (Some(_), Some(_)) => bail!(invalid!("give either `body` or `json`")),
            (Some(text), None) => (text, Some("text/plain; charset=utf-8")),
            (None, Some(json)) => (json.to_string(), Some("application/json")),
            (None, None) => (String::new(), None),
        };
        let mut headers = parse_headers(&self.headers)?;
        let content_type = content_type.map(|value| (header::CONTENT_TYPE, value));
        let own = [(header::USER_AGENT, USER_AGENT)].into_iter().chain(content_type);
        for (name, value) in own.chain(defaults.iter().cloned()) {
            headers.entry(name).or_insert(HeaderValue::from_static(value));
        }
        Ok(Hop { method, url, headers, body })
    }
}

fn send_once(hop: &Hop, deadline: Deadline) -> Result<http::Response<Body>> {
    let builder = http::Request::builder().method(&hop.method).uri(hop.url.as_str());
    let mut request = builder.extension(deadline).body(&hop.body).context("the URL is invalid")?;
    *request.headers_mut() = hop.headers.clone();
    http::send(request)
}

fn parse_url(text: &str) -> Result<Url> {
    let url = match Url::parse(text) {
        Err(ParseError::RelativeUrlWithoutBase) if !text.starts_with(['/', '.']) => {
            Url::parse(&format!("https://{text}"))
        }
        parsed => parsed,
    };
    let url = url.map_err(|cause| invalid!("`{text}` is not a URL: {cause}"))?;
    ensure!(
        matches!(url.scheme(), "http" | "https"),
        invalid!("`{text}` does not start with http:// or https://")
    );
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        invalid!("the URL holds a user name; send credentials in an `Authorization` header")
    );
    Ok(url)
}

fn parse_headers(given: &BTreeMap<String, String>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in given {
        let name =
            HeaderName::try_from(name).map_err(|_| invalid!("`{name}` is no header name"))?;
        // The value may be a key, so it stays out of the message.
        let value = HeaderValue::try_from(value.trim())
            .map_err(|_| invalid!("the header `{name}` has a line break or a control character"))?;
        headers.try_append(name, value).map_err(|_| invalid!("there are too many headers"))?;
    }
    // The SDK states the true length.
    headers.remove(header::CONTENT_LENGTH);
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin::InvalidArguments;

    use super::*;

    fn hop(arguments: Value) -> Result<Hop> {
        serde_json::from_value::<Request>(arguments)?.into_hop(&[(header::ACCEPT, "*/*")])
    }

    #[test]
    fn what_is_left_out_has_a_sensible_default() {
        let hop =
            hop(json!({"url": " a.test/é ", "json": [1], "headers": {"ACCEPT": "x/y"}})).unwrap();
        assert_eq!((hop.method, hop.url.as_str()), (Method::POST, "https://a.test/%C3%A9"));
        assert_eq!(hop.body, "[1]");
        assert_eq!(hop.headers["content-type"], "application/json");
        assert_eq!(hop.headers["accept"], "x/y");
    }

    #[test]
    fn a_bad_request_is_the_callers_mistake() {
        for (arguments, cause) in [
            (json!({"url": "file:///a.txt"}), "does not start with http://"),
            (json!({"url": "/page"}), "is not a URL"),
            (json!({"url": "https://me:key@a.test"}), "`Authorization` header"),
            (json!({"url": "a.test", "method": "GET IT"}), "is not an HTTP method"),
            (json!({"url": "a.test", "headers": {"a": "b\r\nc: d"}}), "has a line break"),
            (json!({"url": "a.test", "body": "", "json": 1}), "either `body` or `json`"),
        ] {
            let error = hop(arguments).err().unwrap();
            assert!(error.is::<InvalidArguments>() && error.to_string().contains(cause), "{error}");
        }
    }
}
