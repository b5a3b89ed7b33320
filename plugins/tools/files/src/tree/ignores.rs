//! The rules of `.gitignore` files, which apply whether or not there is a repository.

use std::fs;
use std::iter::successors;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tenon_plugin::workspace::Location;

use crate::text::Encoding;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub(super) struct Ignores {
    /// Outermost first. Later ones overrule earlier ones.
    files: Vec<Rc<Gitignore>>,
}

impl Ignores {
    /// Those that `folder` inherits.
    pub(super) fn above(folder: &Location) -> Self {
        let ancestors: Vec<Location> = successors(folder.parent(), Location::parent).collect();
        ancestors
            .iter()
            .rev()
            .fold(Self::default(), |ignores, ancestor| ignores.with_rules_of(ancestor, |_| true))
    }

    /// `has` tells whether `folder` may have an entry of some name, which saves asking the host.
    pub(super) fn with_rules_of(mut self, folder: &Location, has: impl Fn(&str) -> bool) -> Self {
        for (entry, path) in [(".git", ".git/info/exclude"), (".gitignore", ".gitignore")] {
            if has(entry) {
                self.files.extend(rules(folder, path).map(Rc::new));
            }
        }
        self
    }

    pub(super) fn covers(&self, location: &Location, is_folder: bool) -> bool {
        let mut verdicts = self.files.iter().rev().map(|rules| rules.matched(location, is_folder));
        location.name() == ".git"
            || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn rules(folder: &Location, path: &str) -> Option<Gitignore> {
    let bytes = fs::read(folder.path().join(path)).ok()?;
    let mut builder = GitignoreBuilder::new(folder);
    for line in Encoding::of(&bytes)?.decode(&bytes)?.lines() {
        // Git too passes over a line that is no pattern.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
