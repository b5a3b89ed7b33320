use std::time::Duration;

use clap::Args;
use reqwest::Method;
use tenon_types::model::{Defaults, Model, Money, Prices};
use tenon_types::text::excerpt;
use tenon_types::view::ModelSummary;
use tenon_types::{Error, HostPattern, ModelName, PluginName, Result, SecretName};

use crate::client::Client;
use crate::grant_flags::{duration, setting};
use crate::terminal;

#[derive(Args)]
pub(crate) struct Add {
    /// What clients will call it
    name: ModelName,
    /// openai, openai-responses, anthropic, gemini, or a provider that you have installed
    #[arg(long, value_name = "PLUGIN")]
    provider: PluginName,
    /// The vendor's id of it
    #[arg(long, value_name = "ID")]
    model: String,
    /// As the vendor's SDK takes it [default: the provider's usual one]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The secret that holds the key
    #[arg(long, value_name = "NAME")]
    secret: Option<SecretName>,
    /// A private address that the URL's name resolves to
    #[arg(long, value_name = "ADDRESS")]
    allow_host: Vec<HostPattern>,
    /// Its context; a cap on the output is lowered to fit
    #[arg(long, value_name = "TOKENS")]
    context: Option<u32>,
    /// For a million tokens of input, output, cache-read or cache-write, or for a minute of audio
    #[arg(long, value_name = "KIND=AMOUNT", value_parser = setting)]
    price: Vec<(String, String)>,
    /// A setting of the provider's
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    option: Vec<(String, String)>,
    /// Another model, for when this one fails; several are tried in order
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fallback: Vec<ModelName>,
    /// [default: 2]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Time for one attempt [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    defaults: DefaultFlags,
}

#[derive(Args)]
#[command(next_help_heading = "For what a request leaves out")]
struct DefaultFlags {
    #[arg(long, value_name = "N")]
    max_output_tokens: Option<u32>,
    #[arg(long, value_name = "NUMBER")]
    temperature: Option<f64>,
    #[arg(long, value_name = "NUMBER")]
    top_p: Option<f64>,
    #[arg(long, value_name = "EFFORT")]
    reasoning_effort: Option<String>,
    #[arg(long, value_name = "NAME")]
    voice: Option<String>,
}

impl Add {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let DefaultFlags { max_output_tokens, temperature, top_p, reasoning_effort, voice } =
            self.defaults;
        let model = Model {
            provider: self.provider,
            model: self.model,
            base_url: self.base_url,
            secret: self.secret,
            allow_hosts: self.allow_host,
            context: self.context,
            prices: (!self.price.is_empty()).then(|| prices(&self.price)).transpose()?,
            defaults: Defaults { max_output_tokens, temperature, top_p, reasoning_effort, voice },
            options: self.option.into_iter().collect(),
            fallbacks: self.fallback,
            retries: self.retries,
            timeout_ms: self.timeout.map(|time| time.as_millis().try_into().unwrap_or(u64::MAX)),
        };
        let request = client.in_workspace(Method::PUT, &["models", &self.name]).json(&model);
        let reply = client.ask(request).await?;
        let budgets = client.ask(client.in_workspace(Method::GET, &["budgets"])).await?;
        if model.prices.is_none() && !budgets["budgets"][0].is_null() {
            terminal::warning("with no --price it costs nothing, and no budget bounds it");
        }
        client.show(&reply, "", |ModelSummary { name, settings, .. }| {
            let (flag, url) = (client.workspace.flag(), settings.base_url.unwrap_or_default());
            terminal::line(format_args!("{name} is now {} at {url}", settings.model));
            if settings.secret.is_none() && url.starts_with("https:") {
                terminal::warning("it has no key; --secret names one");
            }
            terminal::hint(&format!("to try it, run `tenon model test {name}{flag}`"));
        })
    }
}

fn prices(given: &[(String, String)]) -> Result<Prices> {
    let mut prices = Prices::default();
    for (kind, amount) in given {
        let amount: Money = amount.parse()?;
        match kind.to_ascii_lowercase().replace('_', "-").as_str() {
            "input" => prices.input = amount,
            "output" => prices.output = amount,
            "cache-read" => prices.cache_read = Some(amount),
            "cache-write" => prices.cache_write = Some(amount),
            "minute" => prices.minute = Some(amount),
            _ => {
                return Err(Error::invalid(format!("there is no price of `{}`", excerpt(kind)))
                    .hint("give input, output, cache-read, cache-write or minute"));
            }
        }
    }
    Ok(prices)
}
