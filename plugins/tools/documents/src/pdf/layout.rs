//! Finds words, lines and paragraphs among placed glyphs.
//!
//! The order of drawing is kept: writers follow the order of reading, which also keeps columns apart.

/// In ems. Kerning stays below this, and the narrowest space above.
const WORD_GAP: f32 = 0.15;
/// In ems. A step back that is no longer than this places an accent.
const ACCENT_STEP: f32 = 1.0;
/// In ems. Raised and lowered characters stay below this.
const LINE_GAP: f32 = 0.6;
/// In ems, from one baseline to the next.
const PARAGRAPH_GAP: f32 = 1.7;

/// Maps `(x, y)` to `(ax + cy + e, bx + dy + f)`.
#[derive(Clone, Copy)]
pub(super) struct Matrix(pub(super) [f32; 6]);

impl Matrix {
    pub(super) const IDENTITY: Self = Self::shift(0.0, 0.0);

    pub(super) const fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub(super) fn then(self, outer: Self) -> Self {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, outer.0);
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + l,
        ])
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) text: String,
    /// Where the last glyph ended, and its size.
    last: Option<([f32; 2], f32)>,
}

impl Layout {
    /// `place` maps ems from the glyph's origin to the page.
    pub(super) fn add(&mut self, text: &str, place: Matrix, width: f32) {
        // Drawn spaces leave a gap like any other, and some are squeezed to nothing.
        if text.trim().is_empty() {
            return;
        }
        let [a, b, c, d, x, y] = place.0;
        let (length, size) = (a.hypot(b), c.hypot(d));
        if let Some(([last_x, last_y], last_size)) = self.last {
            // Measured along the baseline, so that text reads alike at any angle.
            let (dx, dy, em) = (x - last_x, y - last_y, size.max(last_size));
            let along = (dx * a + dy * b) / length / em;
            let across = ((dy * a - dx * b) / length / em).abs();
            if across > LINE_GAP {
                self.text += if across > PARAGRAPH_GAP { "\n\n" } else { "\n" };
            } else if !(-ACCENT_STEP..WORD_GAP).contains(&along) {
                self.text.push(' ');
            }
        }
        self.text += text;
        self.last = Some(([x + a * width, y + b * width], size));
    }
}
