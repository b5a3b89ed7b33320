//! What is played when an agent cannot answer. It is made in advance, since the outage or the spent
//! budget would stop the speaker too.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tenon_types::agent::Voice;
use tenon_types::model::ModelError;
use tenon_types::{Digest, WorkspaceId};
use tokio::sync::OnceCell;

use super::Talk;
use super::mouth::SPEAKERS_RATE;

/// Beside those that are in use.
const MOST_KEPT: usize = 64;
/// Twenty seconds.
const LARGEST: usize = 20 * 2 * SPEAKERS_RATE as usize;

/// By workspace, model, voice and text.
#[derive(Default)]
pub(crate) struct Fallbacks(Mutex<HashMap<Digest, Arc<OnceCell<Bytes>>>>);

impl Fallbacks {
    pub(super) fn of(&self, workspace: &WorkspaceId, voice: &Voice) -> Arc<OnceCell<Bytes>> {
        let key =
            Digest::of(format!("{:?}", (workspace, &voice.speaker, &voice.name, &voice.fallback)));
        let mut kept = self.0.lock();
        if kept.len() >= MOST_KEPT && !kept.contains_key(&key) {
            kept.retain(|_, sound| Arc::strong_count(sound) > 1);
        }
        kept.entry(key).or_default().clone()
    }
}

impl Talk {
    pub(super) async fn prepare_fallback(self: Arc<Self>) {
        let Some(text) = &self.settings.fallback else { return };
        let make = async || {
            let mut sound = Vec::new();
            self.synthesise(text.clone(), |piece| sound.extend(piece)).await?;
            Ok::<_, ModelError>(Bytes::copy_from_slice(&sound[..sound.len().min(LARGEST)]))
        };
        if let Err(error) = self.fallback.get_or_try_init(make).await {
            tracing::debug!(
                "the spoken fallback of `{}` is not made yet: {}",
                self.errand.agent,
                error.message()
            );
        }
    }

    /// Its words, where they have been made, and its sound.
    pub(super) fn fallback(&self) -> (Option<&str>, Bytes) {
        match self.fallback.get() {
            Some(sound) => (self.settings.fallback.as_deref(), sound.clone()),
            None => (None, beeps()),
        }
    }
}

/// Two, the second lower.
fn beeps() -> Bytes {
    let length = SPEAKERS_RATE / 5;
    let beep = |pitch: f32| {
        (0..length).map(move |n| {
            let (swell, time) =
                ((PI * n as f32 / length as f32).sin(), n as f32 / SPEAKERS_RATE as f32);
            (8000.0 * swell * (2.0 * PI * pitch * time).sin()) as i16
        })
    };
    beep(660.0).chain(beep(440.0)).flat_map(i16::to_le_bytes).collect()
}
