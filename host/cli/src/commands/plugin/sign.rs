use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tenon_registry::{Package, PublicKey, Signature, SigningKey};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Digest, Result, Signer};

use crate::options::Options;
use crate::project::{self, Project, Purpose};
use crate::{input, keys, terminal};

const SIGNATURE_LIMIT: SizeLimit = SizeLimit { what: "a signature", bytes: 64 * KIB, flag: None };

#[derive(Args)]
#[command(after_help = "Keys are in cosign's format. The password is asked for, unless \
    COSIGN_PASSWORD holds it. A signature that the file has already is replaced.")]
pub(crate) struct Sign {
    /// A component, or a plugin's folder, which is built first
    #[arg(value_name = "FILE|DIR", default_value = ".")]
    subject: PathBuf,
    /// The private key, or env://VARIABLE [default: tenon/cosign.key in your user's config folder]
    #[arg(long, env = "TENON_SIGNING_KEY", value_name = "FILE")]
    key: Option<String>,
    /// First make that key, with the public one beside it
    #[arg(long)]
    new_key: bool,
    /// Attach what `cosign sign-blob` gave for the unsigned file; --key is then the public key
    #[arg(long, value_name = "FILE", requires = "key", conflicts_with = "new_key")]
    signature: Option<String>,
    /// Where to write the signed component [default: in the file's place]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

enum Means {
    Key(SigningKey),
    Made(PublicKey, String),
}

impl Sign {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        // What can be refused, and the password, come before a build that may take minutes.
        let (path, component, means) = if self.subject.is_dir() {
            let (project, means) = (Project::find(&self.subject)?, self.means()?);
            let built = project.build(Purpose::Publishing).await?;
            (project.component_path(&built.manifest), built.component, means)
        } else {
            let component = input::file(&self.subject.to_string_lossy())?;
            (self.subject.clone(), component.into(), self.means()?)
        };
        let covered = component.slice_ref(Signature::covered(&component));
        Package::parse(covered.clone()).map_err(|error| error.context(path.display()))?;
        if Package::parse(component).is_err() {
            terminal::warning(
                "the file had been changed since its last signature, which is replaced",
            );
        }
        let path = self.output.unwrap_or(path);
        let signature = match means {
            Means::Key(key) => standing_signature(&path, &key, &covered)
                .map_or_else(|| Signature::make(&key, &covered), Ok)?,
            Means::Made(key, encoded) => Signature::adopt(key, &encoded, &covered)?,
        };
        let signed = signature.appended_to(&covered);
        project::save_built(&path, &signed)?;

        let signer = signature.signer();
        if options.json {
            terminal::json(&json!({
                "path": path.to_string_lossy(),
                "digest": Digest::of(&signed),
                "signer": signer,
                "signature": signature.to_base64(),
                "covered_bytes": covered.len(),
            }));
        } else {
            terminal::line(format_args!("Signed {} as {signer}", terminal::path(&path)));
        }
        Ok(())
    }

    fn means(&self) -> Result<Means> {
        let place =
            self.key.clone().filter(|it| !it.is_empty()).map_or_else(keys::usual_place, Ok)?;
        if let Some(file) = &self.signature {
            let text = input::text(file, SIGNATURE_LIMIT)?;
            return Ok(Means::Made(keys::public(&place)?, out_of_bundle(&text).unwrap_or(text)));
        }
        if !self.new_key {
            return keys::open(&place).map(Means::Key);
        }
        let (key, public) = keys::create(Path::new(&place))?;
        terminal::remark(format_args!(
            "Made the key {place}. Keep a copy: hosts will refuse upgrades from any other.\n\
             Its public half, for operators, is {}",
            public.display()
        ));
        Ok(Means::Key(key))
    }
}

/// ECDSA is random, so signing the same bytes anew would give the file another digest.
fn standing_signature(path: &Path, key: &SigningKey, covered: &[u8]) -> Option<Signature> {
    let old = Package::parse(std::fs::read(path).ok()?.into()).ok()?;
    let is_same = old.signer() == Signer::Key(key.public().fingerprint())
        && Signature::covered(&old.bytes) == covered;
    old.signature.filter(|_| is_same)
}

/// cosign 3 writes a bundle, where cosign 2 writes the signature alone.
fn out_of_bundle(text: &str) -> Option<String> {
    let bundle: serde_json::Value = serde_json::from_str(text).ok()?;
    let signature = bundle.pointer("/messageSignature/signature").or(bundle.get("base64Signature"));
    Some(signature?.as_str()?.into())
}
