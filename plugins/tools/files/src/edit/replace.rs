//! Searches and replaces as if every line ended in LF, in a text whose lines may not.

pub(super) struct Haystack<'a> {
    original: &'a str,
    /// With LF for each CRLF.
    plain: String,
    /// The positions in `plain` of the LFs that lost a CR, ascending.
    shortened: Vec<usize>,
}

impl<'a> Haystack<'a> {
    pub(super) fn new(original: &'a str) -> Self {
        let pairs = original.match_indices("\r\n").enumerate();
        let shortened = pairs.map(|(earlier, (position, _))| position - earlier).collect();
        Self { original, plain: with_lf(original), shortened }
    }

    pub(super) fn count(&self, passage: &str) -> usize {
        self.plain.matches(&with_lf(passage)).count()
    }

    /// The number of the line in which each occurrence begins.
    pub(super) fn lines_with(&self, passage: &str, most: usize) -> Vec<usize> {
        let line_at = |position| self.plain[..position].matches('\n').count() + 1;
        let passage = with_lf(passage);
        self.plain.match_indices(&passage).take(most).map(|(start, _)| line_at(start)).collect()
    }

    /// Each replacement gets the line end of the line in which it begins.
    pub(super) fn replace(&self, old: &str, new: &str) -> String {
        let (old, new) = (with_lf(old), with_lf(new));
        let new_with_crlf = new.replace('\n', "\r\n");
        let (mut result, mut copied) = (String::with_capacity(self.original.len()), 0);
        let mut line_ends = self.plain.match_indices('\n').map(|(position, _)| position);
        let mut line_end = line_ends.next();
        for (start, _) in self.plain.match_indices(&old) {
            // A last line without an end follows the one before it.
            while line_end.is_some_and(|end| end < start)
                && let Some(next) = line_ends.next()
            {
                line_end = Some(next);
            }
            let is_crlf = line_end.is_some_and(|end| self.shortened.binary_search(&end).is_ok());
            result.push_str(&self.original[copied..self.in_original(start)]);
            result.push_str(if is_crlf { &new_with_crlf } else { &new });
            copied = self.in_original(start + old.len());
        }
        result + &self.original[copied..]
    }

    fn in_original(&self, position: usize) -> usize {
        position + self.shortened.partition_point(|shortened| *shortened < position)
    }
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixed_line_ends_stay_where_they_were() {
        let edited = Haystack::new("a\r\nx\na\nx\r\na").replace("a", "1\n2");
        assert_eq!(edited, "1\r\n2\r\nx\n1\n2\nx\r\n1\r\n2");
    }

    #[test]
    fn an_edit_with_crlf_is_the_same_edit_as_with_lf() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut text = |lengths| -> String {
            (0..random.usize(lengths)).map(|_| random.choice(['a', 'é', '\n']).unwrap()).collect()
        };
        let crlf = |text: &str| text.replace('\n', "\r\n");
        for _ in 0..5000 {
            let (before, old, new) = (text(0..8) + "\n" + &text(0..8), text(1..4), text(0..4));
            let after = before.replace(&old, &new);
            assert_eq!(Haystack::new(&before).replace(&crlf(&old), &crlf(&new)), after);
            assert_eq!(Haystack::new(&crlf(&before)).replace(&old, &new), crlf(&after));
        }
    }
}
