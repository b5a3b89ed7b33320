//! wit/sandbox says more of each of these.

use crate::bindings::leases;
use crate::{Command, Job, Result, Transcript};

/// It neither sleeps nor expires while this, or one of its jobs, is held.
pub struct Lease(leases::Lease);

/// The sandbox of the calling thread, or else of the calling person.
pub fn open(kind: &str) -> Result<Lease> {
    Ok(Lease(leases::open(kind)?))
}

/// A local one for this plugin alone, under its own grant.
pub fn open_private(kind: &str) -> Result<Lease> {
    Ok(Lease(leases::open_private(kind)?))
}

/// Runs `command` to its end in the sandbox that [`open`] gives.
pub fn run(kind: &str, command: &Command) -> Result<Transcript> {
    Ok(open(kind)?.start(command)?.transcript())
}

impl Lease {
    /// Dropping the job kills it.
    pub fn start(&self, command: &Command) -> Result<Job> {
        Ok(Job(self.0.start(command)?))
    }

    /// The job outlives the call. One of that name that is running is given in its place.
    pub fn start_named(&self, name: &str, command: &Command) -> Result<Job> {
        Ok(Job(self.0.start_named(name, command)?))
    }

    pub fn find(&self, name: &str) -> Result<Option<Job>> {
        Ok(self.0.find(name)?.map(Job))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.names()
    }

    pub fn preview(&self, port: u16, seconds: u64) -> Result<String> {
        Ok(self.0.preview(port, seconds)?)
    }
}
