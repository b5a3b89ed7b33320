//! Taking secrets out of a response.

use std::sync::{Arc, LazyLock};

use tenon_egress::{Scrubber, SecretValue, Sieve};

/// They overlap themselves, one another, and the word that replaces them.
const VALUES: [&str; 5] = ["abab", "xx-abab-yy", "ab-yy-zz", "redacted", "sk/Live+7Qé x\"9="];

/// Made once, since each takes long to prepare.
static SECRETS: LazyLock<[Arc<SecretValue>; 5]> = LazyLock::new(|| {
    VALUES.map(|value| SecretValue::new(value.to_owned().into()).expect("it is a valid value"))
});

/// Pieces give what the whole does, and no value is left in that.
pub(crate) fn pieces(input: &[u8]) {
    let Some((choice, body)) = input.split_first() else { return };
    let chosen = (0..VALUES.len()).filter(|index| (choice >> index) & 1 == 1);
    let mut scrubber = Scrubber::default();
    chosen.clone().for_each(|index| scrubber.add(&SECRETS[index]));
    let whole = scrubber.bytes(body).into_owned();

    let mut sieve = Sieve::new(scrubber);
    let mut poured: Vec<u8> = crate::cut(body).flat_map(|piece| sieve.pour(piece)).collect();
    poured.extend(sieve.finish(&[]));
    assert_eq!(poured, whole);

    let left = String::from_utf8_lossy(&whole).replace("[redacted]", "\n");
    chosen.for_each(|index| assert!(!left.contains(VALUES[index]), "{left}"));
}
