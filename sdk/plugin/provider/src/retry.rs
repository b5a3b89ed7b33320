//! Reads a vendor's hints on whether and when to try again.

use std::time::SystemTime;

use serde_json::Value;

use crate::http::HeaderMap;
use crate::json::Lenient;

pub(crate) fn is_advised(headers: &HeaderMap) -> Option<bool> {
    header(headers, "x-should-retry")?.parse().ok()
}

/// In milliseconds.
pub(crate) fn delay(headers: &HeaderMap, now: SystemTime) -> Option<u64> {
    header(headers, "retry-after-ms").and_then(|text| milliseconds(text, 1.0)).or_else(|| {
        let after = header(headers, "retry-after")?;
        milliseconds(after, 1000.0).or_else(|| {
            let wait = httpdate::parse_http_date(after).ok()?.duration_since(now);
            wait.unwrap_or_default().as_millis().try_into().ok()
        })
    })
}

/// Google puts it among an error's details, as in `"retryDelay": "45.8s"`.
pub(crate) fn delay_in(error: &Value) -> Option<u64> {
    let delay = error["details"].list().iter().find_map(|detail| detail["retryDelay"].as_str())?;
    milliseconds(delay.strip_suffix('s')?, 1000.0)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn milliseconds(number: &str, unit: f64) -> Option<u64> {
    let number: f64 = number.parse().ok()?;
    (number.is_finite() && number >= 0.0).then(|| (number * unit).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::HeaderName;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        let parsed = pairs
            .iter()
            .map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
        parsed.collect()
    }

    #[test]
    fn a_delay_is_milliseconds_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Tue, 01 Dec 2026 10:00:00 GMT").unwrap();
        let after = |value| delay(&headers(&[("retry-after", value)]), now);
        assert_eq!(after("1.5"), Some(1500));
        assert_eq!(after("Tue, 01 Dec 2026 10:00:07 GMT"), Some(7000));
        assert_eq!(after("Tue, 01 Dec 2026 09:00:00 GMT"), Some(0));
        assert_eq!([after("-1"), after("NaN"), after("soon")], [None; 3]);
        let both = headers(&[("retry-after", "9"), ("retry-after-ms", "250")]);
        assert_eq!(delay(&both, now), Some(250));
    }

    #[test]
    fn advice_is_true_or_false() {
        assert_eq!(is_advised(&headers(&[("x-should-retry", "false")])), Some(false));
        assert_eq!(is_advised(&headers(&[("x-should-retry", "maybe")])), None);
    }
}
