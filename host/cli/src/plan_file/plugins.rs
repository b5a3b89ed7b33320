//! From a `[plugins.NAME]` to one component, fetched only where the host does not run it already.

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use tenon_types::view::PlannedPlugin;
use tenon_types::{Digest, Error, PluginName, Result, Wanted};
use url::Url;

use super::format;
use super::lock::{Lock, Pin};
use super::read::value;
use crate::address::{Address, Fetched};
use crate::keys;

pub(super) struct Resolver<'a> {
    pub(super) folder: &'a Path,
    pub(super) catalog: Option<Url>,
    pub(super) lock: &'a mut Lock,
}

impl Resolver<'_> {
    pub(super) async fn plan(
        &mut self,
        name: &PluginName,
        table: format::Plugin,
        current: Option<&PlannedPlugin>,
    ) -> Result<PlannedPlugin> {
        let format::Plugin { source, digest, signer, allow_missing_imports } = table;
        let stated: Option<Digest> = value("digest", digest, str::parse)?;
        let signer = value("signer", signer, |text| keys::signer(text, self.folder))?;
        let running = current.map(|current| current.digest);
        let (digest, component, origin) = match source {
            Some(source) => {
                let resolved = async {
                    let address = self.address(&source)?;
                    let origin = address.origin().cloned();
                    let (digest, component) =
                        self.resolve(name, source, address, stated, running).await?;
                    Ok((digest, component, origin))
                };
                resolved.await.map_err(|error: Error| match error.path {
                    Some(_) => error,
                    None => error.at(&["source"]),
                })?
            }
            None => {
                let lacking = || Error::invalid("a plugin needs a `source`, or a `digest`");
                (stated.ok_or_else(lacking)?, None, None)
            }
        };
        Ok(PlannedPlugin { digest, component, allow_missing_imports, signer, origin })
    }

    fn address(&self, source: &str) -> Result<Address> {
        // A name never means a file here, or one that appeared could step in for a locked plugin.
        match Address::of_name(source, self.catalog.as_ref()) {
            Some(address) => address,
            None if source.contains('@') && source.parse::<Wanted>().is_ok() => {
                Err(Error::invalid("a range needs a catalog")
                    .hint("put `catalog = URL` at the top"))
            }
            None => Address::parse(source, self.folder, None),
        }
    }

    /// The digest, and the component in base64 unless it is `running`.
    async fn resolve(
        &mut self,
        name: &PluginName,
        source: String,
        address: Address,
        stated: Option<Digest>,
        running: Option<Digest>,
    ) -> Result<(Digest, Option<String>)> {
        // A file lies beside the plan and changes with it. It is read each time, and never locked.
        let is_remote = !matches!(address, Address::File(_));
        let is_lockable = is_remote && stated.is_none();
        let pin = if is_lockable { self.lock.pin(name, &source)? } else { None };
        let expected = stated.or(pin.as_ref().map(|pin| pin.digest));
        if let Some(digest) = expected.filter(|_| is_remote && expected == running) {
            pin.into_iter().for_each(|pin| self.lock.keep(name, pin));
            return Ok((digest, None));
        }

        let exact = pin.as_ref().and_then(|pin| pin.exact.as_deref());
        let address = exact.map_or(Ok(address), |exact| self.address(exact))?;
        let Fetched { file, exact } = address.fetch().await?;
        let digest = Digest::of(&file.bytes);
        if expected.is_some_and(|expected| expected != digest) {
            let error = Error::invalid(format!("{source} has another digest, {digest}"));
            return Err(match stated {
                Some(_) => error.at(&["digest"]),
                None => error.hint("the lock file pins the old one; `--upgrade` takes the new"),
            });
        }
        if is_lockable {
            self.lock.keep(name, pin.unwrap_or(Pin { source, exact, digest }));
        }
        Ok((digest, (running != Some(digest)).then(|| BASE64_STANDARD.encode(file.bytes))))
    }
}
