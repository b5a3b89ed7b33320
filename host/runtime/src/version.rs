//! One version of a plugin, and the note by which a later start knows it without loading its code.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use tenon_types::{Digest, Manifest, Signer, ToolSpec};

use crate::component::Outline;
use crate::executable::{Executable, Source};
use crate::runtime::blocking;
use crate::{Component, Listing, MissingImports, Runtime, compiler};

/// Another program may link or describe the same code differently, so each reads only its own notes.
static THIS_PROGRAM: LazyLock<Option<String>> = LazyLock::new(|| {
    let file = compiler::this_program().ok()?.metadata().ok()?;
    Some(format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), file.len(), file.modified().ok()?))
});

/// Ready to run.
pub struct Build {
    pub manifest: Option<Manifest>,
    pub signer: Signer,
    pub component: Component,
    /// Under the manifest's default settings.
    pub listing: Listing,
}

#[derive(Serialize, Deserialize)]
struct Note {
    by: String,
    manifest: Option<Manifest>,
    signer: Signer,
    outline: Outline,
    /// The listing's.
    tools: Vec<ToolSpec>,
    warnings: Vec<String>,
}

impl Build {
    pub fn defaults(&self) -> BTreeMap<String, String> {
        self.manifest.as_ref().map(Manifest::defaults).unwrap_or_default()
    }
}

impl Runtime {
    /// A failure costs only the next start some time.
    pub async fn remember(self: &Arc<Self>, build: &Build) {
        let (runtime, digest) = (self.clone(), build.component.digest());
        let Some(by) = THIS_PROGRAM.clone().filter(|_| self.is_compiled(digest)) else { return };
        let note = Note {
            by,
            manifest: build.manifest.clone(),
            signer: build.signer,
            outline: build.component.outline().clone(),
            tools: build.listing.tools.iter().map(|tool| tool.spec().clone()).collect(),
            warnings: build.listing.warnings.clone(),
        };
        let write = move || runtime.cache.write_note(digest, &serde_json::to_vec(&note)?);
        let _ = blocking(move || Ok(write())).await;
    }

    /// What was remembered of `digest`. Its code is loaded at its first call. This reads a small file.
    pub fn recall(
        self: &Arc<Self>,
        digest: Digest,
        source: Source,
        missing: MissingImports,
    ) -> Option<Build> {
        let note = serde_json::from_slice(&self.cache.read_note(digest).ok()?).ok()?;
        let Note { by, manifest, signer, outline, tools, warnings } = note;
        let is_refused = missing == MissingImports::Refuse && !outline.stubbed.is_empty();
        if Some(by) != *THIS_PROGRAM || is_refused || !self.is_compiled(digest) {
            return None;
        }
        let component = Component::new(Executable::unloaded(self.clone(), digest, source), outline);
        let tools = tools.into_iter().map(|spec| component.tool_as_listed(spec)).collect();
        Some(Build { manifest, signer, component, listing: Listing { tools, warnings } })
    }
}
