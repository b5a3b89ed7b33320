//! What one call has touched. Its caller holds it too, so a call that is cancelled still has one.

use parking_lot::Mutex;
use tenon_types::text::truncate;

const MOST_HOSTS: usize = 32;
const MOST_DENIALS: usize = 8;
const LONGEST_DENIAL: usize = 1024;

#[derive(Default)]
pub struct Footprint(Mutex<Traces>);

#[derive(Default)]
pub struct Traces {
    pub peak_memory: u64,
    pub hosts: Vec<String>,
    pub denials: Vec<String>,
}

impl Footprint {
    pub fn take(&self) -> Traces {
        std::mem::take(&mut self.0.lock())
    }

    pub fn denied(&self, cause: &str) {
        let (denials, cause) = (&mut self.0.lock().denials, truncate(cause, LONGEST_DENIAL));
        if denials.len() < MOST_DENIALS && !denials.iter().any(|known| *known == cause) {
            denials.push(cause.into());
        }
    }

    /// Tells whether the host is new to this call.
    pub(crate) fn reached(&self, host: &str) -> bool {
        let hosts = &mut self.0.lock().hosts;
        let is_new = hosts.len() <= MOST_HOSTS && !hosts.iter().any(|known| known == host);
        if is_new {
            hosts.push(if hosts.len() < MOST_HOSTS { host } else { "and more" }.into());
        }
        is_new
    }

    pub(crate) fn did_not_reach(&self, host: &str) {
        self.0.lock().hosts.retain(|known| known != host);
    }

    /// An instance's memory never shrinks.
    pub(crate) fn grew_to(&self, bytes: u64) {
        self.0.lock().peak_memory = bytes;
    }
}
