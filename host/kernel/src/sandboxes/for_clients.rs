//! Leases that a client asks for itself. A script is not a tool's call, but takes the same steps:
//! authorise, limit, run, record.

use std::sync::Arc;
use std::time::Duration;

use tenon_sandbox::{Command, Ending, Holder, Lease, News, Visit};
use tenon_types::text::excerpt;
use tenon_types::view::{
    self, Exec, NewLease, NewPreview, Preview, Renewal, SandboxDriver, Sandboxes,
};
use tenon_types::{Error, Place, Policy, Reason, Result};
use tokio::sync::{mpsc, oneshot};

use super::ForRecord;
use super::drivers::Behalf;
use crate::call::{Caller, forbidden_by};
use crate::records::Underway;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal};

/// What a driver's name follows, where it stands among tools' names: in policy and in records.
pub(crate) const SANDBOXES: &str = "sandbox:";
const USUAL_KIND: &str = "linux";
const USUAL_PREVIEW: u64 = 60 * 60;
const MOST_DRIVERS: usize = 32;
const LONGEST_NAME: usize = 64;

impl Kernel {
    /// An admin sees everyone's leases.
    pub async fn sandboxes(&self, principal: &Principal, workspace: &str) -> Result<Sandboxes> {
        let snapshot = self.loaded().await;
        let here = snapshot.authorise(principal, workspace, Action::View)?;
        let sees_all = snapshot.authorise(principal, workspace, Action::Manage).is_ok();
        let mut leases = self.sandboxes.leases_of(&here.record.id);
        leases.retain(|lease| sees_all || is_own(lease, principal));
        let drivers = here.bindings.values().filter_map(|binding| {
            let (record, traits) = (&binding.record, snapshot.traits_of(binding)?.clone());
            let (sandboxes, warm, failure) = self.sandboxes.census(&record.workspace, &record.name);
            let settings = binding.driver.as_ref().map(|fitted| &fitted.settings);
            Some(SandboxDriver {
                name: record.name.clone(),
                plugin: record.plugin.clone(),
                image: settings.and_then(|it| it.image.clone()),
                sandboxes,
                warm,
                most: settings.filter(|_| traits.place != Place::Wasm).map(|it| it.most),
                problem: binding
                    .problem
                    .as_ref()
                    .map(Error::with_hint)
                    .or(failure.filter(|_| sees_all)),
                traits,
            })
        });
        Ok(Sandboxes {
            leases: leases.iter().map(|it| it.view()).collect(),
            drivers: drivers.collect(),
        })
    }

    /// The caller has made sure that `wanted.project` is the id of one that `principal` may use.
    pub async fn lease(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        wanted: NewLease,
    ) -> Result<view::Lease> {
        let here =
            self.loaded().await.authorise(principal, workspace, Action::UseSandboxes)?.clone();
        here.live.gate.check_rate()?;
        let NewLease { mut drivers, name, project, expires_in } = wanted;
        let term = term(expires_in)?;
        if drivers.len() > MOST_DRIVERS || name.as_ref().is_some_and(|it| it.len() > LONGEST_NAME) {
            return Err(Error::invalid(format!(
                "a lease names at most {MOST_DRIVERS} drivers, and its own name has at most {LONGEST_NAME} bytes"
            )));
        }
        drivers.iter_mut().for_each(|name| *name = name.trim().to_ascii_lowercase());
        drivers.extend(drivers.is_empty().then(|| USUAL_KIND.into()));
        let here = self.awake(here, &drivers, None).await?;
        let mut templates = self.templates(&here, (&drivers, None), None)?;
        let refusals = templates.iter().map(|it| check_policy(&here, &it.name));
        let allowed = refusals.reduce(Result::or).unwrap_or(Ok(()));
        templates.retain(|it| check_policy(&here, &it.name).is_ok());
        allowed?;
        let claim =
            self.claim(&here, principal, name.map_or(Holder::Person, Holder::Named), project);
        let lease = self.sandboxes.lease(claim, &templates).await?;
        lease.renew(term);
        Ok(lease.view())
    }

