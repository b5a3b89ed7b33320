//! Who may call a method, and what the service is told of them.

use serde_json::json;
use tenon_types::service::{Callers, ServiceCaller, Visitors};
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Error, Result, Role};

use super::Service;
use crate::Principal;
use crate::call::{Caller, Offer, Via};
use crate::identity::Standing;
use crate::snapshot::Workspace;

pub(crate) const HOST: &str = "host";
const ADMIN: &str = "admin";
const AGENT: &str = "agent";
const ANONYMOUS: &str = "anonymous";
const DEVICE: &str = "device";
const MEMBER: &str = "member";

/// An admin's rights stop at the first plugin, which could otherwise be made to misuse them. Nor do
/// they come with a tool's call, whose arguments a model may have written.
pub(crate) fn kind_of(principal: &Principal, standing: Standing, via: &Via) -> &'static str {
    let is_admin = standing.role == Some(Role::Admin) && !principal.is_for_tools_only();
    match via {
        _ if principal.errand().is_some() => AGENT,
        _ if principal.is_device() => DEVICE,
        _ if principal.is_anonymous => ANONYMOUS,
        _ if principal.is_plugin() => HOST,
        Via::Method | Via::Hook(_) if is_admin => ADMIN,
        _ => MEMBER,
    }
}

impl Caller {
    pub(crate) fn as_told_to_services(&self) -> ServiceCaller {
        let errand = self.principal.errand();
        let plugin = self.nesting.as_ref().and_then(|it| it.parent.split('_').next());
        ServiceCaller {
            kind: self.kind,
            id: if self.kind == ANONYMOUS { String::new() } else { self.principal.owner() },
            agent: errand.map(|errand| errand.agent.to_string()),
            thread: errand.map(|errand| errand.thread.to_string()),
            plugin: plugin.map(Into::into),
            extra: self.kernel.device_behind(&self.principal).map(|device| {
                json!({ "device": { "name": device.name, "owner": device.terms.owner } })
                    .to_string()
            }),
        }
    }
}

impl Service {
    /// Through the host's own routes. `None` is someone with no token.
    pub(super) fn is_open_to(&self, visitor: Option<(&Principal, Standing)>) -> bool {
        let kind =
            visitor.map_or(ANONYMOUS, |(who, standing)| kind_of(who, standing, &Via::Method));
        self.traits.http.iter().any(|listed| match listed {
            Visitors::Anonymous => kind == ANONYMOUS,
            Visitors::Member => [MEMBER, ADMIN].contains(&kind),
            Visitors::Device => kind == DEVICE,
            Visitors::Admin => kind == ADMIN,
        })
    }

    /// By the names that they would have as tools.
    pub(crate) fn methods_that_are_no_tools(&self) -> impl Iterator<Item = &String> {
        let methods = self.methods.iter();
        methods.filter(|(_, (_, callers))| !callers.contains(&Callers::Agent)).map(|(tool, _)| tool)
    }
}

impl Workspace {
    /// Whether `tool` is a method that `principal` reaches, whatever tools it is for.
    pub(crate) fn opens_method_to(&self, principal: &Principal, tool: &str) -> bool {
        let method = self.service_of(tool).and_then(|service| service.methods.get(tool));
        method.is_some_and(|(_, callers)| principal.reaches_method(tool, callers))
    }

    pub(crate) fn is_for_devices(&self, tool: &str) -> bool {
        let method = self.service_of(tool).and_then(|service| service.methods.get(tool));
        method.is_some_and(|(_, callers)| callers.contains(&Callers::Device))
    }

    /// `None` unless `tool` is a service's method.
    pub(crate) fn method(
        &self,
        principal: &Principal,
        tool: &str,
        kind: &str,
        via: &Via,
    ) -> Result<Option<&Offer>> {
        let Some(binding) = self.binding_of(tool) else { return Ok(None) };
        let method = binding.service.as_ref().and_then(|service| service.methods.get(tool));
        let Some(((name, callers), offer)) = method.zip(binding.offers.get(tool)) else {
            return Ok(None);
        };
        let is_allowed = |callers: &Callers| match callers {
            // Whoever may call tools could call it as one.
            Callers::Agent => true,
            Callers::Member => ![AGENT, ANONYMOUS, DEVICE].contains(&kind),
            Callers::Admin => kind == ADMIN,
            Callers::Device => kind == DEVICE,
        };
        if callers.iter().any(is_allowed) {
            let unnamed = || {
                Error::forbidden(format!("this token is not for the method `{tool}`"))
                    .hint("a pattern covers only tools, so a token has to name any other method")
            };
            return principal
                .reaches_method(tool, callers)
                .then_some(Some(offer))
                .ok_or_else(unnamed);
        }
        let whose = match callers.first() {
            Some(Callers::Member) if kind == ANONYMOUS => "needs a token",
            _ if kind == DEVICE => "is not for devices",
            Some(Callers::Member) => "is not for agents",
            _ if !callers.contains(&Callers::Admin) => "is for devices",
            _ if via.nesting().is_some() => "is for admins, and so no plugin can call it",
            _ => "is for the workspace's admins",
        };
        Err(Error::forbidden(format!("the method `{name}` of `{}` {whose}", binding.record.name)))
    }

    /// Why a name that begins with a service's has led to nothing. `None` leaves it to the usual words.
    pub(crate) fn no_method(&self, tool: &str) -> Option<Error> {
        let (binding, service) = self.binding_of(tool).zip(self.service_of(tool))?;
        let (name, flag) = (service.name(), self.record.name.flag());
        let offered = service.methods.iter().filter(|(tool, _)| binding.offers.contains_key(*tool));
        let (wanted, names) =
            (tool.split_once('_')?.1, offered.map(|(_, (name, _))| name.as_str()));
        if binding.offers.contains_key(tool) {
            return Some(
                Error::not_found(format!("`{wanted}` is a method of `{name}` that is no tool"))
                    .hint(format!("call it with `tenon service call {name} {wanted}{flag}`")),
            );
        }
        let hint = match nearest(wanted, names) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("`tenon service show {name}{flag}` lists its methods"),
        };
        Some(Error::not_found(format!("`{name}` has no method `{}`", excerpt(wanted))).hint(hint))
    }
}
