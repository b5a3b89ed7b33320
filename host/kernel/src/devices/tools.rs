//! The tools that connected peers serve. Each caller has their own: those of their own connections, as
//! `device_TOOL` or `page_TOOL`, and those of the devices that they own, as `device-NAME_TOOL`.

use std::collections::HashSet;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tenon_runtime::Schema;
use tenon_store::DeviceRecord;
use tenon_types::peer::PeerTool;
use tenon_types::text::excerpt;
use tenon_types::{Actor, Digest, Error, Outcome, Output, Policy, Result, ToolSpec};

use super::Presence;
use crate::call::{Caller, Offer, ToolSource};
use crate::secrets::Placeholders;
use crate::snapshot::Workspace;
use crate::{Action, Principal};

const OWN_DEVICE: &str = "device";
const OWNED_DEVICE: &str = "device-";
const PAGE: &str = "page";
const COSTLY: [&str; 5] =
    ["$ref", "$dynamicRef", "patternProperties", "unevaluatedItems", "unevaluatedProperties"];
const MOST_TOOLS: usize = 32;
/// With the longest prefix, that is the most which every model takes.
const LONGEST_NAME: usize = 32;
const LONGEST_DESCRIPTION: usize = 2048;

/// The way to a peer's tools.
pub trait Remote: Send + Sync {
    /// Dropping the future cancels the call.
    fn call(&self, tool: &str, arguments: Value) -> BoxFuture<'static, Result<Output>>;
}

#[derive(Default)]
pub(super) struct Toolbox {
    declared: Vec<Arc<Served>>,
    /// The host has written it, so it needs no accepting. Only the owner gets it.
    lent: Option<Arc<Served>>,
}

struct Served {
    tool: PeerTool,
    digest: Digest,
    input_schema: Arc<serde_json::Map<String, Value>>,
    schema: Schema,
    remote: Arc<dyn Remote>,
}

pub(crate) fn is_peer_tool(name: &str) -> bool {
    let prefix = name.split_once('_').unwrap_or_default().0;
    [OWN_DEVICE, PAGE].contains(&prefix) || prefix.starts_with(OWNED_DEVICE)
}

impl Presence {
    /// They replace those that it has declared before.
    pub fn declare(&self, tools: Vec<PeerTool>, remote: &Arc<dyn Remote>) -> Result<()> {
        self.kernel.authorise(self.principal(), &self.live.name, Action::Call)?;
        let names: HashSet<_> = tools.iter().map(|tool| &tool.name).collect();
        if tools.len() > MOST_TOOLS || names.len() < tools.len() {
            return Err(Error::invalid(format!(
                "a peer may have {MOST_TOOLS} tools, each with a name of its own"
            )));
        }
        let declared =
            tools.into_iter().map(|tool| Served::new(tool, remote)).collect::<Result<_>>()?;
        self.visitor.toolbox.lock().declared = declared;
        self.report(true);
        Ok(())
    }

    /// A tool of the host's own, for the device's owner. `None` takes it back.
    pub fn lend(&self, tool: Option<(PeerTool, Arc<dyn Remote>)>) -> Result<()> {
        self.visitor.toolbox.lock().lent =
            tool.map(|(tool, remote)| Served::new(tool, &remote)).transpose()?;
        self.report(true);
        Ok(())
    }
}

impl Toolbox {
    pub(super) fn of(
        declared: Vec<PeerTool>,
        remote: &Arc<dyn Remote>,
        lent: Option<(PeerTool, Arc<dyn Remote>)>,
    ) -> Result<Self> {
        Ok(Self {
            declared: declared
                .into_iter()
                .map(|it| Served::new(it, remote))
                .collect::<Result<_>>()?,
            lent: lent.map(|(tool, remote)| Served::new(tool, &remote)).transpose()?,
        })
    }

    /// Those that are declared, and the one that is lent.
    pub(super) fn tools(&self) -> (Vec<PeerTool>, Option<PeerTool>) {
        (self.declaration().0, self.lent.as_ref().map(|it| it.tool.clone()))
    }

    pub(super) fn remote_of(&self, tool: &str, is_lent: bool) -> Option<Arc<dyn Remote>> {
        let served = if is_lent { self.lent.as_slice() } else { &self.declared };
        served.iter().find(|it| it.tool.name == tool).map(|it| it.remote.clone())
    }

    pub(super) fn declaration(&self) -> (Vec<PeerTool>, Digest) {
        (self.declared.iter().map(|it| it.tool.clone()).collect(), self.digest())
    }

    fn digest(&self) -> Digest {
        Digest::of(String::from_iter(self.declared.iter().map(|it| it.digest.hex())))
    }

    fn for_owner_of(&self, device: &DeviceRecord) -> Vec<Arc<Served>> {
        let is_accepted = device.accepted == Some(self.digest());
        self.lent.iter().chain(self.declared.iter().filter(|_| is_accepted)).cloned().collect()
    }
}

