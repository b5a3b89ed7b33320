//! Where a plugin's new versions come from.

use std::fmt;
use std::str::FromStr;

use semver::VersionReq;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::text::excerpt;
use crate::{Error, PluginName, Result};

/// The host only keeps this. Its clients read the catalog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// The URL of a catalog's index.
    pub catalog: String,
    pub wanted: Wanted,
}

/// `NAME` or `NAME@RANGE`. As with npm, a bare `1.2.3` is that version, and `1.2` any `1.2.x`.
#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    pub name: PluginName,
    pub range: VersionReq,
}

crate::as_text!(Wanted);

impl FromStr for Wanted {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, range) = text.trim().split_once('@').unwrap_or((text.trim(), "*"));
        let range = parse_range(range).ok_or_else(|| {
            Error::invalid(format!("`{}` is not a range of versions", excerpt(range)))
                .hint("write one such as 1.2.3, ^1.2 or '>=1.2, <2'")
        })?;
        Ok(Self { name: name.to_ascii_lowercase().parse()?, range })
    }
}

fn parse_range(text: &str) -> Option<VersionReq> {
    if text.trim().eq_ignore_ascii_case("latest") {
        return Some(VersionReq::STAR);
    }
    let (mut comparators, mut operator) = (Vec::new(), "");
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        let version = version.trim_start_matches(['v', 'V']);
        match (operator, version) {
            (_, "") => continue,
            ("", "*" | "x" | "X") => comparators.push("*".into()),
            ("", _) => comparators.push(format!("={version}")),
            _ => comparators.push(format!("{operator}{version}")),
        }
        operator = "";
    }
    comparators.join(",").parse().ok().filter(|_| operator.is_empty())
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name, self.range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_stored_as_text_that_means_the_same() {
        let parts =
            ["1", ".2", ".0", ".x", "*", "^", "~", ">=", "<", "=", " ", ",", "-rc", "v", "é"];
        let (mut random, mut read) = (fastrand::Rng::with_seed(9), 0);
        for _ in 0..20_000 {
            let range: String =
                (0..random.usize(1..7)).map(|_| random.choice(parts).unwrap()).collect();
            if let Ok(wanted) = format!("a@{range}").parse::<Wanted>() {
                assert_eq!(wanted.to_string().parse::<Wanted>().unwrap(), wanted, "{range}");
                read += 1;
            }
        }
        assert!(read > 500);
    }
}
