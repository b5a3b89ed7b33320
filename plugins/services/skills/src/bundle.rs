//! The files of a skill as they arrive, checked and made uniform.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::Deserialize;
use tenon_plugin::{Context, Result, bail, ensure};
use tenon_text::Encoding;
use zip::ZipArchive;

use crate::front_matter::{self, FrontMatter};
use crate::skill::INSTRUCTIONS;

const MOST_FILES: usize = 400;
const LARGEST: usize = 32 << 20;
const LONGEST_INSTRUCTIONS: usize = 256 << 10;
const LONGEST_PATH: usize = 240;
/// With a mark or with CRLF, these would not run.
const SCRIPTS: [&str; 6] = [".sh", ".bash", ".py", ".js", ".mjs", ".cjs"];

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Given {
    /// From the skill's folder, as in `scripts/fill.py`.
    path: String,
    /// Its content. Give this or `base64`.
    text: Option<String>,
    base64: Option<String>,
    #[serde(default)]
    executable: bool,
}

pub(crate) struct Bundle {
    pub(crate) front: FrontMatter,
    /// By their paths, each with whether it is executable.
    pub(crate) files: BTreeMap<String, (Vec<u8>, bool)>,
}

type Raw = (String, Vec<u8>, bool);

impl Bundle {
    pub(crate) fn of_files(files: Vec<Given>) -> Result<Self> {
        let raw = |Given { path, text, base64, executable }| match (text, base64) {
            (Some(text), None) => Ok((path, text.into_bytes(), executable)),
            (None, Some(data)) => {
                decode(&data).context(format!("`{path}`")).map(|bytes| (path, bytes, executable))
            }
            _ => bail!("give `{path}` either `text` or `base64`"),
        };
        Self::of(files.into_iter().map(raw).collect::<Result<_>>()?)
    }

    pub(crate) fn of_archive(base64: &str) -> Result<Self> {
        let mut archive =
            ZipArchive::new(Cursor::new(decode(base64)?)).context("it is not a ZIP archive")?;
        ensure!(archive.len() <= 10 * MOST_FILES, "a skill has at most {MOST_FILES} files");
        let (mut files, mut room) = (Vec::new(), LARGEST);
        for index in 0..archive.len() {
            let entry = archive.by_index(index).context("the archive is damaged or encrypted")?;
            let (path, executable) = (
                entry.name()?.into_owned(),
                entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
            );
            ensure!(!entry.is_symlink(), "`{path}` is a link");
            if entry.is_file() {
                let mut bytes = Vec::new();
                entry
                    .take(room as u64 + 1)
                    .read_to_end(&mut bytes)
                    .with_context(|| format!("`{path}` is damaged"))?;
                room = room.checked_sub(bytes.len()).with_context(too_large)?;
                files.push((path, bytes, executable));
            }
        }
        Self::of(files)
    }

    fn of(mut given: Vec<Raw>) -> Result<Self> {
        for (path, ..) in &mut given {
            *path = checked(path)?;
        }
        // Every member can read a skill's files, and a hidden one may be a `.env`.
        let is_litter = |part: &str| {
            part.starts_with('.') || ["__MACOSX", "__pycache__", "Thumbs.db"].contains(&part)
        };
        given.retain(|(path, ..)| !path.starts_with("__MACOSX/"));
        let root = root_of(&given)?;
        given.retain(|(path, ..)| {
            !path.strip_prefix(&root).unwrap_or(path).split('/').any(is_litter)
        });
        let mut files = BTreeMap::new();
        for (path, bytes, executable) in given {
            let path = path
                .strip_prefix(&root)
                .with_context(|| format!("`{path}` is outside the skill's folder, `{root}`"))?;
            let path = if path.eq_ignore_ascii_case(INSTRUCTIONS) { INSTRUCTIONS } else { path };
            let is_script =
                SCRIPTS.iter().any(|ending| path.ends_with(ending)) || bytes.starts_with(b"#!");
            let bytes = (is_script || path == INSTRUCTIONS)
                .then(|| as_text(&bytes))
                .flatten()
                .map_or(bytes, String::into_bytes);
            let executable = executable || bytes.starts_with(b"#!");
            ensure!(
                files.insert(path.to_owned(), (bytes, executable)).is_none(),
                "`{path}` is there twice"
            );
        }
        ensure!(files.len() <= MOST_FILES, "a skill has at most {MOST_FILES} files");
        ensure!(
            files.values().map(|(bytes, _)| bytes.len()).sum::<usize>() <= LARGEST,
            too_large()
        );
        let (instructions, _) = &files[INSTRUCTIONS];
        ensure!(
            instructions.len() <= LONGEST_INSTRUCTIONS,
            "{INSTRUCTIONS} is over {} KiB",
            LONGEST_INSTRUCTIONS >> 10
        );
        let front = as_text(instructions)
            .context("it is not text")
            .and_then(|text| front_matter::read(&text));
        Ok(Self { front: front.context(INSTRUCTIONS)?, files })
    }
}

