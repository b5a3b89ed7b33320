//! Full-text search whose cost does not grow with the collection.
//!
//! SurrealDB reads every document that has any word of a query before it ranks them, and gives a word
//! that half of them have no weight at all. So its index is asked first how many documents have each
//! word, which reads none, and then for a bounded number of the likeliest. The host ranks those.

use std::collections::BTreeMap;

use surrealdb::types::{SurrealValue, ToSql};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Error, Result};

use super::table::{MARK, Table};
use super::{Depot, words};

const QUERY: SizeLimit = SizeLimit { what: "the text of a search", bytes: 8 * KIB, flag: None };
/// Later ones are passed over.
const MOST_TERMS: usize = 32;
/// Documents that are read because they have a rare word. Up to here a search is exact.
const BY_RARE_WORDS: usize = 300;
/// And those that are read because they have several of the other words.
const BY_COMMON_WORDS: usize = 200;
const MOST_COMBINATIONS: usize = 5;
/// BM25's usual constants.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;

/// A word of the query, and how many documents have it.
type Term = (String, usize);

/// Up to so many documents that have all of these terms.
type Probe = (Vec<usize>, usize);

impl Depot {
    pub(super) async fn rank_by_text(
        &self,
        table: &Table,
        text: &str,
        filters: &[String],
        limit: usize,
    ) -> Result<Vec<(String, f32)>> {
        QUERY.check(text.len() as u64)?;
        if table.collection.text.is_empty() {
            return Err(Error::not_found("the collection has no text to search")
                .hint("name its fields in plugin.toml, under `text`"));
        }
        let mut wanted = vec![MARK.to_owned()];
        for term in words::terms(text, table.collection.language) {
            if wanted.len() <= MOST_TERMS && !wanted.contains(&term) {
                wanted.push(term);
            }
        }
        let counts = self.count_having(table, &wanted, filters).await?;
        let mut terms: Vec<Term> = wanted.into_iter().zip(counts).collect();
        let (_, total) = terms.remove(0);
        terms.retain(|(_, count)| *count > 0);
        terms.sort_by_key(|(_, count)| *count);

        let mark = MARK.to_owned();
        let select = |(all, most): &Probe| {
            let words = all.iter().map(|place| &terms[*place].0);
            let all = literal(words.chain(all.is_empty().then_some(&mark)).chain(filters));
            format!(
                "(SELECT VALUE [key, terms] FROM {} WHERE terms @AND@ {all} LIMIT {most})",
                table.name
            )
        };
        let counts: Vec<usize> = terms.iter().map(|(_, count)| *count).collect();
        let selects = Vec::from_iter(plan(&counts, total, limit).iter().map(select)).join(", ");
        let found: Vec<Vec<(String, String)>> =
            self.open().await?.database.run(&format!("[{selects}]"), Vec::new()).await?;
        let mut ranked = rank(found.into_iter().flatten().collect(), &terms, total);
        ranked.truncate(limit);
        Ok(ranked)
    }

    /// For each of `terms`, among the documents that pass `filters`.
    pub(super) async fn count_having(
        &self,
        table: &Table,
        terms: &[String],
        filters: &[String],
    ) -> Result<Vec<usize>> {
        // SurrealDB counts within the index only where there are two conditions, and both are literals.
        let count = |term: &String| {
            let (term, rest) = (literal([term]), literal(filters.iter().chain([term])));
            format!(
                "(SELECT count() FROM {} WHERE terms @AND@ {term} AND terms @AND@ {rest} GROUP ALL)[0].count ?? 0",
                table.name
            )
        };
        let counts = format!("[{}]", Vec::from_iter(terms.iter().map(count)).join(", "));
        let counts: Vec<i64> = self.open().await?.database.run(&counts, Vec::new()).await?;
        Ok(counts.into_iter().map(|count| count as usize).collect())
    }
}

pub(super) fn literal<'a>(terms: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(terms.into_iter().map(String::as_str)).join(" ").into_value().to_sql()
}

