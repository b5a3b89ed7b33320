//! A service's own HTTP. It has an origin of its own, like a sandbox's preview, whose name is its secret.
//! Its manifest may also open it to clients of the host's routes.

use std::sync::Arc;

use http::{Request, Response};
use tenon_egress::Body;
use tenon_runtime::Hook;
use tenon_types::{Digest, Error, PluginName, Reason, Result, WorkspaceName};
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::Service;
use crate::snapshot::Snapshot;
use crate::{Action, Kernel, Principal};

/// The service that a request's `Host` names.
pub struct ServiceSite {
    kernel: Arc<Kernel>,
    workspace: WorkspaceName,
    name: PluginName,
    /// Absent where it is reached through the host's routes.
    code: Option<String>,
}

impl Service {
    /// Disabling the plugin and enabling it again gives another.
    fn site_code(&self) -> Option<String> {
        let record = &self.surroundings.record;
        let code = Digest::of(format!("site/{}/{}/{}", record.workspace, record.name, record.salt));
        self.hooks.serves_http().then(|| code.hex()[..32].into())
    }
}

impl Kernel {
    pub(super) fn list_sites(&self, snapshot: &Snapshot) {
        let services = snapshot.workspaces.values().flat_map(|workspace| workspace.services());
        let site = |it: &Arc<Service>| {
            Some((it.site_code()?, (it.surroundings.record.workspace.name(), it.name().clone())))
        };
        *self.services.sites.lock() = services.filter_map(site).collect();
    }

    pub(super) fn url_of(&self, service: &Service) -> Option<String> {
        let (origin, code) = self.services.origin.get().zip(service.site_code())?;
        let url = format!("{}/", origin.replacen('*', &code, 1));
        // So that whoever is given it can use it at once.
        self.services
            .sites
            .lock()
            .insert(code, (service.surroundings.record.workspace.name(), service.name().clone()));
        Some(url)
    }

    pub fn service_site(self: &Arc<Self>, host: &str) -> Option<ServiceSite> {
        let code = self.sandboxes.preview_code(host)?.to_ascii_lowercase();
        let (workspace, name) = self.services.sites.lock().get(&code)?.clone();
        Some(ServiceSite { kernel: self.clone(), workspace, name, code: Some(code) })
    }

    pub async fn open_service(
        self: &Arc<Self>,
        principal: Option<&Principal>,
        (workspace, name): (&str, &str),
    ) -> Result<ServiceSite> {
        let snapshot = self.loaded().await;
        let service = match principal {
            Some(principal) => {
                let (place, standing) = snapshot.enter(principal, workspace)?;
                standing.check(principal, Some(place), Action::Call)?;
                let closed =
                    || Error::forbidden(format!("the HTTP of `{name}` is not for this caller"));
                Some(place.service(name)?)
                    .filter(|it| it.is_open_to(Some((principal, standing))))
                    .ok_or_else(closed)?
            }
            // The same where there is no such service.
            None => (snapshot.workspaces.get(workspace).and_then(|it| it.service(name).ok()))
                .filter(|service| service.is_open_to(None))
                .ok_or_else(|| Error::unauthorized("this route needs a token"))?,
        };
        let (workspace, name) =
            (service.surroundings.record.workspace.name(), service.name().clone());
        Ok(ServiceSite { kernel: self.clone(), workspace, name, code: None })
    }
}

impl ServiceSite {
    /// With no `principal`, the request has the rights of the plugin itself.
    pub async fn serve(
        self,
        principal: Option<Principal>,
        request: Request<Body>,
    ) -> Result<Response<Body>> {
        let Self { kernel, workspace, name, code } = self;
        let service = kernel.snapshot.load().workspace(&workspace)?.service(&name).ok().cloned();
        let service = service
            .filter(|it| it.hooks.serves_http() && (code.is_none() || it.site_code() == code));
        let service = service.ok_or_else(|| Error::not_found("this service has been disabled"))?;
        let is_kept_out =
            |it: &Principal| !it.is_device() && !it.reaches(&format!("{name}_hook.http"));
        if principal.as_ref().is_some_and(is_kept_out) {
            return Err(Error::forbidden(format!("this token is not for the service `{name}`")));
        }
        let principal = principal.unwrap_or_else(|| {
            Principal::of_stranger(&service.surroundings.record.workspace, &name)
        });
        let is_secure = kernel.services.origin.get().is_some_and(|it| it.starts_with("https:"));
        let (respond, response) = oneshot::channel();
        let hook = Hook::Serve { request: Box::new(request), is_secure, respond };
        let call = async move { kernel.call_hook(&principal, (&workspace, &name), hook).await };
        let call = AbortOnDropHandle::new(tokio::spawn(call.in_current_span()));
        match response.await {
            // The call goes on until the body has been written, or its reader has left.
            Ok(response) => {
                call.detach();
                Ok(response)
            }
            Err(_) => {
                call.await.map_err(|panic| Error::internal("finish the call", panic))??;
                Err(Error::tool_failed(Reason::InvalidResult, "the service gave no response"))
            }
        }
    }
}
