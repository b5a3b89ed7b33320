//! Bounds the changes that anyone may make for themselves. Each takes the one turn that all changes
//! share, and leaves an entry in the audit log.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenon_types::{Actor, Allowance, Error, Rate, Result};

use crate::Kernel;

const OWN_CHANGES: Rate = Rate::new(120, Duration::from_secs(60 * 60));

#[derive(Default)]
pub(super) struct Paces(Mutex<HashMap<Arc<str>, Allowance>>);

impl Kernel {
    pub(crate) fn pace(&self, actor: &Actor) -> Result<()> {
        let (mut paces, now) = (self.door.paces.0.lock(), Instant::now());
        if paces.len() == paces.capacity() {
            paces.retain(|_, allowance| !allowance.is_full(now));
        }
        paces.entry(actor.who.clone()).or_default().take(OWN_CHANGES, 1, now).map_err(|wait| {
            let what = "sign-ins, tokens and personal secrets";
            Error::too_often(format!("one person's {what} may change at {OWN_CHANGES}"), wait)
                .hint(format!("try again in {} s", wait.as_secs() + 1))
        })
    }
}
