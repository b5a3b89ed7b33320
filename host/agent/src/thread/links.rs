//! Read-only links. One shows what was said up to when it was made, and the names of the tools.

use serde::{Deserialize, Serialize};
use tenon_kernel::{Action, Kernel, Principal};
use tenon_store::{Document, Write};
use tenon_types::agent::{Author, Piece, ThreadLink};
use tenon_types::text::excerpt;
use tenon_types::{Digest, Error, Result, Timestamp, WorkspaceId};

use super::latest_messages;
use crate::Agents;
use crate::cluster::Wish;
use crate::head::Head;
use crate::log::Log;

const MOST_LINKS: usize = 20;
const MOST_SHOWN: usize = 500;

/// It is among the host's own documents, under the hash of its code. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Target {
    workspace: WorkspaceId,
    thread: String,
    through: u64,
}

impl Document for Target {
    const KIND: &'static str = "link";
}

/// What a link shows: no reasoning, arguments, results or people's names.
pub struct Shared {
    pub title: String,
    /// Each with the names of the tools that it calls.
    pub messages: Vec<(Author, String, Vec<String>)>,
    pub has_earlier: bool,
}

pub(super) fn revoked(kernel: &Kernel, code: Digest) -> Write {
    kernel.host_documents().delete::<Target>(&code.hex())
}

impl Agents {
    pub async fn links(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<Vec<ThreadLink>> {
        Ok(self.read(who, workspace, id).await?.1.links.into_iter().map(|(link, _)| link).collect())
    }

    /// Its `url` is only a path.
    pub async fn create_link(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<ThreadLink> {
        self.wish(who, workspace, id, Wish::CreateLink).await
    }

    pub(crate) async fn create_link_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
    ) -> Result<ThreadLink> {
        // An application's users cannot publish pages on the host.
        self.0.kernel.authorise(who, workspace, Action::KeepProjects)?;
        let mut draft = self.edit_own(who, workspace, id, "publish").await?;
        if draft.head.links.len() >= MOST_LINKS {
            return Err(Error::conflict(format!("a thread has at most {MOST_LINKS} links")));
        }
        let (code, place) = (hex::encode(tenon_types::random::<24>()?), draft.place().clone());
        let (hash, created_by) = (Digest::of(&code), who.actor().who.to_string());
        let link =
            ThreadLink { id: hash.short(), created_at: Timestamp::now(), created_by, url: None };
        let target = Target {
            workspace: place.id.clone(),
            thread: id.into(),
            through: draft.head.last_event,
        };
        draft.writes.push(self.0.kernel.host_documents().put(&hash.hex(), &target)?);
        draft.head.links.push((link.clone(), hash));
        draft.commit_audited(who, ["thread.share", id, &link.id]).await?;
        Ok(ThreadLink { url: Some(format!("/shared/{code}")), ..link })
    }

    pub async fn revoke_link(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        link: &str,
    ) -> Result<()> {
        self.wish(who, workspace, id, Wish::RevokeLink(link.into())).await
    }

    pub(crate) async fn revoke_link_here(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        link: &str,
    ) -> Result<()> {
        let mut draft = self.edit(who, workspace, id).await?;
        let found =
            draft.head.links.iter().position(|(known, _)| known.id.eq_ignore_ascii_case(link));
        let found = found.ok_or_else(|| {
            Error::not_found(format!("the thread has no link `{}`", excerpt(link)))
        })?;
        let (link, hash) = draft.head.links.remove(found);
        draft.writes.push(revoked(&self.0.kernel, hash));
        draft.commit_audited(who, ["thread.unshare", id, &link.id]).await
    }

    pub async fn shared(&self, code: &str) -> Result<Shared> {
        let gone = || Error::not_found("this link has been revoked, or never was one");
        let target = self.0.kernel.host_documents().get(&Digest::of(code).hex()).await?;
        let Target { workspace, thread, through } = target.ok_or_else(gone)?;
        let place =
            Some(self.0.kernel.place(&workspace)).filter(|it| it.exists()).ok_or_else(gone)?;
        let title = place.documents.get::<Head>(&thread).await?.ok_or_else(gone)?.title;
        let page = latest_messages(Log { place: &place, thread: &thread }, through + 1, MOST_SHOWN)
            .await?;
        let shown =
            page.messages.iter().filter(|message| message.role != Author::Tool).map(|message| {
                let tools = message.parts.iter().filter_map(|piece| match piece {
                    Piece::ToolCall { name, .. } => Some(name.clone()),
                    _ => None,
                });
                (message.role, message.text(), tools.collect())
            });
        Ok(Shared { title, messages: shown.collect(), has_earlier: page.next.is_some() })
    }
}
