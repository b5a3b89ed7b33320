//! cosign's `cosign.key`: PEM around JSON around PKCS #8, under scrypt and NaCl's secretbox.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use crypto_secretbox::aead::{Aead, KeyInit};
use crypto_secretbox::{Key, Nonce, XSalsa20Poly1305};
use pem::{EncodeConfig, LineEnding, Pem};
use serde::{Deserialize, Serialize};
use tenon_types::limits::MIB;
use tenon_types::text::size;
use tenon_types::{Concealed, Error, Result, random};

pub(crate) const PUBLIC_LABEL: &str = "PUBLIC KEY";
/// cosign 1 wrote the second.
const PRIVATE_LABELS: [&str; 2] =
    ["ENCRYPTED SIGSTORE PRIVATE KEY", "ENCRYPTED COSIGN PRIVATE KEY"];
const KDF: &str = "scrypt";
const CIPHER: &str = "nacl/secretbox";
/// cosign's own.
const USUAL_COST: Cost = Cost { n: 1 << 16, r: 8, p: 1 };
const MOST_WORK: u64 = 256 * MIB;

#[derive(Serialize, Deserialize)]
struct Envelope {
    kdf: Kdf,
    cipher: Cipher,
    ciphertext: String,
}

#[derive(Serialize, Deserialize)]
struct Kdf {
    name: String,
    params: Cost,
    salt: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Cost {
    #[serde(rename = "N")]
    n: u32,
    r: u32,
    p: u32,
}

#[derive(Serialize, Deserialize)]
struct Cipher {
    name: String,
    nonce: String,
}

pub(crate) fn blocks(text: &str) -> Result<Vec<Pem>> {
    // Whoever puts a `#` before a key means to be rid of it.
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let blocks = pem::parse_many(lines.join("\n")).ok().filter(|blocks| !blocks.is_empty());
    blocks.ok_or_else(|| Error::invalid("this is not a key in PEM, or not a whole one"))
}

pub(crate) fn armoured(label: &str, contents: &[u8]) -> String {
    let style = EncodeConfig::new().set_line_ending(LineEnding::LF);
    pem::encode_config(&Pem::new(label, contents), style)
}

pub(crate) fn encrypt(pkcs8: &[u8], password: &Concealed) -> Result<String> {
    let (salt, nonce) = (random::<32>()?, random::<24>()?);
    let sealed = USUAL_COST.secretbox(password, &salt)?.encrypt(&nonce.into(), pkcs8);
    let sealed = sealed.map_err(|cause| Error::internal("encrypt the key", cause))?;
    let envelope = Envelope {
        kdf: Kdf { name: KDF.into(), params: USUAL_COST, salt: BASE64_STANDARD.encode(salt) },
        cipher: Cipher { name: CIPHER.into(), nonce: BASE64_STANDARD.encode(nonce) },
        ciphertext: BASE64_STANDARD.encode(sealed),
    };
    Ok(armoured(PRIVATE_LABELS[0], serde_json::json!(envelope).to_string().as_bytes()))
}

pub(crate) fn decrypt(text: &str, password: impl FnOnce() -> Result<Concealed>) -> Result<Vec<u8>> {
    let blocks = blocks(text)?;
    let block =
        blocks.iter().find(|it| PRIVATE_LABELS.contains(&it.tag())).ok_or_else(|| match blocks
            .iter()
            .all(|it| it.tag() == PUBLIC_LABEL)
        {
            true => Error::invalid("this is a public key").hint("signing needs the private one"),
            false => Error::invalid("this is not one of cosign's encrypted keys")
                .hint("convert it with `cosign import-key-pair`"),
        })?;
    let Envelope { kdf, cipher, ciphertext } =
        serde_json::from_slice(block.contents()).map_err(|_| damaged())?;
    if (&*kdf.name, &*cipher.name) != (KDF, CIPHER) {
        return Err(Error::invalid(format!("the key is not encrypted with {KDF} and {CIPHER}")));
    }
    let decode = |text: &str| BASE64_STANDARD.decode(text).map_err(|_| damaged());
    let nonce = Nonce::from_exact_iter(decode(&cipher.nonce)?).ok_or_else(damaged)?;
    let (salt, sealed) = (decode(&kdf.salt)?, decode(&ciphertext)?);
    let opened = kdf.params.secretbox(&password()?, &salt)?.decrypt(&nonce, &*sealed);
    opened.map_err(|_| Error::invalid("the password does not open this key"))
}

impl Cost {
    fn secretbox(self, password: &Concealed, salt: &[u8]) -> Result<XSalsa20Poly1305> {
        let Self { n, r, p } = self;
        if [n, r, p].into_iter().map(u64::from).fold(128, u64::saturating_mul) > MOST_WORK {
            let most = size(MOST_WORK);
            return Err(Error::invalid(format!("opening the key would take more than {most}")));
        }
        let (mut key, log) = (Key::default(), n.checked_ilog2().ok_or_else(damaged)?);
        let params = scrypt::Params::new(log as u8, r, p, key.len()).map_err(|_| damaged())?;
        scrypt::scrypt(password.reveal().as_bytes(), salt, &params, &mut key)
            .map_err(|_| damaged())?;
        Ok(XSalsa20Poly1305::new(&key))
    }
}

fn damaged() -> Error {
    Error::invalid("the key's file is damaged")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(params: &str, nonce: &[u8]) -> String {
        let nonce = BASE64_STANDARD.encode(nonce);
        let envelope = format!(
            r#"{{"kdf":{{"name":"{KDF}","params":{params},"salt":""}},
                "cipher":{{"name":"{CIPHER}","nonce":"{nonce}"}},"ciphertext":""}}"#
        );
        let text = armoured(PRIVATE_LABELS[1], envelope.as_bytes());
        decrypt(&text, || Ok(String::new().into())).unwrap_err().message
    }

    #[test]
    fn no_envelope_can_exhaust_or_crash_the_reader() {
        assert!(open(r#"{"N":2147483648,"r":8,"p":1}"#, &[0; 24]).contains("256 MiB"));
        assert!(open(r#"{"N":2,"r":1,"p":1}"#, &[0; 23]).contains("damaged"));
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let [n, r, p] = [(); 3].map(|()| random.choice([0, 1, 2, 3, u32::MAX]).unwrap());
            let said = open(&format!(r#"{{"N":{n},"r":{r},"p":{p}}}"#), &[0; 24]);
            assert!(["damaged", "MiB", "password"].iter().any(|it| said.contains(it)), "{said}");
        }
    }
}
