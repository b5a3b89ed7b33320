//! Finding passages, and reading on from one.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Context, Reply, Result, ensure, invalid, models, not_found};
use tenon_plugin_service::{Hit, method, transaction};

use crate::document::{DOCUMENTS, Document, PASSAGES, Passage, passage_key, place_of, tidy_tags};
use crate::embed::State;

/// From each of the two ways of searching.
const CANDIDATES: u32 = 40;
const MOST_RESULTS: usize = 25;
/// Words find some passage for any question, and their best would otherwise tie with the right one.
const WEIGHT_OF_WORDS: f32 = 0.4;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Hybrid,
    Text,
    Vector,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    passages: Vec<Cited>,
    /// The way that it has searched.
    mode: Mode,
    /// Why that is not the way that was asked for, where something has gone wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Cited {
    /// The id of its document.
    document: String,
    /// A path in the workspace, or a URL.
    source: String,
    title: String,
    /// Those that it stands under. In a PDF, its page.
    headings: Vec<String>,
    /// Its place in the document, from 0.
    number: usize,
    text: String,
    /// From 0 to 1, among the results of this search.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f32>,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    passages: Vec<Cited>,
    /// How many the document has.
    total: usize,
}

/// Searches the workspace's documents, and gives the passages that fit best, each with its source.
///
/// Ask a whole question, or give the words that the answer would have. Cite the sources that you use.
#[method(read_only)]
fn search(
    #[schemars(length(min = 1, max = 2000))] query: String,
    /// Only documents that have all of these.
    #[serde(default)]
    tags: Vec<String>,
    /// Default: 5.
    #[schemars(range(min = 1, max = MOST_RESULTS))]
    limit: Option<usize>,
    /// By words, by meaning, or by both, which is the default.
    #[serde(default)]
    mode: Mode,
) -> Result<Reply<Found>> {
    ensure!(!query.trim().is_empty(), invalid!("the query is blank"));
    let tags = tidy_tags(&tags)?;
    let search =
        tags.iter().fold(PASSAGES.search(CANDIDATES), |search, tag| search.having("tags", &**tag));
    let model = if mode == Mode::Text { None } else { State::read()?.model };
    let by_meaning = model.map(|model| -> Result<_> {
        let vector = models::embed(&model.name, std::slice::from_ref(&query))?
            .pop()
            .context("the model gave no vector")?;
        let mut hits = search.vector(&vector)?;
        // While another model's vectors are being replaced, their nearness means nothing.
        hits.retain(|hit| hit.value.embedder.as_ref() == Some(&model.identity));
        Ok(hits)
    });
    let (mode, note, by_meaning) = match (mode, by_meaning) {
        (Mode::Vector, None) => {
            return Err(invalid!(
                "the workspace has no embedding model, so only words can be searched"
            ));
        }
        (Mode::Vector, Some(hits)) => (mode, None, hits?),
        (_, Some(Ok(hits))) => (mode, None, hits),
        (_, Some(Err(error))) => {
            (Mode::Text, Some(format!("only words were searched: {error:#}")), Vec::new())
        }
        (_, None) => (Mode::Text, None, Vec::new()),
    };
    let by_words = if mode == Mode::Vector { Vec::new() } else { search.text(&query)? };

    let hits = fuse(vec![(WEIGHT_OF_WORDS, by_words), (1.0 - WEIGHT_OF_WORDS, by_meaning)]);
    let ids: Vec<String> =
        hits.iter().map(|hit| place_of(&hit.key).unwrap_or_default().0.into()).collect();
    let cite = |(hit, document): (Hit<Passage>, Option<Document>)| {
        let (_, revision, number) = place_of(&hit.key)?;
        // The passages follow their document a moment later.
        let document = document.filter(|it| {
            it.live.as_ref().is_some_and(|it| it.id == revision) && tags.is_subset(&it.tags)
        })?;
        Some(Cited { score: Some(hit.score), ..Cited::of(&document, number, hit.value) })
    };
    let passages = hits
        .into_iter()
        .zip(DOCUMENTS.get_many(&ids)?)
        .filter_map(cite)
        .take(limit.unwrap_or(5))
        .collect();
    Ok(Reply::displayed(Found { passages, mode, note }))
}

