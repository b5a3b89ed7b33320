//! Where sandboxes come from, and where they go: made, kept warm, reset and destroyed.

use std::sync::Arc;

use futures::TryFutureExt;
use futures::future::BoxFuture;
use tenon_types::{Error, Place, Result};
use tokio::sync::oneshot;

use crate::gate::Tenancy;
use crate::pool::full;
use crate::sandbox::Sandbox;
use crate::{Sandboxes, Site, Template, new_id, unavailable};

impl Sandboxes {
    pub(crate) fn provide<'a>(
        self: &'a Arc<Self>,
        template: &'a Arc<Template>,
        tenancy: Arc<Tenancy>,
    ) -> BoxFuture<'a, Result<Arc<Sandbox>>> {
        Box::pin(async move {
            if template.traits.place == Place::Wasm {
                return Ok(Sandbox::new(Site::new(&self.yard, new_id()?, template)));
            }
            while let Some(warm) = self.take_warm(template) {
                match warm.health().and_then(|()| warm.attach(tenancy.clone())).await {
                    Ok(()) => return Ok(warm),
                    Err(error) => warm.destroy(&error.message).await,
                }
            }
            // A set-up script must not see the folder, since it would not in a warm sandbox.
            if template.settings.setup.is_none() {
                return self.make(template, Some(tenancy)).await;
            }
            let sandbox = self.make(template, None).await?;
            sandbox.attach(tenancy).await.map(|()| sandbox)
        })
    }

    fn take_warm(&self, template: &Template) -> Option<Arc<Sandbox>> {
        let is_its = |warm: &mut Arc<Sandbox>| {
            let own = &warm.site.template;
            own.is(&template.workspace, &template.name) && own.permit.holds()
        };
        self.warm.lock().extract_if(.., is_its).next()
    }

    pub(crate) async fn make(
        self: &Arc<Self>,
        template: &Arc<Template>,
        tenancy: Option<Arc<Tenancy>>,
    ) -> Result<Arc<Sandbox>> {
        let sandbox = Sandbox::new(self.reserve(template)?);
        let (site, doom) = (sandbox.site.clone(), sandbox.doom.clone());
        if let Some(tenancy) = tenancy {
            *site.gate.tenancy.lock() = tenancy;
        }
        let (pool, (tell, made)) = (self.clone(), oneshot::channel());
        let on_going = sandbox.is_gone.clone().drop_guard();
        // Its own task, since a caller who leaves must not leave half a sandbox behind.
        self.tasks.spawn(async move {
            let _on_going = on_going;
            if let Err(error) = pool.create(&site).await {
                pool.demolish(&site, false).await;
                return drop(tell.send(Err(error)));
            }
            let _ = tell.send(Ok(()));
            if pool.closing.run_until_cancelled(doom.raised()).await.is_none() {
                doom.raise("the host is stopping");
            }
            pool.demolish(&site, true).await;
            pool.freed.notify_waiters();
        });
        let ready = async {
            made.await.map_err(|lost| Error::internal("make a sandbox", lost))??;
            sandbox.set_up().await
        };
        let ready = ready.await;
        if let Err(error) = &ready {
            sandbox.destroy(&error.message).await;
        }
        self.note(template, ready.as_ref().err());
        ready.map(|()| sandbox)
    }

    fn reserve(&self, template: &Arc<Template>) -> Result<Arc<Site>> {
        let (mut sites, most) = (self.sites.lock(), template.settings.most);
        let own = sites.iter().filter(|it| it.template.is(&template.workspace, &template.name));
        if self.tasks.is_closed() {
            return Err(unavailable("the host is stopping"));
        }
        if own.count() >= most {
            let more = format!("`--config most={}`", most * 2);
            return Err(full(format!("all of its {most} sandboxes are in use"))
                .hint(format!("stop one, or enable the driver with {more}")));
        }
        if sites.len() >= self.most {
            return Err(full(format!("all of the host's {} sandboxes are in use", self.most))
                .hint("stop one, or raise the limit with `tenon serve --max-sandboxes N`"));
        }
        Ok(sites.push_mut(Site::new(&self.yard, new_id()?, template)).clone())
    }

    async fn create(&self, site: &Arc<Site>) -> Result<()> {
        let Template { plugin, traits, settings, driver, .. } = &*site.template;
        // Or two could choose the same device.
        let _turn = match traits.place {
            Place::Device => Some(self.turn(format!("devices {plugin}")).lock_owned().await),
            _ => None,
        };
        let others =
            self.sites.lock().clone().into_iter().filter(|it| it.template.plugin == *plugin);
        let taken = others.map(|it| it.handle().to_owned()).filter(|it| !it.is_empty()).collect();
        site.record().await?;
        site.set_handle(driver.create(site, settings.image.clone(), taken).await?)?;
        if traits.place == Place::Local && site.keeper().is_none() {
            return Err(unavailable("it is a local driver, and has started no keeper"));
        }
        site.record().await
    }

    /// The record of one that could not be destroyed stays, and the next start tries again.
    pub(crate) async fn demolish(&self, site: &Arc<Site>, was_made: bool) {
        site.stop_keeper().await;
        let destroyed = site.template.driver.destroy(site).await;
        let is_gone = !was_made || site.template.traits.place == Place::Local;
        let cleared = if is_gone || destroyed.is_ok() { site.erase().await } else { destroyed };
        if let Err(error) = cleared {
            tracing::warn!("the sandbox {} of `{}` is left: {error}", site.id, site.template.name);
        }
        self.sites.lock().retain(|other| other.id != site.id);
    }

    /// Tells whether it has been reset, and waits for another lease.
    pub(crate) async fn take_back(&self, sandbox: &Arc<Sandbox>) -> bool {
        let template = &sandbox.site.template;
        if self.tasks.is_closed() || !template.permit.holds() || !self.wants_warm(template) {
            return false;
        }
        let reset = sandbox.reset().await.inspect_err(|error| {
            tracing::warn!("a sandbox of `{}` cannot be reset: {error}", template.name);
        });
        let is_reset = reset.unwrap_or(false);
        if is_reset {
            self.add_warm(sandbox.clone());
        }
        is_reset
    }

    pub(crate) fn add_warm(&self, sandbox: Arc<Sandbox>) {
        self.warm.lock().push(sandbox);
        self.freed.notify_waiters();
    }
}
