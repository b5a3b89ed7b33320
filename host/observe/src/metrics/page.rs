//! Prometheus's text format.

use std::fmt::{Display, Write};

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

    /// A metric that is read when it is asked for. It is a counter if its name ends in `_total`.
    pub fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.introduce(name, help, kind_of(name));
        self.sample(name, &[], value);
    }

    /// Like [`one`](Self::one), with a series for each value of `label`.
    pub fn several(&mut self, name: &str, help: &str, label: &str, series: &[(&str, u64)]) {
        self.introduce(name, help, kind_of(name));
        for &(labelled, value) in series {
            self.sample(name, &[(label, labelled)], value);
        }
    }

    pub(super) fn introduce(&mut self, name: &str, help: &str, kind: &str) {
        let _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    pub(super) fn sample(&mut self, name: &str, labels: &[(&str, &str)], value: impl Display) {
        let pair = |(label, value): &(&str, &str)| {
            let escaped = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            format!("{label}=\"{escaped}\"")
        };
        let _ = match labels.iter().map(pair).collect::<Vec<_>>().join(",") {
            pairs if pairs.is_empty() => writeln!(self.0, "{name} {value}"),
            pairs => writeln!(self.0, "{name}{{{pairs}}} {value}"),
        };
    }
}

impl From<Page> for String {
    fn from(page: Page) -> Self {
        page.0
    }
}

fn kind_of(name: &str) -> &'static str {
    if name.ends_with("_total") { "counter" } else { "gauge" }
}
