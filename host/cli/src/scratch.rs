//! The same kernel as a host's, on a data folder that is thrown away: for `run`, `test` and `inspect`.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;
use tenon_kernel::{Call, DataFolder, Install, Kernel, Principal, Settings};
use tenon_types::text::{excerpt, quoted};
use tenon_types::view::{Enable, NewSecret, PluginDetails};
use tenon_types::{
    Code, Concealed, Error, Grant, Outcome, PluginName, Result, SecretName, ToolSpec,
    WorkspaceName, tool_name,
};

use crate::address::ComponentFile;
use crate::options::Options;
use crate::terminal::{self, Spinner};
use crate::{grant_flags, process};

pub(crate) struct Scratch {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) admin: Principal,
    pub(crate) workspace: WorkspaceName,
}

impl Scratch {
    /// Clears up after `work`, also when it is interrupted.
    pub(crate) async fn with<T>(
        options: &Options,
        settings: Settings,
        work: impl AsyncFnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        process::prepare();
        let stop = process::stop_on_signal()?;
        let (folder, cache) = folders(options)?;
        let settings = Settings { cache, one_shot: true, ..settings };
        let kernel = Kernel::open(DataFolder::new(folder.path()).lock()?, settings).await?;
        let scratch =
            Self { admin: kernel.administrator(), kernel, workspace: WorkspaceName::default() };
        let work = async {
            scratch.kernel.load(|_| {}).await?;
            work(&scratch).await
        };
        let finished = stop.run_until_cancelled(work).await;
        let closed = scratch.kernel.close().await;
        finished
            .unwrap_or_else(|| Err(Error::new(Code::Unavailable, "interrupted")))
            .and_then(|done| closed.map(|()| done))
    }

    pub(crate) async fn install(
        &self,
        file: ComponentFile,
        allow_missing_imports: bool,
    ) -> Result<PluginDetails> {
        let _spinner = Spinner::start(format!("Compiling {}", file.name));
        let file_name = Some(file.name)
            .filter(|name| PluginName::from_file_name(name).is_ok())
            .or(Some("plugin".into()));
        let install = Install {
            component: file.bytes,
            file_name,
            allow_missing_imports,
            ..Install::default()
        };
        Ok(self.kernel.install(&self.admin, install).await?.plugin)
    }

    /// Gives the tools, or all of a service's methods. Each secret is bound to the hosts that the grant names.
    pub(crate) async fn enable(
        &self,
        name: &PluginName,
        grant: Grant,
        value_of: impl Fn(&SecretName) -> Result<Concealed>,
    ) -> Result<Vec<ToolSpec>> {
        let Self { kernel, admin, workspace } = self;
        for secret in grant.secrets.values() {
            let value = Some(value_of(secret)?);
            let new = NewSecret { terms: grant_flags::terms_within(&grant, secret)?, value };
            kernel
                .set_secret(admin, workspace, secret.clone(), new)
                .await
                .map_err(|it| it.context(secret))?;
        }
        let enabled = kernel
            .enable(admin, workspace, name.clone(), Enable { grant, ..Enable::default() })
            .await?;
        enabled.warnings.iter().for_each(|warning| terminal::warning(warning));
        let mut tools = kernel.tools(admin, workspace).await?;
        tools.retain(|tool| enabled.tools.contains(&tool.name) && !enabled.is_service);
        let methods =
            kernel.services(admin, workspace).await?.into_iter().flat_map(|it| it.methods);
        tools.extend(
            methods.map(|it| ToolSpec { name: format!("{name}_{}", it.spec.name), ..it.spec }),
        );
        Ok(tools)
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let Self { kernel, admin, workspace } = self;
        let call = Call { workspace, tool, arguments, progress: None };
        let has_service = kernel.services(admin, workspace).await.is_ok_and(|it| !it.is_empty());
        match tool.split_once('_').filter(|_| has_service) {
            Some((service, tool)) => {
                kernel.call_method(admin, service, Call { tool, ..call }).await
            }
            None => kernel.call(admin, call).await,
        }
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

/// Takes the function's name or the tool's, in kebab case or snake case.
pub(crate) fn find_tool<'a>(
    tools: &'a [ToolSpec],
    plugin: &PluginName,
    function: &str,
) -> Result<&'a str> {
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
