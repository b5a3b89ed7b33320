//! Gives each passage a vector from the present embedding model.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tenon_plugin::models::{self, ModelError};
use tenon_plugin::{Result, config, ensure};
use tenon_plugin_service::{Audience, Collection, Entry, now, transaction};

use crate::document::{PASSAGES, Passage};

pub(crate) const TIMER: &str = "embed";

const STATE: Collection<State> = Collection::new("state");
const KEY: &str = "embedding";
const PER_REQUEST: u32 = 64;
/// Then the documents have their turn.
const TURN: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAILURE: u64 = 60_000;

/// This is a stored format.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) model: Option<Model>,
    /// Why it embeds nothing now.
    pub(crate) error: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Model {
    pub(crate) name: String,
    /// Changes when the name comes to mean another model, whose vectors would not compare.
    pub(crate) identity: String,
}

/// The data of `host:configured`.
#[derive(Deserialize)]
pub(crate) struct SetUp {
    models: BTreeMap<String, String>,
}

impl State {
    pub(crate) fn read() -> Result<Self> {
        Ok(STATE.get(KEY)?.unwrap_or_default())
    }
}

pub(crate) fn choose_model(SetUp { models }: SetUp) -> Result<()> {
    let wanted = config::get::<String>("embedding_model")?.filter(|name| !name.is_empty());
    let model =
        models.into_iter().find(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name));
    let error = wanted.filter(|_| model.is_none()).map(|name| {
        format!("the workspace has no model `{name}`, or the grant lacks `--allow-model {name}`")
    });
    let state = State { model: model.map(|(name, identity)| Model { name, identity }), error };
    transaction(|tx| {
        tx.put(STATE, KEY, &state)?;
        tx.set_timer(TIMER, now(), &())
    })
}

pub(crate) fn go_on() -> Result<()> {
    let Some(model) = State::read()?.model else { return Ok(()) };
    let (began, mut outcome) = (Instant::now(), Ok(true));
    while began.elapsed() < TURN && matches!(outcome, Ok(true)) {
        outcome = embed_some(&model);
    }
    let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
    transaction(|tx| {
        // Whoever has chosen another has also set the timer.
        if tx.get(STATE, KEY)?.is_none_or(|state| state.model.as_ref() != Some(&model)) {
            return Ok(());
        }
        tx.put(STATE, KEY, &State { model: Some(model.clone()), error: error.clone() })?;
        match outcome {
            Ok(true) => tx.set_timer(TIMER, now(), &())?,
            Ok(false) => {}
            Err(_) => tx.set_timer(TIMER, now() + PAUSE_AFTER_FAILURE, &())?,
        }
        tx.publish(
            "embedding.changed",
            &serde_json::json!({ "model": model.name, "error": error }),
            Audience::Members,
        )
    })
}

/// Gives whether there were any to embed.
fn embed_some(model: &Model) -> Result<bool> {
    let by_embedder = || PASSAGES.by("embedder");
    let mut lacking = by_embedder().below(&*model.identity).page(None, PER_REQUEST)?.items;
    if lacking.is_empty() {
        lacking = by_embedder().from(format!("{} ", model.identity)).page(None, PER_REQUEST)?.items;
    }
    if lacking.is_empty() {
        return Ok(false);
    }
    let texts: Vec<String> = lacking.iter().map(|it| in_context(&it.value)).collect();
    let vectors = vectors_of(model, &texts)?;
    // Timers run one at a time, and only they write passages.
    transaction(|tx| {
        for (Entry { key, value }, vector) in lacking.iter().zip(&vectors) {
            let passage = Passage { embedder: Some(model.identity.clone()), ..value.clone() };
            let is_usable = vector.iter().map(|it| it * it).sum::<f32>().is_normal();
            tx.put_with_vector(PASSAGES, key, &passage, if is_usable { vector } else { &[] })?;
        }
        Ok(true)
    })
}

/// A text that the model refuses by itself gets an empty one, or it would hold up all the others.
fn vectors_of(model: &Model, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let is_refusal = |error: &tenon_plugin::Error| {
        error
            .downcast_ref::<ModelError>()
            .is_some_and(|it| it.code == "bad_request" || it.code == "context_overflow")
    };
    match (models::embed(&model.name, texts), texts) {
        (Err(error), [_]) if is_refusal(&error) => {
            // Unless it refuses every text.
            models::embed(&model.name, &["test".into()]).map(|_| vec![Vec::new()])
        }
        (Err(error), _) if is_refusal(&error) => {
            let (first, second) = texts.split_at(texts.len() / 2);
            Ok([vectors_of(model, first)?, vectors_of(model, second)?].concat())
        }
        (vectors, _) => {
            let vectors = vectors?;
            ensure!(
                vectors.len() == texts.len(),
                "the model gave {} vectors for {} texts",
                vectors.len(),
                texts.len()
            );
            Ok(vectors)
        }
    }
}

fn in_context(Passage { title, headings, text, .. }: &Passage) -> String {
    let path: Vec<&str> = [title]
        .into_iter()
        .chain(headings.iter().filter(|it| *it != title))
        .map(|it| &**it)
        .collect();
    format!("{}\n{text}", path.join(" > "))
}
