//! Made-up passages and their vectors. A real model would take hours to embed so many.
//!
//! Words follow Zipf's law, and a share of them is the passage's topic's own. Vectors lie in overlapping
//! clusters, one to a topic, in a space of a few dozen dimensions within the whole, as real ones do.

use std::array;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

pub(super) const DIMENSIONS: usize = 384;
const LATENT: usize = 32;
/// Of each number, in all dimensions, beside a signal of about 1.4.
const NOISE: f32 = 0.3;
const TOPICS: usize = 200;
const VOCABULARY: f64 = 50_000.0;
const WORDS_OF_A_TOPIC: usize = 200;
const TOPICAL_SHARE: f64 = 0.25;

pub(super) type Vector = [f32; DIMENSIONS];

pub(super) struct Corpus {
    centres: Vec<[f32; LATENT]>,
    projection: Vec<[f32; LATENT]>,
}

impl Corpus {
    pub(super) fn new() -> Self {
        let mut random = Rng::with_seed(0);
        let mut rows =
            |count| Vec::from_iter((0..count).map(|_| array::from_fn(|_| normal(&mut random))));
        Self { centres: rows(TOPICS), projection: rows(DIMENSIONS) }
    }

    pub(super) fn passage(number: usize) -> String {
        let mut random = Rng::with_seed(number as u64);
        let length = random.usize(60..140);
        text(&mut random, length)
    }

    /// None is the start of a passage.
    pub(super) fn query(number: usize) -> String {
        let mut random = Rng::with_seed(!(number as u64));
        let length = random.usize(4..12);
        text(&mut random, length)
    }

    /// Of length 1.
    pub(super) fn embed(&self, text: &str) -> Vector {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let mut random = Rng::with_seed(hasher.finish());
        let point = self.centres[random.usize(..TOPICS)].map(|it| it + normal(&mut random));
        let vector: Vector = array::from_fn(|dimension| {
            let signal = dot(&self.projection[dimension], &point) / (LATENT as f32).sqrt();
            signal + NOISE * normal(&mut random)
        });
        let length = dot(&vector, &vector).sqrt();
        vector.map(|it| it / length)
    }
}

/// In eight sums, which the compiler keeps in one register.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

fn text(random: &mut Rng, length: usize) -> String {
    let first_of_topic = 1000 + random.usize(..TOPICS) * WORDS_OF_A_TOPIC;
    let rank = |_| match random.f64() < TOPICAL_SHARE {
        true => first_of_topic + (WORDS_OF_A_TOPIC as f64).powf(random.f64()) as usize,
        false => VOCABULARY.powf(random.f64()) as usize,
    };
    Vec::from_iter((0..length).map(rank).map(word)).join(" ")
}

/// With no ending that a stemmer would cut.
fn word(mut rank: usize) -> String {
    let mut word = String::new();
    while rank > 0 {
        word.extend([b"bdfgkmpt"[rank % 8], b"aou"[rank / 8 % 3]].map(char::from));
        rank /= 24;
    }
    word
}

fn normal(random: &mut Rng) -> f32 {
    (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos()
}
