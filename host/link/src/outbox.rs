//! The frames that wait for the transport. They leave in the order in which they were queued.

use std::sync::Arc;

use bytes::Bytes;
use tenon_types::{Code, Error, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::Frame;

/// Their senders wait for a place.
const PATIENT: usize = 16;
/// Credits, cancellations, refusals and events. An end that leaves so many is not reading.
const PROMPT: usize = 512;
/// A second of sound.
const LOSSY: usize = 50;

pub struct Outbox(pub(crate) mpsc::UnboundedReceiver<(Bytes, Place)>);

/// It is free again once the transport has taken its frame.
pub(crate) type Place = OwnedSemaphorePermit;

pub(crate) struct Queue {
    frames: mpsc::UnboundedSender<(Bytes, Place)>,
    patient: Arc<Semaphore>,
    prompt: Arc<Semaphore>,
    lossy: Arc<Semaphore>,
}

impl Queue {
    pub(crate) fn new() -> (Self, Outbox) {
        let (frames, queued) = mpsc::unbounded_channel();
        let [patient, prompt, lossy] = [PATIENT, PROMPT, LOSSY].map(Semaphore::new).map(Arc::new);
        (Self { frames, patient, prompt, lossy }, Outbox(queued))
    }

    pub(crate) async fn patient_place(&self) -> Result<Place> {
        self.patient.clone().acquire_owned().await.map_err(|_| gone())
    }

    pub(crate) fn prompt_place(&self) -> Option<Place> {
        self.prompt.clone().try_acquire_owned().ok()
    }

    pub(crate) fn lossy_place(&self) -> Option<Place> {
        self.lossy.clone().try_acquire_owned().ok()
    }

    pub(crate) fn push(&self, frame: &Frame, place: Place) {
        // With no transport, the link is closed.
        let _ = self.frames.send((frame.encode(), place));
    }
}

impl Outbox {
    pub async fn next(&mut self) -> Option<Bytes> {
        Some(self.0.recv().await?.0)
    }

    /// One that is there already.
    pub fn try_next(&mut self) -> Option<Bytes> {
        Some(self.0.try_recv().ok()?.0)
    }
}

pub(crate) fn gone() -> Error {
    Error::new(Code::Unavailable, "the connection has ended")
}
