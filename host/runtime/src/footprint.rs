//! What one call has touched. Its caller holds it too, so a call that is cancelled still has one.

use parking_lot::Mutex;
use tenon_types::Grant;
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
    /// What would lift some of them.
    pub lacked: Vec<Grant>,
}

impl Footprint {
    pub fn take(&self) -> Traces {
        std::mem::take(&mut self.0.lock())
    }

    /// Adds what another guest has touched for this call.
    pub fn absorb(&self, Traces { peak_memory, hosts, denials, .. }: Traces) {
        hosts.iter().for_each(|host| _ = self.reached(host));
        denials.iter().for_each(|cause| self.denied(cause));
        self.grew_to(peak_memory);
    }

    pub fn denied(&self, cause: &str) {
        self.note_denial(cause, None);
    }

    /// Like [`denied`](Self::denied), where the grant `current` would have to gain `needs`.
    pub fn lacked(&self, cause: &str, needs: &Grant, current: &Grant) {
        self.note_denial(cause, Some(needs).filter(|needs| needs.is_plain_step_from(current)));
    }

    fn note_denial(&self, cause: &str, needs: Option<&Grant>) {
        let (mut traces, cause) = (self.0.lock(), truncate(cause, LONGEST_DENIAL));
        if traces.denials.len() < MOST_DENIALS && !traces.denials.iter().any(|it| *it == cause) {
            traces.denials.push(cause.into());
            traces.lacked.extend(needs.cloned());
        }
    }

    /// Tells whether the host is new to this call.
    pub fn reached(&self, host: &str) -> bool {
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
        let peak = &mut self.0.lock().peak_memory;
        *peak = bytes.max(*peak);
    }
}
