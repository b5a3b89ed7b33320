//! The signing keys that a command line names.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::Args;
use tenon_registry::{PublicKey, SigningKey};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::{Code, Concealed, Digest, Error, Result, Signer};

use crate::{input, terminal};

const LIMIT: SizeLimit = SizeLimit { what: "a file of keys", bytes: MIB, flag: None };
/// cosign's own.
const PASSWORD_VARIABLE: &str = "COSIGN_PASSWORD";

#[derive(Args)]
pub(crate) struct TrustFlag {
    /// Run only what a key in this file has signed: one cosign.pub, or several joined
    #[arg(long, env = "TENON_TRUSTED_KEYS", value_name = "FILE")]
    trusted_keys: Vec<String>,
}

impl TrustFlag {
    /// `None` where no file is named, and so any signer will do.
    pub(crate) fn keys(&self) -> Result<Option<Vec<Digest>>> {
        if self.trusted_keys.iter().any(|file| file.trim().is_empty()) {
            return Err(Error::invalid("the name of the trusted keys' file is empty").hint(
                "to trust any signer, leave out --trusted-keys and unset TENON_TRUSTED_KEYS",
            ));
        }
        let files = self.trusted_keys.iter();
        let keys = files.map(|file| all_public(file)).collect::<Result<Vec<_>>>()?.concat();
        Ok((!keys.is_empty()).then(|| keys.iter().map(PublicKey::fingerprint).collect()))
    }
}

/// `env://NAME` is that variable, as with cosign.
fn text(place: &str) -> Result<String> {
    let Some(variable) = place.strip_prefix("env://") else { return input::text(place, LIMIT) };
    let value = input::secret_from_environment(variable).map(|value| value.reveal().into());
    value.ok_or_else(|| Error::invalid(format!("the environment variable {variable} is not set")))
}

fn all_public(place: &str) -> Result<Vec<PublicKey>> {
    PublicKey::all_in(&text(place)?).map_err(|error| error.context(place))
}

pub(crate) fn public(place: &str) -> Result<PublicKey> {
    let only = <[_; 1]>::try_from(all_public(place)?).map(|[key]| key);
    only.map_err(|_| Error::invalid(format!("{place} holds several keys, and one is needed")))
}

/// A fingerprint, `none`, or the path of a public key from `folder`.
pub(crate) fn signer(text: &str, folder: &Path) -> Result<Signer> {
    let path = folder.join(text);
    match text.parse() {
        Err(_) if path.exists() || text.contains(['.', '/']) => {
            Ok(Signer::Key(public(&path.to_string_lossy())?.fingerprint()))
        }
        parsed => parsed,
    }
}

/// Outside every project, so that it is not committed with one.
pub(crate) fn usual_place() -> Result<String> {
    let folder = dirs::config_dir().ok_or_else(|| {
        Error::invalid("you have no home folder to keep a key in").hint("name a file with --key")
    })?;
    Ok(folder.join("tenon/cosign.key").to_string_lossy().into())
}

pub(crate) fn open(place: &str) -> Result<SigningKey> {
    let text = text(place).map_err(|error| match error.code {
        Code::NotFound => error.hint("add --new-key to make one there, or name yours with --key"),
        _ => error,
    })?;
    let password = || given_password().map_or_else(|| input::password("The key's password"), Ok);
    SigningKey::open(&text, password).map_err(|error| match error.message.contains("password") {
        true => error.context(place).hint(format!("{PASSWORD_VARIABLE} can hold it")),
        false => error.context(place),
    })
}

/// Also gives the path of the public key.
pub(crate) fn create(place: &Path) -> Result<(SigningKey, PathBuf)> {
    let public = place.with_extension("pub");
    if let Some(taken) = [place, &public].into_iter().find(|path| path.exists()) {
        return Err(Error::conflict(format!("{} exists, and is not replaced", taken.display()))
            .hint("leave out --new-key to sign with your key, or name another file with --key"));
    }
    if place == public || place.starts_with("env:") {
        return Err(Error::invalid("a new key needs a file of its own, such as cosign.key"));
    }
    let (password, key) = (new_password()?, SigningKey::generate()?);
    for (path, text, mode) in
        [(place, key.to_pem(&password)?, 0o600), (&public, key.public().to_pem(), 0o644)]
    {
        write_new(path, &text, mode)
            .map_err(|cause| Error::internal(format_args!("write {}", path.display()), cause))?;
    }
    Ok((key, public))
}

fn given_password() -> Option<Concealed> {
    std::env::var(PASSWORD_VARIABLE).ok().map(Into::into)
}

fn new_password() -> Result<Concealed> {
    if let Some(password) = given_password() {
        return Ok(password);
    }
    let password = input::password("A password for the new key")?;
    if input::password_again()?.is_some_and(|again| again != password) {
        return Err(Error::invalid("the two passwords differ"));
    }
    if password.reveal().is_empty() {
        terminal::warning("the key has no password, so whoever reads its file can sign as you");
    }
    Ok(password)
}

pub(crate) fn write_new(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    file.write_all(text.as_bytes()).and_then(|()| file.sync_all())
}
