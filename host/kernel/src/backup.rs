//! Who may take a backup, and what a restore needs beside it.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use bytes::Bytes;
use futures::Stream;
use tenon_store::{Contents, Restoration, verify_backup};
use tenon_types::{Code, Error, Result};
use tokio::sync::mpsc;

use crate::secrets::Keys;
use crate::{Action, Kernel, KeySource, Principal, blocking};

const PIECE: usize = 128 * 1024;

struct Pieces(mpsc::Sender<Result<Bytes>>);

impl Kernel {
    /// The bytes of a `.tar.gz`. Dropping the stream ends the work.
    pub async fn back_up(
        self: &Arc<Self>,
        principal: &Principal,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.authorise_host(principal, Action::BackUp)?;
        let only_one = self.backing_up.clone().try_acquire_owned().map_err(|_| {
            Error::new(Code::Unavailable, "another backup is being taken").hint("wait for its end")
        })?;
        let mut change = self.begin_now(principal.actor()).await?;
        change.note("backup.take", "host");
        let turn = change.commit().await?;
        self.flush_records().await?;
        let backup = self.store.begin_backup().await?;
        drop(turn);
        let (sender, mut pieces) = mpsc::channel(4);
        tokio::task::spawn_blocking(move || {
            let written = backup.write_to(BufWriter::with_capacity(PIECE, Pieces(sender.clone())));
            drop(only_one);
            if let Err(error) = written {
                tracing::warn!("a backup has not been finished: {error}");
                let _ = sender.blocking_send(Err(error));
            }
        });
        Ok(futures::stream::poll_fn(move |context| pieces.poll_recv(context)))
    }
}

/// Verifies all of the backup first. With a `key`, also that it opens the secrets. Gives the folder that
/// holds what has been replaced.
pub async fn restore_backup(
    restoration: Restoration,
    key: Option<KeySource>,
) -> Result<(Contents, Option<std::path::PathBuf>)> {
    blocking(move || {
        let contents = verify_backup(&restoration.archive)?;
        let needed = &contents.manifest.master_keys;
        if let Some(source) = key.filter(|_| !needed.is_empty()) {
            let opens = Keys::load(&source, false).and_then(|keys| match needed.iter().all(|id| keys.has(id)) {
                true => Ok(()),
                false => Err(Error::invalid("this is another")),
            });
            opens.map_err(|error| {
                error.context("the backup's secrets need the master key of the host that it is from").hint(format!(
                    "copy that to {}, or give it as `tenon serve` gets it; if it is lost, give --without-key",
                    restoration.folder.master_key_path().display()
                ))
            })?;
        }
        restoration.run(&contents).map(|aside| (contents, aside))
    })
    .await
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes)));
        sent.map(|()| bytes.len()).map_err(|_| io::Error::other("its client has left"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
