//! An agent's settings for its workflow. Each error names the key.

use std::ops::RangeInclusive;

use crate::Result;

/// Comes from [`Start::settings`](crate::Start::settings). Later steps get none, so keep what they
/// need in the state.
pub struct Settings<'a>(&'a [(String, String)]);

impl<'a> Settings<'a> {
    pub(crate) fn checked(config: &'a [(String, String)], known: &[&str]) -> Result<Self> {
        let Some((key, _)) = config.iter().find(|(key, _)| !known.contains(&key.as_str())) else {
            return Ok(Self(config));
        };
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(format!("unknown config key `{key}`: this workflow takes {known}"))
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, "true or false", |text| text.parse().ok())
    }

    pub fn number(&self, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(key, &wanted, |text| text.parse().ok().filter(|it| range.contains(it)))
    }

    fn read<T>(
        &self,
        key: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong = |text| format!("config key `{key}` must be {wanted}, not `{text}`");
        self.text(key).map(|text| parse(text).ok_or_else(|| wrong(text))).transpose()
    }
}
