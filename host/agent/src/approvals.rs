//! Calls of runs that wait for a person. They stay in the store, since they may be very many.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_kernel::{Action, Place, Principal};
use tenon_store::{Direction, Document, Write, under};
use tenon_types::agent::{CallStatus, Happening};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::{excerpt, truncate};
use tenon_types::view::{Approval, ApprovalStatus};
use tenon_types::{Digest, Error, Result, Timestamp, json};

use crate::Agents;
use crate::cluster::Wish;
use crate::draft::Draft;
use crate::head::Stage;
use crate::run::Outcome;

const WAITS_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const ARGUMENTS: SizeLimit =
    SizeLimit { what: "the arguments of a call that needs approval", bytes: MIB, flag: None };
/// How many, and their arguments together.
const LISTED: (usize, usize) = (1000, 32 * MIB as usize);
/// Those of direct calls are shorter.
const ID_LENGTH: usize = 16;

/// Its key is its id, which begins with its time. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Waiting {
    approval: Approval,
    call: String,
}

impl Document for Waiting {
    const KIND: &'static str = "approval";
}

pub(crate) fn withdrawn(place: &Place, id: &str) -> Write {
    place.documents.delete::<Waiting>(id)
}

fn no_approval(place: &Place, id: &str) -> Error {
    Error::not_found(format!("there is no approval `{}`: it may be used or expired", excerpt(id)))
        .hint(format!("see `tenon approvals{}`", place.name.flag()))
}

fn may_see(place: &Place, who: &Principal, approval: &Approval) -> bool {
    *approval.who == *who.actor().who && who.reaches(&approval.tool)
        || place.allows(who, Action::Approve).is_ok()
}

impl Draft {
    pub(crate) fn request_approval(
        &mut self,
        call: &str,
        digest: Digest,
        arguments: Value,
    ) -> Result<()> {
        if let Err(error) = ARGUMENTS.check(json::approximate_size(&arguments) as u64) {
            return self.resolve(call, error.into());
        }
        let (asked_at, nonce) = (Timestamp::now(), hex::encode(tenon_types::random::<4>()?));
        let (id, expires_at) =
            (format!("{:08x}{nonce}", (asked_at.millis() / 1000) as u32), asked_at + WAITS_FOR);
        let approval = Approval {
            id: id.clone(),
            status: ApprovalStatus::Pending,
            who: self.parts()?.0.by.clone(),
            tool: self.open_call(call)?.name,
            digest,
            arguments,
            asked_at,
            expires_at,
            decided_by: None,
            thread: Some(self.head.id.clone()),
        };
        let waiting = Waiting { approval: approval.clone(), call: call.into() };
        self.writes.push(self.place().documents.put(&id, &waiting)?);
        self.emit(Happening::ApprovalRequested { call_id: call.into(), approval });
        self.set_stage(call, Stage::Approval { id, digest, expires_at })
    }
}

impl Agents {
    /// Those of direct calls, and the oldest of runs'.
    pub async fn approvals(&self, who: &Principal, workspace: &str) -> Result<Vec<Approval>> {
        let mut approvals = self.0.kernel.approvals(who, workspace)?;
        let (place, mut keys) =
            (self.0.kernel.enter(who, workspace, Action::ReadOwnRecords)?, under(""));
        let (mut count, mut bytes) = LISTED;
        while count > 0 && bytes > 0 {
            let page =
                place.documents.list::<Waiting>(keys.clone(), Direction::Forward, 50).await?;
            let Some((last, _)) = page.last() else { break };
            keys.start = format!("{last}!");
            for (_, Waiting { approval, .. }) in
                page.into_iter().filter(|(_, it)| may_see(&place, who, &it.approval)).take(count)
            {
                (count, bytes) =
                    (count - 1, bytes.saturating_sub(json::approximate_size(&approval.arguments)));
                approvals.push(approval);
            }
        }
        approvals.sort_by_key(|approval| approval.asked_at);
        Ok(approvals)
    }

    pub async fn approval(&self, who: &Principal, workspace: &str, id: &str) -> Result<Approval> {
        let place = self.0.kernel.enter(who, workspace, Action::ReadOwnRecords)?;
        let found = match waiting(&place, id).await? {
            Some(Waiting { approval, .. }) => Some(approval).filter(|it| may_see(&place, who, it)),
            None => self
                .0
                .kernel
                .approvals(who, workspace)?
                .into_iter()
                .find(|it| it.id.eq_ignore_ascii_case(id)),
        };
        found.ok_or_else(|| no_approval(&place, id))
    }

    /// A run goes on at once, so its approval cannot be changed.
    pub async fn decide(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        approved: bool,
    ) -> Result<Approval> {
        let place = self.0.kernel.enter(who, workspace, Action::Approve)?;
        let Some(thread) = waiting(&place, id).await?.and_then(|it| it.approval.thread) else {
            return self.0.kernel.decide(who, workspace, id, approved).await;
        };
        self.wish(who, workspace, &thread, Wish::Decide { approval: id.into(), approved }).await
    }

    pub(crate) async fn decide_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        approved: bool,
    ) -> Result<Approval> {
        let place = self.0.kernel.enter(who, workspace, Action::Approve)?;
        let Waiting { approval, call } =
            waiting(&place, id).await?.ok_or_else(|| no_approval(&place, id))?;
        let Approval { id, tool, digest, arguments, thread, .. } = &approval;
        let mut draft = self.0.slot(&place, thread.as_deref().unwrap_or_default()).draft().await?;
        let is_open = |stage| matches!(stage, Stage::Approval { id: own, expires_at, .. } if own == *id && !expires_at.has_passed());
        if !draft.open_call(&call).is_ok_and(|call| is_open(call.stage)) {
            return Err(no_approval(&place, id));
        }
        let by = Some(who.actor().who.to_string());
        draft.emit(Happening::ApprovalDecided {
            call_id: call.clone(),
            approval_id: id.clone(),
            approved,
            by: by.clone(),
        });
        let gone_on = match approved {
            true => {
                draft.writes.push(withdrawn(&place, id));
                draft.call_tool(&call, Some(*digest)).await
            }
            false => draft.resolve(&call, Outcome::new(CallStatus::Denied, "A person has denied this call. Do not try it again, or another way to do the same.")),
        };
        gone_on.or_else(|error| draft.halt(error.into()))?;
        let shown = arguments.to_string();
        let words = format!(
            "{} calls {tool} ({}) with {}",
            approval.who,
            digest.short(),
            truncate(&shown, 1024)
        );
        draft
            .commit_audited(
                who,
                [if approved { "approval.approve" } else { "approval.deny" }, id, &words],
            )
            .await?;
        let status = if approved { ApprovalStatus::Approved } else { ApprovalStatus::Denied };
        Ok(Approval { status, decided_by: by, ..approval })
    }
}

async fn waiting(place: &Place, id: &str) -> Result<Option<Waiting>> {
    match id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => place.documents.get(&id.to_ascii_lowercase()).await,
        false => Ok(None),
    }
}
