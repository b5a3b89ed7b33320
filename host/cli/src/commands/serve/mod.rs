mod doctor;
mod network;
mod peers;
mod security;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use tenon_agent::Agents;
use tenon_api::{Console, SIGN_IN_LINK};
use tenon_kernel::{Action, DataFolder, Kernel, Settings};
use tenon_types::limits::{GIB, HostLimits, KIB, ROOT_CALLS};
use tenon_types::{Error, Result};
use tokio::net::UnixListener;

pub(crate) use self::doctor::{Doctor, report_bad_config};
use self::network::{Listening, Network};
use self::security::Security;
use crate::cluster_flags::ClusterFlags;
use crate::grant_flags::{duration, size};
use crate::greeting::greet;
use crate::observing::Observing;
use crate::options::Options;
use crate::terminal::Spinner;
use crate::watch::Watch;
use crate::{built_ins, process};

const DETACHED_IDLE_LIMIT: Duration = Duration::from_secs(60);

// Each flag is also a variable, and a key of the config file: see `crate::config`.
#[derive(Args)]
pub(crate) struct Serve {
    /// Take settings from this TOML file, with keys such as max_calls; flags and variables go before it
    #[arg(long, env = crate::config::VARIABLE, value_name = "FILE")]
    config: Option<OsString>,
    /// Where compiled code is kept [default: cache in the data folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<OsString>,
    /// How long a plugin's code stays in memory with no call [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    keep_code: Option<Duration>,
    /// Install and enable each component that appears or changes in this folder
    #[arg(long, value_name = "DIR")]
    watch: Option<PathBuf>,
    /// Serve the console from this folder, in place of the one that is built in
    #[arg(long, value_name = "DIR")]
    console: Option<PathBuf>,
    /// Stop once no client has been connected for this long
    #[arg(long, env = "TENON_EXIT_WHEN_IDLE", value_name = "TIME", value_parser = duration)]
    exit_when_idle: Option<Duration>,
    /// How long calls and the steps of runs may go on once it is told to stop
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    drain: Duration,
    /// Before that, how long it goes on serving while /readyz gives 503, for a load balancer to notice
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = duration)]
    drain_notice: Duration,
    /// Calls at once in a workspace whose quota names no number [default: 256]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = RangedU64ValueParser::<usize>::new().range(1..=u64::from(ROOT_CALLS)))]
    max_calls: Option<usize>,
    /// Memory of all calls together [default: half the machine's]
    #[arg(long, value_name = "SIZE", help_heading = "Limits", value_parser = size)]
    max_memory: Option<u64>,
    /// A call's arguments, and its result [default: 16MiB]
    #[arg(long, value_name = "SIZE", help_heading = "Limits", value_parser = payload)]
    max_payload: Option<u64>,
    /// A component's file [default: 256MiB]
    #[arg(long, value_name = "SIZE", help_heading = "Limits", value_parser = size)]
    max_component: Option<u64>,
    /// An uploaded file [default: 1GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Limits", value_parser = size)]
    max_upload: Option<u64>,
    /// Sandboxes at once, of all drivers and workspaces [default: 128]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_sandboxes: Option<usize>,
    /// Started by `tenon mcp`: leaves its session, takes any port if need be, and stops when idle
    #[arg(long, hide = true)]
    detached: bool,
    #[command(flatten)]
    observing: Observing,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    security: Security,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Serve {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        if self.detached {
            let _ = rustix::process::setsid();
        }
        let _traces = self.observing.start(self.detached)?;
        // All that can be refused comes before anything is written.
        let cluster = self.cluster.settings()?;
        let (data, workspace) = (options.data()?.used_by(cluster.is_some())?, options.workspace()?);
        data.check()?;
        let watch = self.watch.clone().map(Watch::start).transpose()?;
        let (limits, console, cache) = (self.limits(), self.console()?, self.cache(&data));
        let private_paths =
            self.network.certificate.tls_key.iter().map(|path| (path.clone(), "TLS key")).collect();
        let Listening { listeners, webrtc, local_url, previews, options: mut serving } =
            self.network.listen(self.detached)?;
        let url = serving.public_url.clone().unwrap_or_else(|| local_url.clone());
        let settings = Settings {
            cache,
            cluster,
            limits,
            built_ins: built_ins::all()?,
            usual_workflow: Some(built_ins::USUAL_WORKFLOW.parse()?),
            private_paths,
            ..self.security.into_settings(serving.public_url.as_deref())?
        };
        let stop = process::stop_on_signal()?;

        let is_first_start = !data.admin_token_path().exists();
        let opening = stop.run_until_cancelled(Kernel::open(data.lock()?, settings));
        let Some(kernel) = opening.await.transpose()? else { return Ok(()) };
        tokio::spawn(start_anew_if_unfit(kernel.clone()));
        // A first start has copied them to the store, and nothing reads them here again.
        #[cfg(target_os = "linux")]
        built_ins::release_pages()?;
        // Its path may be too long for a socket, and `tenon mcp` does without.
        serving.socket = UnixListener::bind(data.socket_path()).ok();
        serving.console = console;
        (serving.drain_notice, serving.drain) = (self.drain_notice, self.drain);
        serving.idle_limit = self.exit_when_idle.or(self.detached.then_some(DETACHED_IDLE_LIMIT));
        kernel.announce(&local_url)?;
        kernel.serve_previews_at(previews);
        let agents = Agents::start(kernel.clone());
        let serving = tokio::spawn(tenon_api::serve(
            kernel.clone(),
            agents.clone(),
            listeners,
            webrtc,
            serving,
            stop.clone(),
        ));

        let attend = async {
            if watch.is_some() {
                kernel.authorise(&kernel.administrator(), &workspace, Action::Manage)?;
            }
            load(&kernel, self.observing.is_json()).await?;
            // Later starts print none, since their output is more likely to be kept in a log.
            let link =
                || kernel.sign_in_link(&kernel.administrator(), &format!("{url}{SIGN_IN_LINK}"));
            let sign_in = (is_first_start && !self.detached).then(link).transpose()?;
            greet(&kernel, options, &data, &url, sign_in.map(|it| it.link)).await?;
            if let Some(watch) = watch {
                watch.run(kernel.clone(), workspace).await;
            }
            Ok(())
        };
        let attended: Option<Result<()>> = stop.run_until_cancelled(attend).await;
        if matches!(attended, Some(Err(_))) {
            stop.cancel();
        }
        serving.await.map_err(|panic| Error::internal("serve", panic))?;
        close(&kernel, &agents).await.and(attended.unwrap_or(Ok(())))
    }

    fn cache(&self, data: &DataFolder) -> PathBuf {
        let chosen = self.cache.as_ref().and_then(|folder| std::path::absolute(folder).ok());
        chosen.unwrap_or_else(|| data.path().join("cache"))
    }

    fn console(&self) -> Result<Console> {
        match &self.console {
            Some(folder) if folder.join("index.html").is_file() => {
                Ok(Console::Folder(folder.clone()))
            }
            Some(folder) => Err(Error::invalid(format!("{} has no index.html", folder.display()))
                .hint("name the folder that `npm run build` makes in host/console")),
            None => Ok(tenon_console::FILES.map_or_else(Console::Missing, Console::Embedded)),
        }
    }

    fn limits(&self) -> HostLimits {
        let usual = HostLimits::default();
        HostLimits {
            calls_per_workspace: self.max_calls.unwrap_or(usual.calls_per_workspace),
            total_memory: self.max_memory,
            payload: self.max_payload.unwrap_or(usual.payload),
            component: self.max_component.unwrap_or(usual.component),
            upload: self.max_upload.unwrap_or(usual.upload),
            sandboxes: self.max_sandboxes.unwrap_or(usual.sandboxes),
            idle_code: self.keep_code.unwrap_or(usual.idle_code),
        }
    }
}

