//! Calls that wait for a person. An approval covers one caller, one version of a plugin and one set
//! of arguments, and is deleted from the disk before the call that uses it runs.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tenon_store::ApprovalRecord;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::{excerpt, size, truncate};
use tenon_types::view::{Approval, ApprovalStatus};
use tenon_types::{Code, Digest, Error, Result, Timestamp, WorkspaceName};

use crate::change::Change;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal, random};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const WAITS_FOR: Duration = DAY.saturating_mul(7);
const DECISION_STANDS_FOR: Duration = DAY;
const ARGUMENTS: SizeLimit =
    SizeLimit { what: "the arguments of a call that needs approval", bytes: MIB, flag: None };
/// How many, and their arguments together.
const ROOM_PER_CALLER: (usize, u64) = (100, 8 * MIB);
const ROOM_PER_WORKSPACE: (usize, u64) = (1000, 32 * MIB);

/// What an approval has to match.
pub(crate) struct Question {
    who: Arc<str>,
    tool: String,
    digest: Digest,
    arguments: String,
}

impl Question {
    /// Puts the keys of `arguments` in order, so that what runs is what was shown.
    pub(crate) fn new(
        principal: &Principal,
        tool: &str,
        digest: Digest,
        arguments: &mut Value,
    ) -> Self {
        arguments.sort_all_objects();
        let who = principal.actor().who.clone();
        Self { who, tool: tool.into(), digest, arguments: arguments.to_string() }
    }

    fn find<'a>(&self, workspace: &'a Workspace) -> Option<&'a Arc<ApprovalRecord>> {
        workspace.open_approvals().find(|it| {
            (&*it.who, &it.tool, it.digest, &it.arguments)
                == (&*self.who, &self.tool, self.digest, &self.arguments)
        })
    }
}

impl Workspace {
    fn open_approvals(&self) -> impl Iterator<Item = &Arc<ApprovalRecord>> {
        self.approvals.values().filter(|approval| !approval.expires_at.has_passed())
    }

    fn check_room(&self, question: &Question) -> Result<()> {
        // Denying makes room. Only an admin can, so that is no way to fill the memory.
        let held = || self.open_approvals().filter(|it| it.status != ApprovalStatus::Denied);
        for (held, (most, bytes), whose) in [
            (
                held().filter(|it| *it.who == *question.who).collect::<Vec<_>>(),
                ROOM_PER_CALLER,
                "a caller",
            ),
            (held().collect(), ROOM_PER_WORKSPACE, "a workspace"),
        ] {
            let lengths =
                held.iter().map(|it| it.arguments.len()).chain([question.arguments.len()]);
            if held.len() >= most || lengths.sum::<usize>() as u64 > bytes {
                let message = format!(
                    "{whose} may have {most} approvals open, with {} of arguments",
                    size(bytes)
                );
                return Err(Error::new(Code::TooManyCalls, message)
                    .hint(format!("see `tenon approvals{}`", self.record.name.flag())));
            }
        }
        Ok(())
    }
}

impl Kernel {
    /// Succeeds if the call is approved. Otherwise it leaves a request, unless there is one.
    pub(crate) async fn ask(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        question: &Question,
    ) -> Result<()> {
        ARGUMENTS.check(question.arguments.len() as u64)?;
        let place = self.snapshot.load().authorise(principal, workspace, Action::Call)?.clone();
        if let Some(approval) = question.find(&place) {
            return verdict(approval, &place.record.name);
        }
        let mut change = self.begin_now(principal.actor()).await?;
        let place = change.next.authorise(principal, workspace, Action::Call)?.clone();
        if let Some(approval) = question.find(&place) {
            return verdict(approval, &place.record.name);
        }
        place.check_room(question)?;
        let approval = ApprovalRecord {
            workspace: place.record.id.clone(),
            id: hex::encode(random::<6>()?),
            status: ApprovalStatus::Pending,
            who: question.who.to_string(),
            tool: question.tool.clone(),
            digest: question.digest,
            arguments: question.arguments.clone(),
            asked_at: Timestamp::now(),
            expires_at: Timestamp::now() + WAITS_FOR,
            decided_by: None,
        };
        let waiting = verdict(&approval, &place.record.name);
        change.put_approval(&place.record.name, approval)?;
        change.commit().await.and(waiting)
    }

