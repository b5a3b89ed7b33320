//! What happens to sandboxes with the passing of time, and when the host starts and stops.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tenon_types::{Code, Error, Place, PluginName, WorkspaceId};

use crate::{Holder, Lease, Orphan, Sandboxes, Site, Template, site};

const BETWEEN_CHECKS: Duration = Duration::from_secs(30);
/// How long a stopping host waits for drivers. Its next start destroys what is left.
const GRACE: Duration = Duration::from_secs(20);

/// How a template has fared.
#[derive(Default)]
pub(crate) struct Condition {
    is_tended: bool,
    checked: Option<Instant>,
    failed: Option<(Instant, String)>,
}

impl Sandboxes {
    /// How many it has, how many of those are warm, and why its last could not be made.
    pub fn census(
        &self,
        workspace: &WorkspaceId,
        name: &PluginName,
    ) -> (usize, usize, Option<String>) {
        let is_its = |site: &Site| site.template.is(workspace, name);
        let all = self.sites.lock().iter().filter(|site| is_its(site)).count();
        let warm = self.warm.lock().iter().filter(|warm| is_its(&warm.site)).count();
        let conditions = self.conditions.lock();
        let failed =
            conditions.get(&(workspace.clone(), name.clone())).and_then(|it| it.failed.clone());
        (all, warm, failed.map(|(_, why)| why))
    }

    pub(crate) fn wants_warm(&self, template: &Template) -> bool {
        self.census(&template.workspace, &template.name).1 < template.settings.warm
    }

    pub(crate) fn note(&self, template: &Template, failure: Option<&Error>) {
        let failure = failure.filter(|error| error.code != Code::TooManyCalls);
        self.condition(template, |it| {
            it.failed = failure.map(|it| (Instant::now(), it.with_hint()))
        });
    }

    fn condition<T>(&self, template: &Template, edit: impl FnOnce(&mut Condition) -> T) -> T {
        let key = (template.workspace.clone(), template.name.clone());
        edit(self.conditions.lock().entry(key).or_default())
    }

    /// To be called every second, with the templates that keep sandboxes warm.
    pub fn sweep(
        self: &Arc<Self>,
        warmed: &[Arc<Template>],
        is_running: impl Fn(&WorkspaceId, &str) -> bool,
    ) {
        let leases = self.leases.lock().clone();
        for lease in leases {
            if let Holder::Thread(thread) = &lease.claim.holder
                && is_running(&lease.claim.workspace, thread)
            {
                lease.renew(None);
            }
            match lease.lapse() {
                Some(why) => drop(lease.begin_to_stop(why)),
                None if lease.needs_tending() => drop(self.tasks.spawn(lease.tend())),
                None => {}
            }
        }
        self.links.lock().retain(|_, link| link.until > Instant::now());
        self.warm.lock().retain(|warm| warm.site.template.permit.holds());
        for template in warmed {
            if !self.condition(template, |it| std::mem::replace(&mut it.is_tended, true)) {
                let (pool, template) = (self.clone(), template.clone());
                self.tasks.spawn(async move {
                    pool.closing.run_until_cancelled(pool.keep_warm(&template)).await;
                    pool.condition(&template, |it| it.is_tended = false);
                });
            }
        }
    }

    async fn keep_warm(self: &Arc<Self>, template: &Arc<Template>) {
        let is_due = |last: Option<Instant>| last.is_none_or(|it| it.elapsed() >= BETWEEN_CHECKS);
        if is_due(self.condition(template, |it| it.checked)) {
            self.condition(template, |it| it.checked = Some(Instant::now()));
            let all = self.warm.lock().clone();
            for warm in
                all.iter().filter(|it| it.site.template.is(&template.workspace, &template.name))
            {
                if warm.health().await.is_err() {
                    self.warm.lock().retain(|other| !Arc::ptr_eq(other, warm));
                }
            }
        }
        let may_try =
            || is_due(self.condition(template, |it| it.failed.as_ref().map(|(at, _)| *at)));
        while self.wants_warm(template) && template.permit.holds() && may_try() {
            match self.make(template, None).await {
                Ok(sandbox) => self.add_warm(sandbox),
                Err(error) if error.code == Code::TooManyCalls => return,
                Err(error) => tracing::warn!("`{}` has no warm sandbox: {error}", template.name),
            }
        }
    }

