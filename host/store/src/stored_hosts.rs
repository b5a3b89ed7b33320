//! Reads the hosts of a stored grant or secret. One that is no pattern, such as `a.1`, is renamed to a
//! pattern that allows nothing, so that the host starts, and every client can show it and send the
//! grant back.

use std::str::FromStr;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tenon_types::{Grant, HostPattern, SecretHost, SecretTerms};

pub(crate) fn grant<'de, D: Deserializer<'de>>(stored: D) -> Result<Grant, D::Error> {
    read::<_, HostPattern>(Value::deserialize(stored)?).map_err(D::Error::custom)
}

pub(crate) fn terms<'de, D: Deserializer<'de>>(stored: D) -> Result<SecretTerms, D::Error> {
    read::<_, SecretHost>(Value::deserialize(stored)?).map_err(D::Error::custom)
}

fn read<T: DeserializeOwned, Host: FromStr>(mut stored: Value) -> serde_json::Result<T> {
    for host in stored.get_mut("hosts").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::String(text) = host
            && text.parse::<Host>().is_err()
        {
            let renamed = renamed::<Host>(text);
            tracing::warn!(
                "the stored host `{text}` is no pattern: as `{renamed}` it allows nothing"
            );
            *text = renamed;
        }
    }
    serde_json::from_value(stored)
}

fn renamed<Host: FromStr>(text: &str) -> String {
    let mark = HostPattern::UNREADABLE;
    let marked = match text.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => format!("{name}{mark}:{port}"),
        _ => format!("{text}{mark}"),
    };
    // A long name has no room for the mark.
    if marked.parse::<Host>().is_ok() { marked } else { format!("host{mark}") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_no_pattern_is_renamed() {
        let long = format!("{}1", "a.".repeat(126));
        for (stored, expected) in [
            ("example.com:80", "example.com:80"),
            ("a.1:80", "a.1.unreadable.invalid:80"),
            ("*.127.0.0.1", "*.127.0.0.1.unreadable.invalid"),
            (long.as_str(), "host.unreadable.invalid"),
        ] {
            assert_eq!(grant(json!({"hosts": [stored]})).unwrap().hosts[0].to_string(), expected);
        }
    }
}
