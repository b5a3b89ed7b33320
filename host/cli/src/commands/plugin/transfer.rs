//! `push` and `pull`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tenon_registry::Package;
use tenon_registry::oci::{self, Reference};
use tenon_types::text::size;
use tenon_types::{Error, PluginName, Result, Signer};

use crate::address::{Address, Fetched, Remote, blame};
use crate::input;
use crate::options::Options;
use crate::project::{self, Project};
use crate::terminal::{self, Spinner};

const LOGIN: &str = "The login is the one that `docker login` or `oras login` has left, in \
    Docker's config or with a credential helper.";

#[derive(Args)]
#[command(after_help = LOGIN)]
pub(crate) struct Push {
    /// Such as oci://ghcr.io/team/name; with no tag, the plugin's version is the tag
    reference: String,
    /// A component, or a plugin's folder in which one has been built or signed
    #[arg(value_name = "FILE|DIR", default_value = ".")]
    subject: String,
    /// Replace what the tag holds now
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
#[command(after_help = LOGIN)]
pub(crate) struct Pull {
    /// Such as oci://ghcr.io/team/name:1.0.0
    reference: String,
    /// Where to write the component [default: NAME.wasm]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Push {
    pub(super) async fn run(mut self, options: &Options) -> Result<()> {
        if Path::new(&self.reference).exists() && !Path::new(&self.subject).exists() {
            std::mem::swap(&mut self.reference, &mut self.subject);
        }
        let reference: Reference = self.reference.parse()?;
        let path = match Path::new(&self.subject) {
            folder if folder.is_dir() => Project::find(folder)?.finished_component()?,
            file => file.into(),
        };
        let name = terminal::path(&path);
        let package = Package::parse(input::file(&name)?.into()).map_err(blame(&name))?;
        if package.signer() == Signer::Nobody {
            terminal::warning(&format!("{name} is not signed; `tenon plugin sign` signs it"));
        }
        let spinner = Spinner::start(format!("Pushing {name}"));
        let pushed = oci::push(&reference, &package, self.force, &spinner.progress()).await;
        let pushed =
            pushed.map_err(|error| error.context(format_args!("cannot push to {reference}")))?;
        drop(spinner);
        report(options, "Pushed", &name, &package, &pushed.to_string());
        Ok(())
    }
}

impl Pull {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let Fetched { file, exact } =
            Address::Remote(Remote::Registry(self.reference.parse()?)).fetch().await?;
        let package = Package::parse(file.bytes).map_err(blame(&self.reference))?;
        let usual = || {
            let path = format!("{}.wasm", PluginName::from_file_name(&file.name)?);
            match std::fs::read(&path).is_ok_and(|other| other != package.bytes) {
                true => Err(Error::conflict(format!("{path} is another file"))
                    .hint(format!("to replace it, give -o {path}"))),
                false => Ok(path.into()),
            }
        };
        let path = self.output.map_or_else(usual, Ok)?;
        project::save(&path, &package.bytes)?;
        report(options, "Pulled", &terminal::path(&path), &package, &exact.unwrap_or_default());
        Ok(())
    }
}

fn report(options: &Options, verb: &str, path: &str, package: &Package, reference: &str) {
    let (digest, signer, bytes) = (package.digest, package.signer(), package.bytes.len() as u64);
    if options.json {
        return terminal::json(
            &json!({ "path": path, "reference": reference, "digest": digest, "size": bytes, "signer": signer }),
        );
    }
    terminal::line(format_args!("{verb} {path}, {}, {}", size(bytes), signer.in_words()));
    terminal::line(reference);
}
