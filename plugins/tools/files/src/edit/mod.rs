//! `files_edit`: replaces a passage, and leaves every other byte as it was.

mod near_miss;
mod replace;

use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Explain, Workspace};
use tenon_plugin::{Context, Result, ensure, invalid, tool};

use self::replace::Haystack;
use crate::lock::Lock;
use crate::text::Encoding;
use crate::{MIB, tree, write};

/// Several copies of the file are in memory at once.
const LARGEST: usize = 16 * MIB;
const LINES_NAMED: usize = 20;

/// Replaces an exact passage in a text file.
///
/// `old_string` must occur once, unless `replace_all` is set: include neighbouring lines to make it
/// unique. Copy it from the file exactly, with its indentation and without line numbers. The file
/// keeps its encoding and its line ends, so write `\n` whichever it uses.
#[tool]
fn edit(#[arguments] edit: Edit) -> Result<Edited> {
    edit.run(&crate::workspace()?)
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    /// From the workspace's root, as in `src/main.rs`.
    path: String,
    /// The passage to replace.
    old_string: String,
    /// What takes its place. Empty deletes the passage.
    new_string: String,
    /// Replaces every occurrence.
    #[serde(default)]
    replace_all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Edited {
    path: String,
    replacements: usize,
    /// Where the first 20 of them began, before the edit.
    lines: Vec<usize>,
}

impl Edit {
    fn run(self, workspace: &Workspace) -> Result<Edited> {
        let (old, new) = (&self.old_string, &self.new_string);
        ensure!(!old.is_empty(), invalid!("`old_string` is empty; to create a file, write it"));
        ensure!(old != new, invalid!("`old_string` and `new_string` are the same"));
        let file = workspace.resolve(&self.path)?;
        let size = tree::size_of_file(&file)?;
        let too_large = || format!("a file that is edited may have at most {} MiB", LARGEST / MIB);
        ensure!(size <= LARGEST as u64, "`{file}` has {size} bytes; {}", too_large());

        let _turn = Lock::acquire(&file)?;
        let bytes = fs::read(&file).explain("read", &file)?;
        let encoding =
            Encoding::of(&bytes).with_context(|| format!("`{file}` is a binary file"))?;
        let text = encoding.decode(&bytes).with_context(|| {
            format!("`{file}` is not valid {encoding} throughout, and an edit would damage it")
        })?;
        ensure!(
            old.is_ascii() && new.is_ascii() || !mixes_encodings(&bytes, encoding),
            "`{file}` has lines in UTF-8 and lines in Latin-1, so an edit may hold only ASCII"
        );

        let haystack = Haystack::new(&text);
        let replacements = haystack.count(old);
        let lines = haystack.lines_with(old, LINES_NAMED);
        ensure!(
            replacements > 0,
            invalid!("`old_string` is not in `{file}`; {}", near_miss::advice(&text, old))
        );
        ensure!(
            replacements == 1 || self.replace_all,
            invalid!(
                "`old_string` occurs {replacements} times in `{file}`, at lines {lines:?}; \
                 include neighbouring lines to pick one, or set `replace_all`"
            )
        );
        let growth = replacements.saturating_mul(new.len().saturating_sub(old.len()));
        ensure!(growth <= LARGEST, invalid!("the result is too large: {}", too_large()));

        let edited = encoding.encode(&haystack.replace(old, new)).map_err(|character| {
            invalid!(
                "`{file}` is in {encoding}, which has no `{character}`; \
                 leave it out, or write the whole file anew, which makes it UTF-8"
            )
        })?;
        write::draft_of(&file, &edited)?.save()?;
        Ok(Edited { path: file.to_string(), replacements, lines })
    }
}

/// Such a file is read a line at a time, and no one encoding is right for what is added to it.
fn mixes_encodings(bytes: &[u8], encoding: Encoding) -> bool {
    let is_utf8 = |line: &[u8]| !line.is_ascii() && str::from_utf8(line).is_ok();
    encoding == Encoding::Latin1 && bytes.split(|byte| *byte == b'\n').any(is_utf8)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::project::Project;

    fn edit(project: &Project, old: &str, new: &str) -> Result<Edited> {
        let (path, old_string, new_string) = ("a.txt".into(), old.into(), new.into());
        Edit { path, old_string, new_string, replace_all: false }.run(project)
    }

    #[test]
    fn the_encoding_and_the_line_ends_stay() {
        let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
        let bom = Encoding::Utf8 { bom: true };
        for encoding in [bom, utf16(false, true), utf16(true, false), Encoding::Latin1] {
            let project = Project::with(&[("a.txt", encoding.encode("à\r\nb\r\nç").unwrap())]);
            assert_eq!(edit(&project, "b\nç", "x\né\n").unwrap().lines, [2]);
            assert_eq!(project.bytes("a.txt"), encoding.encode("à\r\nx\r\né\r\n").unwrap());
        }
    }

    #[test]
    fn a_refused_edit_says_why_and_changes_nothing() {
        for (content, old, new, cause) in [
            (&b"a\nb\na\n"[..], "a", "c", "occurs 2 times in `a.txt`, at lines [1, 3]"),
            (b"a", "b", "c", "is not in `a.txt`"),
            (b"a", "", "c", "is empty"),
            (b"caf\xe9", "caf", "\u{2603}", "is in latin-1, which has no `\u{2603}`"),
            (b"caf\xe9\nth\xc3\xa9", "th", "é", "may hold only ASCII"),
            (b"\xff\xfea\0\x00\xd8", "a", "b", "is not valid utf-16le"),
            (b"a\0\0\0", "a", "b", "is a binary file"),
        ] {
            let project = Project::with(&[("a.txt", content)]);
            let error = edit(&project, old, new).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(project.bytes("a.txt"), content);
        }
    }

    #[test]
    fn edits_that_run_at_once_all_stay() {
        let project = &Project::with(&[("a.txt", "abcdefgh")]);
        thread::scope(|scope| {
            for letter in ('a'..='h').map(String::from) {
                scope.spawn(move || edit(project, &letter, &letter.to_uppercase()).unwrap());
            }
        });
        assert_eq!(project.bytes("a.txt"), b"ABCDEFGH");
    }
}