/// In UTF-8, with no mark, and with `\n` between its lines. `None` for what is not text.
pub(crate) fn as_text(bytes: &[u8]) -> Option<String> {
    let (text, _) = Encoding::of(bytes)?.codec().decode_with_bom_removal(bytes);
    Some(if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") })
}

fn decode(base64: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(base64.trim()).context("it is not base64")
}

fn too_large() -> String {
    format!("a skill may hold {} MiB", LARGEST >> 20)
}

fn checked(path: &str) -> Result<String> {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| *part != ".").collect();
    let is_plain =
        |part: &&str| !part.is_empty() && *part != ".." && !part.contains(char::is_control);
    ensure!(path.len() <= LONGEST_PATH, "a file's path may have {LONGEST_PATH} bytes");
    ensure!(
        !parts.is_empty() && parts.iter().all(is_plain),
        "{path:?} is not a path within the skill's folder"
    );
    Ok(parts.join("/"))
}

/// The folder that holds the outermost `SKILL.md`, with its `/`.
fn root_of(files: &[Raw]) -> Result<String> {
    let folder = |(path, ..): &Raw| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        name.eq_ignore_ascii_case(INSTRUCTIONS).then(|| folder.to_owned())
    };
    let folders: Vec<String> = files.iter().filter_map(folder).collect();
    let root = folders
        .iter()
        .min_by_key(|folder| folder.len())
        .with_context(|| format!("it has no {INSTRUCTIONS}"))?;
    ensure!(
        folders.iter().all(|other| other.starts_with(root)),
        "it holds several skills; add each by itself"
    );
    Ok(root.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "---\nname: café\ndescription: Brews\n---\nBoil water.\n";

    fn bundle(files: &[(&str, &[u8])]) -> Result<Bundle> {
        Bundle::of(
            files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec(), false)).collect(),
        )
    }

    #[test]
    fn files_saved_elsewhere_read_like_clean_ones() {
        let clean = bundle(&[("SKILL.md", CLEAN.as_bytes()), ("scripts/a.sh", b"#!/bin/sh\nls\n")])
            .unwrap();
        let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
        for saved in [windows.as_bytes(), &utf16, &latin1, CLEAN.replace('\n', "\r").as_bytes()] {
            let script = b"\xef\xbb\xbf#!/bin/sh\r\nls\r\n";
            let read = bundle(&[
                ("top\\skill.md", saved),
                ("./top/scripts\\a.sh", script),
                ("__MACOSX/x", b""),
                ("top/.env", b"KEY=1"),
            ])
            .unwrap();
            assert_eq!((&read.front, &read.files), (&clean.front, &clean.files));
        }
    }

    #[test]
    fn no_path_leaves_the_skill() {
        for path in ["../a", "/etc/a", "a/../../b", "a//b", "a\nb", "."] {
            assert!(bundle(&[("SKILL.md", CLEAN.as_bytes()), (path, b"")]).is_err(), "{path}");
        }
        let two = bundle(&[("a/SKILL.md", CLEAN.as_bytes()), ("b/SKILL.md", CLEAN.as_bytes())]);
        assert!(two.err().unwrap().to_string().contains("several skills"));
    }
}
