//! Messages between nodes carry conversations, and act with people's rights. So whoever runs NATS can
//! neither read nor forge one.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest as _, Sha256};
use tenon_types::{Digest, Error, Result, random};

pub(super) struct Seal {
    /// The cluster's. It is public.
    pub(super) id: String,
    /// SIV, since a large cluster sends more messages than random nonces are safe for without.
    cipher: LessSafeKey,
}

impl Seal {
    pub(super) fn id_of(key: &str) -> String {
        Digest::of(format!("id {key}")).short()
    }

    pub(super) fn new(key: &str) -> Result<Self> {
        let cipher = UnboundKey::new(&AES_256_GCM_SIV, &Sha256::digest(format!("seal {key}")));
        let cipher = cipher.map_err(|cause| Error::internal("use the cluster's key", cause))?;
        Ok(Self { id: Self::id_of(key), cipher: LessSafeKey::new(cipher) })
    }

    /// It opens under no other `subject`.
    pub(super) fn close(&self, subject: &str, mut message: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        let unique = Nonce::assume_unique_for_key(nonce);
        let sealed = self.cipher.seal_in_place_append_tag(unique, Aad::from(subject), &mut message);
        sealed.map_err(|cause| Error::internal("encrypt a message", cause))?;
        message.extend(nonce);
        Ok(message)
    }

    pub(super) fn open(&self, subject: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (message, nonce) = sealed.split_last_chunk::<NONCE_LEN>()?;
        let (mut message, nonce) = (message.to_vec(), Nonce::assume_unique_for_key(*nonce));
        let length = self.cipher.open_in_place(nonce, Aad::from(subject), &mut message).ok()?.len();
        message.truncate(length);
        Some(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_opens_only_whole_and_under_its_key_and_subject() {
        let (seal, mut random) = (Seal::new("one").unwrap(), fastrand::Rng::with_seed(3));
        for length in 0..200 {
            let message: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
            let mut sealed = seal.close("a", message.clone()).unwrap();
            assert_eq!(seal.open("a", &sealed), Some(message));
            assert_eq!(seal.open("b", &sealed), None);
            assert_eq!(Seal::new("two").unwrap().open("a", &sealed), None);
            assert_eq!(seal.open("a", &sealed[..random.usize(..sealed.len())]), None);
            let place = random.usize(..sealed.len());
            sealed[place] ^= random.u8(1..);
            assert_eq!(seal.open("a", &sealed), None);
        }
    }
}
