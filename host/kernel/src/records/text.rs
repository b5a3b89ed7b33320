//! Bounds the text in call records, which guests and callers choose and no quota covers.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenon_types::limits::MIB;
use tenon_types::view::CallFacts;
use tenon_types::{Allowance, Digest, LogLine, Rate};

/// In bytes.
const TEXT: Rate = Rate::new(4 * MIB as u32, Duration::from_secs(15 * 60));
const LEFT_OUT: &str = "(left out: too much text)";

/// One workspace's. Each plugin has one for what it said and one for what it did, so that no chatter
/// can hide a denial, and no plugin can hide another's.
#[derive(Default)]
pub(crate) struct TextAllowances(Mutex<HashMap<Option<Digest>, [Allowance; 2]>>);

impl TextAllowances {
    /// Leaves out of `facts` what there is no allowance for.
    pub(super) fn charge(&self, facts: &mut CallFacts) {
        let (mut all, now) = (self.0.lock(), Instant::now());
        let [said, did] = all.entry(facts.digest).or_default();
        if said.take(TEXT, bytes_said(facts) as u32, now).is_err() {
            facts.logs.clear();
            facts.error = facts.error.take().map(|_| LEFT_OUT.into());
            if facts.digest.is_none() {
                facts.tool = LEFT_OUT.into();
            }
        }
        if did.take(TEXT, bytes_done(facts) as u32, now).is_err() {
            facts.remedies.clear();
            for list in
                [&mut facts.hosts, &mut facts.denials].into_iter().filter(|list| !list.is_empty())
            {
                *list = vec![LEFT_OUT.into()];
            }
        }
    }
}

pub(super) fn bytes_said(facts: &CallFacts) -> usize {
    let logs = facts.logs.iter().map(|line| line.message.len() + size_of::<LogLine>());
    logs.chain(facts.error.iter().map(String::len)).sum()
}

pub(super) fn bytes_done(facts: &CallFacts) -> usize {
    let texts: usize = facts.hosts.iter().chain(&facts.denials).map(String::len).sum();
    texts + size_of_val(facts.remedies.as_slice())
}
