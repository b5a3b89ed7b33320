use globset::{GlobBuilder, GlobMatcher};
use tenon_plugin::workspace::ROOT;
use tenon_plugin::{Result, ensure, invalid};

/// A glob over paths from the folder that is searched. Without a slash, it matches at any depth.
pub(crate) struct Pattern {
    matcher: GlobMatcher,
    /// The folders that it begins with, before any wildcard.
    fixed_folders: Vec<String>,
}

impl Pattern {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let anchored = text.strip_prefix(&format!("{ROOT}/")).or(text.strip_prefix("./"));
        let glob = match anchored {
            Some(rest) => rest.to_owned(),
            None if text.contains('/') => text.to_owned(),
            None => format!("**/{text}"),
        };
        ensure!(
            !text.is_empty() && !text.starts_with('!') && !glob.starts_with('/'),
            invalid!("`{text}` matches no file; give a relative pattern such as `src/**/*.rs`")
        );
        let glob = if glob.ends_with('/') { glob + "**" } else { glob };
        let compiled =
            GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
        let compiled =
            compiled.map_err(|fault| invalid!("`{text}` is not a glob: {}", fault.kind()))?;
        let folders = glob.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'));
        let fixed = folders.take_while(|name| !name.contains(['*', '?', '[', '{', '\\']));
        Ok(Self {
            matcher: compiled.compile_matcher(),
            fixed_folders: fixed.map(String::from).collect(),
        })
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }

    pub(super) fn may_match_in(&self, folder: &str) -> bool {
        folder.split('/').zip(&self.fixed_folders).all(|(name, fixed)| name == fixed)
    }
}
