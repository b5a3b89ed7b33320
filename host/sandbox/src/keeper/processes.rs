//! The processes of a sandbox, as its keeper sees them.

use std::path::PathBuf;
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tenon_types::limits::KIB;
use tenon_types::text::size;

use super::passed;
use super::wire::Limits;

/// The variable that tells whose job a process is, once it has left the job's group.
pub(super) const MARK: &str = "SANDBOX_JOB";
/// A job can lower the keeper's limit on open files, and would then be unseen.
const NO_FILES: i32 = rustix::io::Errno::MFILE.raw_os_error();
const RESIDENT: [&str; 3] = ["RssAnon:", "RssShmem:", "VmSwap:"];
/// One may fork while the others are killed.
const ROUNDS_OF_KILLING: usize = 16;

pub(super) struct Process(Pid);

/// Each but the keeper.
pub(super) fn all() -> io::Result<Vec<Process>> {
    let entries = fs::read_dir("/proc")?.collect::<io::Result<Vec<_>>>()?.into_iter();
    let ids = entries.filter_map(|it| Pid::from_raw(it.file_name().to_str()?.parse().ok()?));
    Ok(ids.filter(|id| !id.is_init()).map(Process).collect())
}

/// As the first process, the keeper is spared.
pub(super) fn signal_all(signal: Signal) {
    let _ = kill_process_group(Pid::INIT, signal);
}

pub(super) fn kill_job(leader: Pid, mark: &str) {
    let _ = kill_process_group(leader, Signal::KILL);
    let wanted = format!("{MARK}={mark}");
    for _ in 0..ROUNDS_OF_KILLING {
        let mut left = all().unwrap_or_default();
        left.retain(|it| it.read("environ").is_ok_and(|it| it.split('\0').any(|it| it == wanted)));
        if left.is_empty() {
            return;
        }
        for Process(id) in left {
            let _ = kill_process(id, Signal::KILL);
        }
    }
}

/// Gives the limit that they have passed.
pub(super) fn check(limits: &Limits) -> io::Result<Option<String>> {
    let (processes, mut threads, mut resident) = (all()?, 0, 0);
    for process in &processes {
        let status = match process.read("status") {
            Ok(status) => status,
            Err(cause) if cause.raw_os_error() == Some(NO_FILES) => return Err(cause),
            Err(_) => continue,
        };
        threads += field(&status, "Threads:");
        if threads > limits.processes {
            let most = format!("{} processes and threads", limits.processes);
            return Ok(Some(passed(&most, "processes")));
        }
        resident += bytes(&status, RESIDENT);
    }
    // Pages that forks share are counted once only when it matters, since that is slow.
    let is_past = resident > limits.memory
        && processes.iter().map(Process::share).sum::<u64>() > limits.memory;
    Ok(is_past.then(|| passed(&format!("{} of memory", size(limits.memory)), "memory")))
}

impl Process {
    pub(super) fn folder(&self) -> PathBuf {
        format!("/proc/{}", self.0.as_raw_nonzero()).into()
    }

    fn read(&self, name: &str) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.folder().join(name))?).into_owned())
    }

    /// One that hides its shares is charged for all that it has, and one that has ended for nothing.
    fn share(&self) -> u64 {
        match self.read("smaps_rollup").ok().filter(|it| it.contains("Pss_Anon:")) {
            Some(maps) => bytes(&maps, ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"]),
            None => self.read("status").map_or(0, |status| bytes(&status, RESIDENT)),
        }
    }
}

pub(super) fn field(table: &str, name: &str) -> u64 {
    let value = table.lines().find_map(|line| line.strip_prefix(name));
    value.and_then(|it| it.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

fn bytes(table: &str, names: [&str; 3]) -> u64 {
    names.iter().map(|name| field(table, name) * KIB).sum()
}
