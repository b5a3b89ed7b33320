//! Moves all that is sealed to a new master key.

use std::sync::Arc;

use tenon_store::{CredentialRecord, TokenRecord, TriggerRecord};
use tenon_types::view::Rotation;
use tenon_types::{Error, Result};

use super::{Credential, KeySource, Purpose};
use crate::change::Change;
use crate::{Action, Kernel, Principal, detached};

impl Kernel {
    /// The file holds both keys until the values have moved, so a crash at any point loses none.
    pub async fn rotate_key(self: &Arc<Self>, principal: &Principal) -> Result<Rotation> {
        self.authorise_host(principal, Action::RotateKey)?;
        let KeySource::File(path) = self.key_source.clone() else {
            return Err(Error::conflict("the master key comes from the environment").hint(
                "restart the host with TENON_MASTER_KEY=NEW,OLD, where `tenon key generate` gives NEW",
            ));
        };
        if self.node.is_some() && !path.starts_with(self.store.folder().common()) {
            return Err(Error::conflict(
                "the other nodes would not find a new key in this node's file",
            )
            .hint("keep it on the shared mount, or rotate it through TENON_MASTER_KEY"));
        }
        let mut change = self.begin_now(principal.actor()).await?;
        detached(async move {
            let keys = Arc::new(change.next.keys.succeeded()?);
            keys.save(&path)?;
            let before = std::mem::replace(&mut change.next.keys, keys.clone());
            let values = change.reseal()?;
            change.note("key.rotate", "master key").between(Some(before.id()), Some(keys.id()));
            change.next.keys = Arc::new(keys.without_older()?);
            change.narrowed.push(None);
            let committed = change.commit().await?;
            committed.snapshot.keys.save(&path)?;
            Ok(Rotation { key_id: keys.id().into(), values })
        })
        .await
    }
}

impl Change {
    /// Seals under the current key whatever is under another, and says how many values that was.
    pub(crate) fn reseal(&mut self) -> Result<usize> {
        let (keys, written) = (self.next.keys.clone(), self.writes.len());
        for token in self.next.tokens.clone().values() {
            let (record, purpose) = (&token.record, Purpose::SigningKey(token.record.hash));
            if let Some(sealed) = keys.reseal(record.signing_key.as_ref(), purpose)? {
                self.put_token(TokenRecord { signing_key: Some(sealed), ..record.clone() })?;
            }
        }
        for record in self.all_triggers() {
            if let Some(sealed) =
                keys.reseal(record.secret.as_ref(), Purpose::Trigger(&record.id))?
            {
                let place = record.workspace.name();
                self.put_trigger(&place, TriggerRecord { secret: Some(sealed), ..record })?;
            }
        }
        let workspaces = self.next.workspaces.values_mut().filter(|it| !it.secrets.is_empty());
        for secret in workspaces.flat_map(|it| Arc::make_mut(it).secrets.values_mut()) {
            let secret = Arc::make_mut(secret);
            let record = &mut secret.record;
            if let Some(sealed) = keys.reseal(record.value.as_ref(), Purpose::of_secret(record))? {
                record.value = Some(sealed);
                self.writes.push(record.save());
            }
            for credential in secret.credentials.values_mut() {
                let Credential { record, session } = &**credential;
                if let Some(value) =
                    keys.reseal(Some(&record.value), Purpose::of_credential(record))?
                {
                    let record = CredentialRecord { value, ..record.clone() };
                    self.writes.push(record.save());
                    *credential = Arc::new(Credential { record, session: session.clone() });
                }
            }
        }
        Ok(self.writes.len() - written)
    }
}
