//! Tells when a project's source has been saved. What a build writes never counts.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tenon_types::{Error, Result};
use tokio::sync::Notify;

/// An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(10);
const NOT_SOURCE: [&str; 9] = [
    "README.md",
    "target",
    "node_modules",
    "__pycache__",
    "venv",
    "recordings",
    "tests.toml",
    "Cargo.lock",
    "package-lock.json",
];

pub(crate) struct Changes {
    folder: PathBuf,
    touched: Arc<Notify>,
    watcher: RecommendedWatcher,
}

impl Changes {
    pub(crate) fn watch(folder: &Path) -> Result<Self> {
        let (touched, root) = (Arc::new(Notify::new()), folder.to_owned());
        let wake = touched.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            let is_saved = |event: notify::Event| {
                !matches!(event.kind, EventKind::Access(_))
                    && event.paths.iter().any(|path| is_source(&root, path))
            };
            if event.is_ok_and(is_saved) {
                wake.notify_one();
            }
        };
        let failed = |cause| Error::internal(format_args!("watch {}", folder.display()), cause);
        let mut watcher = notify::recommended_watcher(on_event).map_err(failed)?;
        watcher.watch(folder, RecursiveMode::NonRecursive).map_err(failed)?;
        let mut changes = Self { folder: folder.into(), touched, watcher };
        changes.watch_subfolders();
        Ok(changes)
    }

    /// A save during a build is not lost: it makes this return at once.
    pub(crate) async fn next(&mut self) {
        self.touched.notified().await;
        while tokio::time::timeout(SETTLING, self.touched.notified()).await.is_ok() {}
        self.watch_subfolders();
    }

    /// One by one, since the build's folders would use up the system's watches.
    fn watch_subfolders(&mut self) {
        let paths =
            self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        for path in paths.filter(|path| path.is_dir() && is_source(&self.folder, path)) {
            if let Err(cause) = self.watcher.watch(&path, RecursiveMode::Recursive) {
                crate::terminal::warning(&format!("cannot watch {}: {cause}", path.display()));
            }
        }
    }
}

/// Some file of the source that is newer than `time`.
pub(super) fn saved_since(root: &Path, time: SystemTime) -> Option<PathBuf> {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|entry| is_source(root, &entry.path())) {
            match entry.metadata() {
                Ok(found) if found.is_dir() => folders.push(entry.path()),
                Ok(found) if found.modified().is_ok_and(|it| it > time) => {
                    return Some(entry.path());
                }
                _ => {}
            }
        }
    }
    None
}

fn is_source(root: &Path, path: &Path) -> bool {
    let is_own = |name: &str| {
        let is_an_editors = name.starts_with(['.', '#']) || name.ends_with('~');
        // cargo makes `target` under a longer name first.
        let is_built = name.ends_with(".wasm") || name.starts_with("target") && !name.contains('.');
        !(is_an_editors || is_built || NOT_SOURCE.contains(&name))
    };
    path.strip_prefix(root).is_ok_and(|within| {
        within != Path::new("") && within.iter().all(|it| is_own(&it.to_string_lossy()))
    })
}
