//! How a peer proves who it is, and the tokens by which a device that is not known joins.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use tenon_store::{DeviceRecord, Direction, Leaving, under};
use tenon_types::device::{DeviceKey, NewDevice, NewRegistration, Registration};
use tenon_types::peer::{Hello, signed_text};
use tenon_types::text::{excerpt, slug};
use tenon_types::{Actor, Code, Concealed, DeviceName, Digest, Error, Result, random};

use super::{Fleet, Waiting};
use crate::change::Change;
use crate::identity::end_of_token;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal};

const PREFIX: &str = "tenon_dr_";
const MOST_REGISTRATIONS: usize = 1000;
const USUAL_LIFE: u64 = 7 * 24 * 60 * 60;
const LONGEST_LIFE: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);
/// Leaves room for a part of the id.
const LONGEST_WISH: usize = 17;

/// Each way to write the `y` of a point whose order is 8 or less.
const SMALL_ORDER: [&str; 7] = [
    "0000000000000000000000000000000000000000000000000000000000000000",
    "0100000000000000000000000000000000000000000000000000000000000000",
    "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
    "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
    "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
    "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
];

/// Whether it takes no secret to sign for it, which verifying does not notice.
pub(super) fn is_weak(DeviceKey(mut point): DeviceKey) -> bool {
    // The last bit is the sign of `x`.
    point[31] &= 0x7f;
    SMALL_ORDER.contains(&hex::encode(point).as_str())
}

pub enum Admission {
    Admitted(Principal),
    Waiting(Waiting),
}

impl Kernel {
    /// `nonce` has been given to this peer alone, and `binding` stands for its channel.
    pub async fn admit(
        self: &Arc<Self>,
        workspace: &str,
        hello: &Hello,
        [nonce, binding]: [&str; 2],
        from: IpAddr,
    ) -> Result<Admission> {
        let (key, signature) = match hello {
            Hello { token: Some(token), key: None, .. } => {
                return self.authenticate(token.reveal().trim()).await.map(Admission::Admitted);
            }
            Hello { token: None, key: Some(key), signature: Some(signature), .. } => {
                (*key, signature)
            }
            _ => {
                return Err(Error::unauthorized(
                    "a hello has a `token`, or a `key` and a `signature`",
                ));
            }
        };
        let (text, signature) =
            (signed_text(workspace, nonce, binding), hex::decode(signature).unwrap_or_default());
        let forged = |_| {
            Error::unauthorized("the signature is not that key's, for this workspace and nonce")
        };
        UnparsedPublicKey::new(&ED25519, key.0)
            .verify(text.as_bytes(), &signature)
            .map_err(forged)?;

        // The same where there is no such workspace.
        let unknown = || {
            Error::unauthorized(format!(
                "the workspace `{}` does not know this device",
                excerpt(workspace)
            ))
            .hint("import its key, or have it send a `registration` or `pair`")
        };
        let place = self.snapshot.load().workspaces.get(workspace).cloned().ok_or_else(unknown)?;
        // In this order, so that it never has a new owner's terms with the old one's data.
        let (known, who) = (place.live.fleet.get(&key.id()), Actor::device(&key.id()).who);
        if self.store.documents(Some(&place.record.id)).get::<Leaving>(&who).await?.is_some() {
            return Err(Error::new(Code::Unavailable, "this device's old data is being deleted"));
        }
        let device = match (known, &hello.registration) {
            (Some(known), _) if known.key == key => known,
            (None, Some(token)) => {
                self.register(&place, key, token, hello.name.as_deref()).await?.into()
            }
            (None, None) if hello.pair => {
                return Waiting::begin(&place.live, key, hello.name.as_deref(), from)
                    .map(Admission::Waiting);
            }
            _ => return Err(unknown()),
        };
        Principal::of_device(&device).map(Admission::Admitted)
    }

