//! `files_grep`: files by content.

mod search;

use std::fmt;

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Reply, Result, ensure, invalid, tool};

use self::search::{Line, Search};
use crate::tree::{Gaps, Kind, Pattern, Walk};

const DEFAULT_MATCHES: usize = 100;
const MOST_MATCHES: usize = 1000;
const MOST_CONTEXT: usize = 10;

/// Searches text files for a regular expression, a line at a time.
///
/// Gives `path:line:text` for each matching line. Skips binary files, links, `.git` and what
/// `.gitignore` covers.
#[tool(read_only)]
fn grep(#[arguments] grep: Grep) -> Result<Reply<Matches>> {
    grep.run(&crate::workspace()?).map(Reply::displayed)
}

#[derive(Deserialize, JsonSchema)]
struct Grep {
    /// In the syntax of ripgrep, such as `fn \w+_test\(`. No look-around or back-references.
    pattern: String,
    /// The folder or file to search. Default: the workspace's root.
    path: Option<String>,
    /// Searches only the files that match, such as `*.{js,ts}` or `src/**/*.rs`.
    glob: Option<String>,
    /// Takes `pattern` as plain text.
    #[serde(default)]
    literal: bool,
    #[serde(default)]
    ignore_case: bool,
    /// How many lines to show before and after each match.
    #[serde(default)]
    #[schemars(range(max = MOST_CONTEXT))]
    context: usize,
    /// Gives only the first match of each file: the way to learn which files match.
    #[serde(default)]
    first_only: bool,
    /// Also searches `.git` and what `.gitignore` covers.
    #[serde(default)]
    include_ignored: bool,
    /// The most matching lines to give. Default: 100.
    #[schemars(range(min = 1, max = MOST_MATCHES))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Matches {
    matches: Vec<Line>,
    #[serde(flatten)]
    gaps: Gaps,
}

impl Grep {
    fn run(self, workspace: &Workspace) -> Result<Matches> {
        let start = workspace.resolve(self.path.as_deref().unwrap_or_default())?;
        let glob = self.glob.as_deref().map(Pattern::parse).transpose()?;
        let limit = self.limit.unwrap_or(DEFAULT_MATCHES);
        let mut search = Search::new(self.regex()?, self.context, self.first_only, limit);
        let mut walk = Walk::new(&start, self.include_ignored)?.matching(glob);
        let mut gaps = Gaps::default();
        while let Some(entry) = walk.next_patiently(&mut gaps) {
            if entry.kind == Kind::File
                && !entry.is_ignored
                && let Err(error) = search.through(&entry.location, || walk.is_overdue())
            {
                gaps.unreadable(&error);
            }
            if search.has_overflowed() {
                gaps.stopped(format!(
                    "Stopped at {limit} matches. Raise `limit`, or ask for less."
                ));
                break;
            }
        }
        Ok(Matches { matches: search.into_lines(), gaps })
    }

    fn regex(&self) -> Result<Regex> {
        ensure!(
            !self.pattern.contains('\n'),
            invalid!("`pattern` has a line break, but a match lies within one line")
        );
        let source = if self.literal { regex::escape(&self.pattern) } else { self.pattern.clone() };
        RegexBuilder::new(&source).case_insensitive(self.ignore_case).build().map_err(|fault| {
            invalid!("{fault}\nTo search for the text as it stands, set `literal`.")
        })
    }
}

impl fmt::Display for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.matches.is_empty() {
            writeln!(f, "[No line matches.]")?;
        }
        self.matches.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.gaps.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::project::{Project, arguments};

    fn grep(files: &[(&str, impl AsRef<[u8]>)], request: Value) -> String {
        arguments::<Grep>(request).run(&Project::with(files)).unwrap().to_string()
    }

    #[test]
    fn text_is_found_in_any_encoding_and_nowhere_else() {
        let files: [(&str, &[u8]); 6] = [
            (".gitignore", b"ignored"),
            ("binary", b"\0\0\0\ncaf\xc3\xa9\n"),
            ("bom", b"\xef\xbb\xbfcaf\xc3\xa9\r\n"),
            ("ignored", b"caf\xc3\xa9"),
            ("latin", b"tea\nCAF\xc9"),
            ("wide", b"\xff\xfec\0a\0f\0\xe9\0\r\0\n\0"),
        ];
        let found = grep(&files, json!({"pattern": "^café$", "ignore_case": true}));
        assert_eq!(found, "bom:1:café\nlatin:2:CAFÉ\nwide:1:café\n");
    }

    #[test]
    fn context_that_overlaps_is_shown_once() {
        let found = grep(&[("a", "1\n2\nx\n4\nx\n6\n7\n")], json!({"pattern": "x", "context": 1}));
        assert_eq!(found, "a-2-2\na:3:x\na-4-4\na:5:x\na-6-6\n");
    }

    #[test]
    fn options_narrow_the_result() {
        let files = [("a.rs", "f(\nf(\n"), ("b.md", "f(\n")];
        let grep = |mut options: Value| {
            (options["pattern"], options["literal"]) = (json!("f("), json!(true));
            grep(&files, options)
        };
        assert_eq!(grep(json!({"glob": "*.md"})), "b.md:1:f(\n");
        assert_eq!(grep(json!({"path": "a.rs", "limit": 2})), "a.rs:1:f(\na.rs:2:f(\n");
        assert_eq!(grep(json!({"first_only": true})), "a.rs:1:f(\nb.md:1:f(\n");
        assert!(grep(json!({"limit": 1})).starts_with("a.rs:1:f(\n[Stopped at 1 matches."));
    }

    #[test]
    fn a_long_line_is_cut_around_its_match() {
        let line = format!("{0}needle{0}", "é".repeat(5000));
        let found = grep(&[("a", line)], json!({"pattern": "needle"}));
        assert!(found.starts_with("a:1:…é") && found.contains("needle") && found.len() < 500);
    }
}
