//! Holds a sandbox to its limits without cgroups, which few users may create: it looks twenty times a
//! second, and past a limit kills everything but the keeper.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use parking_lot::Mutex;
use rustix::process::Signal;

use super::disk::Disk;
use super::processes;
use super::wire::Limits;

const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Watch {
    pub(super) limits: Limits,
    pub(super) disk: Mutex<Disk>,
    pub(super) breaches: Mutex<Breaches>,
}

#[derive(Default)]
pub(super) struct Breaches {
    pub(super) count: u64,
    last: String,
    is_untold: bool,
}

impl Breaches {
    pub(super) fn since(&mut self, earlier: u64) -> Option<String> {
        (self.count > earlier).then(|| {
            self.is_untold = false;
            self.last.clone()
        })
    }

    /// One that has ended no job, but only what ran in the background.
    pub(super) fn untold(&mut self) -> Option<String> {
        std::mem::take(&mut self.is_untold).then(|| self.last.clone())
    }
}

impl Watch {
    pub(super) fn start(limits: Limits, counts: Option<File>) -> io::Result<Arc<Self>> {
        let disk = Mutex::new(Disk::measure(&limits, counts)?);
        let watch = Arc::new(Self { limits, disk, breaches: Mutex::default() });
        let own = watch.clone();
        // A sandbox that cannot be watched must not go on.
        thread::Builder::new().spawn(move || std::process::exit(own.keep().is_err().into()))?;
        Ok(watch)
    }

    fn keep(&self) -> io::Result<()> {
        loop {
            thread::sleep(PAUSE);
            self.punish(processes::check(&self.limits)?);
            self.check_disk()?;
        }
    }

    pub(super) fn check_disk(&self) -> io::Result<()> {
        // Held until it is noted, or a job that ends meanwhile would learn nothing.
        let mut disk = self.disk.lock();
        disk.check().map(|breach| self.punish(breach))
    }

    fn punish(&self, breach: Option<String>) {
        if let Some(last) = breach {
            let mut breaches = self.breaches.lock();
            *breaches = Breaches { count: breaches.count + 1, last, is_untold: true };
            processes::signal_all(Signal::KILL);
        }
    }
}
