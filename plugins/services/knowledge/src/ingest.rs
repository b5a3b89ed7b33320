//! A document's timer. Each step stores its result together with the document's progress, so the
//! work goes on from there after a crash, and stops if someone has changed the document meanwhile.

use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use tenon_plugin::{Context, Result, anyhow, ensure};
use tenon_plugin_service::blobs::{self, Upload, Uploaded};
use tenon_plugin_service::{Transaction, now, transaction};

use crate::document::{DOCUMENTS, Document, PASSAGES, Passage, Revision, Status, passage_key};
use crate::passages::{self, Outline, Piece};
use crate::{convert, embed};

/// Then the other documents have their turn.
const TURN: Duration = Duration::from_secs(3);
const PAUSE_WHEN_BUSY: u64 = 3000;
const PER_TRANSACTION: usize = 100;
/// A source that takes more time or memory than a call has, ends the call with no word.
const SILENT_FAILURES: u32 = 2;

pub(crate) fn go_on(id: &str, attempt: u32) -> Result<()> {
    let began = Instant::now();
    while began.elapsed() < TURN {
        let document = DOCUMENTS.get(id)?;
        match &document {
            Some(document @ Document { status: Status::Pending, .. }) => {
                match read(document, attempt) {
                    // As a failure, it would count among the silent ones.
                    Err(error) if convert::may_pass(&error) => {
                        return transaction(|tx| tx.set_timer(id, now() + PAUSE_WHEN_BUSY, &()));
                    }
                    read => read?,
                }
            }
            Some(document @ Document { next: Some(next), .. }) => index(document, next)?,
            Some(document @ Document { retagged: Some(done), .. }) => retag(document, *done)?,
            _ if sweep(id, document.as_ref())? => {}
            _ => return Ok(()),
        }
    }
    transaction(|tx| tx.set_timer(id, now(), &()))
}

/// Does nothing if `document` has been removed or asked for again. Otherwise `step` gets it as it is now.
fn advance(
    document: &Document,
    step: impl Fn(&mut Transaction, &mut Document) -> Result<()>,
) -> Result<()> {
    transaction(|tx| match tx.get(DOCUMENTS, &document.id)? {
        Some(mut now) if now.asked_at == document.asked_at => {
            step(tx, &mut now).and_then(|()| now.save(tx))
        }
        _ => Ok(()),
    })
}

fn read(document: &Document, attempt: u32) -> Result<()> {
    let read = match attempt > SILENT_FAILURES {
        true => Err(anyhow!(
            "it could not be read within the time and memory of a call; `tenon logs` has the cause"
        )),
        false => revise(document),
    };
    let read = match read {
        Err(error) if convert::may_pass(&error) => return Err(error),
        read => read.map_err(|error| format!("{error:#}")),
    };
    advance(document, |tx, document| {
        match &read {
            Err(error) => {
                tx.delete_blob(&document.id);
                (document.status, document.error) =
                    (Status::Failed, Some(error.chars().take(2000).collect()));
            }
            Ok((next, _))
                if document.live.as_ref().is_some_and(|live| live.sha256 == next.sha256) =>
            {
                document.status = Status::Ready;
            }
            Ok((next, uploaded)) => {
                tx.keep(&document.id, uploaded);
                (document.status, document.next) = (Status::Indexing, Some(next.clone()));
            }
        }
        Ok(())
    })
}

