//! Projects: private to their creator, even from admins, until shared.

use tenon_kernel::{Action, Files, Place, Principal, Unwanted};
use tenon_store::{Direction, under};
use tenon_types::agent::{EVERYONE, PERSONAL, Project, ProjectChange};
use tenon_types::text::excerpt;
use tenon_types::{Access, Actor, Digest, Error, Result, Timestamp};

use crate::{Agents, new_id};

const MOST_PER_WORKSPACE: usize = 2000;
const MOST_PER_PERSON: usize = 100;
const MOST_SHARES: usize = 256;
const LONGEST_NAME: usize = 200;
const LONGEST_PERSON: usize = 300;

/// It has no record, so an application's many users cost nothing.
fn personal(who: &Principal) -> Project {
    let owner = who.owner();
    let id = personal_id(&owner);
    Project { id, name: PERSONAL.into(), owner, shared_with: Vec::new(), created_at: None }
}

fn personal_id(owner: &str) -> String {
    format!("p{}", &Digest::of(owner).hex()[..31])
}

fn is_visible(project: &Project, who: &Principal) -> bool {
    let owner = who.owner();
    let is_for_them = |it: &String| *it == owner || it == EVERYONE && !who.is_for_tools_only();
    project.owner == owner || project.shared_with.iter().any(is_for_them)
}

fn no_project(given: &str) -> Error {
    Error::not_found(format!("you have no project `{}`", excerpt(given)))
        .hint("see `tenon project list`")
}

pub(crate) async fn open(place: &Place, who: &Principal, id: &str) -> Result<Project> {
    let own = personal(who);
    if own.id == id {
        return Ok(own);
    }
    let stored = if crate::is_id(id) { place.documents.get(id).await? } else { None };
    stored.filter(|project| is_visible(project, who)).ok_or_else(|| no_project(id))
}

