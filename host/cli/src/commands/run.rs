use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};
use tempfile::TempDir;
use tenon_kernel::{Call, DataFolder, Install, Kernel, Settings};
use tenon_types::limits::HostLimits;
use tenon_types::text::{excerpt, quoted};
use tenon_types::view::{Enable, NewSecret};
use tenon_types::{
    Code, Error, Folder, Grant, Manifest, PluginName, Result, SecretHost, SecretTerms, ToolSpec,
    WorkspaceName, json, tool_name,
};

use super::call;
use crate::grant_flags::GrantFlags;
use crate::input::ComponentFile;
use crate::options::Options;
use crate::terminal::{self, Spinner};
use crate::{input, process};

#[derive(Args)]
#[command(after_help = "With --allow-files and no --mount, the plugin sees the current folder. \
    What it puts in key-value storage lasts for this run only. A --secret comes from the \
    environment variable of its name, and is bound to the hosts of --allow-host.")]
pub(crate) struct Run {
    /// A component, by its path or URL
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
    grant: GrantFlags,
}

impl Run {
    /// It is the same kernel as a host's, on a data folder that is thrown away.
    pub(crate) async fn run(mut self, options: &Options) -> Result<()> {
        process::prepare();
        let limits = HostLimits::default();
        let arguments = input::arguments(self.arguments.take())?;
        limits.payload_limit().check(arguments.len() as u64)?;
        let arguments = json::parse_arguments(&arguments)?;
        let file = input::component(&self.source).await?;

        let stop = process::stop_on_signal()?;
        let (scratch, cache) = folders(options)?;
        let settings = Settings { cache, limits, one_shot: true, ..Settings::default() };
        let kernel = Kernel::open(DataFolder::new(scratch.path()).lock()?, settings).await?;
        let finished =
            stop.run_until_cancelled(self.run_in(&kernel, file, arguments, options.json)).await;
        let finished =
            finished.unwrap_or_else(|| Err(Error::new(Code::Unavailable, "interrupted")));
        finished.and(kernel.close().await)
    }

    async fn run_in(
        self,
        kernel: &Arc<Kernel>,
        file: ComponentFile,
        arguments: Value,
        as_json: bool,
    ) -> Result<()> {
        kernel.load(|_| {}).await?;
        let (admin, workspace) = (&kernel.administrator(), WorkspaceName::default());

        let spinner = Spinner::start(format!("Compiling {}", file.name));
        let file_name = Some(file.name)
            .filter(|name| PluginName::from_file_name(name).is_ok())
            .or(Some("plugin".into()));
        let install = Install {
            component: file.bytes,
            name: None,
            file_name,
            allow_missing_imports: self.allow_missing_imports,
        };
        let plugin = kernel
            .install(admin, install)
            .await
            .map_err(|error| error.context(&self.source))?
            .plugin;
        drop(spinner);

        let name = plugin.summary.name;
        enable(kernel, &name, self.grant, plugin.manifest).await?;

        let tools = kernel.tools(admin, &workspace).await?;
        let Some(function) = self.function else {
            match as_json {
                true => terminal::json(&json!({ "tools": tools })),
                false => call::print_tools(&tools),
            }
            return Ok(());
        };
        let tool = find(&tools, &name, &function)?;
        let outcome = kernel
            .call(admin, Call { workspace: &workspace, tool, arguments, progress: None })
            .await;
        call::print_outcome(outcome, self.full)
    }
}

/// The data folder to throw away, and the compile cache, which is kept where that can be done.
fn folders(options: &Options) -> Result<(TempDir, PathBuf)> {
    let usual = || dirs::cache_dir().map(|folder| folder.join("tenon").join("compiled"));
    // Within the cache, so that a grant may mount the system's folder for temporary files.
    if let Some(cache) = options.cache().or_else(usual)
        && DirBuilder::new().recursive(true).mode(0o700).create(&cache).is_ok()
        && let Ok(scratch) = TempDir::new_in(&cache)
    {
        return Ok((scratch, cache));
    }
    let scratch =
        TempDir::new().map_err(|cause| Error::internal("make a temporary folder", cause))?;
    let cache = scratch.path().join("cache");
    Ok((scratch, cache))
}

async fn enable(
    kernel: &Arc<Kernel>,
    name: &PluginName,
    flags: GrantFlags,
    manifest: Option<Manifest>,
) -> Result<()> {
    let grant_requests = flags.yes;
    let mut grant = flags.into_grant()?;
    let mut asked = Grant::default();
    for (more, _) in manifest.iter().filter(|_| grant_requests).flat_map(|it| it.unmet(&grant)) {
        asked.extend(more);
    }
    if grant.folder.is_none() && (grant.files.is_some() || asked.files.is_some()) {
        let here = std::env::current_dir()
            .map_err(|cause| Error::internal("find the current folder", cause))?;
        grant.folder = Some(Folder::Mount(here));
    }
    // A manifest cannot help itself to the environment: only `--secret` names a variable.
    asked.secrets.clear();
    asked.extend(grant);
    set_secrets(kernel, &asked).await?;
    let request = Enable { grant: asked, ..Enable::default() };
    let enabled = kernel
        .enable(&kernel.administrator(), &WorkspaceName::default(), name.clone(), request)
        .await?;
    enabled.warnings.iter().for_each(|warning| terminal::warning(warning));
    Ok(())
}

/// Each comes from the variable of its name, and is bound to the hosts that the grant names.
async fn set_secrets(kernel: &Arc<Kernel>, grant: &Grant) -> Result<()> {
    let hosts: Vec<SecretHost> = grant.hosts.iter().cloned().filter_map(SecretHost::new).collect();
    for name in grant.secrets.values() {
        let value = input::secret_from_environment(name).ok_or_else(|| {
            Error::invalid(format!("the secret `{name}` has no value"))
                .hint(format!("run `export {name}=VALUE` first"))
        })?;
        if hosts.is_empty() {
            return Err(Error::invalid(format!(
                "the secret `{name}` has no host that it may be sent to"
            ))
            .hint("name one with --allow-host; `*` does not count"));
        }
        let terms = SecretTerms { hosts: hosts.clone(), ..SecretTerms::default() };
        let (admin, secret) = (kernel.administrator(), NewSecret { terms, value: Some(value) });
        let set = kernel.set_secret(&admin, &WorkspaceName::default(), name.clone(), secret).await;
        set.map_err(|error| error.context(name))?;
    }
    Ok(())
}

/// Takes the function's name or the tool's, in kebab case or snake case.
fn find<'a>(tools: &'a [ToolSpec], plugin: &PluginName, function: &str) -> Result<&'a str> {
    let names = || tools.iter().map(|tool| tool.name.as_str());
    let wanted = [tool_name(plugin, function), function.into()];
    let exact = wanted.iter().find_map(|wanted| names().find(|name| name == wanted));
    let alike = || {
        wanted.iter().find_map(|wanted| {
            names().find(|name| name.replace('_', "-") == wanted.replace('_', "-"))
        })
    };
    exact.or_else(alike).ok_or_else(|| {
        let functions = names().filter_map(|name| Some(name.split_once('_')?.1));
        let hint = (!tools.is_empty()).then(|| format!("it has {}", quoted(functions.take(50))));
        Error {
            hint,
            ..Error::not_found(format!("the component has no function `{}`", excerpt(function)))
        }
    })
}
