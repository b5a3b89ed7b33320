//! A signature is the last section of a component, and covers every byte before it. So it travels
//! wherever the file does, and it is what `cosign sign-blob` gives for the unsigned file.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use tenon_types::{Code, Error, Result, Signer};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, BinaryReaderError};

use crate::{PublicKey, SigningKey};

const SECTION: &str = "tenon:signature";
const HEADER_BYTES: usize = 8;

/// One that has been checked against its file.
#[derive(Clone, Debug)]
pub struct Signature {
    key: PublicKey,
    /// In ASN.1 DER.
    value: Vec<u8>,
}

/// Both in base64.
#[derive(Serialize, Deserialize)]
struct Stored {
    key: String,
    signature: String,
}

impl Signature {
    /// The part of `component` that a signature covers: all of it, where it has none.
    pub fn covered(component: &[u8]) -> &[u8] {
        find(component).map_or(component, |found| &component[..found.start])
    }

    pub fn make(key: &SigningKey, covered: &[u8]) -> Result<Self> {
        Ok(Self { key: key.public().clone(), value: key.sign(covered)? })
    }

    /// Takes one that another program made, in base64.
    pub fn adopt(key: PublicKey, encoded: &str, covered: &[u8]) -> Result<Self> {
        let value = BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>());
        let value = value.map_err(|_| Error::invalid("the signature is not in base64"))?;
        match key.has_signed(covered, &value) {
            true => Ok(Self { key, value }),
            false => Err(Error::invalid("that key did not make this signature for this file")),
        }
    }

    /// `None` for a component that is not signed.
    pub(crate) fn of(component: &[u8]) -> Result<Option<Self>> {
        let Some(Found { start, data, is_last }) = find(component) else { return Ok(None) };
        let check = || {
            let Stored { key, signature } =
                serde_json::from_slice(data).ok().filter(|_| is_last)?;
            let key = PublicKey::from_der(&BASE64_STANDARD.decode(key).ok()?).ok()?;
            Self::adopt(key, &signature, &component[..start]).ok()
        };
        check().map(Some).ok_or_else(|| {
            Error::new(Code::InvalidComponent, "the file does not match its signature")
                .hint("it was changed after it was signed: get it again from its author")
        })
    }

    /// The signed file.
    pub fn appended_to(&self, covered: &[u8]) -> Vec<u8> {
        let key = BASE64_STANDARD.encode(self.key.der());
        let data = serde_json::json!(Stored { key, signature: self.to_base64() }).to_string();
        let mut signed = covered.to_vec();
        CustomSection { name: SECTION.into(), data: data.as_bytes().into() }
            .append_to_component(&mut signed);
        signed
    }

    pub fn signer(&self) -> Signer {
        Signer::Key(self.key.fingerprint())
    }

    pub fn to_base64(&self) -> String {
        BASE64_STANDARD.encode(&self.value)
    }
}

struct Found<'a> {
    start: usize,
    data: &'a [u8],
    is_last: bool,
}

/// Looks only at the outermost component: the parts of a composed one keep their own signatures.
fn find(component: &[u8]) -> Option<Found<'_>> {
    let mut sections = BinaryReader::new(component.get(HEADER_BYTES..)?, HEADER_BYTES);
    let mut next = || -> Result<_, BinaryReaderError> {
        let (start, is_custom) = (sections.original_position(), sections.read_u8()? == 0);
        let mut section = sections.read_reader()?;
        if !is_custom || section.read_string()? != SECTION {
            return Ok(None);
        }
        let data = section.read_bytes(section.bytes_remaining())?;
        Ok(Some(Found { start, data, is_last: sections.eof() }))
    };
    std::iter::from_fn(|| next().ok()).flatten().next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Package;

    fn signer(file: &[u8]) -> Signer {
        Package::parse(file.to_vec().into()).map(|it| it.signer()).unwrap_or_default()
    }

    #[test]
    fn no_change_to_a_signed_file_keeps_its_signer() {
        let key = SigningKey::generate().unwrap();
        let plain = wat::parse_str(r#"(component (core module (memory 1) (data "x")))"#).unwrap();
        let signed = Signature::make(&key, &plain).unwrap().appended_to(&plain);
        assert_eq!(signer(&signed), Signer::Key(key.public().fingerprint()));
        assert_eq!(Signature::covered(&signed), plain);

        let mut random = fastrand::Rng::with_seed(5);
        for at in 0..signed.len() {
            let mut changed = signed.clone();
            changed[at] ^= random.u8(1..);
            assert_eq!([signer(&changed), signer(&signed[..at])], [Signer::Nobody; 2], "{at}");
        }
        let longer = [&signed[..], &[0, 2, 1, b'x']].concat();
        let refusal = Package::parse(longer.into()).err().unwrap();
        assert_eq!(refusal.message, "the file does not match its signature");
    }

    #[test]
    fn a_signed_part_lends_nothing_to_the_whole() {
        let empty = wat::parse_str("(component)").unwrap();
        let part = Signature::make(&SigningKey::generate().unwrap(), &empty).unwrap();
        let mut whole = wasm_encoder::Component::new();
        whole.section(&wasm_encoder::RawSection { id: 4, data: &part.appended_to(&empty) });
        assert_eq!(Package::parse(whole.finish().into()).unwrap().signer(), Signer::Nobody);
    }
}