/// Scores of the two kinds do not compare, so each is stretched from 0 to 1 and they are averaged by weight.
/// Unlike ranks alone, that keeps how far ahead the best of each is.
fn fuse<T>(mut rankings: Vec<(f32, Vec<Hit<T>>)>) -> Vec<Hit<T>> {
    rankings.retain(|(_, hits)| !hits.is_empty());
    let total: f32 = rankings.iter().map(|(weight, _)| weight).sum();
    let mut fused = BTreeMap::<String, Hit<T>>::new();
    for (weight, hits) in rankings {
        let (share, best) = (weight / total, hits[0].score);
        // Where there are few, the last is no worse than all that was left out.
        let floor = hits
            .get(CANDIDATES as usize - 1)
            .map_or(0.0, |last| last.score)
            .min(hits[hits.len() - 1].score);
        for hit in hits {
            let score =
                share * if best > floor { (hit.score - floor) / (best - floor) } else { 1.0 };
            fused.entry(hit.key.clone()).or_insert(Hit { score: 0.0, ..hit }).score += score;
        }
    }
    let mut fused: Vec<_> = fused.into_values().collect();
    fused.sort_by(|a, b| b.score.total_cmp(&a.score));
    fused
}

/// Reads a document's passages in order, such as those around one that a search has given.
#[method(read_only)]
fn read(
    /// Its id or its source.
    document: String,
    /// The number of the first. Default: 0.
    #[serde(default)]
    from: usize,
    /// Default: 5.
    #[schemars(range(min = 1, max = MOST_RESULTS))]
    count: Option<usize>,
) -> Result<Reply<Reading>> {
    let document = transaction(|tx| Document::find(tx, &document))?;
    let live = document
        .live
        .as_ref()
        .ok_or_else(|| not_found!("`{}` has not been read", document.source))?;
    ensure!(from < live.passages, invalid!("its passages are numbered 0 to {}", live.passages - 1));
    let numbers = from..live.passages.min(from + count.unwrap_or(5));
    let keys: Vec<_> =
        numbers.clone().map(|number| passage_key(&document.id, live.id, number)).collect();
    let passages = numbers
        .zip(PASSAGES.get_many(&keys)?)
        .filter_map(|(number, it)| Some(Cited::of(&document, number, it?)));
    Ok(Reply::displayed(Reading { passages: passages.collect(), total: live.passages }))
}

impl Cited {
    fn of(
        document: &Document,
        number: usize,
        Passage { title, headings, text, .. }: Passage,
    ) -> Self {
        Self {
            document: document.id.clone(),
            source: document.source.clone(),
            title,
            headings,
            number,
            text,
            score: None,
        }
    }
}

impl fmt::Display for Cited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings: String =
            self.headings.iter().map(|heading| format!(" > {heading}")).collect();
        writeln!(f, "[{}{headings}, passage {}]\n{}", self.source, self.number, self.text)
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note.iter().try_for_each(|note| writeln!(f, "[{note}]\n"))?;
        if self.passages.is_empty() {
            return f.write_str("No passage fits.");
        }
        self.passages.iter().try_for_each(|passage| writeln!(f, "{passage}"))
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.passages.iter().try_for_each(|passage| writeln!(f, "{passage}"))?;
        write!(f, "[The document has {} passages.]", self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_both_ways_find_comes_first() {
        let hits = |scores: &[(&str, f32)]| {
            Vec::from_iter(scores.iter().map(|&(key, score)| Hit {
                key: key.into(),
                value: (),
                score,
            }))
        };
        let fused = fuse(vec![
            (1.0, hits(&[("a", 10.0), ("b", 8.0)])),
            (1.0, hits(&[("c", 0.5), ("b", 0.25)])),
            (1.0, vec![]),
        ]);
        let fused: Vec<_> = fused.iter().map(|hit| (&*hit.key, hit.score)).collect();
        assert_eq!(fused, [("b", 0.65), ("a", 0.5), ("c", 0.5)]);
    }
}
