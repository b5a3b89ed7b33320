//! Whose plugins a host takes. A valid signature alone proves nothing, since anyone can make a key.

use tenon_store::PluginRecord;
use tenon_types::{Digest, Error, Result, Signer};

use crate::Kernel;

impl Kernel {
    /// Comes before any code is compiled or loaded, so it also holds for what was installed earlier.
    pub(crate) fn check_trusted(&self, digest: Digest, signer: Signer) -> Result<()> {
        let Some(trusted) = &self.trusted_keys else { return Ok(()) };
        let is_trusted = matches!(signer, Signer::Key(key) if trusted.contains(&key));
        let is_built_in = || {
            let snapshot = self.snapshot.load();
            let mut versions = snapshot.plugins.values().flat_map(|it| &it.record.versions);
            versions.any(|version| version.built_in && version.digest == digest)
        };
        if is_trusted || is_built_in() {
            return Ok(());
        }
        Err(Error::forbidden(format!(
            "it is {}, and this host runs only what a trusted key has signed",
            signer.in_words()
        ))
        .hint("the host trusts the keys in its --trusted-keys, which it reads as it starts"))
    }
}

/// Holds a plugin to its first signer. Only an operator who names another one moves the pin.
pub(crate) fn pin_signer(
    plugin: &mut PluginRecord,
    found: Signer,
    named: Option<Signer>,
) -> Result<()> {
    let (name, is) = (&plugin.name, found.in_words());
    match (named, plugin.signer) {
        (Some(Signer::Nobody), _) if found != Signer::Nobody => {
            Err(Error::forbidden(format!("it is {is}, and `none` asks for one that is not signed")))
        }
        (Some(named), _) if named != found => {
            Err(Error::forbidden(format!("it is {is}, and has to be {}", named.in_words())))
        }
        (None, pinned @ Signer::Key(_)) if pinned != found => {
            let message = format!("it is {is}, but `{name}` has been {}", pinned.in_words());
            Err(Error::forbidden(message).hint(format!(
                "if its author has confirmed the change, give `--signer {found}`, \
                 or the same as `signer` in a tenon.toml"
            )))
        }
        _ => {
            plugin.signer = found;
            Ok(())
        }
    }
}
