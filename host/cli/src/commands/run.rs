use clap::Args;
use serde_json::json;
use tenon_kernel::Settings;
use tenon_types::{Error, Folder, Grant, Manifest, Result, SecretName, json};

use super::call;
use crate::grant_flags::GrantFlags;
use crate::options::Options;
use crate::scratch::{Scratch, find_tool};
use crate::{address, input, keys, terminal};

#[derive(Args)]
#[command(after_help = "With --allow-files and no --mount, the plugin sees the current folder. \
    What it puts in key-value storage lasts for this run only. A --secret comes from the \
    environment variable of its name, and is bound to the hosts of --allow-host.")]
pub(crate) struct Run {
    /// A component, by its path, its URL or an oci:// reference
    #[arg(value_name = "FILE")]
    source: String,
    /// The function to call; without it, the tools are listed
    function: Option<String>,
    /// The arguments: a JSON object, @FILE, or - for standard input
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Print the result together with its images, files and logs
    #[arg(long)]
    full: bool,
    /// Accept imports that this host lacks; calls that reach one fail
    #[arg(long)]
    allow_missing_imports: bool,
    #[command(flatten)]
    trust: keys::TrustFlag,
    #[command(flatten)]
    grant: GrantFlags,
}

impl Run {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let arguments = input::arguments(self.arguments)?;
        let settings = Settings { trusted_keys: self.trust.keys()?, ..Settings::default() };
        settings.limits.payload_limit().check(arguments.len() as u64)?;
        let arguments = json::parse_arguments(&arguments)?;
        let file = address::component(&self.source).await?;
        let work = async |scratch: &Scratch| {
            let plugin = scratch.install(file, self.allow_missing_imports).await;
            let plugin = plugin.map_err(|error| error.context(&self.source))?;
            let value_of = |name: &SecretName| {
                input::secret_from_environment(name).ok_or_else(|| {
                    Error::invalid(format!("the secret `{name}` has no value"))
                        .hint(format!("run `export {name}=VALUE` first"))
                })
            };
            let name = &plugin.summary.name;
            let tools = scratch
                .enable(name, grant(self.grant, plugin.manifest.as_ref())?, value_of)
                .await?;
            match self.function {
                Some(function) => {
                    let outcome =
                        scratch.call(find_tool(&tools, name, &function)?, arguments).await;
                    return call::print_outcome(outcome, self.full);
                }
                None if options.json => terminal::json(&json!({ "tools": tools })),
                None => call::print_tools(&tools),
            }
            Ok(())
        };
        Scratch::with(options, settings, work).await
    }
}

fn grant(flags: GrantFlags, manifest: Option<&Manifest>) -> Result<Grant> {
    let manifest = manifest.filter(|_| flags.yes);
    let given = flags.into_grant()?;
    let asked = manifest.map(|manifest| manifest.requests(&given)).unwrap_or_default();
    // A manifest cannot help itself to the environment: only `--secret` names a variable.
    let mut grant = Grant { secrets: Default::default(), ..asked };
    grant.extend(given);
    if grant.folder.is_none() && grant.files.is_some() {
        let here = std::env::current_dir()
            .map_err(|cause| Error::internal("find the current folder", cause))?;
        grant.folder = Some(Folder::Mount(here));
    }
    Ok(grant)
}
