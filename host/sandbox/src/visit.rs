//! A lease while a call or a request is using it.

use std::sync::Arc;

use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Code, Concealed, Error, Place, Result};

use crate::lease::JobName;
use crate::{Command, Job, JobHandle, Lease, Witness};

const MOST_RUNNING: usize = 32;
/// With a name, whose output can still be read.
const MOST_ENDED: usize = 32;
const NAME: SizeLimit = SizeLimit { what: "a job's name", bytes: KIB, flag: None };

/// While there is one, the lease neither sleeps nor expires.
pub struct Visit {
    pub lease: Arc<Lease>,
    /// The plugin whose named jobs it reaches.
    visitor: String,
    /// Each placeholder with its value, or with why that is withheld.
    secrets: Vec<(String, Result<Concealed>)>,
    _witness: Arc<dyn Witness>,
}

impl Visit {
    pub fn to(lease: Arc<Lease>, visitor: &str, witness: Arc<impl Witness + 'static>) -> Self {
        lease.tenancy.admit(&witness);
        lease.clock.lock().visitors += 1;
        Self { lease, visitor: visitor.into(), secrets: Vec::new(), _witness: witness }
    }

    #[must_use]
    pub fn revealing(mut self, secrets: Vec<(String, Result<Concealed>)>) -> Self {
        self.secrets = secrets;
        self
    }

    /// Without a name, the job lasts only as long as its handle.
    pub async fn start(&self, name: Option<String>, mut command: Command) -> Result<JobHandle> {
        NAME.check(name.as_ref().map_or(0, |name| name.len() as u64))?;
        let needs_a_home = name.is_some() || command.is_interactive;
        if needs_a_home && self.lease.template.traits.place == Place::Wasm {
            return Err(Error::invalid("this sandbox has no jobs that are named or interactive"));
        }
        for (_, text) in &mut command.environment {
            for (placeholder, value) in &self.secrets {
                if text.contains(placeholder) {
                    *text =
                        text.replace(placeholder, value.as_ref().map_err(Error::clone)?.reveal());
                }
            }
        }
        self.lease.start(name.map(|name| (self.visitor.clone(), name)), command).await
    }

    pub async fn find(&self, name: &str) -> Result<Option<JobHandle>> {
        self.lease.ready().await?;
        let (jobs, wanted) = (self.lease.jobs.lock(), Some((self.visitor.clone(), name.into())));
        Ok(jobs.iter().find(|(name, _)| *name == wanted).map(|(_, job)| job.open(false)))
    }

    pub fn names(&self) -> Vec<String> {
        let jobs = self.lease.jobs.lock();
        let names = jobs.iter().filter_map(|(name, _)| name.as_ref());
        names.filter(|(plugin, _)| *plugin == self.visitor).map(|(_, name)| name.clone()).collect()
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.lease.renew(None);
        self.lease.clock.lock().visitors -= 1;
    }
}

impl Lease {
    pub(crate) async fn start(&self, name: Option<JobName>, command: Command) -> Result<JobHandle> {
        command.check()?;
        let (sandbox, (job, input)) = (self.ready().await?, Job::new(command.is_interactive)?);
        let mut jobs = self.jobs.lock();
        // Under the lock, so that an ending lease finds every job that has begun.
        self.check_open()?;
        jobs.retain(|(known, job)| job.is_running() || known.is_some() && *known != name);
        if let Some((_, running)) = jobs.iter().find(|(known, _)| known.is_some() && *known == name)
        {
            return Ok(running.open(false));
        }
        let running = jobs.iter().filter(|(_, job)| job.is_running()).count();
        if running >= MOST_RUNNING {
            let message = format!("a sandbox runs at most {MOST_RUNNING} jobs at once");
            return Err(Error::new(Code::TooManyCalls, message).hint("wait for one, or kill one"));
        }
        if jobs.len() - running >= MOST_ENDED {
            jobs.extract_if(.., |(_, job)| !job.is_running()).next();
        }
        let handle = job.open(name.is_none());
        self.tenancy.admit(&job);
        jobs.push((name, job.clone()));
        self.pool.tasks.spawn(async move { sandbox.run(&job, command, input).await });
        Ok(handle)
    }
}
