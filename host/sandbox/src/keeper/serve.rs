//! The keeper's side, inside the sandbox.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitOptions, WaitStatus, getgid, getpid, getrlimit, getuid,
    setpriority_pgrp, setrlimit, wait,
};
use tenon_types::text::size;
use tokio::net::{TcpStream, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use super::processes::{MARK, kill_job, signal_all};
use super::watch::Watch;
use super::wire::{self, Limits, Reply, Request};
use crate::{Command, new_id};

/// Stored grants name it, so it cannot change.
pub const KEEPER_COMMAND: &str = "keep-sandbox";
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const OWN_ADDRESSES: &str = "localhost,127.0.0.1,::1";
/// Below the keeper and the host, which then keep up with a sandbox that has run away.
const PRIORITY: i32 = 10;

#[derive(Default)]
struct Keeping {
    counts: Mutex<Option<File>>,
    terms: OnceLock<(Arc<Watch>, SocketAddr)>,
    jobs: Mutex<HashMap<Pid, oneshot::Sender<WaitStatus>>>,
}

/// Returns when the host has closed this process's standard input.
pub fn keep_sandbox() -> io::Result<()> {
    // It signals every process that it can see.
    if !getpid().is_init() {
        return Err(io::Error::other("it has to be the first process of a PID namespace"));
    }
    // It cannot be opened after the next step.
    let counts = Mutex::new(File::open("/proc/self/io").ok());
    // Or a job could attach to it, and take its place.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    // One thread, so that no child is reaped before it is known.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let control = wire::adopt(io::stdin().as_fd().try_clone_to_owned()?)?;
        let keeping = Arc::new(Keeping { counts, ..Keeping::default() });
        let (mut deaths, reaper) = (signal(SignalKind::child())?, keeping.clone());
        tokio::spawn(async move {
            while deaths.recv().await.is_some() {
                reaper.reap();
            }
        });
        while let Ok(((), mut channels)) = wire::receive(&control).await {
            if let Some(channel) = channels.pop() {
                tokio::spawn(keeping.clone().attend(channel));
            }
        }
        Ok(())
    })
}

impl Keeping {
    async fn attend(self: Arc<Self>, channel: OwnedFd) -> io::Result<()> {
        let channel = wire::adopt(channel)?;
        let (request, descriptors) = wire::receive(&channel).await?;
        let socket = match request {
            Request::Begin { limits, private } => self.begin(limits, &private),
            Request::Connect(port) => connect(port).await,
            Request::Run(command) => {
                let reply = self.run(command, descriptors, &channel).await;
                return wire::send(&channel, &reply, &[]).await;
            }
            Request::Freeze(is_frozen) => {
                signal_all(if is_frozen { Signal::STOP } else { Signal::CONT });
                return wire::send(&channel, &Reply::Ok(0), &[]).await;
            }
            Request::Clear => {
                signal_all(Signal::KILL);
                return wire::send(&channel, &Reply::Ok(0), &[]).await;
            }
        };
        match socket {
            Ok(socket) => wire::send(&channel, &Reply::Ok(0), &[socket.as_fd()]).await,
            Err(cause) => wire::send(&channel, &Reply::Err(cause.to_string()), &[]).await,
        }
    }

