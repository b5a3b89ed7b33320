//! Adding skills, choosing among their versions, and removing them. A skill speaks to everyone's
//! agents, so these are for admins.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tenon_plugin::{Result, anyhow, conflict, ensure, invalid, not_found};
use tenon_plugin_service::{
    Audience, Transaction, blobs, caller, in_rfc3339, method, now, transaction,
};

use crate::bundle::{Bundle, Given};
use crate::skill::{File, SKILLS, Skill, VERSIONS, Version, no_skill, tidy_name};

/// Older ones are deleted.
const KEPT_VERSIONS: u32 = 20;

#[derive(Serialize, JsonSchema)]
struct Added {
    #[serde(flatten)]
    version: Version,
    /// `false` where the version that agents get has the same files already.
    is_new: bool,
}

/// Adds a skill, or a new version of the one that has its name. Agents get it at once.
#[method(idempotent)]
fn add(
    /// All of its files, among them SKILL.md.
    files: Option<Vec<Given>>,
    /// Or a ZIP archive of them, in base64.
    archive: Option<String>,
) -> Result<Added> {
    let bundle = match (files, archive) {
        (Some(files), None) => Bundle::of_files(files),
        (None, Some(archive)) => Bundle::of_archive(&archive),
        _ => Err(anyhow!("give either `files` or `archive`")),
    };
    let Bundle { front, files: contents } = bundle.map_err(|error| invalid!("{error:#}"))?;
    let (mut files, mut uploads) = (BTreeMap::new(), Vec::new());
    for (path, (bytes, executable)) in contents {
        let uploaded = blobs::upload(&bytes[..])?;
        files.insert(
            path.clone(),
            File { size: bytes.len() as u64, sha256: uploaded.sha256.clone(), executable },
        );
        uploads.push((path, uploaded));
    }
    let name = &front.name;
    transaction(|tx| {
        let (current, latest) =
            tx.get(SKILLS, name)?.map_or((0, 0), |skill| (skill.version, skill.latest));
        if let Some(version) =
            tx.get(VERSIONS, &Version::key(name, current))?.filter(|it| it.files == files)
        {
            return Ok(Added { version, is_new: false });
        }
        let version = Version {
            name: name.clone(),
            version: latest + 1,
            description: front.description.clone(),
            license: front.license.clone(),
            compatibility: front.compatibility.clone(),
            files: files.clone(),
            added_by: caller().id,
            added_at: in_rfc3339(now()),
        };
        delete_version(tx, name, version.version.saturating_sub(KEPT_VERSIONS))?;
        uploads.iter().for_each(|(path, uploaded)| tx.keep(&version.blob_name(path), uploaded));
        tx.put(VERSIONS, &Version::key(name, version.version), &version)?;
        make_current(tx, &version, version.version)?;
        Ok(Added { version, is_new: true })
    })
}

/// Lists a skill's versions, newest first.
#[method(read_only)]
fn versions(name: String) -> Result<Vec<Version>> {
    let name = tidy_name(&name);
    SKILLS.get(&name)?.ok_or_else(|| no_skill(&name))?;
    VERSIONS
        .by_key()
        .prefix(&format!("{name}/"))
        .descending()
        .all()
        .map(|it| Ok(it?.value))
        .collect()
}

/// Makes a version the one that agents get.
#[method(idempotent)]
fn activate(name: String, version: u32) -> Result<Skill> {
    let name = &tidy_name(&name);
    transaction(|tx| {
        let skill = tx.get(SKILLS, name)?.ok_or_else(|| no_skill(name))?;
        let found = tx.get(VERSIONS, &Version::key(name, version))?;
        make_current(
            tx,
            &found.ok_or_else(|| not_found!("`{name}` has no version {version}"))?,
            skill.latest,
        )
    })
}

/// Deletes a skill with all its versions.
#[method]
fn remove(name: String) -> Result<()> {
    let name = &tidy_name(&name);
    let Skill { version: current, latest, .. } = SKILLS.get(name)?.ok_or_else(|| no_skill(name))?;
    // They may not fit one transaction. The current one goes last, so the skill works until it is gone.
    let others =
        (latest.saturating_sub(KEPT_VERSIONS)..=latest).filter(|version| *version != current);
    for version in others.chain([current]) {
        transaction(|tx| {
            let is_same = tx
                .get(SKILLS, name)?
                .is_some_and(|it| (it.version, it.latest) == (current, latest));
            ensure!(is_same, conflict!("`{name}` has been changed meanwhile"));
            if version == current {
                tx.delete(SKILLS, name);
                tx.publish("removed", &json!({ "name": name }), Audience::Members)?;
            }
            delete_version(tx, name, version)
        })?;
    }
    Ok(())
}

fn make_current(tx: &mut Transaction, version: &Version, latest: u32) -> Result<Skill> {
    let Version { name, description, version, .. } = version.clone();
    let skill = Skill { name, description, version, latest };
    tx.put(SKILLS, &skill.name, &skill)?;
    tx.publish("changed", &skill, Audience::Members).map(|()| skill)
}

fn delete_version(tx: &mut Transaction, name: &str, version: u32) -> Result<()> {
    let key = Version::key(name, version);
    if let Some(version) = tx.get(VERSIONS, &key)? {
        version.files.keys().for_each(|path| tx.delete_blob(&version.blob_name(path)));
        tx.delete(VERSIONS, &key);
    }
    Ok(())
}
