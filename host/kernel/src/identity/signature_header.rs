//! Reads the header of a signed request. `tests/fuzz` compiles this file without the kernel.

use std::str::FromStr;

use tenon_types::{Digest, Error, Result};

pub(super) const SCHEME: &str = "Tenon-HMAC";

/// The parameters of `Authorization: Tenon-HMAC …`.
pub struct Signature {
    pub(super) key: Digest,
    pub(super) time: u64,
    pub(super) nonce: String,
    pub(super) body: Digest,
    pub(super) signature: Vec<u8>,
}

impl Signature {
    pub const SCHEME: &str = SCHEME;
}

impl FromStr for Signature {
    type Err = Error;

    fn from_str(parameters: &str) -> Result<Self> {
        fn field<T>(all: &str, name: &str, read: impl Fn(&str) -> Option<T>) -> Result<T> {
            let mut pairs = all.split(',').filter_map(|pair| pair.split_once('='));
            let found = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
            found.and_then(|(_, value)| read(value.trim().trim_matches('"'))).ok_or_else(|| {
                Error::unauthorized(format!("the signature's `{name}` is missing or malformed"))
                    .hint(format!(
                        "write `{SCHEME} key=HEX,timestamp=SECONDS,nonce=TEXT,body=HEX,signature=HEX`"
                    ))
            })
        }
        let digest = |digits: &str| format!("sha256:{digits}").parse().ok();
        let is_nonce = |text: &str| {
            (8..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
        };
        Ok(Self {
            key: field(parameters, "key", digest)?,
            time: field(parameters, "timestamp", |text| text.parse().ok())?,
            nonce: field(parameters, "nonce", |text| is_nonce(text).then(|| text.into()))?,
            body: field(parameters, "body", digest)?,
            signature: field(parameters, "signature", |digits| hex::decode(digits).ok())?,
        })
    }
}

#[cfg(test)]
mod tests {
    use tenon_types::Code;

    use super::*;

    #[test]
    fn a_damaged_header_is_read_or_refused_as_unauthorised() {
        let hash = Digest::of("").hex();
        let whole =
            format!("key={hash}, Timestamp=\"7\",nonce=abcdefgh,body={hash},signature={hash}");
        assert_eq!(whole.parse::<Signature>().unwrap().time, 7);
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let mut text: Vec<char> = whole.chars().collect();
            text[random.usize(..whole.len())] =
                random.choice("=,\" é\n9".chars().collect::<Vec<_>>()).unwrap();
            match String::from_iter(text).parse::<Signature>() {
                Ok(signature) => assert!(!signature.nonce.contains('\n')),
                Err(error) => assert_eq!(error.code, Code::Unauthorized),
            }
        }
    }
}
