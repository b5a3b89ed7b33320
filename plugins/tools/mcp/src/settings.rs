//! What the operator has chosen. `plugin.toml` describes each setting.

use std::collections::BTreeMap;

use tenon_plugin::http::{HeaderName, Uri};
use tenon_plugin::{Context, Result, bail, ensure};

const USUAL_HEADER: &str = "Authorization: Bearer";

/// The rest are a program's environment.
const OWN: [&str; 4] = ["url", "command", "revision", "header"];

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) transport: Transport,
    pub(crate) revision: String,
}

#[derive(Debug)]
pub(crate) enum Transport {
    Http(Remote),
    Stdio(Program),
}

#[derive(Debug)]
pub(crate) struct Remote {
    pub(crate) url: Uri,
    /// A header whose value holds the placeholder of the secret.
    pub(crate) credential: Option<(HeaderName, String)>,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) script: String,
    /// With placeholders, which the host swaps for the secrets' values.
    pub(crate) environment: Vec<(String, String)>,
}

impl Settings {
    pub(crate) fn parse(config: &BTreeMap<String, String>) -> Result<Self> {
        // `tenon enable` only adds settings, so an empty value is the way to take one back.
        let text = |key: &str| config.get(key).map(|it| it.trim()).filter(|it| !it.is_empty());
        let transport = match (text("url"), text("command")) {
            (Some(url), None) => {
                let (header, scheme) = parse_header(text("header").unwrap_or(USUAL_HEADER))
                    .context("the setting `header` is invalid")?;
                Transport::Http(Remote {
                    url: parse_url(url).context("the setting `url` is invalid")?,
                    credential: text("TOKEN").map(|token| (header, format!("{scheme}{token}"))),
                })
            }
            (None, Some(script)) => {
                let mut environment = Vec::from_iter(config.clone());
                environment.retain(|(name, _)| !OWN.contains(&name.as_str()));
                Transport::Stdio(Program { script: script.into(), environment })
            }
            (None, None) => {
                bail!("give the server with `--config url=URL` or `--config command=COMMAND`")
            }
            (Some(_), Some(_)) => bail!("a server has a `url` or a `command`, and not both"),
        };
        Ok(Self { transport, revision: text("revision").unwrap_or_default().into() })
    }
}

fn parse_url(text: &str) -> Result<Uri> {
    let url: Uri = text.parse()?;
    ensure!(
        matches!(url.scheme_str(), Some("http" | "https")),
        "start it with https:// or http://"
    );
    let has_user = url.authority().is_some_and(|authority| authority.as_str().contains('@'));
    ensure!(!has_user, "it holds a user or a password; give a secret instead");
    Ok(url)
}

/// The header's name, and what comes before the secret in its value.
fn parse_header(text: &str) -> Result<(HeaderName, String)> {
    let (name, scheme) = text.split_once(':').unwrap_or((text, ""));
    let name: HeaderName = name.trim().parse().context("write NAME, or NAME: SCHEME")?;
    let is_taken = name.as_str().starts_with("mcp-")
        || name.as_str().starts_with("content-")
        || name == "accept";
    ensure!(!is_taken, "MCP itself uses `{name}`");
    let scheme = scheme.trim();
    ensure!(scheme.bytes().all(|byte| matches!(byte, b' '..=b'~')), "a scheme is printable ASCII");
    // As in `Token token=`, where the secret follows at once.
    let gap = if scheme.is_empty() || scheme.ends_with('=') { "" } else { " " };
    Ok((name, format!("{scheme}{gap}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(key: &str, value: &str) -> Result<Settings> {
        let config = [("url", "https://mcp.example/mcp"), ("TOKEN", "T"), (key, value)];
        Settings::parse(&config.map(|(key, value)| (key.into(), value.into())).into())
    }

    fn credential(key: &str, value: &str) -> Option<(HeaderName, String)> {
        match parse(key, value).unwrap().transport {
            Transport::Http(remote) => remote.credential,
            Transport::Stdio(_) => None,
        }
    }

    #[test]
    fn the_secret_goes_where_the_header_says() {
        for (header, expected) in [
            ("", "authorization: Bearer T"),
            ("X-Api-Key", "x-api-key: T"),
            ("Authorization:Token token=", "authorization: Token token=T"),
        ] {
            let (name, value) = credential("header", header).unwrap();
            assert_eq!(format!("{name}: {value}"), expected);
        }
        assert!(credential("TOKEN", "").is_none());
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (key, value) in [
            ("url", "mcp.example"),
            ("url", "https://ada:key@mcp.example"),
            ("command", "beside a url"),
            ("header", "two words"),
            ("header", "Mcp-Session-Id"),
            ("header", "Authorization: a\nb"),
        ] {
            assert!(parse(key, value).unwrap_err().to_string().contains(key), "{value}");
        }
    }
}