async fn close(kernel: &Arc<Kernel>, agents: &Agents) -> Result<()> {
    let close = async {
        kernel.rest().await;
        agents.stop().await;
        kernel.close().await
    };
    // A node's writes wait for as long as its database is away.
    let give_up = async {
        while kernel.check_in_touch().is_ok() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        tokio::time::sleep(Duration::from_secs(5)).await;
    };
    tokio::select! {
        closed = close => closed,
        () = give_up => Err(Error::internal("store its last records", "the database does not answer")),
    }
}

/// As after a crash, since it can store nothing more.
async fn start_anew_if_unfit(kernel: Arc<Kernel>) {
    kernel.until_unfit().await;
    if !kernel.is_draining() {
        match kernel.cluster() {
            Some(_) => tracing::error!("the cluster has given this node up, so it starts anew"),
            None => tracing::warn!("the disk has been full, so the host starts anew"),
        }
        tracing::error!("{}", process::start_anew());
    }
    std::process::exit(1);
}

async fn load(kernel: &Arc<Kernel>, is_log_json: bool) -> Result<()> {
    if is_log_json {
        return kernel.load(|plugin| tracing::info!("loading {plugin}")).await;
    }
    let mut spinner = None;
    kernel.load(|plugin| drop(spinner.replace(Spinner::start(format!("Compiling {plugin}"))))).await
}

fn payload(text: &str) -> Result<u64, &'static str> {
    Some(size(text)?)
        .filter(|bytes| (KIB..=GIB).contains(bytes))
        .ok_or("it must be between 1KiB and 1GiB")
}
