//! Who may take a backup, and what a restore needs beside it.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::Stream;
use tenon_store::{Contents, Restoration, Store, verify_backup};
use tenon_types::{Actor, Error, Result};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use crate::records::{AUDIT, Note, Numbers, audit_writes};
use crate::secrets::Keys;
use crate::{Action, Kernel, KeySource, Principal, blocking};

const PIECE: usize = 128 * 1024;
/// A client that takes nothing would hold up all later backups.
const LONGEST_STALL: Duration = Duration::from_secs(60);

struct Pieces {
    sender: mpsc::Sender<Result<Bytes>>,
    patience: Duration,
}

impl Kernel {
    /// The bytes of a `.tar.gz`. Dropping the stream ends the work.
    pub async fn back_up(
        self: &Arc<Self>,
        principal: &Principal,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.authorise_host(principal, Action::BackUp)?;
        let sole = self.store.reserve_backup().await?;
        let mut change = self.begin_now(principal.actor()).await?;
        change.note("backup.take", "host");
        let turn = change.commit().await?;
        self.flush_records().await?;
        let backup = self.store.begin_backup(sole).await?;
        drop(turn);
        let (sender, mut pieces) = mpsc::channel(4);
        tokio::task::spawn_blocking(move || {
            let out = Pieces { sender: sender.clone(), patience: LONGEST_STALL };
            if let Err(error) = backup.write_to(BufWriter::with_capacity(PIECE, out)) {
                tracing::warn!("a backup has not been finished: {error}");
                tokio::spawn(async move { sender.send(Err(error)).await });
            }
        });
        Ok(futures::stream::poll_fn(move |context| pieces.poll_recv(context)))
    }
}

/// Reads all of it. With a `key`, it also checks that this opens the secrets.
pub async fn check_backup(archive: PathBuf, key: Option<KeySource>) -> Result<Contents> {
    blocking(move || {
        let contents = verify_backup(&archive)?;
        let needed = &contents.manifest.master_keys;
        let Some(source) = key.filter(|_| !needed.is_empty()) else { return Ok(contents) };
        let opens = Keys::load(&source, false).and_then(|keys| {
            let has_all = needed.iter().all(|id| keys.has(id));
            has_all.then_some(()).ok_or_else(|| Error::invalid("this is another"))
        });
        opens.map(|()| contents).map_err(|error| {
            error
                .context("the backup's secrets need the master key of the time it was taken")
                .hint("name its file with --master-key-file; if it is lost, give --without-key")
        })
    })
    .await
}

/// Checks the backup first. Gives the folder that holds what has been replaced.
pub async fn restore_backup(
    restoration: Restoration,
    key: Option<KeySource>,
) -> Result<(Contents, Option<PathBuf>)> {
    let contents = check_backup(restoration.archive.clone(), key).await?;
    blocking(move || {
        let finish = |store: &Store| Handle::current().block_on(note_restore(store, &contents));
        let aside = restoration.run(&contents, &finish)?;
        Ok((contents, aside))
    })
    .await
}

/// Tells a reader of the audit log that entries may be missing before this one.
async fn note_restore(store: &Store, contents: &Contents) -> Result<()> {
    let mut note = Note::new("backup.restore", "host");
    note.to(format!("as of {}", contents.manifest.taken_at.to_the_second()));
    let mut numbers = Numbers::after(store.last_mark(AUDIT).await?);
    store.apply_own(audit_writes(&mut numbers, &Actor::host(), vec![note])?).await
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.sender.send_timeout(Ok(Bytes::copy_from_slice(bytes)), self.patience);
        let sent = Handle::current().block_on(sent).map(|()| bytes.len());
        // The writers around it try again as they are dropped.
        sent.inspect_err(|_| self.patience = Duration::ZERO)
            .map_err(|_| io::Error::other("its client has left, or has stopped reading"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_client_that_stops_reading_is_given_up() {
        let (sender, _unread) = mpsc::channel(1);
        let mut pieces = Pieces { sender, patience: Duration::from_millis(10) };
        let writing =
            tokio::task::spawn_blocking(move || [0; 3].map(|_| pieces.write(b"a").is_ok()));
        assert_eq!(writing.await.unwrap(), [true, false, false]);
    }
}
