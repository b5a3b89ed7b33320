//! The built-in `voiceprint` service. All of a caller's prints are one document, which is erased whole.

mod encoder;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::{
    Collection, Event, Hooks, caller, in_rfc3339, method, now, transaction, words,
};

use crate::encoder::{Encoder, similarity};

tenon_plugin::manifest!();
tenon_plugin_service::hooks!(Voiceprint);
tenon_plugin_service::check_settings!(encoder::threshold);

const PRINTS: Collection<Vec<Print>> = Collection::new("prints");
const MOST_PRINTS: usize = 16;
const MOST_RECORDINGS: usize = 8;

struct Voiceprint;

#[derive(Clone, Serialize, Deserialize)]
struct Print {
    speaker: Speaker,
    /// Each number is scaled to fill an `i16`, so that 16 of the longest fit a document.
    voice: Vec<i16>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Speaker {
    name: String,
    consent: String,
    enrolled_at: String,
    model: String,
    /// The devices that the caller owns know the voice too.
    devices: bool,
}

#[derive(Default, Serialize, JsonSchema)]
struct Match {
    /// Null where no print is close enough.
    name: Option<String>,
    /// The cosine similarity of the closest. Null where there is none to compare with.
    score: Option<f32>,
}

impl Hooks for Voiceprint {
    fn on_event(event: Event) -> Result<()> {
        event.removed().map_or(Ok(()), |person| PRINTS.delete(&person))
    }
}

/// Learns a speaker's voice, in place of any print of that name.
#[method(idempotent)]
fn enrol(
    name: String,
    /// WAV files in base64, each with a few seconds of that speaker alone.
    recordings: Vec<String>,
    /// Who has agreed to it, and how. It is kept with the print.
    consent: String,
    /// Lets the devices that you own know the voice too.
    #[serde(default)]
    devices: bool,
) -> Result<Speaker> {
    let (name, encoder) = (words::label("a name", &name, 64)?, Encoder::configured()?);
    let consent = words::label("the consent, which says who has agreed and how,", &consent, 500)?;
    ensure!(
        (1..=MOST_RECORDINGS).contains(&recordings.len()),
        invalid!("give 1 to {MOST_RECORDINGS} recordings")
    );
    let voice =
        encoder.voice_of(&recordings)?.iter().map(|it| (it * f32::from(i16::MAX)) as i16).collect();
    let speaker =
        Speaker { name, consent, enrolled_at: in_rfc3339(now()), model: encoder.model, devices };
    let (print, holder) = (Print { speaker, voice }, caller().id);
    transaction(|tx| {
        let mut prints = tx.get(PRINTS, &holder)?.unwrap_or_default();
        prints.retain(|it| !it.is_named(&print.speaker.name));
        ensure!(prints.len() < MOST_PRINTS, conflict!("one caller may have {MOST_PRINTS} prints"));
        prints.push(print.clone());
        tx.put(PRINTS, &holder, &prints)
    })?;
    Ok(print.speaker)
}

/// Tells whose voice it is.
#[method(read_only)]
fn identify(
    /// A WAV file in base64.
    audio: String,
) -> Result<Match> {
    let (who, encoder) = (caller(), Encoder::configured()?);
    let mut prints = PRINTS.get(&who.id)?.unwrap_or_default();
    if let Some(owner) = who.device().and_then(|device| device.owner) {
        prints.extend(PRINTS.get(&owner)?.into_iter().flatten().filter(|it| it.speaker.devices));
    }
    prints.retain(|it| it.speaker.model == encoder.model);
    // So the sound of someone who has enrolled nobody goes nowhere.
    if prints.is_empty() {
        return Ok(Match::default());
    }
    let heard = encoder.voice_of(&[audio])?;
    let scored = prints.into_iter().filter(|it| it.voice.len() == heard.len()).map(|it| {
        let voice =
            Vec::from_iter(it.voice.iter().map(|part| f32::from(*part) / f32::from(i16::MAX)));
        (similarity(&voice, &heard), it.speaker.name)
    });
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).unzip();
    Ok(Match { name: name.filter(|_| score >= Some(encoder.threshold)), score })
}

/// Lists the speakers that you have enrolled.
#[method(read_only)]
fn list() -> Result<Vec<Speaker>> {
    Ok(PRINTS.get(&caller().id)?.into_iter().flatten().map(|print| print.speaker).collect())
}

/// Erases prints, and gives how many.
#[method]
fn erase(
    /// Absent, all of them.
    name: Option<String>,
    /// For an admin: whose, as records name them.
    person: Option<String>,
) -> Result<usize> {
    ensure!(
        person.is_none() || caller().is_admin(),
        forbidden!("only an admin may erase another's prints")
    );
    let holder = person.unwrap_or_else(|| caller().id);
    transaction(|tx| {
        let mut prints = tx.get(PRINTS, &holder)?.unwrap_or_default();
        let erased =
            prints.extract_if(.., |it| name.as_ref().is_none_or(|name| it.is_named(name))).count();
        ensure!(erased > 0 || name.is_none(), not_found!("there is no print of that name"));
        match prints.is_empty() {
            true => tx.delete(PRINTS, &holder),
            false => tx.put(PRINTS, &holder, &prints)?,
        }
        Ok(erased)
    })
}

impl Print {
    fn is_named(&self, name: &str) -> bool {
        self.speaker.name.to_lowercase() == name.trim().to_lowercase()
    }
}
