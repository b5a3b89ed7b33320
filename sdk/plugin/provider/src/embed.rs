//! The types of [`Embed`](crate::Embed).

pub use crate::bindings::embed::exports::tenon::provider::embed::{Reply, Request};
use crate::{Failure, Result};

impl Reply {
    /// Asks for at most `size` texts at a time, and checks that each got a vector.
    pub fn in_batches(
        texts: &[String],
        size: usize,
        mut ask: impl FnMut(&[String]) -> Result<Self>,
    ) -> Result<Self> {
        let mut whole = Self { vectors: Vec::with_capacity(texts.len()), usage: None, extra: None };
        for batch in texts.chunks(size) {
            let Self { vectors, usage, .. } = ask(batch)?;
            if vectors.len() != batch.len() || vectors.iter().any(Vec::is_empty) {
                return Err(Failure::botched("the reply does not have one vector for each text"));
            }
            whole.vectors.extend(vectors);
            if let Some(usage) = usage {
                let total = &mut whole.usage.get_or_insert_default().input_tokens;
                *total = total.saturating_add(usage.input_tokens);
            }
        }
        Ok(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Usage;

    #[test]
    fn batches_add_up_and_a_missing_vector_fails() {
        let embed = |count: usize| {
            Reply::in_batches(&vec![String::new(); count], 2, |_| {
                let usage = Some(Usage { input_tokens: 5, ..Usage::default() });
                Ok(Reply { vectors: vec![vec![1.0]; 2], usage, extra: None })
            })
        };
        let reply = embed(4).unwrap();
        assert_eq!((reply.vectors.len(), reply.usage.unwrap().input_tokens), (4, 10));
        assert!(embed(3).is_err());
    }
}
