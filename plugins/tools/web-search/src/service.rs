//! How each service is asked, and how it answers.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};
use tenon_plugin::http::{HeaderMap, Request, StatusCode, header};
use tenon_plugin::{Context, Error, Result, bail, ensure};
use url::Url;

use crate::{Page, Period, Search};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Service {
    Searxng,
    Brave,
    Tavily,
}

/// The setting `url`, whose scheme may be left out.
pub(crate) fn address(setting: &str) -> Result<Url> {
    let scheme = if setting.contains("://") { "" } else { "https://" };
    Url::parse(&format!("{scheme}{}", setting.trim())).context("the setting `url` is not a URL")
}

impl Service {
    pub(crate) fn at(base: &Url) -> Self {
        match base.host_str() {
            Some("api.search.brave.com") => Self::Brave,
            Some("api.tavily.com") => Self::Tavily,
            _ => Self::Searxng,
        }
    }

    pub(crate) fn request(
        self,
        base: &Url,
        key: Option<String>,
        Search { query, limit, within }: &Search,
    ) -> Result<Request<String>> {
        let key = || {
            key.with_context(|| {
                format!("{self} needs a key; enable the plugin with `--secret SEARCH_KEY`")
            })
        };
        let mut url = self.endpoint(base);
        let (request, body) = match self {
            Self::Searxng => {
                url.query_pairs_mut()
                    .extend_pairs([("q", query.as_str()), ("format", "json")])
                    .extend_pairs(within.map(|period| ("time_range", period.name())));
                (Request::get(url.as_str()), String::new())
            }
            Self::Brave => {
                // Its periods are `pd`, `pw`, `pm` and `py`.
                let freshness = within.map(|period| format!("p{:.1}", period.name()));
                url.query_pairs_mut()
                    .extend_pairs([("q", query), ("count", &limit.to_string())])
                    .append_pair("text_decorations", "false")
                    .extend_pairs(freshness.map(|period| ("freshness", period)));
                (Request::get(url.as_str()).header("x-subscription-token", key()?), String::new())
            }
            Self::Tavily => {
                let mut body = json!({ "query": query, "max_results": limit });
                if let Some(period) = within {
                    body["time_range"] = period.name().into();
                }
                let request = Request::post(url.as_str())
                    .header(header::AUTHORIZATION, format!("Bearer {}", key()?))
                    .header(header::CONTENT_TYPE, "application/json");
                (request, body.to_string())
            }
        };
        Ok(request.header(header::ACCEPT, "application/json").body(body)?)
    }

    /// People give the service's root as often as the endpoint itself.
    fn endpoint(self, base: &Url) -> Url {
        let path = if self == Self::Brave { "/res/v1/web/search" } else { "/search" };
        let root = base.path().trim_end_matches('/');
        let mut url = base.clone();
        url.set_path(&format!("{}{path}", root.strip_suffix(path).unwrap_or(root)));
        url.set_query(None);
        url
    }

    pub(crate) fn pages(self, answer: &Value) -> Result<Vec<Page>> {
        let (results, passage) = match self {
            // It leaves `web` out when nothing was found.
            Self::Brave if answer["web"].is_null() && answer["type"] == "search" => {
                return Ok(Vec::new());
            }
            Self::Brave => (&answer["web"]["results"], "description"),
            Self::Searxng | Self::Tavily => (&answer["results"], "content"),
        };
        let results =
            results.as_array().with_context(|| format!("{self} gave no list of results"))?;
        // Otherwise an instance that every engine has blocked would seem to find nothing.
        let silent = &answer["unresponsive_engines"];
        ensure!(
            !results.is_empty() || silent.as_array().is_none_or(Vec::is_empty),
            "{self} found nothing, and these engines failed it: {silent}"
        );
        let page = |result: &Value| {
            let text = |key: &str| one_line(result[key].as_str().unwrap_or_default());
            Page { title: text("title"), url: text("url"), snippet: text(passage) }
        };
        Ok(results.iter().map(page).filter(|page| !page.url.is_empty()).collect())
    }

    pub(crate) fn explain(self, status: StatusCode, headers: &HeaderMap) -> String {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let advice = match (self, status.as_u16()) {
            (Self::Searxng, 403) => "; add `json` to `search.formats` in its settings.yml".into(),
            (Self::Brave | Self::Tavily, 401 | 403) => "; check the secret SEARCH_KEY".into(),
            (_, 429) => match header(header::RETRY_AFTER).and_then(|it| it.parse::<u32>().ok()) {
                Some(seconds) => format!("; try again in {seconds} s"),
                None => "; try again later".into(),
            },
            (_, 300..=399 | 404) => "; check the setting `url`".into(),
            _ => String::new(),
        };
        format!("{self} answered {status}{advice}")
    }
}

/// So that a page's text cannot pass for a further result.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Period {
    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Year => "year",
        }
    }
}

impl FromStr for Service {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "searxng" => Ok(Self::Searxng),
            "brave" => Ok(Self::Brave),
            "tavily" => Ok(Self::Tavily),
            _ => bail!("`{name}` is none of searxng, brave and tavily"),
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Searxng => "SearXNG",
            Self::Brave => "Brave",
            Self::Tavily => "Tavily",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_to_its_service_however_it_is_written() {
        for (setting, expected) in [
            (" API.search.brave.com", "https://api.search.brave.com/res/v1/web/search"),
            ("https://api.tavily.com/search", "https://api.tavily.com/search"),
            ("http://example.com/searx/", "http://example.com/searx/search"),
            ("example.com:8443/search?q=pasted", "https://example.com:8443/search"),
        ] {
            let base = address(setting).unwrap();
            assert_eq!(Service::at(&base).endpoint(&base).as_str(), expected);
        }
    }
}
