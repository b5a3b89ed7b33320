//! `files_glob`: files by name.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Reply, Result, ensure, invalid, tool};

use crate::tree::{Gaps, Kind, Pattern, Walk};

const DEFAULT_PATHS: usize = 500;
const MOST_PATHS: usize = 10_000;

/// Finds files by name or path, in order of path. Skips `.git` and what `.gitignore` covers.
#[tool(read_only)]
fn glob(#[arguments] glob: Glob) -> Result<Reply<Paths>> {
    glob.run(&crate::workspace()?).map(Reply::displayed)
}

#[derive(Deserialize, JsonSchema)]
struct Glob {
    /// Such as `*.rs`, `src/**/test_*.py` or `*.{js,ts}`. `*` stays within a name and `**` crosses
    /// folders. A pattern without a slash matches names at any depth.
    pattern: String,
    /// The folder to search, which `pattern` is relative to. Default: the workspace's root.
    path: Option<String>,
    /// Also searches `.git` and what `.gitignore` covers.
    #[serde(default)]
    include_ignored: bool,
    /// The most paths to give. Default: 500.
    #[schemars(range(min = 1, max = MOST_PATHS))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Paths {
    /// From the workspace's root.
    paths: Vec<String>,
    #[serde(flatten)]
    gaps: Gaps,
}

impl Glob {
    fn run(self, workspace: &Workspace) -> Result<Paths> {
        let folder = workspace.resolve(&self.path.unwrap_or_default())?;
        ensure!(!folder.path().is_file(), invalid!("`{folder}` is a file; `path` takes a folder"));
        let limit = self.limit.unwrap_or(DEFAULT_PATHS);
        let pattern = Pattern::parse(&self.pattern)?;
        let mut walk = Walk::new(&folder, self.include_ignored)?.matching(Some(pattern));
        let (mut paths, mut gaps) = (Vec::new(), Gaps::default());
        while let Some(entry) = walk.next_patiently(&mut gaps) {
            if entry.is_ignored || entry.kind == Kind::Folder {
                continue;
            }
            if paths.len() == limit {
                gaps.stopped(format!("Stopped at {limit} paths. Raise `limit`, or ask for less."));
                break;
            }
            paths.push(entry.location.to_string());
        }
        Ok(Paths { paths, gaps })
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.paths.is_empty() {
            writeln!(f, "[No file matches.]")?;
        }
        self.paths.iter().try_for_each(|path| writeln!(f, "{path}"))?;
        self.gaps.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::project::{Project, arguments};

    fn glob(request: Value) -> Result<Paths> {
        arguments::<Glob>(request).run(&Project::with(&[
            (".gitignore", "\u{feff}*.log\r\n/target/\r\n"),
            (".github/ci.yml", ""),
            ("a.log", ""),
            ("main.rs", ""),
            ("src/.gitignore", "!keep.log\ngenerated.rs"),
            ("src/drop.log", ""),
            ("src/generated.rs", ""),
            ("src/keep.log", ""),
            ("src/target/lib.rs", ""),
            ("target/out.rs", ""),
            ("vendor/.git/info/exclude", "local.rs"),
            ("vendor/.git/hook.rs", ""),
            ("vendor/local.rs", ""),
        ]))
    }

    #[test]
    fn patterns_find_what_git_would_track() {
        for (request, expected) in [
            (json!({"pattern": "*.rs"}), "main.rs src/target/lib.rs"),
            (json!({"pattern": "./*.rs"}), "main.rs"),
            (json!({"pattern": "*.{log,yml}"}), ".github/ci.yml src/keep.log"),
            (json!({"pattern": "/workspace/src/**/*.rs"}), "src/target/lib.rs"),
            (json!({"pattern": "src/target/"}), "src/target/lib.rs"),
            (json!({"pattern": "*.log", "path": "src"}), "src/keep.log"),
            (json!({"pattern": "*", "path": "target"}), "target/out.rs"),
            (
                json!({"pattern": "*.log", "include_ignored": true}),
                "a.log src/drop.log src/keep.log",
            ),
        ] {
            assert_eq!(glob(request.clone()).unwrap().paths.join(" "), expected, "{request}");
        }
    }

    #[test]
    fn only_a_result_with_more_behind_it_is_truncated() {
        let is_truncated = |n| glob(json!({"pattern": "*.rs", "limit": n})).unwrap().gaps.truncated;
        assert!(is_truncated(1) && !is_truncated(2));
    }

    #[test]
    fn a_malformed_pattern_is_named() {
        let error = glob(json!({"pattern": "*.{rs"})).err().unwrap().to_string();
        assert!(error.starts_with("`*.{rs` is not a glob: unclosed"), "{error}");
    }
}
