//! The series of one metric, by their labels. Finding one takes no lock and allocates nothing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Page, Sample};

/// Further ones share a series whose labels are all [`OTHER`].
const MOST_SERIES: usize = 1024;
/// Half stay empty, so that a search soon ends.
const SLOTS: usize = 2 * MOST_SERIES;
const OTHER: &str = "other";

type Slot<T, const N: usize> = OnceLock<Box<Series<T, N>>>;

pub struct Family<T, const N: usize> {
    name: &'static str,
    help: &'static str,
    labels: [&'static str; N],
    /// A hash table from which nothing is ever removed.
    slots: OnceLock<Box<[Slot<T, N>]>>,
    used: AtomicUsize,
}

struct Series<T, const N: usize> {
    values: [Box<str>; N],
    sample: T,
}

impl<T: Sample, const N: usize> Family<T, N> {
    pub(super) const fn new(
        name: &'static str,
        help: &'static str,
        labels: [&'static str; N],
    ) -> Self {
        Self { name, help, labels, slots: OnceLock::new(), used: AtomicUsize::new(0) }
    }

    /// `values` are in the order of the labels. None may be a caller's free choice.
    pub fn with(&self, values: [&str; N]) -> &T {
        let slots = self.slots.get_or_init(|| (0..SLOTS).map(|_| OnceLock::new()).collect());
        let mut hasher = DefaultHasher::new();
        values.hash(&mut hasher);
        let mut at = hasher.finish() as usize;
        loop {
            let slot = &slots[at % SLOTS];
            if slot.get().is_none()
                && self.used.load(Relaxed) >= MOST_SERIES
                && values != [OTHER; N]
            {
                return self.with([OTHER; N]);
            }
            let series = slot.get_or_init(|| {
                self.used.fetch_add(1, Relaxed);
                Box::new(Series { values: values.map(Into::into), sample: T::default() })
            });
            if series.values.iter().map(|it| &**it).eq(values) {
                return &series.sample;
            }
            at = at.wrapping_add(1);
        }
    }

    pub(super) fn write(&self, page: &mut Page) {
        page.introduce(self.name, self.help, T::KIND);
        let slots = self.slots.get().into_iter().flat_map(|slots| slots.iter());
        let mut all: Vec<_> = slots.filter_map(OnceLock::get).collect();
        all.sort_by(|one, other| one.values.cmp(&other.values));
        for series in all {
            let values = series.values.iter().map(|it| &**it);
            let labels: Vec<_> = self.labels.into_iter().zip(values).collect();
            series.sample.write(page, self.name, &labels);
        }
    }
}

#[test]
fn series_past_the_limit_share_one() {
    let (family, mut page) =
        (Family::<super::Counter, 1>::new("n_total", "N.", ["n"]), Page::default());
    for number in (0..MOST_SERIES + 7).chain([5]) {
        family.with([&number.to_string()]).add(1);
    }
    family.write(&mut page);
    let text = String::from(page);
    assert_eq!(text.lines().count(), 2 + MOST_SERIES + 1);
    assert!(text.contains("n_total{n=\"other\"} 7\n") && text.contains("n_total{n=\"5\"} 2\n"));
}
