//! Lists the tools of a plugin whose manifest has `discovers_tools`, under a part of its grant.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tenon_egress::Scrubber;
use tenon_runtime::{Bounds, Build, Footprint, Host, KeyValues, Listing, Remedy, Secrets};
use tenon_sandbox::Visit;
use tenon_store::BindingRecord;
use tenon_types::{Access, Error, Grant, Progress, Result};

use crate::call::Caller;
use crate::component_tool::Surroundings;
use crate::sandboxes::Opener;
use crate::secrets::{CallSecrets, Placeholders, WatchedSecrets};
use crate::snapshot::Workspace;
use crate::{Kernel, Principal};

/// What the kernel offers to a guest that has no caller.
struct Discovery {
    surroundings: Arc<Surroundings>,
    secrets: Option<Arc<dyn Secrets>>,
    /// Only while someone is enabling it.
    opener: Option<Opener>,
}

impl Kernel {
    pub(crate) async fn discover(
        &self,
        workspace: &Workspace,
        build: &Build,
        record: &BindingRecord,
        config: BTreeMap<String, String>,
        surroundings: Arc<Surroundings>,
        by: Option<&(Arc<Kernel>, Principal)>,
    ) -> Result<Listing> {
        // A first `enable` that fails leaves no grant for a later one to add to.
        let remedy: Remedy = Box::new(|more: &Grant| match more.timeout_ms {
            Some(_) => "change the plugin: no grant gives it longer to list its tools".into(),
            None => format!("add `{}` to the command", for_listing(more).summary()),
        });
        let tenant = workspace.live.tenant.clone().with_tape(self.tape.clone());
        let bounds = Bounds::new(for_listing(&record.grant), config, tenant, remedy);
        let usable = by.and_then(|(kernel, by)| {
            CallSecrets::gather(kernel, workspace, by, &Placeholders::of_draft(record, workspace))
                .ok()?
        });
        let opener = by.map(|(kernel, by)| Opener {
            tool: (*record.name).into(),
            caller: Caller { secrets: usable.clone(), ..Caller::of(kernel, by.clone()) },
            record: Arc::new(BindingRecord { grant: for_listing(&record.grant), ..record.clone() }),
            draft: Some(Arc::new(workspace.clone())),
        });
        let exposed = usable.as_ref().filter(|_| !record.grant.sandboxes.is_empty());
        let scrubber = exposed.map(|secrets| secrets.scrubber()).unwrap_or_default();
        let secrets = usable.map(|it| it as Arc<dyn Secrets>);
        let secrets = secrets.or_else(|| WatchedSecrets::of(workspace, &record.grant));
        let host = Box::new(Discovery { surroundings, secrets, opener });
        scrubbed(build.component.discover(bounds, host).await, &scrubber)
    }
}

/// A program in a sandbox may have had a secret's value.
fn scrubbed(listed: Result<Listing>, scrubber: &Scrubber) -> Result<Listing> {
    let mut listing = listed.map_err(|mut error| {
        [&mut error.message].into_iter().chain(&mut error.hint).for_each(|it| scrubber.text(it));
        error
    })?;
    listing.warnings.iter_mut().for_each(|warning| scrubber.text(warning));
    for tool in listing.tools.iter().filter(|_| !scrubber.is_empty()) {
        let (spec, mut clean) = (json!(tool.spec()), json!(tool.spec()));
        scrubber.json(&mut clean);
        if clean != spec {
            return Err(Error::forbidden(
                "one of its tools describes itself with a secret's value",
            )
            .hint("give a variable that is no secret with --config"));
        }
    }
    Ok(listing)
}

/// A listing may be a dry run, and other changes may be waiting for it.
fn for_listing(grant: &Grant) -> Grant {
    Grant {
        files: grant.files.map(|_| Access::Read),
        timeout_ms: None,
        commands: BTreeMap::new(),
        ..grant.clone()
    }
}

#[async_trait::async_trait]
impl Host for Discovery {
    fn progress(&mut self, _: Progress) {}

    async fn call_tool(&self, _: &str, _: &[u8]) -> Result<Value> {
        Err(Error::forbidden("a plugin cannot call tools while it lists its own"))
    }

    async fn open_sandbox(&self, kind: &str, is_private: bool) -> Result<Visit> {
        let opener = self.opener.clone().ok_or_else(|| {
            Error::forbidden(
                "a plugin can list its tools in a sandbox only while it is being enabled",
            )
        })?;
        opener.open(kind, is_private).await
    }

    fn key_values(&self) -> Option<&dyn KeyValues> {
        Some(&*self.surroundings)
    }

    fn secrets(&self) -> Option<Arc<dyn Secrets>> {
        self.secrets.clone()
    }

    fn footprint(&self) -> Arc<Footprint> {
        Arc::default()
    }
}
