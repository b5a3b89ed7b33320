//! The page that Prometheus reads: what has been counted, and what is so now.

use std::fs;

use rustix::process::{Resource, getrlimit};
use tenon_kernel::{Metrics, Occupancy};
use tenon_observe::metrics::{self, Page};
use tokio::runtime::Handle;

pub(crate) fn page(now: &Metrics, connections: usize) -> Page {
    let mut page = Page::default();
    let version = [(env!("CARGO_PKG_VERSION"), 1)];
    page.several("tenon_build_info", "The host's version.", "version", &version);
    let calls = [
        ("succeeded", now.calls_succeeded),
        ("failed", now.calls_failed),
        ("refused", now.calls_refused),
    ];
    page.several("tenon_calls_total", "Tool calls that have ended.", "outcome", &calls);
    page.one("tenon_calls_running", "Clients' tool calls in progress.", now.calls_running);
    page.one("tenon_compilations_total", "Components compiled since the start.", now.compilations);
    page.one("tenon_connections", "Open connections, peers' among them.", connections);
    page.one("tenon_plugins", "Installed plugins.", now.plugins);
    page.one("tenon_components_loaded", "Components whose code is in memory.", now.loaded);
    page.one("tenon_workspaces", "Workspaces.", now.workspaces);

    let used = now.pools.map(|(pool, it)| (pool, it.used));
    page.several("tenon_pool_used", "Places that are taken.", "pool", &used);
    let capacities = now.pools.map(|(pool, it)| (pool, it.capacity));
    page.several("tenon_pool_capacity", "Places that there are.", "pool", &capacities);
    let Occupancy { used, capacity } = now.guest_memory;
    page.one("tenon_guest_memory_bytes", "The memory of all running guests.", used);
    page.one("tenon_guest_memory_limit_bytes", "What they may have together.", capacity);
    page.several("tenon_guest_slots", "What guests hold of the pool.", "kind", &now.guest_slots);
    let own = Handle::current().metrics().num_alive_tasks() as u64;
    let tasks = [("host", own), ("guests", now.guest_tasks)];
    page.several("tenon_tasks", "Tasks that have not ended.", "threads", &tasks);

    metrics::write(&mut page);
    describe_process(&mut page);
    page
}

/// Under the names that Prometheus's own clients use. Only Linux has these files.
fn describe_process(page: &mut Page) -> Option<()> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // The second field is the program's name, which may hold anything.
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    // By its number in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let seconds = |ticks: u64| ticks as f64 / rustix::param::clock_ticks_per_second() as f64;

    let (cpu, pages) = (seconds(field(14)? + field(15)?), field(24)?);
    page.one("process_cpu_seconds_total", "User and system time.", cpu);
    let resident = pages * rustix::param::page_size() as u64;
    page.one("process_resident_memory_bytes", "Resident memory.", resident);
    page.one("process_threads", "Threads.", field(20)?);
    page.one("process_open_fds", "Open files.", fs::read_dir("/proc/self/fd").ok()?.count());
    page.one("process_max_fds", "The limit on open files.", getrlimit(Resource::Nofile).current?);

    let system = fs::read_to_string("/proc/stat").ok()?;
    let boot: f64 = system.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    page.one("process_start_time_seconds", "The start, in Unix time.", boot + seconds(field(22)?));
    Some(())
}
