//! The part of a page's graphics state that places text.

use std::rc::Rc;

use lopdf::{Dictionary, Object};

use super::font::Font;
use super::layout::Matrix;
use super::objects::number;

#[derive(Clone)]
pub(super) struct State<'a> {
    /// Where names are looked up, the innermost form's last.
    pub(super) resources: Rc<[&'a Dictionary]>,
    pub(super) to_page: Matrix,
    line: Matrix,
    pub(super) pen: Matrix,
    pub(super) font: Option<Rc<Font<'a>>>,
    pub(super) size: f32,
    pub(super) stretch: f32,
    leading: f32,
    pub(super) character_spacing: f32,
    pub(super) word_spacing: f32,
}

impl<'a> State<'a> {
    pub(super) fn new(resources: Rc<[&'a Dictionary]>) -> Self {
        Self {
            resources,
            to_page: Matrix::IDENTITY,
            line: Matrix::IDENTITY,
            pen: Matrix::IDENTITY,
            font: None,
            size: 1.0,
            stretch: 1.0,
            leading: 0.0,
            character_spacing: 0.0,
            word_spacing: 0.0,
        }
    }

    /// Obeys the operators that take only numbers, and ignores those that do not concern text.
    pub(super) fn apply<'o>(
        &mut self,
        operator: &str,
        operands: impl IntoIterator<Item = &'o Object>,
    ) {
        let numbers: Vec<f32> = operands.into_iter().filter_map(number).collect();
        match (operator, &numbers[..]) {
            ("cm", &[a, b, c, d, e, f]) => {
                self.to_page = Matrix([a, b, c, d, e, f]).then(self.to_page)
            }
            ("BT", _) => self.start_line(Matrix::IDENTITY),
            ("Tm", &[a, b, c, d, e, f]) => self.start_line(Matrix([a, b, c, d, e, f])),
            ("Td", &[x, y]) => self.next_line(x, y),
            ("TD", &[x, y]) => {
                self.leading = -y;
                self.next_line(x, y);
            }
            ("T*" | "'", _) => self.next_line(0.0, -self.leading),
            ("\"", &[word, character]) => {
                (self.word_spacing, self.character_spacing) = (word, character);
                self.next_line(0.0, -self.leading);
            }
            ("TL", &[leading]) => self.leading = leading,
            ("Tc", &[spacing]) => self.character_spacing = spacing,
            ("Tw", &[spacing]) => self.word_spacing = spacing,
            ("Tz", &[percent]) => self.stretch = percent / 100.0,
            _ => {}
        }
    }

    fn start_line(&mut self, at: Matrix) {
        (self.line, self.pen) = (at, at);
    }

    fn next_line(&mut self, x: f32, y: f32) {
        self.start_line(Matrix::shift(x, y).then(self.line));
    }

    pub(super) fn advance(&mut self, distance: f32) {
        self.pen = Matrix::shift(distance * self.stretch, 0.0).then(self.pen);
    }
}
