//! Has sentences spoken, each while the one before is being played.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tenon_kernel::Ask;
use tenon_types::Result;
use tenon_types::agent::Author;
use tenon_types::model::{Event, ModelError, Question, Speak};
use tenon_types::peer::{Caption, VoiceState};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Talk;
use super::mouth::{Mouth, SPEAKERS_RATE};
use super::sentences::Sentence;
use super::turn::Failure;

/// For a sentence whose sound has not all come.
const TIME_OF_A_LETTER: Duration = Duration::from_millis(65);

/// The sentences that the mouth has begun.
#[derive(Default)]
pub(super) struct Recital(Vec<Begun>);

struct Begun {
    sentence: Sentence,
    /// Among all that the mouth has sent.
    from: Duration,
    /// Of its sound, or 0 until that has all come.
    bytes: Arc<AtomicUsize>,
}

impl Recital {
    /// How many bytes of the text have been heard, when the mouth has `played` so much. Within a
    /// sentence it goes by the share of its sound, back to a whole word.
    pub(super) fn heard_by(&self, played: Duration) -> usize {
        let Some(Begun { sentence, from, bytes }) = self.0.iter().rfind(|it| it.from < played)
        else {
            return 0;
        };
        let (text, letters) = (&sentence.text, sentence.text.chars().count());
        let length = match bytes.load(Relaxed) {
            0 => TIME_OF_A_LETTER * letters as u32,
            bytes => Duration::from_secs(bytes as u64) / (2 * SPEAKERS_RATE),
        };
        let heard = (played - *from).div_duration_f64(length) * letters as f64;
        let within = match text.char_indices().nth(heard as usize) {
            None => text.len(),
            Some((place, _)) if text.trim().contains(' ') => text[..place].rfind(' ').unwrap_or(0),
            Some((place, _)) => place,
        };
        sentence.start + within
    }
}

impl Talk {
    /// Until the `script` has ended, and the peer has played all of it.
    pub(super) async fn recite(
        &self,
        mouth: &mut Mouth,
        mut script: mpsc::UnboundedReceiver<Sentence>,
        recital: &mut Recital,
    ) -> Result<(), Failure> {
        // So that little has been paid for when someone cuts in.
        let (ahead, mut coming) = mpsc::channel(1);
        let make = async move {
            while let Some(sentence) = script.recv().await {
                let Some(spoken) = sentence.spoken() else { continue };
                let ((pieces, sound), bytes) =
                    (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
                let _ = ahead.send((sentence, spoken.clone(), sound, bytes.clone())).await;
                let mut total = 0;
                let pass_on = |piece: Vec<u8>| {
                    total += piece.len();
                    let _ = pieces.send(piece);
                };
                self.synthesise(spoken, pass_on).await?;
                bytes.store(total, Relaxed);
            }
            Ok::<_, ModelError>(())
        };
        let play = async {
            while let Some((sentence, spoken, mut sound, bytes)) = coming.recv().await {
                let Some(first): Option<Vec<u8>> = sound.recv().await else { continue };
                self.begin_sentence(recital.0.is_empty(), Some(&spoken));
                recital.0.push(Begun { sentence, from: mouth.sent(), bytes });
                mouth.play(&first).await?;
                while let Some(piece) = sound.recv().await {
                    mouth.play(&piece).await?;
                }
                mouth.finish().await?;
            }
            mouth.until_played().await;
            Ok::<_, Failure>(())
        };
        // What has been made is played, even if the next cannot be.
        let (made, ()) = tokio::try_join!(async { Ok(make.await) }, play)?;
        Ok(made?)
    }

    pub(super) async fn apologise(
        &self,
        mouth: &mut Mouth,
        barge_in: &CancellationToken,
    ) -> Result<()> {
        let (words, sound) = self.fallback();
        let play = async {
            self.begin_sentence(true, words);
            mouth.play(&sound).await?;
            mouth.finish().await?;
            mouth.until_played().await;
            Ok(())
        };
        barge_in.run_until_cancelled(play).await.unwrap_or_else(|| mouth.hush())
    }

    /// `take` gets the sound as it comes.
    pub(super) async fn synthesise(
        &self,
        text: String,
        mut take: impl FnMut(Vec<u8>),
    ) -> Result<(), ModelError> {
        let (voice, model) = (self.settings.name.clone(), &self.settings.speaker);
        let question = Question::Speak(Speak {
            text,
            voice,
            format: "pcm".into(),
            speed: None,
            instructions: None,
        });
        let ((sink, mut events), who) = (mpsc::channel::<Vec<Event>>(4), self.asking(model));
        let ask = Ask { workspace: &self.workspace, model, question, events: Some(sink) };
        let pass_on = async {
            while let Some(batch) = events.recv().await {
                for event in batch {
                    if let Event::Audio(piece) = event {
                        take(piece);
                    }
                }
            }
        };
        tokio::join!(Box::pin(self.peers.kernel.ask_model(&who, ask)), pass_on).0.map(drop)
    }

    fn begin_sentence(&self, is_first: bool, words: Option<&str>) {
        if is_first {
            self.tell_state(VoiceState::Speaking);
        }
        let caption = words.map(|words| Caption {
            role: Author::Assistant,
            speaker: None,
            text: words.into(),
        });
        caption.map(|caption| self.link.tell("voice.caption", &caption));
    }
}
