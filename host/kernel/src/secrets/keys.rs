//! The master key, and what it seals.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use tenon_store::{CredentialRecord, Sealed, SecretRecord};
use tenon_types::{Concealed, Digest, Error, Result, SecretName, WorkspaceId, json};

use crate::random;

/// A key is not stretched, so it must be random and not a phrase.
const SHORTEST: usize = 32;

#[derive(Clone)]
pub enum KeySource {
    /// From the environment.
    Given(Concealed),
    /// It is made if it is not there and nothing is sealed yet.
    File(PathBuf),
}

impl KeySource {
    /// The id of the key that is there. It makes none.
    pub fn id(&self) -> Result<String> {
        Keys::load(self, false).map(|keys| keys.id().into())
    }
}

/// The first seals. The rest only open, and are there while a rotation is under way.
pub(crate) struct Keys {
    current: Key,
    older: Vec<Key>,
}

struct Key {
    text: Concealed,
    id: String,
    cipher: LessSafeKey,
    for_end_users: hmac::Tag,
}

/// Bound into the seal, so that a value which is copied to another record does not open there.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Secret(&'a WorkspaceId, &'a SecretName),
    Credential(&'a WorkspaceId, &'a SecretName, &'a str),
    SigningKey(Digest),
    Trigger(&'a str),
}

pub fn generate_master_key() -> Result<String> {
    Ok(hex::encode(random::<32>()?))
}

impl<'a> Purpose<'a> {
    pub(super) fn of_secret(record: &'a SecretRecord) -> Self {
        Self::Secret(&record.workspace, &record.name)
    }

    pub(super) fn of_credential(record: &'a CredentialRecord) -> Self {
        Self::Credential(&record.workspace, &record.secret, &record.holder)
    }

    /// Part of the stored format.
    fn label(self) -> String {
        match self {
            Self::Secret(workspace, name) => format!("secret {workspace}/{name}"),
            Self::Credential(workspace, name, holder) => {
                format!("credential {workspace}/{name}/{holder}")
            }
            Self::Trigger(id) => format!("secret of the trigger {id}"),
            Self::SigningKey(hash) => format!("signing key {}", hash.short()),
        }
    }
}

impl Key {
    fn new(text: &str) -> Result<Self> {
        if text.len() < SHORTEST {
            return Err(Error::invalid(format!("a master key has at least {SHORTEST} characters"))
                .hint("`tenon key generate` makes one"));
        }
        let root = hmac::Key::new(hmac::HMAC_SHA256, text.as_bytes());
        let derive = |label: &str| hmac::sign(&root, label.as_bytes());
        let cipher = UnboundKey::new(&AES_256_GCM, derive("tenon seal").as_ref());
        Ok(Self {
            text: text.to_owned().into(),
            id: hex::encode(&derive("tenon id").as_ref()[..6]),
            cipher: LessSafeKey::new(
                cipher.map_err(|it| Error::internal("use the master key", it))?,
            ),
            for_end_users: derive("tenon end users"),
        })
    }
}

impl Keys {
    pub(crate) fn load(source: &KeySource, may_create: bool) -> Result<Self> {
        let path = match source {
            KeySource::Given(text) => {
                return Self::parse(text.reveal()).map_err(|it| it.context("TENON_MASTER_KEY"));
            }
            KeySource::File(path) => path,
        };
        match std::fs::read(path) {
            Ok(bytes) => Self::parse(&String::from_utf8_lossy(json::without_bom(&bytes)))
                .map_err(|error| error.context(path.display())),
            Err(cause) if cause.kind() == ErrorKind::NotFound && may_create => {
                let keys = Self::parse(&generate_master_key()?)?;
                keys.save(path).map(|()| keys)
            }
            Err(cause) => Err(Error::invalid(format!(
                "cannot read the master key in {}: {cause}",
                path.display()
            ))),
        }
    }

    /// Commas or white space part them.
    fn parse(text: &str) -> Result<Self> {
        let mut keys = text.split([',', ' ', '\t', '\r', '\n']).filter(|key| !key.is_empty());
        let current = Key::new(keys.next().unwrap_or_default())?;
        Ok(Self { current, older: keys.map(Key::new).collect::<Result<_>>()? })
    }

    /// A new key, with these behind it.
    pub(super) fn succeeded(&self) -> Result<Self> {
        Self::parse(&format!("{}\n{}", generate_master_key()?, self.text()))
    }

    pub(super) fn without_older(&self) -> Result<Self> {
        Self::parse(self.current.text.reveal())
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        // Through a link, and not over it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let (folder, name) = (path.parent().unwrap_or(&path), path.file_name().unwrap_or_default());
        tenon_store::save_whole(folder, &name.to_string_lossy(), self.text().as_bytes()).map_err(
            |cause| {
                Error::conflict(format!("cannot write a master key to {}: {cause}", path.display()))
            },
        )
    }

    pub(crate) fn id(&self) -> &str {
        &self.current.id
    }

    pub(crate) fn for_end_users(&self) -> &[u8] {
        self.current.for_end_users.as_ref()
    }

    pub(crate) fn seal(&self, text: &str, purpose: Purpose<'_>) -> Result<Sealed> {
        let (nonce, mut sealed) = (random::<NONCE_LEN>()?, text.as_bytes().to_vec());
        let (unique, bound) = (Nonce::assume_unique_for_key(nonce), Aad::from(purpose.label()));
        let done = self.current.cipher.seal_in_place_append_tag(unique, bound, &mut sealed);
        done.map_err(|cause| Error::internal("encrypt the value", cause))?;
        let data = BASE64_STANDARD.encode([&nonce[..], &sealed].concat());
        Ok(Sealed { key: self.current.id.clone(), data })
    }

    pub(crate) fn open(&self, sealed: &Sealed, purpose: Purpose<'_>) -> Result<Concealed> {
        let label = purpose.label();
        let key = self.all().find(|key| key.id == sealed.key).ok_or_else(|| {
            Error::invalid(format!("the stored {label} is encrypted under another master key"))
        })?;
        let open = || {
            let mut bytes = BASE64_STANDARD.decode(&sealed.data).ok()?;
            let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
            let nonce = Nonce::assume_unique_for_key(*nonce);
            let text = key.cipher.open_in_place(nonce, Aad::from(&label), rest).ok()?;
            String::from_utf8(text.to_vec()).ok()
        };
        open()
            .map(Into::into)
            .ok_or_else(|| Error::invalid(format!("the stored {label} is damaged")))
    }

    /// `None` where it is under the current key already.
    pub(super) fn reseal(
        &self,
        sealed: Option<&Sealed>,
        purpose: Purpose<'_>,
    ) -> Result<Option<Sealed>> {
        let stale = sealed.filter(|sealed| sealed.key != self.current.id);
        stale.map(|sealed| self.seal(self.open(sealed, purpose)?.reveal(), purpose)).transpose()
    }

    fn all(&self) -> impl Iterator<Item = &Key> {
        [&self.current].into_iter().chain(&self.older)
    }

    fn text(&self) -> String {
        self.all().map(|key| format!("{}\n", key.text.reveal())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seal_opens_only_unchanged_and_in_its_own_place() {
        let keys = Keys::parse(&"k".repeat(32)).unwrap();
        let [here, there] = ["a", "b"].map(|name| Purpose::SigningKey(Digest::of(name)));
        let sealed = keys.seal("value", here).unwrap();
        assert_eq!(keys.open(&sealed, here).unwrap().reveal(), "value");
        assert!(keys.open(&sealed, there).is_err());
        assert_ne!(keys.seal("value", here).unwrap().data, sealed.data);
        let bytes = BASE64_STANDARD.decode(&sealed.data).unwrap();
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &bytes[..at]] {
                let damaged = Sealed { data: BASE64_STANDARD.encode(damaged), ..sealed.clone() };
                assert!(keys.open(&damaged, here).is_err());
            }
        }
    }
}
