//! Figures beside their targets, as a Markdown table that the manual can take as it is.

use std::fmt;

use anyhow::{Result, ensure};

use super::Comparison;

#[derive(Clone, Copy)]
pub(super) enum Target {
    AtLeast(f64),
    AtMost(f64),
    Under(f64),
}

impl Target {
    fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::AtLeast(bound) => figure >= bound,
            Self::AtMost(bound) => figure <= bound,
            Self::Under(bound) => figure < bound,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bound) => write!(f, "≥ {bound}"),
            Self::AtMost(bound) => write!(f, "≤ {bound}"),
            Self::Under(bound) => write!(f, "< {bound}"),
        }
    }
}

const HEADINGS: [&str; 6] = ["figure", "Tenon", "baseline", "ratio", "target", "verdict"];

#[derive(Default)]
pub(super) struct Report {
    rows: Vec<[String; HEADINGS.len()]>,
    targets: usize,
    missed: usize,
}

impl Report {
    /// A figure whose target is a multiple of the baseline's.
    pub(super) fn relative(&mut self, name: &str, figures: Comparison, target: Target) {
        let verdict = self.judge(figures.ratio(), target);
        self.compare(name, figures, format!("{target}×"), verdict);
    }

    /// A figure with a target of its own, and a baseline that only shows the scale.
    pub(super) fn beside(&mut self, name: &str, figures: Comparison, target: Target) {
        let verdict = self.judge(figures.tenon, target);
        self.compare(name, figures, target.to_string(), verdict);
    }

    pub(super) fn absolute(&mut self, name: &str, figure: f64, target: Target) {
        let verdict = self.judge(figure, target);
        self.alone(name, figure, target.to_string(), verdict);
    }

    /// A figure with no target, which helps to read another.
    pub(super) fn aside(&mut self, name: &str, figure: f64) {
        self.alone(name, figure, String::new(), String::new());
    }

    /// Prints the table, and fails if a target was missed.
    pub(super) fn finish(self) -> Result<()> {
        let headings = HEADINGS.map(str::to_owned);
        let widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
            let rows = self.rows.iter().chain([&headings]);
            rows.map(|row| row[column].chars().count()).max().unwrap_or(0)
        });
        let rule = widths.map(|width| "-".repeat(width));
        println!();
        for row in [&headings, &rule].into_iter().chain(&self.rows) {
            for (cell, width) in row.iter().zip(widths) {
                print!("| {cell:<width$} ");
            }
            println!("|");
        }
        ensure!(self.missed == 0, "{} of {} targets missed", self.missed, self.targets);
        Ok(())
    }

    fn alone(&mut self, name: &str, figure: f64, target: String, verdict: String) {
        let figure =
            format!("{figure:.*}", if figure.fract() != 0.0 && figure < 1.0 { 3 } else { 0 });
        self.rows.push([name.to_owned(), figure, String::new(), String::new(), target, verdict]);
    }

    fn compare(&mut self, name: &str, figures: Comparison, target: String, verdict: String) {
        let [tenon, baseline] =
            [figures.tenon, figures.baseline].map(|figure| format!("{figure:.0}"));
        let ratio = format!("{:.2}×", figures.ratio());
        self.rows.push([name.to_owned(), tenon, baseline, ratio, target, verdict]);
    }

    fn judge(&mut self, figure: f64, target: Target) -> String {
        self.targets += 1;
        if target.is_met_by(figure) {
            return "met".to_owned();
        }
        self.missed += 1;
        "MISSED".to_owned()
    }
}