/// By id or by name. The caller's own goes before one of the same name that is shared with them.
pub(crate) async fn find(place: &Place, who: &Principal, given: Option<&str>) -> Result<Project> {
    let own = personal(who);
    let Some(given) =
        given.map(str::trim).filter(|it| !is_same_name(it, PERSONAL) && *it != own.id)
    else {
        return Ok(own);
    };
    if crate::is_id(given) {
        return open(place, who, given).await;
    }
    let mut named = all(place).await?;
    named.retain(|project| is_visible(project, who) && is_same_name(&project.name, given));
    match named.iter().position(|project| project.owner == own.owner) {
        Some(mine) => Ok(named.swap_remove(mine)),
        None if named.len() > 1 => {
            Err(Error::conflict(format!("several projects are named `{}`", excerpt(given)))
                .hint("give its id, which `tenon project list` shows"))
        }
        None => named.pop().ok_or_else(|| no_project(given)),
    }
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

async fn all(place: &Place) -> Result<Vec<Project>> {
    // Those who create one at the same moment may pass the limit together.
    let projects =
        place.documents.list(under(""), Direction::Forward, 2 * MOST_PER_WORKSPACE).await?;
    Ok(projects.into_iter().map(|(_, project)| project).collect())
}

impl Agents {
    pub async fn projects(&self, who: &Principal, workspace: &str) -> Result<Vec<Project>> {
        let mut projects = all(&self.0.kernel.enter(who, workspace, Action::ReadThreads)?).await?;
        projects.retain(|project| is_visible(project, who));
        projects.sort_by_key(|project| project.name.to_lowercase());
        Ok([personal(who)].into_iter().chain(projects).collect())
    }

    pub async fn project(
        &self,
        who: &Principal,
        workspace: &str,
        project: &str,
    ) -> Result<Project> {
        find(&self.0.kernel.enter(who, workspace, Action::ReadThreads)?, who, Some(project)).await
    }

    pub async fn project_files(
        &self,
        who: &Principal,
        workspace: &str,
        project: &str,
        access: Access,
    ) -> Result<Files> {
        let action = if access == Access::Write { Action::Chat } else { Action::ReadThreads };
        let place = self.0.kernel.enter(who, workspace, action)?;
        place.check_some_agent(who)?;
        place.files(&find(&place, who, Some(project)).await?.id, access).await
    }

    pub async fn create_project(
        &self,
        who: &Principal,
        workspace: &str,
        wanted: ProjectChange,
    ) -> Result<Project> {
        let place = self.0.kernel.enter(who, workspace, Action::KeepProjects)?;
        let (id, created_at) = (new_id()?, Some(Timestamp::now()));
        let blank = Project {
            id,
            name: String::new(),
            owner: who.owner(),
            shared_with: Vec::new(),
            created_at,
        };
        self.save_project(who, &place, blank, wanted).await
    }

    pub async fn change_project(
        &self,
        who: &Principal,
        workspace: &str,
        project: &str,
        wanted: ProjectChange,
    ) -> Result<Project> {
        let (place, project) = self.own_project(who, workspace, project).await?;
        let before = project.shared_with.clone();
        let project = self.save_project(who, &place, project, wanted).await?;
        let is_listed = |person: &str| {
            person == project.owner || project.shared_with.iter().any(|it| it == person)
        };
        if !is_listed(EVERYONE) && !before.iter().all(|it| is_listed(it)) {
            let spared = project.shared_with.iter().chain([&project.owner]).cloned().collect();
            place
                .stop_sandboxes(Unwanted::OnUnshared { project: project.id.clone(), spared })
                .await;
        }
        Ok(project)
    }

    /// With its files and threads.
    pub async fn delete_project(
        &self,
        who: &Principal,
        workspace: &str,
        project: &str,
    ) -> Result<()> {
        let (place, Project { id, .. }) = self.own_project(who, workspace, project).await?;
        // The record goes last, so that after a crash the same request finishes the job.
        self.delete_threads_of(&place, &id).await?;
        place.delete_folder(&id).await?;
        let deletion = place.documents.delete::<Project>(&id);
        let commit =
            |audit: Vec<_>| self.0.kernel.write(audit.into_iter().chain([deletion]).collect());
        place.audited(who, ["project.delete", &id, ""], commit).await?;
        self.delete_threads_of(&place, &id).await
    }

    /// What only they could see is deleted. What they shared goes to someone who could see it.
    pub(crate) async fn forget_person(&self, place: &Place, person: &str) -> Result<()> {
        place.stop_sandboxes(Unwanted::HeldBy(person.into())).await;
        let (mut private, mut writes) = (vec![personal_id(person)], Vec::new());
        for mut project in all(place).await? {
            let was_shared = project.shared_with.extract_if(.., |it| it == person).count() > 0;
            let heir = project.shared_with.iter().find(|it| *it != EVERYONE).cloned();
            match project.owner == person {
                true if project.shared_with.is_empty() => {
                    writes.push(place.documents.delete::<Project>(&project.id));
                    private.push(project.id);
                    continue;
                }
                true => {
                    project.owner = heir.unwrap_or_else(|| Actor::administrator().who.to_string())
                }
                false if was_shared => {}
                false => continue,
            }
            writes.push(place.documents.put(&project.id, &project)?);
        }
        for id in private {
            self.delete_threads_of(place, &id).await?;
            place.delete_folder(&id).await?;
        }
        self.0.kernel.write(writes).await
    }

    async fn own_project(
        &self,
        who: &Principal,
        workspace: &str,
        project: &str,
    ) -> Result<(Place, Project)> {
        let place = self.0.kernel.enter(who, workspace, Action::KeepProjects)?;
        match find(&place, who, Some(project)).await? {
            Project { created_at: None, .. } => {
                Err(Error::conflict("a personal project cannot be shared, renamed or deleted")
                    .hint("make another with `tenon project create NAME`"))
            }
            project if project.owner == who.owner() => Ok((place, project)),
            Project { owner, .. } => {
                Err(Error::forbidden(format!("only `{owner}` may change this project")))
            }
        }
    }

    async fn save_project(
        &self,
        who: &Principal,
        place: &Place,
        before: Project,
        wanted: ProjectChange,
    ) -> Result<Project> {
        let (is_new, mut project) = (before.name.is_empty(), before);
        project.name = wanted.name.unwrap_or(project.name).trim().into();
        if let Some(people) = wanted.shared_with {
            project.shared_with =
                people.iter().map(|it| place.person_named(it)).collect::<Result<_>>()?;
            project.shared_with.sort();
            project.shared_with.dedup();
        }
        let all = all(place).await?;
        let own = || all.iter().filter(|it| it.owner == project.owner && it.id != project.id);
        let Project { id, name, shared_with, .. } = &project;
        if !(1..=LONGEST_NAME).contains(&name.len())
            || name.contains(char::is_control)
            || crate::is_id(name)
        {
            return Err(Error::invalid(format!(
                "a project needs a name: one line of up to {LONGEST_NAME} bytes"
            )));
        } else if shared_with.len() > MOST_SHARES
            || shared_with.iter().any(|it| it.len() > LONGEST_PERSON)
        {
            return Err(Error::invalid(format!(
                "a project can be shared with {MOST_SHARES} people, or with `*`"
            )));
        } else if is_same_name(name, PERSONAL) || own().any(|other| is_same_name(&other.name, name))
        {
            return Err(Error::conflict(format!("you have a project named `{name}` already")));
        } else if is_new && (all.len() >= MOST_PER_WORKSPACE || own().count() >= MOST_PER_PERSON) {
            let message = format!(
                "a workspace has at most {MOST_PER_WORKSPACE} projects, and a person {MOST_PER_PERSON}"
            );
            return Err(Error::conflict(message));
        }
        let saved = place.documents.put(id, &project)?;
        let sharing = if shared_with.is_empty() {
            "private".into()
        } else {
            format!("shared with {}", shared_with.join(", "))
        };
        let commit =
            |audit: Vec<_>| self.0.kernel.write(audit.into_iter().chain([saved]).collect());
        place
            .audited(
                who,
                [if is_new { "project.create" } else { "project.change" }, id, &sharing],
                commit,
            )
            .await?;
        Ok(project)
    }
}
