//! cosign's key pairs: ECDSA on P-256, with SHA-256.

use aws_lc_rs::encoding::{AsDer, PublicKeyX509Der};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1, ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair, ParsedPublicKey,
    UnparsedPublicKey,
};
use tenon_types::{Concealed, Digest, Error, Result};

use crate::key_file::{self, PUBLIC_LABEL};

/// An X.509 SubjectPublicKeyInfo, in the one encoding that aws-lc writes.
#[derive(Clone, Debug, PartialEq)]
pub struct PublicKey(Vec<u8>);

pub struct SigningKey {
    pair: EcdsaKeyPair,
    public: PublicKey,
}

impl PublicKey {
    /// Every key in the text of one `cosign.pub`, or of several joined.
    pub fn all_in(text: &str) -> Result<Vec<Self>> {
        let read = |block: pem::Pem| match block.tag() {
            PUBLIC_LABEL => Self::from_der(block.contents()),
            label if label.ends_with("PRIVATE KEY") => Err(Error::invalid("this is a private key")
                .hint("give its public half, which ends in .pub")),
            _ => Err(Error::invalid("this is not a public key")),
        };
        key_file::blocks(text)?.into_iter().map(read).collect()
    }

    pub(crate) fn from_der(der: &[u8]) -> Result<Self> {
        let parsed =
            ParsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, der).map_err(|_| other_kind())?;
        Self::encode(&parsed).map_err(|_| other_kind())
    }

    fn encode(key: &impl AsDer<PublicKeyX509Der<'static>>) -> Result<Self, Unspecified> {
        Ok(Self(key.as_der()?.as_ref().into()))
    }

    pub(crate) fn der(&self) -> &[u8] {
        &self.0
    }

    /// What a signer is known by.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(&self.0)
    }

    pub fn to_pem(&self) -> String {
        key_file::armoured(PUBLIC_LABEL, &self.0)
    }

    pub(crate) fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, &self.0).verify(message, signature).is_ok()
    }
}

impl SigningKey {
    pub fn generate() -> Result<Self> {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).map_err(failed)?;
        Self::of(pair)
    }

    /// Reads a `cosign.key`. It asks for the password only once the file has proved to be one.
    pub fn open(text: &str, password: impl FnOnce() -> Result<Concealed>) -> Result<Self> {
        let pkcs8 = key_file::decrypt(text, password)?;
        let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &pkcs8);
        Self::of(pair.map_err(|_| other_kind())?)
    }

    fn of(pair: EcdsaKeyPair) -> Result<Self> {
        Ok(Self { public: PublicKey::encode(pair.public_key()).map_err(failed)?, pair })
    }

    /// The text of a `cosign.key`.
    pub fn to_pem(&self, password: &Concealed) -> Result<String> {
        key_file::encrypt(self.pair.to_pkcs8v1().map_err(failed)?.as_ref(), password)
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(self.pair.sign(&SystemRandom::new(), message).map_err(failed)?.as_ref().into())
    }
}

fn other_kind() -> Error {
    Error::invalid("the key is not of cosign's usual kind, ECDSA on P-256")
}

fn failed(cause: Unspecified) -> Error {
    Error::internal("use the key", cause)
}
