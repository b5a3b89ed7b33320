//! Calls what a service exports beside its methods: `tenon:service/hooks`, and WASI's HTTP handler.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use http_body_util::BodyExt;
use serde_json::Value;
use tenon_egress::Body;
use tenon_types::service::{Delivery, DeliveryKind};
use tenon_types::text::truncate;
use tenon_types::{Error, Outcome, Output, Reason, Result};
use tokio::sync::oneshot;
use wasmtime::Store;
use wasmtime::component::InstancePre;
use wasmtime_wasi_http::WasiHttpView;
use wasmtime_wasi_http::p2::bindings::ProxyPre;
use wasmtime_wasi_http::p2::bindings::http::types::Scheme;

use self::exported::ServicePre;
use self::exported::exports::tenon::service::hooks as wit;
use crate::executable::{Executable, Linked};
use crate::failure::{Failure, LONGEST_MESSAGE};
use crate::instance::{Habit, State};
use crate::{Bounds, Host, contract};

mod exported {
    wasmtime::component::bindgen!({ path: "../../wit/service", world: "service", exports: { default: async } });
}

pub(crate) mod imported {
    wasmtime::component::bindgen!({
        path: "../../wit/service",
        world: "imports",
        imports: { "tenon:service/context": trappable, default: async | trappable },
        with: {
            "tenon:service/blobs.upload": crate::capability::OpenUpload,
            "tenon:service/blobs.blob": crate::capability::OpenBlob,
        },
    });
}

const INTERFACE: &str = "tenon:service/hooks";
pub(crate) const HTTP: &str = "wasi:http/incoming-handler";
const LONGEST_BRIEF: usize = 16 * 1024;

/// Something that the host asks of a service by itself.
pub enum Hook {
    Migrate {
        from: u32,
        to: u32,
    },
    Deliver(Delivery),
    /// Its result is a string.
    Brief {
        message: String,
    },
    /// The call goes on after the response's head has been sent, for as long as its body does.
    Serve {
        request: Box<Request<Body>>,
        is_secure: bool,
        respond: oneshot::Sender<Response<Body>>,
    },
}

/// Clones share it.
#[derive(Clone)]
pub struct Hooks(Arc<Shared>);

struct Shared {
    code: Arc<Executable>,
    listens: bool,
    serves_http: bool,
    habit: Habit,
}

pub(crate) struct Exports {
    hooks: Option<ServicePre<State>>,
    http: Option<ProxyPre<State>>,
}

impl Hook {
    /// As a call's record has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Migrate { .. } => "migrate",
            Self::Deliver(Delivery { kind: DeliveryKind::Event, .. }) => "on-event",
            Self::Deliver(Delivery { kind: DeliveryKind::Timer, .. }) => "on-timer",
            Self::Brief { .. } => "brief",
            Self::Serve { .. } => "http",
        }
    }
}

impl Hooks {
    pub(crate) fn new(code: Arc<Executable>, listens: bool, serves_http: bool) -> Self {
        Self(Arc::new(Shared { code, listens, serves_http, habit: Habit::default() }))
    }

    /// Whether it exports `tenon:service/hooks`.
    pub fn listens(&self) -> bool {
        self.0.listens
    }

    pub fn serves_http(&self) -> bool {
        self.0.serves_http
    }

    /// The guest runs when the future is polled, and stops when it is dropped.
    pub fn run(
        &self,
        hook: Hook,
        bounds: Arc<Bounds>,
        host: Box<dyn Host>,
    ) -> BoxFuture<'static, Outcome> {
        let shared = self.0.clone();
        let call = move |store, linked: Arc<Linked>| async move {
            Ok(Output { value: linked.service.call(store, hook).await?, parts: Vec::new() })
        };
        async move { shared.code.run(bounds, Some(host), &shared.habit, call).await }.boxed()
    }
}

impl Exports {
    pub(crate) fn find(linked: &InstancePre<State>) -> Result<Self> {
        Ok(Self {
            hooks: contract::find(linked, INTERFACE, ServicePre::new)?,
            // A component that was built for another host may have a version that this one lacks.
            http: ProxyPre::new(linked.clone()).ok(),
        })
    }

    pub(crate) fn listens(&self) -> bool {
        self.hooks.is_some()
    }

    pub(crate) fn serves_http(&self) -> bool {
        self.http.is_some()
    }

    async fn call(&self, mut store: Store<State>, hook: Hook) -> Result<Value, Failure> {
        let told = match hook {
            Hook::Serve { request, is_secure, respond } => {
                return self.serve(store, *request, is_secure, respond).await.map(|()| Value::Null);
            }
            Hook::Migrate { from, to } => {
                let guest = self.instantiate(&mut store).await?;
                guest.call_migrate(&mut store, from, to).await?.map(|()| Value::Null)
            }
            Hook::Deliver(Delivery { id, kind, name, data, at, attempts, .. }) => {
                let guest = self.instantiate(&mut store).await?;
                let (data, at, attempt, extra) =
                    (data.to_string(), at.millis(), attempts + 1, None);
                let taken = match kind {
                    DeliveryKind::Event => {
                        let event = wit::Event { id, name, data, at, attempt, extra };
                        guest.call_on_event(&mut store, &event).await
                    }
                    DeliveryKind::Timer => {
                        let timer = wit::Timer { name, data, at, attempt, extra };
                        guest.call_on_timer(&mut store, &timer).await
                    }
                };
                taken?.map(|()| Value::Null)
            }
            Hook::Brief { message } => {
                let (guest, run) =
                    (self.instantiate(&mut store).await?, wit::Run { message, extra: None });
                guest
                    .call_brief(&mut store, &run)
                    .await?
                    .map(|it| truncate(&it, LONGEST_BRIEF).into())
            }
        };
        Ok(told.map_err(|message| fault(&truncate(&message, LONGEST_MESSAGE)))?)
    }

    async fn instantiate(&self, store: &mut Store<State>) -> Result<wit::Guest, Failure> {
        let hooks = self
            .hooks
            .as_ref()
            .ok_or_else(|| fault(&format!("it does not export `{INTERFACE}`")))?;
        Ok(hooks.instantiate_async(store).await?.tenon_service_hooks().clone())
    }

    async fn serve(
        &self,
        mut store: Store<State>,
        request: Request<Body>,
        is_secure: bool,
        respond: oneshot::Sender<Response<Body>>,
    ) -> Result<(), Failure> {
        let handler =
            self.http.as_ref().ok_or_else(|| fault(&format!("it does not export `{HTTP}`")))?;
        let handler = handler.instantiate_async(&mut store).await?;
        let scheme = if is_secure { Scheme::Https } else { Scheme::Http };
        let request =
            request.map(|body| body.map_err(|_| wasmtime_wasi_http::Error::HttpProtocolError));
        let request = store.data_mut().http().new_incoming_request(scheme, request)?;
        let outparam = store.data_mut().http().new_response_outparam_from_callback(|response| {
            let _ = response.map(|response| respond.send(response.map(Body::new)));
        })?;
        Ok(handler.wasi_http_incoming_handler().call_handle(&mut store, request, outparam).await?)
    }
}

fn fault(message: &str) -> Error {
    Error::tool_failed(Reason::Error, message)
}