fn revise(document: &Document) -> Result<(Revision, Uploaded)> {
    let converted = convert::read(&document.id, &document.source)?;
    let Outline { title, pieces, .. } = passages::cut(&converted.markdown);
    let remarks: String = converted.notes.iter().map(|note| format!("; {note}")).collect();
    // A scan comes as a heading for each page, and a remark.
    let is_hollow = pieces.iter().all(|it| it.headings.last() == Some(&it.text));
    ensure!(!(pieces.is_empty() || is_hollow && !remarks.is_empty()), "it has no text{remarks}");
    let name = document.source.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let title: String =
        converted.title.or(title).unwrap_or(name.into()).chars().take(200).collect();

    let mut lines = Upload::new()?;
    let head = format!("{}\n", serde_json::to_string(&title)?);
    lines.write_all(head.as_bytes())?;
    for piece in &pieces {
        writeln!(lines, "{}", serde_json::to_string(piece)?)?;
    }
    let (uploaded, notes) = (lines.finish()?, converted.notes);
    let (id, sha256, offset) = (document.asked_at, uploaded.sha256.clone(), head.len() as u64);
    Ok((Revision { id, title, notes, sha256, passages: pieces.len(), stored: 0, offset }, uploaded))
}

fn index(document: &Document, next: &Revision) -> Result<()> {
    // It is gone if the document has just been removed, which the next step finds.
    let Some(mut blob) = blobs::open(&document.id)? else {
        return advance(document, |_, document| {
            document.ask_to_be_read();
            Ok(())
        });
    };
    blob.seek(SeekFrom::Start(next.offset))?;
    let lines: Vec<String> = BufReader::with_capacity(256 * 1024, blob)
        .lines()
        .take(PER_TRANSACTION)
        .collect::<Result<_, _>>()?;
    advance(document, |tx, document| {
        let mut next = next.clone();
        for line in &lines {
            let Piece { headings, text } =
                serde_json::from_str(line).context("a passage is damaged")?;
            let passage = Passage {
                title: next.title.clone(),
                headings,
                text,
                tags: document.tags.clone(),
                embedder: None,
            };
            tx.put(PASSAGES, &passage_key(&document.id, next.id, next.stored), &passage)?;
            (next.stored, next.offset) = (next.stored + 1, next.offset + line.len() as u64 + 1);
        }
        if lines.len() == PER_TRANSACTION && next.stored < next.passages {
            document.next = Some(next);
            return Ok(());
        }
        (document.status, document.live, document.next) = (Status::Ready, Some(next), None);
        tx.delete_blob(&document.id);
        tx.set_timer(embed::TIMER, now(), &())
    })
}

fn retag(document: &Document, done: usize) -> Result<()> {
    let (revision, count) = document.live.as_ref().map_or((0, 0), |live| (live.id, live.passages));
    let end = count.min(done + PER_TRANSACTION);
    let keys: Vec<_> =
        (done..end).map(|number| passage_key(&document.id, revision, number)).collect();
    // Timers run one at a time, and only they write passages.
    let passages = PASSAGES.get_many(&keys)?;
    advance(document, |tx, now| {
        if now.retagged != Some(done) {
            return Ok(());
        }
        for (key, passage) in keys.iter().zip(&passages) {
            if let Some(passage) = passage.as_ref().filter(|passage| passage.tags != now.tags) {
                tx.put(PASSAGES, key, &Passage { tags: now.tags.clone(), ..passage.clone() })?;
            }
        }
        now.retagged = (end < count).then_some(end);
        if now.retagged.is_none() && now.status == Status::Indexing {
            now.status = Status::Ready;
        }
        Ok(())
    })
}

/// Deletes some passages that are not of its live revision. Gives whether there were any.
fn sweep(id: &str, document: Option<&Document>) -> Result<bool> {
    let live = document.and_then(|it| it.live.as_ref()).map_or(0, |live| live.id);
    let before = PASSAGES.by_key().from(passage_key(id, 0, 0)).below(passage_key(id, live, 0));
    let after = PASSAGES.by_key().from(passage_key(id, live + 1, 0)).below(format!("{id}0"));
    let mut stale = before.page(None, PER_TRANSACTION as u32)?.items;
    stale.extend(after.page(None, PER_TRANSACTION as u32)?.items);
    transaction(|tx| {
        stale.iter().for_each(|passage| tx.delete(PASSAGES, &passage.key));
        Ok(!stale.is_empty())
    })
}
