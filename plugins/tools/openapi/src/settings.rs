//! What the operator has chosen. `plugin.toml` describes each setting.

use std::collections::BTreeMap;

use tenon_plugin::{Context, Result, bail};

use crate::credential::Credential;
use crate::server;

/// `TRACE` is not among them, since the host refuses it.
pub(crate) const METHODS: [&str; 7] = ["get", "put", "post", "delete", "options", "head", "patch"];

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) spec: String,
    pub(crate) revision: String,
    /// In lower case. Empty, all of them.
    pub(crate) tags: Vec<String>,
    /// In lower case. Empty, all of them.
    pub(crate) methods: Vec<String>,
    pub(crate) base_url: Option<String>,
    pub(crate) auth: Option<Credential>,
    pub(crate) user: Option<String>,
    pub(crate) allow_slashes: bool,
    /// The placeholder of the secret.
    pub(crate) key: Option<String>,
}

impl Settings {
    pub(crate) fn parse(config: &BTreeMap<String, String>) -> Result<Self> {
        // `tenon enable` only adds settings, so an empty value is the way to take one back.
        let text = |key: &str| config.get(key).map(|it| it.trim()).filter(|it| !it.is_empty());
        let list = |key| -> Vec<String> {
            let words = text(key).unwrap_or_default().split(',').map(str::trim);
            words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        };
        let invalid = |key| format!("the setting `{key}` is invalid");

        let methods = list("methods");
        if let Some(odd) = methods.iter().find(|method| !METHODS.contains(&method.as_str())) {
            bail!("{}: `{odd}` is none of {}", invalid("methods"), METHODS.join(", "));
        }
        let base_url = text("base_url").map(server::from_setting).transpose();
        let allow_slashes = text("allow_slashes").map_or(Ok(false), str::parse);
        Ok(Self {
            spec: text("spec").context("give the document with `--config spec=URL`")?.into(),
            revision: text("revision").unwrap_or_default().into(),
            tags: list("tags"),
            methods,
            base_url: base_url.context(invalid("base_url"))?,
            auth: text("auth").map(str::parse).transpose().context(invalid("auth"))?,
            user: text("user").map(Into::into),
            allow_slashes: allow_slashes.context(invalid("allow_slashes"))?,
            key: text("API_KEY").map(Into::into),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(key: &str, value: &str) -> Result<Settings> {
        Settings::parse(&[("spec".into(), "api.yaml".into()), (key.into(), value.into())].into())
    }

    #[test]
    fn a_list_is_read_as_people_type_it() {
        assert_eq!(parse("methods", " GET, Post,").unwrap().methods, ["get", "post"]);
        assert!(parse("auth", "").unwrap().auth.is_none());
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (key, value) in [
            ("methods", "get post"),
            ("auth", "header:"),
            ("base_url", "ftp://example.com"),
            ("allow_slashes", "perhaps"),
        ] {
            assert!(parse(key, value).unwrap_err().to_string().contains(key));
        }
    }
}
