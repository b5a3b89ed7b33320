//! A temporary folder that stands in for the workspace in tests.

use std::fs;
use std::ops::Deref;

use serde::de::DeserializeOwned;
use tempfile::TempDir;
use tenon_plugin::workspace::{NewFolders, Workspace};

pub(crate) struct Project {
    workspace: Workspace,
    folder: TempDir,
}

impl Project {
    pub(crate) fn with<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path());
        for (path, content) in files {
            let file = workspace.resolve(path).unwrap();
            NewFolders::above(&file).unwrap().keep();
            fs::write(file, content).unwrap();
        }
        Self { workspace, folder }
    }

    pub(crate) fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(path)).unwrap()
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.folder.path().join(path).exists()
    }
}

impl Deref for Project {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

/// Decodes arguments as the SDK would, defaults included.
pub(crate) fn arguments<T: DeserializeOwned>(json: serde_json::Value) -> T {
    serde_json::from_value(json).unwrap()
}
