//! A static index of plugins, which lies beside their files on any web server or disk.

use std::collections::BTreeMap;

use semver::Version;
use serde::{Deserialize, Serialize};
use tenon_types::json::without_bom;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::{nearest, quoted};
use tenon_types::{Digest, Error, PluginName, Result, Signer, Wanted};

use crate::Package;

pub const FILE_NAME: &str = "index.json";
pub const LIMIT: SizeLimit = SizeLimit { what: "a catalog's index", bytes: 32 * MIB, flag: None };
const FORMAT: u64 = 1;

/// Unknown keys are passed over, so that a later format can add some.
#[derive(Serialize, Deserialize)]
pub struct Index {
    format: u64,
    /// Newest first.
    plugins: BTreeMap<PluginName, Vec<Release>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    #[serde(default)]
    pub description: String,
    /// From the index's folder, with `/` between its parts.
    pub path: String,
    pub size: u64,
    pub digest: Digest,
    #[serde(default)]
    pub signer: Signer,
}

impl Default for Index {
    fn default() -> Self {
        Self { format: FORMAT, plugins: BTreeMap::new() }
    }
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Outline {
            format: u64,
        }
        let bytes = without_bom(bytes);
        let invalid = |fault| Error::invalid(format!("this is not a catalog's index: {fault}"));
        if let Outline { format: format @ (0 | 2..) } =
            serde_json::from_slice(bytes).map_err(invalid)?
        {
            return Err(Error::invalid(format!("the index is in format {format}"))
                .hint(format!("this Tenon reads format {FORMAT}: upgrade it")));
        }
        let mut index: Self = serde_json::from_slice(bytes).map_err(invalid)?;
        index.plugins.values_mut().for_each(|releases| newest_first(releases));
        Ok(index)
    }

    pub fn add(&mut self, path: &str, package: &Package) -> Result<()> {
        let manifest = package.manifest.as_ref();
        let manifest = manifest.ok_or_else(|| Error::invalid("it has no manifest to name it"))?;
        let release = Release {
            version: manifest.version.parse().map_err(|it| Error::invalid(format!("{it}")))?,
            description: manifest.description.clone(),
            path: path.into(),
            size: package.bytes.len() as u64,
            digest: package.digest,
            signer: package.signer(),
        };
        let releases = self.plugins.entry(manifest.name.clone()).or_default();
        match releases.iter().find(|other| other.version == release.version) {
            Some(copy) if copy.digest == release.digest => {}
            Some(Release { path, version, .. }) => {
                let name = &manifest.name;
                return Err(Error::conflict(format!("{path} is another file of {name} {version}"))
                    .hint("remove one, or give one a new version in its plugin.toml"));
            }
            None => releases.push(release),
        }
        newest_first(releases);
        Ok(())
    }

    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        self.plugins.values().flatten()
    }

    /// The newest within the range.
    pub fn find(&self, wanted: &Wanted) -> Result<&Release> {
        let Wanted { name, range } = wanted;
        let releases = self.plugins.get(name).ok_or_else(|| {
            let meant = nearest(name, self.plugins.keys().map(|name| &**name));
            Error::not_found(format!("the catalog has no plugin `{name}`")).hint(match meant {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`tenon plugin search` lists what it has".into(),
            })
        })?;
        releases.iter().find(|release| range.matches(&release.version)).ok_or_else(|| {
            let versions = releases.iter().take(20).map(|release| release.version.to_string());
            Error::not_found(format!("the catalog has no version of `{name}` within `{range}`"))
                .hint(format!("it has {}", quoted(versions)))
        })
    }

    /// The newest that is not a pre-release, if there is any such.
    pub fn latest(&self, name: &PluginName) -> Option<&Release> {
        let releases = self.plugins.get(name)?;
        releases.iter().find(|release| release.version.pre.is_empty()).or(releases.first())
    }

    /// The plugins that have each word in their name or description, with matching names first.
    pub fn search(&self, words: &[String]) -> Vec<(&PluginName, &Release)> {
        let words = words.join(" ").to_lowercase();
        let has_all = |text: &str| words.split_whitespace().all(|word| text.contains(word));
        let all = self.plugins.keys().filter_map(|name| Some((name, self.latest(name)?)));
        let mut found: Vec<_> = all
            .filter(|(name, it)| has_all(&format!("{name} {}", it.description).to_lowercase()))
            .collect();
        found.sort_by_key(|(name, _)| !has_all(name));
        found
    }
}

