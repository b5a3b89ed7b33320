//! What the makers' key has to have signed. A device checks the same, so the host need not be trusted.

use ed25519_dalek::{Signature, VerifyingKey};
use tenon_plugin::{Context, Result, config, ensure, forbidden};

use crate::version::Version;

/// They are absent while it is only being installed.
pub(crate) fn check_keys() -> Result<()> {
    config::get::<String>("keys")?.map_or(Ok(()), |_| trusted_keys().map(drop))
}

fn trusted_keys() -> Result<Vec<VerifyingKey>> {
    let key = |text: &str| {
        let key = VerifyingKey::try_from(&*hex::decode(text).unwrap_or_default()).ok();
        key.filter(|it| !it.is_weak())
            .context("each of `keys` is a public key of Ed25519, in 64 hex digits")
    };
    let listed: String = config::require("keys")?;
    let keys = listed.split([',', ';', ' ', '\r', '\n']).filter(|it| !it.is_empty()).map(key);
    let keys = keys.collect::<Result<Vec<_>>>()?;
    ensure!(!keys.is_empty(), "`keys` names no key");
    Ok(keys)
}

/// Here and in the next, it gives the signature as it is stored.
pub(crate) fn check_firmware(
    model: &str,
    version: Version,
    size: u64,
    sha256: &str,
    signature: &str,
) -> Result<String> {
    check(
        &format!("tenon-firmware-1\n{model}\n{version}\n{size}\n{sha256}"),
        signature,
        "model, version, size and SHA-256",
    )
}

pub(crate) fn check_rollback(
    model: &str,
    from: Version,
    to: Version,
    signature: &str,
) -> Result<String> {
    check(
        &format!("tenon-rollback-1\n{model}\n{from}\n{to}"),
        signature,
        "model and these versions",
    )
}

fn check(text: &str, signature: &str, covered: &str) -> Result<String> {
    let (keys, bytes) = (trusted_keys()?, hex::decode(signature.trim()).unwrap_or_default());
    let is_trusted =
        |it: Signature| keys.iter().any(|key| key.verify_strict(text.as_bytes(), &it).is_ok());
    ensure!(
        Signature::from_slice(&bytes).is_ok_and(is_trusted),
        forbidden!("the signature is not that of any of the service's `keys`, for this {covered}")
    );
    Ok(hex::encode(bytes))
}
