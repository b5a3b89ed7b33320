//! What an agent reads of a skill.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Context, Media, Reply, Result, ensure};
use tenon_plugin_service::method;
use tenon_text::Page;

use crate::bundle::as_text;
use crate::front_matter;
use crate::skill::{INSTRUCTIONS, SKILLS, Skill, Version};

const PAGE: usize = 30_000;
const LARGEST_IMAGE: usize = 5 << 20;

#[derive(Serialize, JsonSchema)]
struct Loaded {
    name: String,
    version: u32,
    description: String,
    instructions: String,
    /// What it needs of its surroundings.
    compatibility: Option<String>,
    /// The paths of its other files.
    files: Vec<String>,
}

/// Lists the skills, each with what it is for.
#[method(read_only)]
fn list() -> Result<Vec<Skill>> {
    SKILLS.by_key().all().map(|skill| Ok(skill?.value)).collect()
}

/// Gives a skill's instructions, and the paths of its files. Load a skill before you do what it is for.
#[method(read_only)]
fn load(
    name: String,
    /// Default: the current one.
    version: Option<u32>,
) -> Result<Reply<Loaded>> {
    let skill = Version::of(&name, version)?;
    let text = String::from_utf8(skill.bytes(INSTRUCTIONS)?)?;
    let Version { name, version, description, compatibility, files, .. } = skill;
    let files = files.into_keys().filter(|path| path != INSTRUCTIONS).collect();
    let instructions = front_matter::split(&text)?.1.into();
    Ok(Reply::displayed(Loaded { name, version, description, instructions, compatibility, files }))
}

/// Reads one of a skill's files, such as a reference that its instructions name.
#[method(read_only)]
fn read(
    name: String,
    /// From the skill's folder, as in `references/forms.md`.
    path: String,
    /// The character to start at, as `next_offset` gives it.
    #[serde(default)]
    offset: usize,
    /// Default: the current one.
    version: Option<u32>,
) -> Result<Reply<Page>> {
    let skill = Version::of(&name, version)?;
    let bytes = skill.bytes(skill.find(&path)?)?;
    if let Some(kind) = Media::image_type(&bytes) {
        ensure!(
            bytes.len() <= LARGEST_IMAGE,
            "`{path}` is an image of over {} MiB",
            LARGEST_IMAGE >> 20
        );
        return Ok(Reply::new(Page::default())
            .text(format!("The image {path}:"))
            .media(Media::new(kind, bytes).named(path)));
    }
    let text = as_text(&bytes)
        .with_context(|| format!("`{path}` is not text; the skill's scripts can use it"))?;
    let page = Page::of(&text, offset, PAGE)?;
    let rest = page
        .next_offset
        .map(|next| format!("\n[Continue with offset {next}.]"))
        .unwrap_or_default();
    let shown = format!("{}{rest}", page.content);
    Ok(Reply::new(page).text(shown))
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.instructions)?;
        self.compatibility.iter().try_for_each(|needs| writeln!(f, "\n[It needs: {needs}]"))?;
        if self.files.is_empty() {
            return Ok(());
        }
        let files = self.files.join(", ");
        write!(f, "\n[Its files, for the skills' `read` and `run` tools: {files}]")
    }
}
