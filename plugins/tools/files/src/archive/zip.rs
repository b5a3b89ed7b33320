use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use jiff::Timestamp;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Draft, Explain, Location, Workspace};
use tenon_plugin::{Result, ensure, invalid, progress, tool};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::{CHUNK, check_bounds};
use crate::tree::{self, Entry, Kind, Walk};

/// Packs files and folders into a ZIP archive.
///
/// Within folders it leaves out links, `.git` and what `.gitignore` covers. An archive holds at
/// most 20,000 entries and 512 MiB.
#[tool(idempotent)]
fn zip(#[arguments] zip: Zip) -> Result<Packed> {
    zip.run(&crate::workspace()?, |done, total| progress::report(done, Some(total), None))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Zip {
    /// The files and folders to pack, from the workspace's root. `.` is everything.
    #[schemars(length(min = 1))]
    paths: Vec<String>,
    /// The archive to create, as in `release.zip`.
    to: String,
    /// The folder that names in the archive are relative to. Default: the workspace's root.
    base: Option<String>,
    /// Also packs `.git` and what `.gitignore` covers.
    #[serde(default)]
    include_ignored: bool,
    /// Replaces a file at `to`.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Packed {
    path: String,
    pub(super) files: usize,
    /// Of the archive, in bytes.
    size: u64,
    /// How many links and ignored files or folders were left out.
    pub(super) left_out: usize,
}

#[derive(Default)]
struct Selection {
    /// By their names in the archive.
    entries: BTreeMap<String, Entry>,
    left_out: usize,
}

impl Zip {
    pub(super) fn run(self, workspace: &Workspace, report: impl Fn(u64, u64)) -> Result<Packed> {
        let archive = workspace.resolve_file(&self.to)?;
        ensure!(
            self.overwrite || !archive.exists(),
            "`{archive}` exists; set `overwrite` to replace it"
        );
        let Selection { entries, left_out } = self.select(workspace, &archive)?;

        let mut draft = Draft::create(&archive)?;
        let mut writer = ZipWriter::new(BufWriter::with_capacity(CHUNK, draft.file()));
        for (done, (name, entry)) in (1..).zip(&entries) {
            add(&mut writer, name, entry).explain("pack", &entry.location)?;
            report(done, entries.len() as u64);
        }
        let size = finish(writer).explain("write", &archive)?;
        draft.commit()?;
        let files = entries.values().filter(|entry| entry.kind == Kind::File).count();
        Ok(Packed { path: archive.to_string(), files, size, left_out })
    }

    fn select(&self, workspace: &Workspace, archive: &Location) -> Result<Selection> {
        let base = workspace.resolve(self.base.as_deref().unwrap_or_default())?;
        ensure!(!base.path().is_file(), invalid!("`{base}` is a file; `base` takes a folder"));
        let (mut selection, mut content) = (Selection::default(), 0_u64);
        for path in &self.paths {
            for entry in Walk::new(&workspace.resolve(path)?, self.include_ignored)? {
                let entry = entry?;
                let name = entry.location.within(&base);
                let name = name.ok_or_else(|| invalid!("`{path}` is not in the base `{base}`"))?;
                if entry.is_ignored || matches!(entry.kind, Kind::Link | Kind::Other) {
                    selection.left_out += 1;
                } else if entry.location != *archive && !selection.entries.contains_key(name) {
                    if entry.kind == Kind::File {
                        content = content.saturating_add(tree::size_of_file(&entry.location)?);
                    }
                    selection.entries.insert(name.into(), entry);
                    check_bounds(selection.entries.len(), content)?;
                }
            }
        }
        ensure!(
            !selection.entries.is_empty(),
            "there is nothing to pack: `paths` is empty or ignored"
        );
        Ok(selection)
    }
}

fn add(writer: &mut ZipWriter<impl Write + Seek>, name: &str, entry: &Entry) -> io::Result<()> {
    let modified = Timestamp::try_from(entry.location.path().metadata()?.modified()?).ok();
    // The format has no dates before 1980.
    let modified = modified.and_then(|time| DateTime::try_from(Offset::UTC.to_datetime(time)).ok());
    let options = SimpleFileOptions::default().last_modified_time(modified.unwrap_or_default());
    if entry.kind == Kind::Folder {
        return Ok(writer.add_directory(name, options)?);
    }
    writer.start_file(name, options.compression_method(CompressionMethod::Deflated))?;
    io::copy(&mut BufReader::with_capacity(CHUNK, File::open(&entry.location)?), writer).map(drop)
}

/// Returns the archive's size.
fn finish(writer: ZipWriter<BufWriter<&mut File>>) -> io::Result<u64> {
    writer.finish()?.into_inner()?.stream_position()
}