    pub fn show_lease(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<view::Lease> {
        Ok(self.seen_lease(principal, workspace, id, Action::View)?.view())
    }

    pub fn renew_lease(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
        Renewal { expires_in, fence }: Renewal,
    ) -> Result<view::Lease> {
        let (_, lease) = self.own_lease(principal, workspace, id, fence)?;
        lease.renew(term(expires_in)?);
        Ok(lease.view())
    }

    pub async fn release(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
        fence: Option<u64>,
    ) -> Result<()> {
        let lease = self.seen_lease(principal, workspace, id, Action::UseSandboxes)?;
        lease.check_fence(fence)?;
        lease.stop(&format!("{} has stopped its sandbox", principal.actor().who)).await;
        Ok(())
    }

    pub fn preview(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
        NewPreview { port, expires_in, fence }: NewPreview,
    ) -> Result<Preview> {
        let (_, lease) = self.own_lease(principal, workspace, id, fence)?;
        lease.preview(port, Duration::from_secs(expires_in.unwrap_or(USUAL_PREVIEW)))
    }

    /// The last news has the ending. Dropping the receiver kills the script.
    pub async fn exec(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        id: &str,
        exec: Exec,
    ) -> Result<mpsc::Receiver<News>> {
        self.recorder.wait_for_room().await?;
        let (here, lease) = self.own_lease(principal, workspace, id, exec.fence)?;
        here.live.gate.check_rate()?;
        let ((tell, begun), (report, news)) = (oneshot::channel(), mpsc::channel(1));
        let (kernel, principal) = (self.clone(), principal.clone());
        tokio::spawn(async move {
            let name = format!("{SANDBOXES}{}", lease.template.name);
            let mut record = Underway::new(&kernel, &here, &principal, &name, None);
            let caller =
                Caller { footprint: record.footprint.clone(), ..Caller::of(&kernel, principal) };
            let mut tell = Some(tell);
            let running = kernel.run_script(caller, here, &lease, exec, &mut tell, &report);
            let outcome = tokio::select! {
                outcome = running => outcome,
                () = report.closed() => return,
            };
            record.end_as(outcome.as_ref().err().map(|it| (it.outcome(), &it.message)));
            drop(record);
            match (tell, outcome) {
                (Some(tell), outcome) => drop(tell.send(outcome.map(drop))),
                (None, outcome) => {
                    let ending =
                        outcome.map_or_else(|it| Ending::Stopped(it.with_hint()), Ending::Exited);
                    let _ = report.send(News { ending: Some(ending), ..News::default() }).await;
                }
            }
        });
        begun.await.map_err(|lost| Error::internal("start the script", lost))?.map(|()| news)
    }

    async fn run_script(
        self: &Arc<Self>,
        caller: Caller,
        here: Arc<Workspace>,
        lease: &Arc<Lease>,
        exec: Exec,
        begun: &mut Option<oneshot::Sender<Result<()>>>,
        report: &mpsc::Sender<News>,
    ) -> Result<i32> {
        let (live, name, principal) =
            (here.live.clone(), &lease.template.name, caller.principal.clone());
        let _place = live.gate.enter(false).await?;
        let visit = |lease| Visit::to(lease, "", Arc::new(ForRecord(caller.footprint.clone())));
        let held = visit(lease.clone());
        // Inside an instance a script may call tools, and so needs this request's rights.
        let borrowed = match lease.template.traits.place {
            Place::Wasm => {
                let claim =
                    self.claim(&here, &principal, Holder::Person, lease.claim.project.clone());
                let (tool, folder) = (format!("{SANDBOXES}{name}").into(), claim.folder.clone());
                let behalf = Behalf { tool, caller: caller.clone(), folder };
                let templates =
                    self.templates(&here, (&[name.to_string()], None), Some(&behalf))?;
                let own = templates.iter().find(|it| it.name == *name).unwrap_or(&lease.template);
                Some(visit(self.sandboxes.borrow(claim, own)?))
            }
            _ => None,
        };
        drop(here);
        let fence = exec.fence;
        let job = borrowed.as_ref().unwrap_or(&held).start(None, command(exec)).await?;
        begun.take().map(|begun| begun.send(Ok(())));
        let follow = async {
            loop {
                let mut news = job.read(Duration::MAX).await;
                let ending = news.ending.take();
                let _ = report.send(news).await;
                match ending {
                    Some(Ending::Exited(code)) => return Ok(code),
                    Some(Ending::Stopped(why)) => return Err(stopped(&why)),
                    None => {}
                }
            }
        };
        let is_allowed = || {
            let snapshot = self.snapshot.load();
            check_policy(snapshot.authorise(&principal, &live.name, Action::UseSandboxes)?, name)?;
            lease.check_fence(fence)
        };
        tokio::select! {
            refusal = live.until_refused(is_allowed) => Err(refusal),
            why = lease.ended(), if borrowed.is_some() => Err(stopped(&why)),
            outcome = follow => outcome,
        }
    }

    /// Its holder's, or anyone's for an admin.
    fn seen_lease(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
        action: Action,
    ) -> Result<Arc<Lease>> {
        let snapshot = self.snapshot.load();
        let here = snapshot.authorise(principal, workspace, action)?;
        let sees_all = snapshot.authorise(principal, workspace, Action::Manage).is_ok();
        let mut leases = self.sandboxes.leases_of(&here.record.id).into_iter();
        leases.find(|it| it.id == id && (sees_all || is_own(it, principal))).ok_or_else(|| {
            Error::not_found(format!(
                "there is no sandbox `{}`, or its lease has ended",
                excerpt(id)
            ))
            .hint(format!("see `tenon sandbox list{}`", here.record.name.flag()))
        })
    }

    /// Not even an admin may enter another's, which may hold a private project or a real secret.
    fn own_lease(
        &self,
        principal: &Principal,
        workspace: &str,
        id: &str,
        fence: Option<u64>,
    ) -> Result<(Arc<Workspace>, Arc<Lease>)> {
        let lease = self.seen_lease(principal, workspace, id, Action::UseSandboxes)?;
        if !is_own(&lease, principal) {
            return Err(Error::forbidden(
                "only its holder may use a sandbox; an admin may stop it",
            ));
        }
        let here = self.snapshot.load().still(&lease.claim.workspace)?.clone();
        check_policy(&here, &lease.template.name)?;
        lease.check_fence(fence).map(|()| (here, lease))
    }
}

fn is_own(lease: &Lease, principal: &Principal) -> bool {
    !matches!(lease.claim.holder, Holder::Plugin(_)) && lease.claim.owner == principal.owner()
}

/// Nobody is asked for an approval: what needs one is a tool's call.
fn check_policy(workspace: &Workspace, driver: &str) -> Result<()> {
    let name = format!("{SANDBOXES}{driver}");
    match workspace.rules.policy(&name) {
        Policy::Allow => Ok(()),
        Policy::Ask | Policy::Deny => Err(forbidden_by(Policy::Deny, workspace, &name)),
    }
}

fn term(seconds: Option<u64>) -> Result<Option<Duration>> {
    seconds.map(Duration::from_secs).map(Lease::check_term).transpose()
}

fn stopped(why: &str) -> Error {
    Error::tool_failed(Reason::Error, why)
}

fn command(
    Exec { script, arguments, environment, folder, input, timeout_ms, .. }: Exec,
) -> Command {
    Command {
        script,
        arguments,
        environment: environment.into_iter().collect(),
        folder,
        input: input.into(),
        is_interactive: false,
        timeout: timeout_ms.map(Duration::from_millis),
    }
}
