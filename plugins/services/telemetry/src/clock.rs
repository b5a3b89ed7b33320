//! From a device's time to the host's.

use tenon_plugin_service::Moment;

/// A clock that is wrong by less is taken to be right, and an offset that is wrong by less is kept. So a
/// network's delay never moves a reading.
pub(crate) const TOLERANCE: u64 = 60_000;

pub(crate) struct Evidence {
    /// These two are by the device's clock.
    pub(crate) sent_at: Option<u64>,
    pub(crate) newest: u64,
    pub(crate) now: Moment,
    /// The earliest moment that is kept.
    pub(crate) oldest: Moment,
}

/// What to add to a device's times, where it was `known` until now.
pub(crate) fn offset(known: i64, Evidence { sent_at, newest, now, oldest }: Evidence) -> i64 {
    let fits = |offset: &i64| match sent_at {
        Some(sent_at) => shifted(sent_at, *offset).abs_diff(now) <= TOLERANCE,
        None => (oldest..=now + TOLERANCE).contains(&shifted(newest, *offset)),
    };
    // With nothing to measure by, a time that could be true is.
    let guesses = if sent_at.is_some() { [known, 0] } else { [0, known] };
    let measured = now.cast_signed().saturating_sub_unsigned(sent_at.unwrap_or(newest));
    guesses.into_iter().find(fits).unwrap_or(measured)
}

pub(crate) fn shifted(time: u64, offset: i64) -> Moment {
    time.saturating_add_signed(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: u64 = 1_800_000_000_000;

    fn place(known: i64, sent_at: Option<u64>, newest: u64) -> i64 {
        let offset =
            offset(known, Evidence { sent_at, newest, now: NOW, oldest: NOW - 86_400_000 });
        shifted(newest, offset).cast_signed() - NOW.cast_signed()
    }

    #[test]
    fn a_wrong_clock_is_put_right_and_a_delay_moves_nothing() {
        assert_eq!(place(0, Some(NOW - 5000), NOW - 9000), -9000);
        assert_eq!(place(0, Some(70_000), 66_000), -4000);
        assert_eq!(place((NOW - 100_000) as i64, Some(70_000), 66_000), -34_000);
        assert_eq!(place((NOW - 100_000) as i64, Some(NOW), NOW - 7), -7);
        assert_eq!(place(0, Some(NOW + 3_600_000), NOW + 3_599_000), -1000);
        assert_eq!(
            [NOW - 500_000, 5, 2 * NOW].map(|newest| place(0, None, newest)),
            [-500_000, 0, 0]
        );
    }
}