impl Served {
    fn new(tool: PeerTool, remote: &Arc<dyn Remote>) -> Result<Arc<Self>> {
        let refused =
            |why: &str| Error::invalid(format!("the tool `{}` {why}", excerpt(&tool.name)));
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if !(1..=LONGEST_NAME).contains(&tool.name.len()) || !tool.name.chars().all(is_plain) {
            return Err(refused(&format!(
                "needs a name of up to {LONGEST_NAME} letters, digits, `_` and `-`"
            )));
        }
        if tool.description.trim().is_empty() || tool.description.len() > LONGEST_DESCRIPTION {
            return Err(refused(&format!(
                "needs a description of up to {LONGEST_DESCRIPTION} bytes"
            )));
        }
        let mut input_schema = tool.input_schema.clone().unwrap_or_default();
        if *input_schema.entry("type").or_insert("object".into()) != "object" {
            return Err(refused("has to take an object"));
        }
        if let Some(keyword) = costly_keyword(&json!(input_schema)) {
            return Err(refused(&format!("may not have `{keyword}` in its schema")));
        }
        input_schema.entry("properties").or_insert(json!({}));
        let schema = Schema::parse(&json!(input_schema).to_string());
        let schema = schema.map_err(|why| refused(&format!("has a schema that {why}")))?;
        let (digest, remote) = (Digest::of(json!(tool).to_string()), remote.clone());
        Ok(Arc::new(Self { tool, digest, input_schema: input_schema.into(), schema, remote }))
    }

    fn spec(&self, name: String) -> ToolSpec {
        let PeerTool { description, read_only, idempotent, .. } = self.tool.clone();
        let input_schema = self.input_schema.clone();
        ToolSpec { name, description, input_schema, output_schema: None, read_only, idempotent }
    }
}

/// With these, a small schema could keep the host compiling or checking for long.
fn costly_keyword(schema: &Value) -> Option<&str> {
    match schema {
        Value::Object(fields) => fields.iter().find_map(|(key, value)| {
            let is_costly = COSTLY.contains(&&**key) || key == "pattern" && value.is_string();
            is_costly.then_some(&**key).or_else(|| costly_keyword(value))
        }),
        Value::Array(items) => items.iter().find_map(costly_keyword),
        _ => None,
    }
}

impl ToolSource for Served {
    fn prepare(&self, mut arguments: Value, _: Caller) -> Result<BoxFuture<'static, Outcome>> {
        self.schema.conform(&mut arguments).map_err(Error::invalid)?;
        let (remote, tool) = (self.remote.clone(), self.tool.name.clone());
        Ok(async move { Outcome { result: remote.call(&tool, arguments).await, logs: Vec::new() } }
            .boxed())
    }
}

impl Workspace {
    pub(crate) fn peer_specs(&self, who: &Principal) -> impl Iterator<Item = ToolSpec> {
        let is_shown = |name: &str| who.reaches(name) && self.rules.policy(name) != Policy::Deny;
        self.peer_tools(who)
            .into_iter()
            .filter(move |(name, _)| is_shown(name))
            .map(|(name, it)| it.spec(name))
    }

    pub(crate) fn peer_offer(&self, who: &Principal, tool: &str) -> Option<Offer> {
        let tools = is_peer_tool(tool).then(|| self.peer_tools(who))?;
        let (name, served) = tools.into_iter().find(|(name, _)| name == tool)?;
        let (spec, digest, placeholders) = (served.spec(name), served.digest, Placeholders::none());
        Some(Offer { spec, digest, placeholders, source: served, rival: None })
    }

    /// Of two with one name, the newer connection's. A plugin that has their prefix as its name hides them.
    fn peer_tools(&self, who: &Principal) -> Vec<(String, Arc<Served>)> {
        let (fleet, owner, mut tools) = (&self.live.fleet, who.owner(), Vec::new());
        let mut add = |prefix: &str, served: Vec<Arc<Served>>| {
            tools.extend(served.into_iter().map(|it| (format!("{prefix}_{}", it.tool.name), it)));
        };
        // Whoever holds one token of a person's must not write into all their runs.
        for visitor in fleet.visitors(&owner).iter().filter(|it| it.keys.contains(&who.key())) {
            add(
                if who.is_device() { OWN_DEVICE } else { PAGE },
                visitor.toolbox.lock().declared.clone(),
            );
        }
        for device in fleet.owned_by(&owner) {
            for visitor in fleet.visitors(&Actor::device(&device.key.id()).who) {
                add(
                    &[OWNED_DEVICE, &device.name].concat(),
                    visitor.toolbox.lock().for_owner_of(&device),
                );
            }
        }
        let mut seen = HashSet::new();
        tools.retain(|(name, _)| self.binding_of(name).is_none() && seen.insert(name.clone()));
        tools
    }
}
