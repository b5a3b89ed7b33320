use std::fmt;
use std::str::FromStr;

use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

const SCHEME: &str = "oci://";
const PLAIN_SCHEME: &str = "oci+http://";

/// `oci://HOST/NAME[:TAG][@DIGEST]`. `oci+http://` means a registry with no TLS.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub(super) image: oci_client::Reference,
    pub(super) is_plain: bool,
    /// The image has the tag `latest` where it was given none.
    names_version: bool,
}

impl Reference {
    pub fn is_meant_by(text: &str) -> bool {
        [SCHEME, PLAIN_SCHEME].iter().any(|scheme| without(scheme, text).is_some())
    }

    /// The last part of the repository's name.
    pub fn name(&self) -> &str {
        self.image.repository().rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn names_version(&self) -> bool {
        self.names_version
    }

    pub(super) fn with_tag(&self, tag: &str) -> Self {
        let (registry, repository) = (self.image.registry().into(), self.image.repository().into());
        self.of(oci_client::Reference::with_tag(registry, repository, tag.into()))
    }

    pub(super) fn with_digest(&self, digest: String) -> Self {
        let (registry, repository) = (self.image.registry().into(), self.image.repository().into());
        self.of(match self.image.tag().filter(|_| self.names_version) {
            Some(tag) => {
                oci_client::Reference::with_tag_and_digest(registry, repository, tag.into(), digest)
            }
            None => oci_client::Reference::with_digest(registry, repository, digest),
        })
    }

    fn of(&self, image: oci_client::Reference) -> Self {
        Self { image, is_plain: self.is_plain, names_version: true }
    }
}

fn without<'a>(scheme: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.trim().split_at_checked(scheme.len())?;
    start.eq_ignore_ascii_case(scheme).then_some(rest)
}

impl FromStr for Reference {
    type Err = Error;

    /// The scheme may be left out.
    fn from_str(text: &str) -> Result<Self> {
        let plain = without(PLAIN_SCHEME, text);
        let rest = plain.or(without(SCHEME, text)).unwrap_or(text.trim());
        let invalid = |fault: &str| {
            Error::invalid(format!("`{}` {fault}", excerpt(text)))
                .hint("write it as oci://ghcr.io/team/name:1.0.0, with the name in lower case")
        };
        // Docker would take such a name for one on Docker Hub, which is no place to push by accident.
        let (host, path) = (rest.split_once('/'))
            .filter(|(host, _)| host.contains(['.', ':']) || host.eq_ignore_ascii_case("localhost"))
            .ok_or_else(|| invalid("does not name a registry and a repository"))?;
        // oci-client lets both through, and no registry would know the name.
        let digest = path.split_once('@').map_or("", |(_, digest)| digest);
        if !path.is_ascii() || digest.contains(char::is_uppercase) {
            return Err(invalid("is not a reference to a registry"));
        }
        let image = format!("{}/{path}", host.to_ascii_lowercase()).parse();
        Ok(Self {
            image: image.map_err(|_| invalid("is not a reference to a registry"))?,
            is_plain: plain.is_some(),
            names_version: path.contains([':', '@']),
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_plain { PLAIN_SCHEME } else { SCHEME })?;
        match self.names_version {
            true => self.image.fmt(f),
            false => write!(f, "{}/{}", self.image.registry(), self.image.repository()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_ascii_and_a_digest_is_in_lower_case() {
        let is_read =
            |end: &str| format!("oci://registry.test/a{end}").parse::<Reference>().is_ok();
        assert!(is_read(&format!(":RC_1@sha256:{}", "a".repeat(64))));
        assert!(!is_read(&format!("@sha256:{}", "A".repeat(64))));
        assert!(!is_read(":é"));
    }

    #[test]
    fn what_is_read_is_written_so_that_it_reads_the_same() {
        let digest = format!("@sha256:{}", "a".repeat(64));
        let parts = [
            &["oci://", "OCI+HTTP://", "", "https://"][..],
            &["Registry.test", "localhost", "127.0.0.1:5000", "team", "é.test", ""],
            &["/a", "/a/b-c", "/A", "/", "/../a", ""],
            &["", ":1.0.0", ":latest", ":", ":a b"],
            &["", &digest, "@sha256:0"],
        ];
        let (mut random, mut read) = (fastrand::Rng::with_seed(8), 0);
        for _ in 0..2000 {
            let text = parts.map(|choices| *random.choice(choices).unwrap()).concat();
            if let Ok(reference) = text.parse::<Reference>() {
                assert_eq!(
                    reference.to_string().parse::<Reference>().unwrap(),
                    reference,
                    "{text}"
                );
                assert_ne!(reference.image.registry(), "docker.io", "{text}");
                read += 1;
            }
        }
        assert!(read > 50);
    }
}