    fn begin(&self, limits: Limits, private: &[PathBuf]) -> io::Result<OwnedFd> {
        if let Some(seen) = private.iter().find(|path| path.exists()) {
            return Err(io::Error::other(format!(
                "it would see the host's own {}",
                seen.display()
            )));
        }
        name_things();
        let watch = Watch::start(limits, self.counts.lock().take())?;
        // The watch tells why. The kernel's own count is a backstop, which does not hold for root.
        let kernel_limits = [
            (Resource::Nproc, limits.processes * 2),
            (Resource::Fsize, limits.file_size),
            (Resource::Core, 0),
        ];
        for (resource, wanted) in kernel_limits {
            let most = Some(getrlimit(resource).maximum.map_or(wanted, |most| most.min(wanted)));
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let _ = self.terms.set((watch, proxy.local_addr()?));
        Ok(proxy.into())
    }

    async fn run(
        &self,
        mut command: Command,
        streams: Vec<OwnedFd>,
        channel: &UnixStream,
    ) -> Reply {
        let (watch, proxy) = self.terms.get().ok_or("the keeper has not begun")?;
        let (failed, mark) =
            (|it| format!("it cannot start: {it}"), new_id().map_err(|it| it.message)?);
        let full = watch.disk.lock().lasting_breach().map_err(failed)?;
        if full.is_some() {
            command.script.insert_str(0, "ulimit -f 0; ");
        }
        command.environment.push((MARK.into(), mark.clone()));
        let (earlier, untold) = {
            let mut breaches = watch.breaches.lock();
            (breaches.count, breaches.untold())
        };
        if let Some((breach, errors)) = untold.zip(streams.last()) {
            let remark = format!("tenon: what ran in the background was killed: {breach}\n");
            let _ = rustix::io::write(errors, remark.as_bytes());
        }
        let leader = start(command, streams, *proxy).map_err(failed)?;
        let (tell, ended) = oneshot::channel();
        self.jobs.lock().insert(leader, tell);
        let status = tokio::select! {
            status = ended => status.map_err(|it| it.to_string())?,
            _ = wire::receive::<()>(channel) => {
                kill_job(leader, &mark);
                return Err("it was killed".into());
            }
        };
        watch.check_disk().map_err(|it| it.to_string())?;
        let signalled = 128 + status.terminating_signal().unwrap_or_default();
        let breach = watch.breaches.lock().since(earlier);
        match (breach, status.exit_status().unwrap_or(signalled)) {
            (Some(breach), _) => Err(breach),
            (None, code) if code == 128 + Signal::XFSZ.as_raw() => Err(full.unwrap_or_else(|| {
                format!(
                    "it wrote a file past the limit of {}, which is the driver's setting `file_size`",
                    size(watch.limits.file_size)
                )
            })),
            (None, code) => Ok(code),
        }
    }

    /// Orphans become its children too.
    fn reap(&self) {
        while let Ok(Some((child, status))) = wait(WaitOptions::NOHANG) {
            if let Some(job) = self.jobs.lock().remove(&child) {
                let _ = job.send(status);
            }
        }
    }
}

fn start(command: Command, streams: Vec<OwnedFd>, proxy: SocketAddr) -> io::Result<Pid> {
    let [stdin, stdout, stderr] =
        <[OwnedFd; 3]>::try_from(streams).map_err(|_| io::ErrorKind::InvalidInput)?;
    let folder = command.folder.as_deref().unwrap_or(".");
    if !Path::new(folder).is_dir() {
        return Err(io::Error::other(format!("there is no folder `{folder}`")));
    }
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let child = std::process::Command::new(shell)
        .args(["-c", &command.script, "sh"])
        .args(&command.arguments)
        .envs(PROXY_VARIABLES.map(|name| (name, format!("http://{proxy}"))))
        .envs([("no_proxy", OWN_ADDRESSES), ("NO_PROXY", OWN_ADDRESSES)])
        .envs(command.environment)
        .current_dir(folder)
        .process_group(0)
        .stdin(stdin)
        .stdout(stdout)
        .stderr(stderr)
        .spawn()?;
    let leader = Pid::from_child(&child);
    let _ = setpriority_pgrp(Some(leader), PRIORITY);
    Ok(leader)
}

async fn connect(port: u16) -> io::Result<OwnedFd> {
    let addresses = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
    let addresses = addresses.map(|address| SocketAddr::new(address, port));
    Ok(TcpStream::connect(&addresses[..]).await?.into_std()?.into())
}

/// Many programs look up their user and `localhost`. Where `/etc` is writable and lacks these, it
/// gets ones that say nothing of the host's machine.
fn name_things() {
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    let (home, system) = (std::env::var("HOME").unwrap_or_default(), rustix::system::uname());
    let files = [
        ("/etc/passwd", format!("user:x:{user}:{group}::{home}:/bin/sh\n")),
        ("/etc/group", format!("user:x:{group}:\n")),
        ("/etc/hosts", format!("127.0.0.1 localhost {}\n", system.nodename().to_string_lossy())),
    ];
    for (path, text) in files {
        let _ = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    }
}
