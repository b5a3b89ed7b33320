//! Finds the URL that an operation's path is added to.

use serde_json::Value;
use tenon_plugin::{Context, Result, ensure};
use url::Url;

use crate::document::{Document, elements, fields, text_of};

/// The first usable server of the innermost of `scopes` that has any.
pub(crate) fn from_document(document: &Document, scopes: [&Value; 3]) -> Option<String> {
    let absolute =
        |url: &str| base(Url::options().base_url(document.url.as_ref()).parse(url).ok()?).ok();
    let mut lists = scopes.into_iter().map(|scope| &scope["servers"]);
    match lists.find(|servers| elements(servers).next().is_some()) {
        Some(servers) => elements(servers).find_map(|server| absolute(&with_defaults(server)?)),
        None => absolute("/"),
    }
}

/// The setting `base_url`, whose scheme may be left out.
pub(crate) fn from_setting(setting: &str) -> Result<String> {
    ensure!(!setting.starts_with('/'), "it needs a host");
    let scheme = if setting.contains("://") { "" } else { "https://" };
    base(Url::parse(&format!("{scheme}{setting}")).context("it is not a URL")?)
}

fn with_defaults(server: &Value) -> Option<String> {
    let mut url = server["url"].as_str()?.to_owned();
    for (name, variable) in fields(&server["variables"]) {
        // A default that holds a variable could otherwise double the URL at each step.
        let default = variable.get("default").map(text_of).filter(|it| !it.contains('{'))?;
        url = url.replace(&format!("{{{name}}}"), &default);
    }
    (!url.contains('{')).then_some(url)
}

fn base(url: Url) -> Result<String> {
    ensure!(matches!(url.scheme(), "http" | "https"), "it must start with http:// or https://");
    ensure!(url.query().or(url.fragment()).is_none(), "it must end with its path");
    ensure!(!url.authority().contains('@'), "a password belongs in the secret API_KEY");
    Ok(url.as_str().trim_end_matches('/').into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn server(servers: Value, url: Option<&str>) -> Option<String> {
        let document = Document { root: Value::Null, url: url.map(|url| url.parse().unwrap()) };
        from_document(
            &document,
            [&json!({"servers": []}), &json!({"servers": servers}), &json!({})],
        )
    }

    #[test]
    fn a_relative_server_starts_from_the_document() {
        let url = Some("https://example.com/docs/api.json?v=1");
        assert_eq!(server(json!([]), url).unwrap(), "https://example.com");
        assert_eq!(server(json!([{"url": "/v1/"}]), url).unwrap(), "https://example.com/v1");
        assert_eq!(server(json!([{"url": "."}]), url).unwrap(), "https://example.com/docs");
        assert_eq!(server(json!([{"url": "/v1"}]), None), None);
    }

    #[test]
    fn variables_take_their_defaults() {
        let variables = json!({"zone": {"default": "eu"}, "port": {"default": 8443}});
        let servers = json!([
            {"url": "https://{tenant}.example.com"},
            {"url": "https://{zone}.example.com:{port}/{zone}", "variables": variables},
        ]);
        assert_eq!(server(servers, None).unwrap(), "https://eu.example.com:8443/eu");
    }
}
