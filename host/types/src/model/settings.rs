use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::Prices;
use crate::text::excerpt;
use crate::{Error, Grant, HostPattern, ModelName, PluginName, Result, SecretName};

const USUAL_RETRIES: u32 = 2;
const MOST_RETRIES: u32 = 10;
const MOST_FALLBACKS: usize = 8;
const USUAL_TIME: Duration = Duration::from_secs(10 * 60);
const LONGEST_TEXT: usize = 2048;

/// What a workspace means by a model's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub provider: PluginName,
    /// The vendor's id.
    pub model: String,
    /// Absent, the host fills in the provider's usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<SecretName>,
    /// The private addresses that the base URL's name resolves to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow_hosts: Vec<HostPattern>,
    /// Tokens of input and output together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    #[serde(default, skip_serializing_if = "Defaults::is_empty")]
    pub defaults: Defaults,
    /// For the provider.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
    /// Tried in order. Their own fallbacks are not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<ModelName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    /// For one attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
}

/// For what a request leaves out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Defaults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voice: Option<String>,
}

impl Defaults {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Model {
    pub fn retries(&self) -> u32 {
        self.retries.unwrap_or(USUAL_RETRIES)
    }

    pub fn url(&self) -> Result<Url> {
        let text = self.base_url.as_deref().unwrap_or_default().trim();
        let url = Url::parse(text).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && (url.password(), url.query(), url.fragment()) == (None, None, None)
        });
        url.ok_or_else(|| {
            Error::invalid("the base URL has to be http or https, with no login and no query")
                .hint("write it as the vendor's SDK takes it, such as https://api.example.com/v1")
                .at(&["base_url"])
        })
    }

    /// All that its provider may touch.
    pub fn grant(&self) -> Result<Grant> {
        let url = self.url()?;
        let origin =
            url.host().map(|it| HostPattern::exactly(&it.to_owned(), url.port_or_known_default()));
        Ok(Grant {
            hosts: origin.into_iter().chain(self.allow_hosts.clone()).collect(),
            timeout_ms: self.timeout_ms.or(Some(USUAL_TIME.as_millis() as u64)),
            ..Grant::default()
        })
    }

    pub fn validate(&self) -> Result<()> {
        let Defaults { reasoning_effort, voice, temperature, top_p, .. } = &self.defaults;
        let options = self.options.iter().flat_map(|(key, value)| [key, value]);
        let mut texts =
            options.chain([&self.model]).chain(reasoning_effort).chain(voice).chain(&self.base_url);
        let fault = if self.model.trim().is_empty() {
            "the vendor's id of the model is empty".into()
        } else if let Some(long) = texts.find(|text| text.len() > LONGEST_TEXT) {
            format!("`{}` is longer than {LONGEST_TEXT} bytes", excerpt(long))
        } else if self.options.len() > 64 {
            "a model has at most 64 options".into()
        } else if self.retries() > MOST_RETRIES {
            format!("a model has at most {MOST_RETRIES} retries")
        } else if self.fallbacks.len() > MOST_FALLBACKS {
            format!("a model has at most {MOST_FALLBACKS} fallbacks")
        } else if temperature.iter().chain(top_p).any(|number| !number.is_finite()) {
            "a default has to be a finite number".into()
        } else if let Some(public) = self.allow_hosts.iter().find(|host| !host.is_privileged()) {
            format!("a model reaches only its base URL, and {public} is no private address of that")
        } else {
            return self.grant()?.validate();
        };
        Err(Error::invalid(fault))
    }
}
