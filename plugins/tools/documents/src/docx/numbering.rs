//! Counts the items of lists as Word does, since a text refers to its clauses by those numbers.

use std::collections::{HashMap, HashSet};

use roxmltree::Node;

use super::xml::Element;

const LEVELS: usize = 9;
/// Higher numbers are written in digits, whatever their format.
const HIGHEST_IN_LETTERS: usize = 780;
/// Of a pattern such as `%1.%2`, in characters.
const LONGEST_PATTERN: usize = 100;

pub(super) enum Marker {
    Bullet,
    /// Such as `2.`, `(b)` or `Article IV`.
    Label(String),
}

pub(super) struct Numbering<'a> {
    lists: HashMap<&'a str, Node<'a, 'a>>,
    definitions: HashMap<&'a str, Node<'a, 'a>>,
    /// By definition: the lists that share one continue each other.
    counters: HashMap<&'a str, [Option<usize>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub(super) fn new(root: Node<'a, 'a>) -> Self {
        let by_id =
            |name, id| root.all(name).filter_map(|node| Some((node.get(id)?, node))).collect();
        Self {
            lists: by_id("num", "numId"),
            definitions: by_id("abstractNum", "abstractNumId"),
            counters: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts one more item. `None` if it has no marker.
    pub(super) fn next(&mut self, id: &'a str, level: usize) -> Option<Marker> {
        let list = *self.lists.get(id).filter(|_| level < LEVELS)?;
        let definition_id = list.value("abstractNumId")?;
        let definition = *self.definitions.get(definition_id)?;
        let rules = |level| {
            let own = at_level(list, "lvlOverride", level).and_then(|own| own.child("lvl"));
            own.or_else(|| at_level(definition, "lvl", level))
        };
        let start = |level| rules(level).and_then(|rules| rules.number("start")).unwrap_or(1);
        let format = |level| rules(level).and_then(|rules| rules.value("numFmt"));

        let is_first = self.begun.insert((id, level));
        let restart =
            at_level(list, "lvlOverride", level).and_then(|own| own.number("startOverride"));
        let counters = self.counters.entry(definition_id).or_default();
        let following = counters[level].map_or(start(level), |last| last.saturating_add(1));
        counters[level] = Some(restart.filter(|_| is_first).unwrap_or(following));
        counters[level + 1..].fill(None);

        if matches!(format(level), None | Some("bullet")) {
            return Some(Marker::Bullet);
        }
        let mut label: String =
            rules(level)?.value("lvlText")?.chars().take(LONGEST_PATTERN).collect();
        for (above, counter) in counters[..=level].iter_mut().enumerate() {
            let number = spell(*counter.get_or_insert(start(above)), format(above));
            label = label.replace(&format!("%{}", above + 1), &number);
        }
        (!label.trim().is_empty()).then_some(Marker::Label(label))
    }
}

fn at_level<'a>(parent: Node<'a, 'a>, name: &str, level: usize) -> Option<Node<'a, 'a>> {
    parent.all(name).find(|node| node.get("ilvl").and_then(|text| text.parse().ok()) == Some(level))
}

fn spell(number: usize, format: Option<&str>) -> String {
    match format.filter(|_| (1..=HIGHEST_IN_LETTERS).contains(&number)) {
        Some("upperLetter") => letters(number),
        Some("lowerLetter") => letters(number).to_lowercase(),
        Some("upperRoman") => roman(number),
        Some("lowerRoman") => roman(number).to_lowercase(),
        Some("decimalZero") => format!("{number:02}"),
        Some("none") => String::new(),
        _ => number.to_string(),
    }
}

/// After Z come AA and BB.
fn letters(number: usize) -> String {
    char::from(b'A' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26))
}

fn roman(number: usize) -> String {
    const HUNDREDS: [&str; 8] = ["", "C", "CC", "CCC", "CD", "D", "DC", "DCC"];
    const TENS: [&str; 10] = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"];
    const ONES: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    [HUNDREDS[number / 100], TENS[number / 10 % 10], ONES[number % 10]].concat()
}