    pub(crate) async fn use_approval(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        question: &Question,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let name = change.authorise(principal, workspace, Action::Call)?;
        let Some(approval) = question.find(change.workspace(&name)?).cloned() else {
            return Err(Error::new(Code::ApprovalRequired, "another call has used the approval")
                .hint("repeat the call to ask again"));
        };
        verdict(&approval, &name)?;
        change.drop_approvals(&name, |other| other.id == approval.id)?;
        change.note_in(&name, "approval.use", &approval.id)?.from(&approval.tool);
        change.commit().await.map(drop)
    }

    /// Those who may not decide see only their own. Oldest first.
    pub fn approvals(&self, principal: &Principal, workspace: &str) -> Result<Vec<Approval>> {
        let snapshot = self.snapshot.load();
        let sees_all = snapshot.authorise(principal, workspace, Action::Approve).is_ok();
        let open =
            snapshot.authorise(principal, workspace, Action::ReadOwnRecords)?.open_approvals();
        let is_own =
            |it: &ApprovalRecord| *it.who == *principal.actor().who && principal.reaches(&it.tool);
        let mut visible: Vec<_> =
            open.filter(|it| sees_all || is_own(it)).map(|it| view(it)).collect();
        visible.sort_by_key(|approval| approval.asked_at);
        Ok(visible)
    }

    /// A decision can be changed until the call has run.
    pub async fn decide(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        id: &str,
        approve: bool,
    ) -> Result<Approval> {
        let mut change = self.begin_now(principal.actor()).await?;
        let name = change.authorise(principal, workspace, Action::Approve)?;
        let found =
            change.workspace(&name)?.open_approvals().find(|it| it.id.eq_ignore_ascii_case(id));
        let found = found.ok_or_else(|| {
            Error::not_found(format!(
                "there is no approval `{}`: it may be used or expired",
                excerpt(id)
            ))
            .hint(format!("see `tenon approvals{}`", name.flag()))
        })?;
        let approval = ApprovalRecord {
            status: if approve { ApprovalStatus::Approved } else { ApprovalStatus::Denied },
            expires_at: Timestamp::now() + DECISION_STANDS_FOR,
            decided_by: Some(principal.actor().who.to_string()),
            ..ApprovalRecord::clone(found)
        };
        let ApprovalRecord { id, who, tool, digest, arguments, .. } = &approval;
        let call =
            format!("{who} calls {tool} ({}) with {}", digest.short(), truncate(arguments, 1024));
        change
            .note_in(&name, if approve { "approval.approve" } else { "approval.deny" }, id)?
            .to(call);
        let decided = view(&approval);
        change.put_approval(&name, approval)?;
        change.commit().await.map(|_| decided)
    }
}

fn verdict(approval: &ApprovalRecord, workspace: &WorkspaceName) -> Result<()> {
    let ApprovalRecord { id, tool, decided_by, .. } = approval;
    match approval.status {
        ApprovalStatus::Approved => Ok(()),
        ApprovalStatus::Denied => Err(Error::forbidden(format!(
            "`{}` has denied this call of `{tool}`",
            decided_by.as_deref().unwrap_or_default()
        ))),
        ApprovalStatus::Pending => {
            let message = format!("this call of `{tool}` needs a person's approval");
            Err(Error {
                approval: Some(id.as_str().into()),
                ..Error::new(Code::ApprovalRequired, message)
            }
            .hint(format!(
                "once an admin has run `tenon approvals approve {id}{}`, repeat the same call",
                workspace.flag()
            )))
        }
    }
}

fn view(record: &ApprovalRecord) -> Approval {
    let ApprovalRecord { id, status, who, tool, digest, asked_at, expires_at, decided_by, .. } =
        record.clone();
    let arguments =
        serde_json::from_str(&record.arguments).unwrap_or_else(|_| record.arguments.clone().into());
    let thread = None;
    Approval { id, status, who, tool, digest, arguments, asked_at, expires_at, decided_by, thread }
}

impl Change {
    fn put_approval(&mut self, workspace: &WorkspaceName, approval: ApprovalRecord) -> Result<()> {
        self.writes.push(approval.save());
        self.workspace_mut(workspace)?.approvals.insert(approval.id.clone(), Arc::new(approval));
        Ok(())
    }

    pub(crate) fn drop_approvals(
        &mut self,
        workspace: &WorkspaceName,
        is_meant: impl Fn(&ApprovalRecord) -> bool,
    ) -> Result<()> {
        let approvals = &mut self.workspace_mut(workspace)?.approvals;
        let dropped: Vec<_> = approvals.extract_if(.., |_, approval| is_meant(approval)).collect();
        self.writes.extend(dropped.iter().map(|(_, approval)| approval.delete()));
        Ok(())
    }
}
