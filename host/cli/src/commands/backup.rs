use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use reqwest::Method;
use serde_json::json;
use tempfile::NamedTempFile;
use tenon_kernel::{Contents, KeySource, Restoration, check_backup, restore_backup};
use tenon_types::text::size;
use tenon_types::{Error, Result, Timestamp};

use crate::client::Client;
use crate::cluster_flags::ClusterFlags;
use crate::options::Options;
use crate::terminal::{self, Spinner};
use crate::{master_key, process};

#[derive(Args)]
pub(crate) struct Backup {
    /// A new file, or a folder to make one in
    #[arg(default_value = ".")]
    to: PathBuf,
    /// Replace the file, once the new backup has been verified
    #[arg(long)]
    replace: bool,
}

#[derive(Args)]
pub(crate) struct Restore {
    /// What `tenon backup` has made
    file: PathBuf,
    /// Only read all of it, and say what it holds
    #[arg(long, conflicts_with_all = ["replace", "without_key"])]
    verify: bool,
    /// Set aside what the data folder holds
    #[arg(long)]
    replace: bool,
    /// The key of the backup's secrets, unless TENON_MASTER_KEY holds it [default: master.key in the data folder]
    #[arg(long, env = "TENON_MASTER_KEY_FILE", value_name = "FILE")]
    master_key_file: Option<PathBuf>,
    /// Go on without that key; `tenon serve` then needs --discard-unreadable-secrets
    #[arg(long)]
    without_key: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Backup {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let moment = Timestamp::now().to_the_second().replace(':', "");
        let is_folder = self.to.is_dir() || self.to.to_string_lossy().ends_with('/');
        let file = if is_folder { self.to.join(format!("tenon-{moment}.tar.gz")) } else { self.to };
        let shown = terminal::path(&file);
        if file.exists() && !self.replace {
            return Err(
                Error::conflict(format!("{shown} exists")).hint("name another, or give --replace")
            );
        }
        let unwritable = |cause| Error::invalid(format!("cannot write {shown}: {cause}"));
        let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(".".as_ref());
        folder.read_dir().map_err(unwritable)?;
        let (mut draft, mut bytes) = (NamedTempFile::new_in(folder).map_err(unwritable)?, 0);
        let spinner = Spinner::start("Taking a backup".into());
        let mut response = client.send(client.request(Method::POST, &["backups"])).await?;
        let cut = |cause| {
            client.unreachable(&cause).context("the backup broke off").hint("see the host's log")
        };
        let download = async {
            while let Some(piece) = response.chunk().await.map_err(cut)? {
                draft.write_all(&piece).map_err(unwritable)?;
                bytes += piece.len() as u64;
                spinner.say(&format!("Taking a backup: {}", size(bytes)));
            }
            Ok(())
        };
        // So that Ctrl-C leaves no draft behind.
        let downloaded = process::stop_on_signal()?.run_until_cancelled(download).await;
        downloaded.unwrap_or_else(|| Err(Error::conflict("the backup was interrupted")))?;
        spinner.say("Verifying it");
        draft.as_file().sync_all().map_err(unwritable)?;
        let contents = check_backup(draft.path().into(), None).await?;
        draft.persist(&file).map_err(|failed| unwritable(failed.error))?;
        drop(spinner);
        if client.json {
            terminal::json(
                &json!({ "file": file.to_string_lossy(), "bytes": bytes, "backup": contents }),
            );
            return Ok(());
        }
        report(&format!("Saved {shown} ({})", size(bytes)), &contents);
        if !contents.manifest.master_keys.is_empty() {
            terminal::hint(
                "its secrets need the master key, which is not in it: keep a copy of that elsewhere",
            );
        }
        Ok(())
    }
}

impl Restore {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let (shown, spinner) =
            (terminal::path(&self.file), Spinner::start("Reading the backup".into()));
        let given_key = master_key::source(self.master_key_file)?;
        let is_key_apart = given_key.is_some() && !self.verify;
        let (done, contents, aside) = if self.verify {
            (format!("{shown} is sound"), check_backup(self.file, given_key).await?, None)
        } else {
            let cluster = self.cluster.settings()?;
            let folder = options.data()?.used_by(cluster.is_some())?;
            let into = if cluster.is_some() {
                "the cluster".into()
            } else {
                terminal::path(folder.path())
            };
            let key = given_key.unwrap_or_else(|| KeySource::File(folder.master_key_path()));
            let restoration =
                Restoration { archive: self.file, folder, cluster, replaces: self.replace };
            let (contents, aside) =
                restore_backup(restoration, (!self.without_key).then_some(key)).await?;
            (format!("Restored {shown} into {into}"), contents, aside)
        };
        drop(spinner);
        if options.json {
            terminal::json(
                &json!({ "backup": contents, "replaced": aside.as_deref().map(Path::to_string_lossy) }),
            );
            return Ok(());
        }
        report(&done, &contents);
        if !self.verify {
            terminal::warning(
                "a token, a device or a grant that was revoked since then works again",
            );
        }
        if is_key_apart {
            terminal::hint("give `tenon serve` the same master key");
        }
        if let Some(aside) = aside {
            terminal::hint(&format!(
                "the earlier data is in {}; delete that once all is well",
                terminal::path(&aside)
            ));
        }
        Ok(())
    }
}

fn report(done: &str, Contents { manifest, summary }: &Contents) {
    let counts = [
        (summary.records, "record"),
        (summary.documents, "service document"),
        (summary.blobs, "blob"),
        (summary.files, "file"),
    ];
    let held = counts.map(|(number, thing)| terminal::count(number as usize, thing)).join(", ");
    terminal::line(done);
    terminal::line(format_args!(
        "Taken at {} by Tenon {}: {held}",
        manifest.taken_at.to_the_second(),
        manifest.version
    ));
    if summary.flawed > 0 {
        let flawed = terminal::count(summary.flawed as usize, "file");
        terminal::warning(&format!("{flawed} could not be copied whole"));
        summary.flaws.iter().for_each(|flaw| terminal::remark(format_args!("  {flaw}")));
    }
}
