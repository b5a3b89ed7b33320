//! What one attempt is charged.

use tenon_types::model::{Money, Prices, Tokens, UsageRow};

use super::budgets::Reservation;
use super::outlet::Outlet;
use super::{Route, estimate};

/// Dropping it charges the attempt, however that ended.
pub(super) struct Bill<'a> {
    pub(super) reservation: Reservation,
    pub(super) route: &'a Route,
    pub(super) outlet: &'a Outlet,
    pub(super) prices: Prices,
    pub(super) input: Tokens,
    pub(super) has_failed: bool,
    /// The vendor has said its last word, and is not still working for nobody.
    pub(super) has_ended: bool,
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        self.reservation.used = self.row();
        self.route.count(&self.reservation.used);
    }
}

impl Bill<'_> {
    pub(super) fn cost(&self) -> Money {
        self.row().cost
    }

    fn row(&self) -> UsageRow {
        let seen = self.outlet.seen();
        let guess = Tokens { output: estimate::tokens_in(seen.text_bytes), ..self.input };
        let is_whole = self.has_ended && !self.has_failed;
        let (tokens, is_estimated) = match seen.tokens {
            // A count from the start of a stream that broke off lacks most of the output.
            Some(early) if !is_whole && early.output < guess.output / 4 => {
                (Tokens { output: guess.output, ..early }, true)
            }
            Some(tokens) => (tokens, false),
            None if self.has_failed && self.has_ended && seen.is_silent() => {
                (Tokens::default(), false)
            }
            None => (guess, true),
        };
        // With no stream, nothing tells how far the vendor has come, or that it stops.
        let is_unknown = !self.has_ended && seen.tokens.is_none() && !self.outlet.is_streamed();
        let cost = self.prices.of(&tokens).max(if is_unknown {
            self.reservation.amount
        } else {
            Money::ZERO
        });
        UsageRow {
            requests: 1,
            failures: self.has_failed.into(),
            estimated: is_estimated.into(),
            input_tokens: tokens.input,
            cache_read_tokens: tokens.cache_read,
            cache_write_tokens: tokens.cache_write,
            output_tokens: tokens.output,
            reasoning_tokens: tokens.reasoning,
            seconds: tokens.seconds,
            cost,
            ..UsageRow::default()
        }
    }
}
