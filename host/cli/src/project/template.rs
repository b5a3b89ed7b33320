use std::path::Path;

use tenon_types::{Error, PluginName, Result};

use super::{Language, save, sdk};

/// Writes a project that builds as it is, from these templates. `folder` must be absent or empty.
pub(crate) fn create(
    folder: &Path,
    name: &PluginName,
    language: Language,
    templates: &[&str],
) -> Result<()> {
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::conflict(format!("{} is there already", folder.display()))
            .hint("choose another name"));
    }
    let folders: Vec<_> =
        templates.iter().map(|it| format!("sdk/plugin/templates/{it}/")).collect();
    for (path, text) in folders.iter().flat_map(|it| sdk::files_in(it)) {
        // Under their real names, git and cargo would act on them in this repository.
        let path = if path == "gitignore" { ".gitignore" } else { path.trim_end_matches(".in") };
        save(&folder.join(path), text.replace("{{name}}", name).as_bytes())?;
    }
    sdk::provide(folder, language)
}
