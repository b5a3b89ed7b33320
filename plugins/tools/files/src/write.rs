//! `files_write`: a whole file at once.

use std::io::Write as _;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Draft, Explain, Location, Workspace};
use tenon_plugin::{Result, invalid, tool};

use crate::lock::Lock;

/// Creates a file, or replaces all of its content. Missing folders are created.
///
/// The content is stored exactly as given, in UTF-8. To change a part of an existing file, use the
/// edit tool, which keeps the rest and the file's encoding and line ends.
#[tool(idempotent)]
fn write(#[arguments] write: Write) -> Result<Written> {
    write.run(&crate::workspace()?)
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// From the workspace's root, as in `src/main.rs`.
    path: String,
    content: String,
    /// `content` is base64, and the bytes that it stands for are stored. For binary files.
    #[serde(default)]
    base64: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Written {
    path: String,
    /// In bytes.
    size: usize,
    /// False if a file was replaced.
    created: bool,
}

impl Write {
    fn run(self, workspace: &Workspace) -> Result<Written> {
        let file = workspace.resolve_file(&self.path)?;
        let bytes = if self.base64 { from_base64(&self.content)? } else { self.content.into() };
        let draft = draft_of(&file, &bytes)?;
        let created = !file.exists();
        if created {
            draft.commit()?;
        } else {
            let _turn = Lock::acquire(&file)?;
            draft.save()?;
        }
        Ok(Written { path: file.to_string(), size: bytes.len(), created })
    }
}

pub(crate) fn draft_of(file: &Location, bytes: &[u8]) -> Result<Draft> {
    let mut draft = Draft::create(file)?;
    draft.file().write_all(bytes).explain("write", file)?;
    Ok(draft)
}

fn from_base64(text: &str) -> Result<Vec<u8>> {
    let unwrapped: String = text.split_ascii_whitespace().collect();
    BASE64_STANDARD.decode(unwrapped).map_err(|cause| invalid!("`content` is not base64: {cause}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::project::{Project, arguments};

    fn write(project: &Project, request: Value) -> Result<Written> {
        arguments::<Write>(request).run(project)
    }

    #[test]
    fn a_file_is_created_with_its_folders_or_replaced() {
        let project = Project::with(&[("old.txt", "something long")]);
        let binary = json!({"path": "a/b/new.bin", "content": "AAEC\nAw==", "base64": true});
        assert!(write(&project, binary).unwrap().created);
        assert!(!write(&project, json!({"path": "old.txt", "content": "é"})).unwrap().created);
        assert_eq!(project.bytes("a/b/new.bin"), [0, 1, 2, 3]);
        assert_eq!(project.bytes("old.txt"), "é".as_bytes());
    }

    #[test]
    fn a_refused_write_changes_nothing() {
        let project = Project::with(&[("a/b.txt", "kept")]);
        for (request, cause) in [
            (json!({"path": "a/b.txt", "content": "*", "base64": true}), "is not base64"),
            (json!({"path": "a", "content": ""}), "names a folder"),
            (json!({"path": "a/b.txt/c", "content": ""}), "a part of the path is a file"),
        ] {
            let error = write(&project, request).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(project.bytes("a/b.txt"), b"kept");
    }
}
