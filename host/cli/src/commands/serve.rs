use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use tenon_kernel::{Action, Kernel, Settings};
use tenon_types::limits::{GIB, HostLimits, KIB, ROOT_CALLS};
use tenon_types::{Error, Result};
use tokio::net::{TcpListener, TcpSocket, UnixListener};

use crate::grant_flags::{duration, size};
use crate::greeting::greet;
use crate::options::Options;
use crate::terminal::{self, Spinner};
use crate::watch::Watch;
use crate::{built_ins, process};

const DETACHED_IDLE_LIMIT: Duration = Duration::from_secs(60);

#[derive(Args)]
pub(crate) struct Serve {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, env = "TENON_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    listen: SocketAddr,
    /// Answer to this DNS name too, beside localhost and addresses
    #[arg(long, value_name = "NAME")]
    host_name: Vec<String>,
    /// Install and enable each component that appears or changes in this folder
    #[arg(long, value_name = "DIR")]
    watch: Option<PathBuf>,
    /// Stop once no client has been connected for this long
    #[arg(long, env = "TENON_EXIT_WHEN_IDLE", value_name = "TIME", value_parser = duration)]
    exit_when_idle: Option<Duration>,
    /// Calls at once in one workspace [default: 256]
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
    /// Started by `tenon mcp`: leaves its session, takes any port if need be, and stops when idle
    #[arg(long, hide = true)]
    detached: bool,
}

impl Serve {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        if self.detached {
            let _ = rustix::process::setsid();
        }
        process::prepare();
        // All that can be refused comes before anything is written.
        let (data, workspace) = (options.data()?, options.workspace()?);
        data.check()?;
        let watch = self.watch.clone().map(Watch::start).transpose()?;
        let listener = self.bind()?;
        let url = url_of(&listener)?;
        let stop = process::stop_on_signal()?;

        let cache = options.cache().unwrap_or_else(|| data.path().join("cache"));
        let settings =
            Settings { cache, limits: self.limits(), built_ins: built_ins::all(), one_shot: false };
        let kernel = Kernel::open(data.lock()?, settings).await?;
        // Its path may be too long for a socket, and `tenon mcp` does without.
        let socket = UnixListener::bind(data.socket_path()).ok();
        kernel.announce(&url)?;
        let idle_limit = self.exit_when_idle.or(self.detached.then_some(DETACHED_IDLE_LIMIT));
        let serving = tenon_api::Options { host_names: self.host_name, idle_limit, socket };
        let serving =
            tokio::spawn(tenon_api::serve(kernel.clone(), listener, serving, stop.clone()));

        let attend = async {
            if watch.is_some() {
                kernel.authorise(kernel.administrator(), &workspace, Action::Manage)?;
            }
            load(&kernel).await?;
            greet(&kernel, options, &data, &url).await?;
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
        kernel.close().await.and(attended.unwrap_or(Ok(())))
    }

    fn limits(&self) -> HostLimits {
        let usual = HostLimits::default();
        HostLimits {
            calls_per_workspace: self.max_calls.unwrap_or(usual.calls_per_workspace),
            total_memory: self.max_memory,
            payload: self.max_payload.unwrap_or(usual.payload),
            component: self.max_component.unwrap_or(usual.component),
            upload: self.max_upload.unwrap_or(usual.upload),
        }
    }

    fn bind(&self) -> Result<TcpListener> {
        let listen = |address: SocketAddr| {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            socket.listen(4096)
        };
        let listener = match listen(self.listen) {
            Err(_) if self.detached => listen(SocketAddr::new(self.listen.ip(), 0)),
            listener => listener,
        };
        if !self.listen.ip().is_loopback() && listener.is_ok() {
            terminal::warning(
                "other machines can connect, and tokens travel unencrypted: put a TLS proxy in front",
            );
        }
        listener.map_err(|cause| match cause.kind() {
            ErrorKind::AddrInUse => Error::conflict(format!(
                "cannot listen on {}: the port is in use",
                self.listen
            ))
            .hint("stop the program that has it, or choose another with --listen 127.0.0.1:PORT"),
            _ => Error::invalid(format!("cannot listen on {}: {cause}", self.listen))
                .hint("choose another address with --listen"),
        })
    }
}

async fn load(kernel: &Arc<Kernel>) -> Result<()> {
    let mut spinner = None;
    kernel.load(|plugin| drop(spinner.replace(Spinner::start(format!("Compiling {plugin}"))))).await
}

/// Where a client on this machine connects.
fn url_of(listener: &TcpListener) -> Result<String> {
    let mut address =
        listener.local_addr().map_err(|cause| Error::internal("find the port", cause))?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!("http://{address}"))
}

/// A port alone is one on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write an address and a port, as in 127.0.0.1:7878")
}

fn payload(text: &str) -> Result<u64, &'static str> {
    Some(size(text)?)
        .filter(|bytes| (KIB..=GIB).contains(bytes))
        .ok_or("it must be between 1KiB and 1GiB")
}
