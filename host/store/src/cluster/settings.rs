//! Where a cluster's three servers are.

use std::fmt;

use percent_encoding::percent_decode_str;
use tenon_types::{Error, Result};
use url::{Position, Url};

#[derive(Clone)]
pub struct ClusterSettings {
    pub(crate) database: Server,
    pub(crate) nats: Vec<Server>,
    pub(crate) blobs: Server,
}

/// A URL that may hold a password, which it never shows.
#[derive(Clone)]
pub(crate) struct Server(Url);

impl ClusterSettings {
    /// `None` where none is given. `nats` may list several, with commas between them.
    pub fn parse(given: [Option<&str>; 3]) -> Result<Option<Self>> {
        let [Some(database), Some(nats), Some(blobs)] = given else {
            let flags = ["--database", "--nats", "--blobs"].into_iter().zip(given);
            let lacking: Vec<_> = flags.filter(|(_, it)| it.is_none()).map(|it| it.0).collect();
            return match lacking.len() {
                3 => Ok(None),
                _ => Err(Error::invalid(format!("a cluster also needs {}", lacking.join(" and ")))
                    .hint("give all of --database, --nats and --blobs, or none for one machine")),
            };
        };
        let example = "ws://user:password@db.example.com:8000/namespace";
        let database = Server::parse(database, "--database", &["ws", "wss"], example)?;
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if database.path().is_some_and(|namespace| !namespace.chars().all(is_plain)) {
            return Err(Error::invalid(
                "the path of --database is a namespace, of letters, digits, `_` and `-`",
            ));
        }
        let one = |text| Server::parse(text, "--nats", &["nats", "tls"], "nats://example.com:4222");
        let nats = nats.split(',').map(one).collect::<Result<_>>()?;
        let blobs = Server::parse(blobs, "--blobs", &["s3"], "s3://bucket/prefix")?;
        if blobs.credentials().is_some() || blobs.0.port().is_some() {
            return Err(Error::invalid("--blobs names only a bucket and a prefix").hint(
                "set AWS_ENDPOINT, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY for the rest",
            ));
        }
        Ok(Some(Self { database, nats, blobs }))
    }
}

impl Server {
    /// The error does not repeat `text`, for the password's sake.
    fn parse(text: &str, flag: &str, schemes: &[&str], example: &str) -> Result<Self> {
        let is_sound = |url: &Url| schemes.contains(&url.scheme()) && url.host().is_some();
        Url::parse(text.trim()).ok().filter(is_sound).map(Self).ok_or_else(|| {
            Error::invalid(format!("{flag} is not a URL that begins with {}://", schemes[0]))
                .hint(format!("write it as {example}"))
        })
    }

    /// The host and the port.
    pub(crate) fn address(&self) -> &str {
        &self.0[Position::BeforeHost..Position::AfterPort]
    }

    pub(crate) fn origin(&self) -> String {
        format!("{}://{}", self.0.scheme(), self.address())
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self.0.scheme(), "wss" | "tls")
    }

    pub(crate) fn path(&self) -> Option<&str> {
        Some(self.0.path().trim_matches('/')).filter(|path| !path.is_empty())
    }

    pub(crate) fn credentials(&self) -> Option<(String, String)> {
        let [user, password] = [self.0.username(), self.0.password().unwrap_or_default()]
            .map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        (!user.is_empty()).then_some((user, password))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.origin())?;
        self.path().map_or(Ok(()), |path| write!(f, "/{path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(database: &str) -> Result<Option<ClusterSettings>> {
        ClusterSettings::parse([Some(database), Some("nats://a, TLS://b:1"), Some("s3://c/d/e/")])
    }

    #[test]
    fn each_part_is_read_whatever_its_spelling() {
        let settings = parse(" WSS://me:p%40ss@Example.com:8000/team-1/\r\n").unwrap().unwrap();
        assert_eq!(settings.database.to_string(), "wss://example.com:8000/team-1");
        assert_eq!(settings.database.credentials(), Some(("me".into(), "p@ss".into())));
        assert_eq!(settings.nats[1].origin(), "tls://b:1");
        assert_eq!((settings.blobs.address(), settings.blobs.path()), ("c", Some("d/e")));
        assert!(ClusterSettings::parse([None; 3]).unwrap().is_none());
    }

    #[test]
    fn no_error_repeats_a_password() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..2000 {
            let mut parts = ["ws", "://", "me", ":", "hunter2", "@", "db", ":8000", "/ns"];
            parts[random.usize(..parts.len())] = random.choice(["", "/", "@", "[", "é"]).unwrap();
            if let Err(error) = parse(&parts.concat()) {
                assert!(!error.with_hint().contains("hunter2"));
            }
        }
    }
}
