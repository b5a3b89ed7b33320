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

    /// The purpose of an answer. No two sealed questions are alike, so an old answer fits no new one.
    pub(super) fn answer_to(question: &[u8]) -> String {
        format!("answer {}", Digest::of(question).hex())
    }

    /// It opens for no other `purpose`.
    pub(super) fn close(&self, purpose: &str, mut message: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        let unique = Nonce::assume_unique_for_key(nonce);
        let sealed = self.cipher.seal_in_place_append_tag(unique, Aad::from(purpose), &mut message);
        sealed.map_err(|cause| Error::internal("encrypt a message", cause))?;
        message.extend(nonce);
        Ok(message)
    }

    pub(super) fn open(&self, purpose: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (message, nonce) = sealed.split_last_chunk::<NONCE_LEN>()?;
        let (mut message, nonce) = (message.to_vec(), Nonce::assume_unique_for_key(*nonce));
        let length = self.cipher.open_in_place(nonce, Aad::from(purpose), &mut message).ok()?.len();
        message.truncate(length);
        Some(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_does_not_open_for_the_same_question_asked_again() {
        let seal = Seal::new("one").unwrap();
        let ask = || Seal::answer_to(&seal.close("node", b"who?".into()).unwrap());
        let (first, second) = (ask(), ask());
        let answer = seal.close(&first, b"ada".into()).unwrap();
        assert_eq!(seal.open(&first, &answer).unwrap(), b"ada");
        assert_eq!(seal.open(&second, &answer), None);
    }

    #[test]
    fn a_message_opens_only_whole_and_under_its_key_and_purpose() {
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
