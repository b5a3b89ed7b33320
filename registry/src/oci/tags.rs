//! Finds the highest version among a repository's tags.

use semver::Version;
use tenon_types::{Error, Result};

use super::session::Session;
use super::{Reference, failure};

const TAGS_A_PAGE: usize = 1000;
const MOST_PAGES: usize = 200;

/// A registry may give fewer tags than it was asked for, and oci-client hides the `Link` header that
/// tells of more. So this asks until a page brings nothing new.
pub(super) async fn highest(session: &Session, reference: &Reference) -> Result<Option<String>> {
    let Session { client, auth, .. } = session;
    let mut highest: Option<(Version, String)> = None;
    let (mut last, mut was_full) = (None::<String>, false);
    for _ in 0..MOST_PAGES {
        let list = || client.list_tags(&reference.image, auth, Some(TAGS_A_PAGE), last.as_deref());
        let page = match session.retrying(list).await {
            Ok(listed) => listed.tags,
            Err(error) if was_full || failure::may_pass(&error) => return Err(error),
            // Not every registry lists tags, or takes one as the place to go on from.
            Err(_) => Vec::new(),
        };
        if page.is_empty() || page.last() == last.as_ref() {
            return Ok(highest.map(|(_, tag)| tag));
        }
        (last, was_full) = (page.last().cloned(), page.len() >= TAGS_A_PAGE);
        highest = page.into_iter().filter_map(release).chain(highest).max();
    }
    let message = format!("its tags fill {MOST_PAGES} pages, too many to find the highest version");
    Err(Error::invalid(message).hint("name a tag"))
}

fn release(tag: String) -> Option<(Version, String)> {
    let version = Version::parse(&tag.trim_start_matches('v').replace('_', "+")).ok()?;
    version.pre.is_empty().then_some((version, tag))
}
