//! Three numbers, which firmware can compare in a line.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tenon_plugin::{Error, Result, invalid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Version([u32; 3]);

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.trim().trim_start_matches(['v', 'V']).split('.');
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        let numbers =
            parts.map(number).collect::<Option<Vec<u32>>>().and_then(|it| it.try_into().ok());
        numbers.map(Self).ok_or_else(|| invalid!("a version is three numbers, as in 1.4.0"))
    }
}

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_go_by_their_numbers() {
        let read = |text: &str| text.parse::<Version>().ok();
        assert!(read("1.10.0") > read(" v1.9.99\r") && read("V01.9.0") == read("1.9.0"));
        for text in ["", "1.2", "1.2.3.4", "1.2.3-beta", "1.+2.3", "1.2.4294967296"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