    pub async fn create_registration(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        NewRegistration { uses, expires_in, terms }: NewRegistration,
    ) -> Result<Registration> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.next.authorise(principal, workspace, Action::Manage)?.clone();
        if uses == Some(0) {
            return Err(Error::invalid("a registration token is for one device or more"));
        }
        let left =
            self.drop_registrations(&mut change, &workspace, |it| it.expires_at.has_passed());
        if left.await? >= MOST_REGISTRATIONS {
            return Err(Error::conflict(format!(
                "a workspace may have {MOST_REGISTRATIONS} registration tokens"
            )));
        }
        let token = format!("{PREFIX}{}", hex::encode(random::<20>()?));
        let registration = Registration {
            id: Digest::of(&token).short(),
            uses_left: uses.unwrap_or(1),
            expires_at: end_of_token(expires_in.unwrap_or(USUAL_LIFE), LONGEST_LIFE)?,
            terms: self.checked_terms(&workspace, terms)?,
            token: None,
        };
        let documents = self.store.documents(Some(&workspace.record.id));
        change.writes.push(documents.put(&Digest::of(&token).hex(), &registration)?);
        change.note("registration.create", &registration.id).within(&workspace);
        change.commit().await.map(|_| Registration { token: Some(token), ..registration })
    }

    /// Those that still work, the first to expire first.
    pub async fn registrations(
        &self,
        principal: &Principal,
        workspace: &str,
    ) -> Result<Vec<Registration>> {
        let workspace =
            self.snapshot.load().authorise(principal, workspace, Action::Manage)?.clone();
        let stored = self.stored_registrations(&workspace).await?.into_iter().map(|(_, it)| it);
        let mut working: Vec<_> = stored.filter(|it| !it.expires_at.has_passed()).collect();
        working.sort_by_key(|it| it.expires_at);
        Ok(working)
    }

    /// The devices that have joined by it stay.
    pub async fn revoke_registration(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.next.authorise(principal, workspace, Action::Manage)?.clone();
        self.drop_registrations(&mut change, &workspace, |it| it.id == id).await?;
        if change.writes.is_empty() {
            return Err(Error::not_found(format!(
                "there is no registration token `{}`",
                excerpt(id)
            )));
        }
        change.note("registration.revoke", id).within(&workspace);
        change.commit().await.map(drop)
    }

    /// Gives how many are left.
    pub(super) async fn drop_registrations(
        &self,
        change: &mut Change,
        workspace: &Workspace,
        is_dropped: impl Fn(&Registration) -> bool,
    ) -> Result<usize> {
        let documents = self.store.documents(Some(&workspace.record.id));
        let mut stored = self.stored_registrations(workspace).await?;
        let dropped = stored.extract_if(.., |(_, registration)| is_dropped(registration));
        change.writes.extend(dropped.map(|(hash, _)| documents.delete::<Registration>(&hash)));
        Ok(stored.len())
    }

    async fn stored_registrations(
        &self,
        workspace: &Workspace,
    ) -> Result<Vec<(String, Registration)>> {
        let documents = self.store.documents(Some(&workspace.record.id));
        documents.list(under(""), Direction::Forward, MOST_REGISTRATIONS).await
    }

    async fn register(
        self: &Arc<Self>,
        workspace: &Workspace,
        key: DeviceKey,
        token: &Concealed,
        wish: Option<&str>,
    ) -> Result<DeviceRecord> {
        let (documents, hash) = (
            self.store.documents(Some(&workspace.record.id)),
            Digest::of(token.reveal().trim()).hex(),
        );
        let read = async || {
            let stored = documents.get::<Registration>(&hash).await?;
            let spent = || {
                Error::unauthorized(
                    "the registration token is used up, has expired, or was never valid",
                )
            };
            stored.filter(|it| !it.expires_at.has_passed()).ok_or_else(spent)
        };
        // Once before the turn, so that a stranger never holds that.
        read().await?;
        let mut change = self.begin_now(&Actor::device(&key.id())).await?;
        let (workspace, mut registration) =
            (change.next.still(&workspace.record.id)?.clone(), read().await?);
        registration.uses_left -= 1;
        change.writes.push(match registration.uses_left {
            0 => documents.delete::<Registration>(&hash),
            _ => documents.put(&hash, &registration)?,
        });
        let new = NewDevice {
            key,
            name: workspace.live.fleet.free_name(wish, key),
            terms: registration.terms,
        };
        let device = self.add_device(&mut change, &workspace, new, None)?;
        change
            .note("device.register", &device.name)
            .within(&workspace)
            .from(registration.id)
            .to(key.id());
        change.commit().await.map(|_| device)
    }
}

impl Fleet {
    /// All devices of one firmware wish for the same.
    pub(super) fn free_name(&self, wish: Option<&str>, key: DeviceKey) -> Option<DeviceName> {
        let wish = slug(wish?);
        let names = [wish.clone(), format!("{wish:.LONGEST_WISH$}-{:.6}", key.id())];
        names.iter().filter(|name| self.named(name).is_none()).find_map(|name| name.parse().ok())
    }
}
