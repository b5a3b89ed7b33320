//! The text of a reply arrives in pieces, may begin again, and then comes once more as a whole.
//! What has been printed cannot be taken back, so only the new part is.

#[derive(Default)]
pub(super) struct Reply {
    printed: String,
    /// How much of that has arrived since the reply last began.
    repeated: usize,
}

#[derive(Debug, PartialEq)]
pub(super) enum Print {
    More(String),
    /// The reply has turned out otherwise than what was printed of it.
    Anew(String),
}

impl Reply {
    pub(super) fn begin_again(&mut self) {
        self.repeated = 0;
    }

    pub(super) fn add(&mut self, piece: &str) -> Print {
        let (start, expected) = (self.repeated, &self.printed[self.repeated..]);
        self.repeated += piece.len();
        if expected.starts_with(piece) {
            return Print::More(String::new());
        }
        let more = piece.strip_prefix(expected);
        self.printed.replace_range(start.., piece);
        more.map_or_else(|| Print::Anew(self.printed.clone()), |more| Print::More(more.into()))
    }

    pub(super) fn finish(&mut self, whole: &str) -> Print {
        match whole.strip_prefix(&std::mem::take(self).printed) {
            Some(more) => Print::More(more.into()),
            None => Print::Anew(whole.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_comes_again_is_not_printed_again() {
        let mut reply = Reply::default();
        assert_eq!(reply.add("é one"), Print::More("é one".into()));
        reply.begin_again();
        assert_eq!(reply.add("é"), Print::More("".into()));
        assert_eq!(reply.add(" one two"), Print::More(" two".into()));
        assert_eq!(reply.finish("é one two."), Print::More(".".into()));
        assert_eq!(reply.add("é"), Print::More("é".into()));
    }

    #[test]
    fn a_reply_that_turns_out_otherwise_is_printed_whole() {
        let mut reply = Reply::default();
        reply.add("one é");
        reply.begin_again();
        reply.add("one ");
        assert_eq!(reply.add("a"), Print::Anew("one a".into()));
        assert_eq!(reply.finish("one"), Print::Anew("one".into()));
    }
}
