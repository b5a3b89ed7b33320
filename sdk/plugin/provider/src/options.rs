use crate::{Endpoint, Failure, Result};

/// What the operator set for a model.
#[derive(Clone, Copy)]
pub struct Options<'a>(&'a [(String, String)]);

impl Endpoint {
    /// Refuses a key that is not among the `known`, since a typo would silently change nothing.
    pub fn options(&self, known: &[&str]) -> Result<Options<'_>> {
        let Some((key, _)) = self.options.iter().find(|(key, _)| !known.contains(&key.as_str()))
        else {
            return Ok(Options(&self.options));
        };
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(Failure::bad_request(format!("`{key}` is not an option; this provider has: {known}")))
    }

    /// Whether the base URL is at this domain or beneath it.
    pub fn is_at(&self, domain: &str) -> bool {
        let host = self.base_url.split('/').nth(2).and_then(|server| server.split(':').next());
        host.and_then(|host| host.strip_suffix(domain))
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

impl<'a> Options<'a> {
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn choice(self, key: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        let Some(value) = self.text(key) else { return Ok(None) };
        let choice = choices.iter().find(|choice| **choice == value).ok_or_else(|| {
            let choices = choices.join(", ");
            Failure::bad_request(format!("the option `{key}` is `{value}`, not one of: {choices}"))
        })?;
        Ok(Some(choice))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>> {
        Ok(self.choice(key, &["true", "false"])?.map(|choice| choice == "true"))
    }
}

#[cfg(test)]
mod tests {
    use crate::FailureKind;
    use crate::testing::endpoint;

    #[test]
    fn an_unknown_key_or_value_is_refused_with_the_known_ones() {
        let endpoint = endpoint("https://a.test", &[("colour", "red")]);
        let failure = endpoint.options(&["size", "shape"]).err().unwrap();
        assert_eq!(failure.kind, FailureKind::BadRequest);
        assert!(failure.message.ends_with("size, shape"));
        let failure = endpoint.options(&["colour"]).unwrap().flag("colour").unwrap_err();
        assert!(failure.message.ends_with("true, false"));
    }

    #[test]
    fn a_domain_matches_by_whole_labels() {
        assert!(endpoint("https://api.a.test:8443/v1", &[]).is_at("a.test"));
        assert!(!endpoint("https://data.test/a.test", &[]).is_at("a.test"));
    }
}
