//! `serve --watch`: installs each component that appears or changes in a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tenon_kernel::{Install, Kernel};
use tenon_types::view::{Enable, Installed};
use tenon_types::{Digest, Error, Result, WorkspaceName};
use tokio::sync::Notify;

use crate::commands::{enable, plugin};
use crate::terminal::{self, Spinner};

/// A file that has not changed for this long is taken to be complete.
const SETTLING: Duration = Duration::from_millis(250);

/// The size and time of each component.
type Stamps = HashMap<PathBuf, (u64, Option<SystemTime>)>;

pub(crate) struct Watch {
    folder: PathBuf,
    touched: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    pub(crate) fn start(folder: PathBuf) -> Result<Self> {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("cannot watch {}: {cause}", folder.display()))
        };
        if !folder.is_dir() {
            return Err(refused(&"there is no such folder").hint("create it first"));
        }
        let touched = Arc::new(Notify::new());
        let wake = touched.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            // Our own reading would otherwise wake us again.
            if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
                wake.notify_one();
            }
        };
        let mut watcher = notify::recommended_watcher(on_event).map_err(|cause| refused(&cause))?;
        watcher.watch(&folder, RecursiveMode::NonRecursive).map_err(|cause| refused(&cause))?;
        Ok(Self { folder, touched, _watcher: watcher })
    }

    /// A new plugin is enabled in `workspace` with an empty grant. Deleting its file changes nothing.
    pub(crate) async fn run(self, kernel: Arc<Kernel>, workspace: WorkspaceName) {
        let mut handled = self.stamps();
        // Loading these again would undo any rollback since.
        handled.retain(|path, (size, _)| {
            *size <= kernel.limits().component
                && std::fs::read(path).is_ok_and(|bytes| kernel.has_version(Digest::of(bytes)))
        });
        loop {
            let before = self.stamps();
            tokio::time::sleep(SETTLING).await;
            let after = self.stamps();
            handled.retain(|path, _| after.contains_key(path));
            for (path, stamp) in
                after.iter().filter(|(path, stamp)| before.get(*path) == Some(stamp))
            {
                if handled.insert(path.clone(), *stamp) != Some(*stamp)
                    && let Err(error) = load(&kernel, &workspace, path).await
                {
                    terminal::error(&error.context(path.display()));
                }
            }
            if before == after {
                self.touched.notified().await;
            }
        }
    }

    fn stamps(&self) -> Stamps {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let components = visible
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wasm")));
        let stamp = |path: PathBuf| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
            Some((path, (metadata.len(), metadata.modified().ok())))
        };
        components.filter_map(stamp).collect()
    }
}

async fn load(kernel: &Arc<Kernel>, workspace: &WorkspaceName, path: &Path) -> Result<()> {
    let unreadable = |cause| Error::internal("read it", cause);
    kernel
        .limits()
        .component_limit()
        .check(tokio::fs::metadata(path).await.map_err(unreadable)?.len())?;
    let component = tokio::fs::read(path).await.map_err(unreadable)?.into();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();

    let spinner = Spinner::start(format!("Compiling {file_name}"));
    let install = Install { component, file_name: Some(file_name), ..Install::default() };
    let installed: Installed = kernel.install(&kernel.administrator(), install).await?;
    drop(spinner);
    plugin::report(&installed, "Replaced");
    if installed.previous.is_none() {
        let name = installed.plugin.summary.name;
        enable::report(
            &kernel.enable(&kernel.administrator(), workspace, name, Enable::default()).await?,
            workspace,
        );
    }
    Ok(())
}