fn newest_first(releases: &mut [Release]) {
    releases.sort_by(|one, other| other.version.cmp(&one.version));
}

impl Release {
    /// An index can name only what lies beneath it.
    pub fn path_parts(&self) -> Result<impl Iterator<Item = &str>> {
        match self.path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            true => Err(Error::invalid("the catalog gives a path that leads out of its folder")),
            false => Ok(self.path.split('/')),
        }
    }

    /// The signed manifest has to agree too, or an index could pass an old version off as a new one.
    pub fn check(&self, name: &PluginName, package: &Package) -> Result<()> {
        let is_named_so = package.manifest.as_ref().is_some_and(|manifest| {
            manifest.name == *name && manifest.version == self.version.to_string()
        });
        let fault = match () {
            () if package.digest != self.digest => "has another digest than the catalog gives",
            () if package.signer() != self.signer => "has another signer than the catalog gives",
            () if !is_named_so => "is another plugin or version than the catalog says",
            () => return Ok(()),
        };
        Err(Error::invalid(format!("{} {fault}", self.path))
            .hint("one of the two has been tampered with, or the index is out of date"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(version: &str) -> Package {
        let text =
            format!(r#"(component (@custom "tenon:manifest" "name='a'\nversion='{version}'"))"#);
        Package::parse(wat::parse_str(text).unwrap().into()).unwrap()
    }

    fn index() -> Index {
        let mut index = Index::default();
        for version in ["1.2.3", "1.10.0", "2.0.0-rc.1", "1.2.9", "0.9.0"] {
            index.add(version, &package(version)).unwrap();
        }
        index
    }

    #[test]
    fn a_range_gives_the_newest_version_within_it() {
        for (wanted, version) in [
            ("a", "1.10.0"),
            ("a@latest", "1.10.0"),
            ("a@1.2.3", "1.2.3"),
            ("A@v1.2", "1.2.9"),
            ("a@1.2.x", "1.2.9"),
            ("a@^1.2", "1.10.0"),
            ("a@~1.2.3", "1.2.9"),
            ("a@>= 0.1 <1", "0.9.0"),
            ("a@>=0.1, <1.3", "1.2.9"),
            ("a@2.0.0-rc.1", "2.0.0-rc.1"),
        ] {
            assert_eq!(index().find(&wanted.parse().unwrap()).unwrap().path, version, "{wanted}");
        }
    }

    #[test]
    fn an_index_cannot_relabel_a_file_or_lead_out_of_its_folder() {
        let (old, name) = (package("0.9.0"), "a".parse().unwrap());
        let relabelled = Release { digest: old.digest, ..index().latest(&name).unwrap().clone() };
        assert!(relabelled.check(&name, &old).unwrap_err().message.contains("another plugin"));
        for path in ["../a.wasm", "/a.wasm", "http://a/a.wasm", "a/../../b", ""] {
            assert!(Release { path: path.into(), ..relabelled.clone() }.path_parts().is_err());
        }
    }

    #[test]
    fn a_damaged_index_is_read_or_refused() {
        let (whole, mut random) =
            (serde_json::to_vec(&index()).unwrap(), fastrand::Rng::with_seed(2));
        for _ in 0..1000 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(32..127);
            match Index::parse(&damaged) {
                Ok(index) => assert_eq!(index.releases().count(), 5),
                Err(error) => assert!(error.message.contains("index"), "{error}"),
            }
        }
    }
}
