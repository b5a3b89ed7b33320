//! The data folder, the cache, and the files that hold keys.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Access, access, statvfs};
use tenon_kernel::{DataFolder, KeySource, Settings};
use tenon_types::limits::{GIB, MIB};
use tenon_types::text::{shell_word, size};
use tenon_types::{Error, Result};

use super::report::Report;

/// A first start writes the built-in plugins, and their compiled code.
const LEAST_ROOM: u64 = 128 * MIB;
const ENOUGH_ROOM: u64 = GIB;
/// A group's rights pass, since that is how Kubernetes shares a volume with a pod.
pub(super) const OTHERS_READ: u32 = 0o004;
const OTHERS_WRITE: u32 = 0o002;

pub(super) fn check_data(report: &mut Report, data: &DataFolder) {
    let path = data.path();
    if let Err(error) = usable(data) {
        return report.fail("data folder", error);
    }
    let state = if path.exists() { "" } else { ", which the first start makes" };
    report.pass("data folder", format_args!("{}{state}", path.display()));
    warn_if_open(report, "data folder", path, OTHERS_READ | OTHERS_WRITE);
    warn_if_open(report, "token", &data.admin_token_path(), OTHERS_READ | OTHERS_WRITE);

    let Ok(disk) = statvfs(nearest_existing(path)) else { return };
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    let scarce = Error::conflict(format!("only {} is free for the data folder", size(free)))
        .hint("make room, or keep fewer records with --keep-calls");
    match free {
        ..LEAST_ROOM => report.fail("disk", scarce),
        LEAST_ROOM..ENOUGH_ROOM => report.warn("disk", scarce),
        _ => report.pass("disk", format_args!("{} free", size(free))),
    }
}

pub(super) fn check_cache(report: &mut Report, cache: &Path) {
    match writable_folder(cache) {
        Err(error) => report.fail("cache", error),
        // Whoever can write to it can run code as the host.
        Ok(()) => warn_if_open(report, "cache", cache, OTHERS_WRITE),
    }
}

/// Whether it is the key of the stored secrets shows only at a start, since opening the database
/// writes to it.
pub(super) fn check_master_key(report: &mut Report, settings: &Settings, data: &DataFolder) {
    const CHECK: &str = "master key";
    if settings.discard_unreadable {
        let error = Error::invalid("a start with the wrong key would delete every secret");
        report.warn(CHECK, error.hint("give --discard-unreadable-secrets for one start only"));
    }
    let source = settings.master_key.clone().unwrap_or(KeySource::File(data.master_key_path()));
    let KeySource::File(path) = &source else {
        return report.note(CHECK, source.id().map(|id| format!("{id}, from TENON_MASTER_KEY")));
    };
    let (place, is_in_data) = (path.display(), path.starts_with(data.path()));
    let folder = path.parent().unwrap_or(path);
    if path.try_exists().unwrap_or(true) {
        let id = source.id().map_err(|error| match error.hint {
            None => error.hint("let the host's user read it"),
            Some(_) => error,
        });
        report.note(CHECK, id.map(|id| format!("{id}, in {place}")));
        warn_if_open(report, CHECK, path, OTHERS_READ | OTHERS_WRITE);
    } else if !is_in_data && (!folder.is_dir() || writable_folder(folder).is_err()) {
        let error = Error::not_found(format!("there is no {place}, and the host cannot make it"));
        report.fail(CHECK, error.hint("put the key there; `tenon key generate` makes a new one"));
    } else if data.admin_token_path().exists() || data.path().join("db").exists() {
        let error = Error::not_found(format!(
            "there is no {place}, and a host that has stored secrets will not start without its key"
        ));
        report.warn(CHECK, error.hint("give the key in TENON_MASTER_KEY or --master-key-file"));
    } else {
        report.pass(CHECK, format_args!("the first start makes {place}"));
    }
}

pub(super) fn warn_if_open(report: &mut Report, check: &'static str, path: &Path, rights: u32) {
    if path.metadata().is_ok_and(|it| it.mode() & rights != 0) {
        let error = Error::forbidden(format!("{} is open to every user", path.display()));
        report.warn(check, error.hint(format!("run `chmod o-rwx {}`", word(path))));
    }
}

fn usable(data: &DataFolder) -> Result<()> {
    let path = data.path();
    if path.to_str().is_none_or(|path| path.contains('?')) {
        let error =
            Error::invalid(format!("the path {} has a `?`, or is not UTF-8", path.display()));
        return Err(error.hint("choose another folder with --data"));
    }
    writable_folder(path)?;
    // As after one start with sudo.
    let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for entry in entries.filter(|entry| !entry.ends_with("lost+found")) {
        let needs = if entry.is_dir() { Access::WRITE_OK } else { Access::READ_OK };
        access(&entry, needs).map_err(|cause| denied(&entry, path, cause))?;
    }
    // A host that holds it has read its format.
    if data.is_locked() { Ok(()) } else { data.check() }
}

/// Or one that could be made.
pub(super) fn writable_folder(path: &Path) -> Result<()> {
    let existing = nearest_existing(path);
    if !existing.is_dir() {
        let error = Error::invalid(format!("{} is not a folder", existing.display()));
        return Err(error.hint("move it away, or name another place"));
    }
    let rights = Access::WRITE_OK | Access::EXEC_OK;
    access(existing, rights).map_err(|cause| denied(existing, path, cause))
}

fn denied(path: &Path, folder: &Path, cause: rustix::io::Errno) -> Error {
    Error::forbidden(format!("this user cannot use {}: {cause}", path.display())).hint(format!(
        "run this as the host's user; if you are, make {} and all in it that user's own",
        folder.display()
    ))
}

fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|it| it.exists()).unwrap_or(path)
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy()).into_owned()
}