    /// Destroys what an earlier host has left.
    pub async fn clear_orphans(&self, driver_of: impl Fn(&Orphan) -> Option<Arc<Template>>) {
        let mut found = site::survey(&self.yard);
        found.retain(|(own, _)| !self.sites.lock().iter().any(|site| own.ends_with(&site.id)));
        let mut sites = Vec::new();
        for (own, orphan) in found {
            // A local one has ended with its host.
            let Some(orphan) = orphan.filter(|orphan| orphan.place != Place::Local) else {
                let _ =
                    crate::delete_folder(&own).await.inspect_err(|error| tracing::warn!("{error}"));
                continue;
            };
            match driver_of(&orphan).filter(|template| template.plugin == orphan.plugin) {
                Some(template) => {
                    let site = Site::new(&self.yard, orphan.id, &template);
                    let _ = site.set_handle(orphan.handle);
                    self.sites.lock().push(site.clone());
                    sites.push(site);
                }
                None => tracing::warn!(
                    "the sandbox {} is left, as `{}` is not enabled: destroy it yourself, and delete {}",
                    orphan.handle,
                    orphan.driver,
                    own.display()
                ),
            }
        }
        join_all(sites.iter().map(|site| self.demolish(site, true))).await;
    }

    pub async fn close(&self) {
        let (leases, deadline) = (self.leases.lock().clone(), tokio::time::Instant::now() + GRACE);
        self.tasks.close();
        let stopped = join_all(leases.iter().map(|lease| lease.stop("the host is stopping")));
        let _ = tokio::time::timeout_at(deadline, stopped).await;
        self.closing.cancel();
        let _ = tokio::time::timeout_at(deadline, self.tasks.wait()).await;
        self.warm.lock().clear();
    }
}

impl Lease {
    fn is_idle(&self) -> bool {
        let is_working = self.running().iter().any(|job| !job.is_interactive);
        let is_watched = Arc::strong_count(&self.connections) > 1;
        let clock = self.clock.lock();
        let is_unused =
            clock.visitors == 0 && clock.stirred.elapsed() >= self.template.settings.idle;
        is_unused && !is_working && !is_watched
    }

    fn needs_tending(&self) -> bool {
        let (is_idle, clock) = (self.is_idle(), self.clock.lock());
        let is_due = is_idle || clock.checked.elapsed() >= BETWEEN_CHECKS;
        is_due && !clock.is_asleep && self.template.traits.place != Place::Wasm
    }

    /// A sandbox that fails here is destroyed, and its lease's next use gets a new one.
    async fn tend(self: Arc<Self>) {
        let Ok(sandbox) = self.sandbox.try_lock() else { return };
        if self.check_open().is_err() || !self.needs_tending() {
            return;
        }
        let is_idle = self.is_idle();
        self.clock.lock().checked = Instant::now();
        let tended = match sandbox.rouse().await {
            Ok(()) if is_idle => sandbox.sleep().await,
            Ok(()) => sandbox.health().await,
            failed => failed,
        };
        if let Err(error) = &tended {
            tracing::warn!("a sandbox of `{}` has failed: {error}", self.template.name);
            sandbox.destroy(&error.message).await;
        }
        self.clock.lock().is_asleep = is_idle || tended.is_err();
        drop(sandbox);
        // What a job in the background has written so far.
        if !is_idle && tended.is_ok() && !self.running().is_empty() {
            let sandbox = self.sandbox.lock().await.clone();
            let _ = sandbox.pull().await;
        }
    }
}
