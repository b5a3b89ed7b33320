//! Devices that show a short code, and wait on their connection until someone enters it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use tenon_store::DeviceRecord;
use tenon_types::device::{Device, DeviceKey, NewDevice, Pairing, PairingApproval};
use tenon_types::peer::PairingCode;
use tenon_types::{Allowance, Code, Error, Rate, Result, Timestamp, WorkspaceId, random};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::manage::Keeper;
use crate::cluster::Question;
use crate::live::Live;
use crate::{Action, Kernel, Principal};

/// RFC 8628's: no vowels to spell words with, and no digits to mistake for letters.
const LETTERS: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";
const LIFE: Duration = Duration::from_secs(10 * 60);
const LONGEST_SURVEY: Duration = Duration::from_secs(2);
const MOST_WAITING: usize = 1000;
/// Anyone can make keys.
const MOST_PER_ADDRESS: usize = 16;
const MOST_CLAIMED: usize = 100;
/// In a workspace. A code has 34 bits.
const WRONG_CODES: Rate = Rate::new(60, Duration::from_secs(60));

#[derive(Default)]
pub(super) struct Pairings {
    by_code: BTreeMap<String, Applicant>,
    wrong_codes: Allowance,
}

struct Applicant {
    pairing: Pairing,
    from: IpAddr,
    approve: oneshot::Sender<DeviceRecord>,
}

/// Dropping it withdraws the code.
pub struct Waiting {
    live: Arc<Live>,
    code: String,
    approved: oneshot::Receiver<DeviceRecord>,
}

impl Waiting {
    pub(super) fn begin(
        live: &Arc<Live>,
        key: DeviceKey,
        wish: Option<&str>,
        from: IpAddr,
    ) -> Result<Self> {
        let letter = |pair: &[u8; 2]| {
            char::from(LETTERS[usize::from(u16::from_le_bytes(*pair)) % LETTERS.len()])
        };
        let code = spelled(random::<16>()?.as_chunks().0.iter().map(letter));
        let (name, expires_at) = (live.fleet.free_name(wish, key), Timestamp::now() + LIFE);
        let waiting = &mut live.fleet.pairings.lock().by_code;
        waiting.retain(|_, it| it.pairing.key != key);
        let neighbours = waiting.values().filter(|it| it.from == from).count();
        if waiting.len() >= MOST_WAITING
            || neighbours >= MOST_PER_ADDRESS
            || waiting.contains_key(&code)
        {
            return Err(Error::new(
                Code::TooManyCalls,
                "too many devices are waiting to be paired",
            ));
        }
        let (approve, approved) = oneshot::channel();
        waiting.insert(
            code.clone(),
            Applicant {
                pairing: Pairing { code: code.clone(), key, name, expires_at },
                from,
                approve,
            },
        );
        Ok(Self { live: live.clone(), code, approved })
    }

    pub fn code(&self) -> PairingCode {
        PairingCode { code: self.code.clone(), expires_in: LIFE.as_secs() }
    }

    pub async fn approved(mut self) -> Result<Principal> {
        match timeout(LIFE, &mut self.approved).await {
            Ok(Ok(device)) => Principal::of_device(&device),
            Ok(Err(_)) => Err(Error::forbidden("this device has asked for another code")),
            Err(_) => Err(Error::unauthorized("nobody has entered the code in time")),
        }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.live.fleet.pairings.lock().by_code.remove(&self.code);
    }
}

impl Pairings {
    /// If it has left meanwhile, it is known when it comes back.
    pub(super) fn approve(&mut self, device: DeviceRecord) {
        let waiting = self.by_code.extract_if(.., |_, it| it.pairing.key == device.key).next();
        waiting.map(|(_, it)| it.approve.send(device).is_ok());
    }

    fn find(&mut self, given: &str, waiting: Vec<Pairing>) -> Result<Pairing> {
        let code = spelled(given.chars().filter(char::is_ascii_alphanumeric).take(16));
        let slow_down = |wait| Error::too_often("too many wrong codes have been tried", wait);
        self.wrong_codes.take(WRONG_CODES, 1, Instant::now()).map_err(slow_down)?;
        let pairing = waiting.into_iter().find(|it| it.code == code).ok_or_else(|| {
            Error::not_found("no device is waiting with that code")
                .hint("a code lasts ten minutes, and only while its device stays connected")
        })?;
        self.wrong_codes.give_back(WRONG_CODES);
        Ok(pairing)
    }
}

impl Kernel {
    pub async fn pairings(&self, principal: &Principal, workspace: &str) -> Result<Vec<Pairing>> {
        let id =
            self.snapshot.load().authorise(principal, workspace, Action::Manage)?.record.id.clone();
        self.all_pairings(&id).await
    }

    pub(crate) fn own_pairings(&self, workspace: &WorkspaceId) -> Result<Vec<Pairing>> {
        let live = self.snapshot.load().still(workspace)?.live.clone();
        let pairings = live.fleet.pairings.lock();
        Ok(pairings.by_code.values().map(|it| it.pairing.clone()).collect())
    }

    /// Of the nodes that answer.
    async fn all_pairings(&self, workspace: &WorkspaceId) -> Result<Vec<Pairing>> {
        let (mut all, question) =
            (self.own_pairings(workspace)?, Question::Pairings(workspace.clone()));
        if let Some(node) = &self.node {
            let answers: Vec<_> = node.answers::<Vec<_>>(LONGEST_SURVEY, &question).collect().await;
            all.extend(answers.into_iter().flatten().flatten().flatten());
        }
        Ok(all)
    }

    pub async fn pair_device(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        code: &str,
        PairingApproval { name, mut terms }: PairingApproval,
    ) -> Result<Device> {
        let id = self.snapshot.load().keeper(principal, workspace)?.workspace.record.id.clone();
        let waiting = self.all_pairings(&id).await?;
        let mut change = self.begin_now(principal.actor()).await?;
        let Keeper { workspace, only_of } = change.next.keeper(principal, workspace)?;
        let fleet = &workspace.live.fleet;
        if let Some(claimer) = &only_of {
            if !terms.tools.is_empty() || terms.owner.is_some_and(|owner| owner != *claimer) {
                return Err(Error::forbidden(
                    "only an admin may give a device tools or another owner",
                ));
            } else if fleet.owned_by(claimer).len() >= MOST_CLAIMED {
                return Err(Error::conflict(format!("a member may claim {MOST_CLAIMED} devices")));
            }
            terms.owner = Some(claimer.clone());
        }
        let Pairing { key, name: wish, .. } = fleet.pairings.lock().find(code, waiting)?;
        let name = name.or_else(|| fleet.free_name(wish.as_deref(), key));
        let new = NewDevice { key, name, terms: self.checked_terms(&workspace, terms)? };
        let sponsor = only_of.map(|_| change.next.mandate(principal));
        let device = self.add_device(&mut change, &workspace, new, sponsor)?;
        change.note("device.pair", &device.name).within(&workspace).to(key.id());
        change.commit().await.map(|_| fleet.describe(&device))
    }
}

/// As `BCDF-GHJK`.
fn spelled(letters: impl Iterator<Item = char>) -> String {
    let mut code = String::from_iter(letters).to_ascii_uppercase();
    code.insert(code.len() / 2, '-');
    code
}