/// `counts` are those of the terms, rarest first.
fn plan(counts: &[usize], total: usize, limit: usize) -> Vec<Probe> {
    if counts.is_empty() {
        return Vec::new();
    }
    if total <= BY_RARE_WORDS + BY_COMMON_WORDS && counts.iter().sum::<usize>() > total {
        return vec![(Vec::new(), total)];
    }
    let mut read = 0;
    let is_rare = |count: &&usize| {
        read += **count;
        read <= BY_RARE_WORDS
    };
    let rare = counts.iter().take_while(is_rare).count();
    let mut probes: Vec<Probe> = (0..rare).map(|place| (vec![place], counts[place])).collect();
    if rare == counts.len() {
        return probes;
    }
    let mut combinations = Vec::new();
    let shares: Vec<f64> =
        counts.iter().take(rare + 8).map(|it| *it as f64 / total as f64).collect();
    combine(&shares, rare, Vec::new(), total as f64, &mut combinations);
    // Those of the rarest words come first.
    combinations.truncate(MOST_COMBINATIONS);
    let share = BY_COMMON_WORDS / combinations.len();
    probes.extend(combinations.into_iter().map(|all| (all, share)));
    // No document need have several of them.
    probes.push((vec![rare], limit));
    probes
}

/// Finds the shortest lists of terms that few documents should have in full.
fn combine(
    shares: &[f64],
    first: usize,
    chosen: Vec<usize>,
    expected: f64,
    found: &mut Vec<Vec<usize>>,
) {
    let is_few = expected <= (BY_COMMON_WORDS / MOST_COMBINATIONS) as f64;
    if !chosen.is_empty() && (is_few || first == shares.len()) {
        return found.push(chosen);
    }
    for next in first..shares.len() {
        combine(shares, next + 1, [&chosen[..], &[next]].concat(), expected * shares[next], found);
    }
}

/// By BM25. The average length is that of these documents.
fn rank(documents: BTreeMap<String, String>, terms: &[Term], total: usize) -> Vec<(String, f32)> {
    let weight = |having: usize| ((total.max(having) as f64 + 1.0) / (having as f64 + 0.5)).ln();
    let tally = |(key, text): (String, String)| {
        let (mut length, mut uses) = (0.0, vec![0.0; terms.len()]);
        for word in text.split(' ').filter(|word| !word.starts_with(MARK)) {
            length += 1.0;
            terms.iter().position(|(term, _)| term == word).inspect(|place| uses[*place] += 1.0);
        }
        (key, length, uses)
    };
    let tallies: Vec<(String, f64, Vec<f64>)> = documents.into_iter().map(tally).collect();
    let average = tallies.iter().map(|(_, length, _)| length).sum::<f64>() / tallies.len() as f64;
    let score = |(key, length, uses): (String, f64, Vec<f64>)| {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / average);
        let parts = uses.iter().zip(terms).map(|(uses, (_, having))| {
            weight(*having) * uses * (SATURATION + 1.0) / (uses + damping)
        });
        (key, parts.sum::<f64>() as f32)
    };
    let mut ranked: Vec<_> =
        tallies.into_iter().map(score).filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_bounded_and_reads_all_that_have_a_rare_word() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let total = 10_usize.pow(random.u32(1..8));
            let count = |_| (total as f64).powf(random.f64()).ceil() as usize;
            let mut counts: Vec<usize> = (0..1 + total % 7 * 4).map(count).collect();
            counts.sort();
            let probes = plan(&counts, total, 10);
            let read: usize = probes.iter().map(|(_, most)| most).sum();
            assert!(
                (1..=BY_RARE_WORDS + BY_COMMON_WORDS + 10).contains(&read),
                "{counts:?} of {total}"
            );
            let reads_all = probes[0] == (vec![], total) || probes[0] == (vec![0], counts[0]);
            assert!(reads_all || counts[0] > BY_RARE_WORDS, "{counts:?} of {total}");
        }
    }

    #[test]
    fn a_word_that_every_document_has_still_ranks_them() {
        let documents = [("once", "cat dog ="), ("twice", "cat cat ="), ("never", "dog dog =")];
        let documents = documents.map(|(key, text)| (key.into(), text.into())).into();
        let ranked = rank(documents, &[("cat".into(), 3)], 3);
        assert_eq!(Vec::from_iter(ranked.iter().map(|(key, _)| key)), ["twice", "once"]);
    }
}
