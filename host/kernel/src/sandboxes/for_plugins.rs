//! The sandbox that a tool gets.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tenon_sandbox::{Claim, Holder, Visit};
use tenon_store::BindingRecord;
use tenon_types::text::excerpt;
use tenon_types::{Error, Folder, Grant, Place, Result, Role};

use super::ForRecord;
use super::drivers::Behalf;
use crate::call::Caller;
use crate::component_tool::off_the_fiber;
use crate::snapshot::Workspace;
use crate::{Errand, Kernel, Principal};

#[derive(Clone)]
pub(crate) struct Opener {
    pub(crate) tool: Arc<str>,
    pub(crate) caller: Caller,
    pub(crate) record: Arc<BindingRecord>,
    /// The workspace as it is about to be, while the plugin lists its tools.
    pub(crate) draft: Option<Arc<Workspace>>,
}

impl Opener {
    pub(crate) fn open(self, kind: &str, is_private: bool) -> BoxFuture<'static, Result<Visit>> {
        let visiting = self.visit(kind.into(), is_private).boxed();
        off_the_fiber(visiting).map(Result::flatten).boxed()
    }

    async fn visit(self, kind: String, is_private: bool) -> Result<Visit> {
        let Self { tool, caller, record, draft } = self;
        let (kernel, is_draft) = (caller.kernel.clone(), draft.is_some());
        let wanted = (&record.grant.sandboxes[..], Some(&*kind));
        let workspace = match draft {
            Some(draft) if is_private => draft,
            Some(_) => {
                return Err(Error::forbidden("a plugin lists its tools in a private sandbox"));
            }
            None => {
                let now = kernel.snapshot.load().still(&record.workspace)?.clone();
                kernel.awake(now, wanted.0, wanted.1).await?
            }
        };
        if !wanted.0.contains(&kind)
            && kernel.drivers_named(&workspace, wanted.0, wanted.1).is_empty()
        {
            let cause = format!("a sandbox of the kind `{}` is not granted", excerpt(&kind));
            let needs = Grant { sandboxes: vec![excerpt(&kind).into()], ..Grant::default() };
            caller.footprint.lacked(&cause, &needs, &record.grant);
            let remedy = kernel.remedy(&workspace, &record)(&needs);
            return Err(Error::forbidden(cause).hint(format!("to allow it, {remedy}")));
        }

        let errand = caller.principal.errand();
        let uses_project =
            record.grant.files.is_some() && !matches!(record.grant.folder, Some(Folder::Mount(_)));
        let project =
            errand.filter(|_| !is_private || uses_project).map(|it| it.project.to_string());
        let holder = match errand {
            _ if is_private => Holder::Plugin(record.name.clone()),
            Some(Errand { thread, .. }) => Holder::Thread(thread.to_string()),
            None => Holder::Person,
        };
        let mut claim = kernel.claim(&workspace, &caller.principal, holder, project);
        let behalf = Behalf { tool, caller: caller.clone(), folder: claim.folder.clone() };
        let mut templates = kernel.templates(&workspace, wanted, Some(&behalf))?;
        if is_private {
            templates.retain(|template| template.traits.place == Place::Local);
            claim.permit = Some(kernel.permit(&workspace, &record, is_draft));
        }
        let lease = match &templates[..] {
            [] => {
                return Err(Error::conflict(
                    "a private sandbox needs a local driver, since no other keeps to a grant",
                ));
            }
            [first, ..] if first.traits.place == Place::Wasm => {
                kernel.sandboxes.borrow(claim, first)?
            }
            _ if is_draft => kernel.sandboxes.try_out(claim, &templates).await?,
            _ => {
                // A lease would keep this call's rights for later ones.
                templates.retain(|template| template.traits.place != Place::Wasm);
                kernel.sandboxes.lease(claim, &templates).await?
            }
        };
        let secrets =
            caller.secrets.iter().filter(|_| is_private).flat_map(|it| it.revealed(&workspace));
        let witness = Arc::new(ForRecord(caller.footprint.clone()));
        Ok(Visit::to(lease, &record.name, witness).revealing(secrets.collect()))
    }
}

impl Kernel {
    pub(super) fn claim(
        self: &Arc<Self>,
        workspace: &Workspace,
        principal: &Principal,
        holder: Holder,
        project: Option<String>,
    ) -> Claim {
        let (id, data) = (&workspace.record.id, self.store.folder());
        let folder =
            project.as_ref().map_or_else(|| data.workspace(id), |it| data.project_files(id, it));
        // A lease outlives the token that asked for it, but not its revocation.
        let (kernel, who, here) = (self.clone(), principal.clone(), id.clone());
        let role = move || {
            let snapshot = kernel.snapshot.load();
            snapshot.standing(&who, Some(snapshot.still(&here).ok()?)).ok()?.role
        };
        let least = role().min(Some(Role::Member)).filter(|_| !matches!(holder, Holder::Plugin(_)));
        Claim {
            is_entitled: Box::new(move || least.is_none() || role() >= least),
            workspace: id.clone(),
            holder,
            owner: principal.owner(),
            project,
            folder,
            permit: None,
        }
    }
}
