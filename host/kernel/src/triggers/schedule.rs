//! The slots of a cron line, or the one of a single moment.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use tenon_types::agent::Trigger;
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Error, Result, Timestamp};

const LONGEST_LINE: usize = 256;
const EXAMPLE: &str = "write minute, hour, day, month and weekday, as in '30 9 * * MON-FRI' for \
                       9:30 on weekdays, or '*/15 * * * *' for every quarter of an hour";

pub(super) enum Schedule {
    Repeating(Box<Cron>, TimeZone),
    Once(Timestamp),
}

impl Schedule {
    pub(super) fn of(Trigger { cron, at, zone, .. }: &Trigger) -> Result<Option<Self>> {
        let zone = zone.as_deref().map_or(Ok(TimeZone::UTC), time_zone);
        let zone = zone.map_err(|it| it.at(&["zone"]))?;
        match (cron, at) {
            (Some(line), _) => repeating(line, zone).map(Some).map_err(|it| it.at(&["cron"])),
            (_, Some(moment)) => once(moment, zone).map(Some).map_err(|it| it.at(&["at"])),
            (None, None) => Ok(None),
        }
    }

    /// The first slot that is later than `after`.
    pub(super) fn next(&self, after: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Once(moment) => Some(*moment).filter(|moment| *moment > after),
            Self::Repeating(cron, zone) => {
                let after = jiff::Timestamp::from_second((after.millis() / 1000) as i64).ok()?;
                ours(
                    cron.find_next_occurrence(&after.to_zoned_datetime(zone.clone()), false)
                        .ok()?
                        .into(),
                )
            }
        }
    }
}

fn ours(moment: jiff::Timestamp) -> Option<Timestamp> {
    moment.as_millisecond().try_into().ok().map(Timestamp::from_millis)
}

fn time_zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name.trim()).map_err(|_| {
        let known: Vec<String> = jiff::tz::db().available().map(|it| it.to_string()).collect();
        let city = format!("/{}", name.trim().to_lowercase().replace(' ', "_"));
        let by_city =
            known.iter().map(String::as_str).find(|it| it.to_lowercase().ends_with(&city));
        let hint = match by_city.or_else(|| nearest(name, known.iter().map(String::as_str))) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "name one as in Europe/Oslo or America/New_York".into(),
        };
        Error::invalid(format!("there is no time zone `{}`", excerpt(name))).hint(hint)
    })
}

fn repeating(line: &str, zone: TimeZone) -> Result<Schedule> {
    let wrong = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("`{}` is not a cron line: {why}", excerpt(line))).hint(EXAMPLE)
    };
    if line.len() > LONGEST_LINE {
        return Err(wrong(&format_args!("it is longer than {LONGEST_LINE} bytes")));
    }
    let parser = CronParser::builder().seconds(Seconds::Optional).year(Year::Disallowed);
    // As in Vixie cron, `30 2,14 * * *` runs once on the night that has 2:30 twice.
    let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
    let cron = parser.parse(line.trim()).map_err(|fault| wrong(&fault))?;
    let schedule = Schedule::Repeating(cron.into(), zone);
    schedule.next(Timestamp::now()).ok_or_else(|| wrong(&"no day matches it"))?;
    Ok(schedule)
}

fn once(given: &str, zone: TimeZone) -> Result<Schedule> {
    let text = given.trim();
    let in_zone = || Some(text.parse::<DateTime>().ok()?.to_zoned_datetime(zone).ok()?.timestamp());
    text.parse().ok().or_else(in_zone).and_then(ours).map(Schedule::Once).ok_or_else(|| {
        Error::invalid(format!("`{}` is not a moment", excerpt(given)))
            .hint("write it as in 2027-01-31T09:30, or with an offset as in 2027-01-31T09:30+01:00")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots(line: &str, zone: &str, after: &str) -> Vec<String> {
        let schedule = repeating(line, time_zone(zone).unwrap()).unwrap();
        let slots = std::iter::successors(after.parse().ok(), |last| schedule.next(*last));
        slots.skip(1).take(3).map(Timestamp::to_the_second).collect()
    }

    #[test]
    fn a_time_that_the_clocks_skip_or_repeat_has_one_slot() {
        assert_eq!(
            slots("30 2 * * *", "europe/oslo", "2027-03-27"),
            ["2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"]
        );
        assert_eq!(
            slots("30 2 * * *", "Europe/Oslo", "2027-10-30"),
            ["2027-10-30T00:30:00Z", "2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"]
        );
    }

    #[test]
    fn a_line_may_be_typed_loosely() {
        let clean = slots("0 9 * * MON", "UTC", "2027-01-01");
        for line in [" 0  9 * * mon\r\n", "0\t9\t*\t*\t1", "0 0 9 * * Mon", "00 09 * * 1"] {
            assert_eq!(slots(line, " utc ", "2027-01-01"), clean, "{line:?}");
        }
    }

    #[test]
    fn any_line_is_refused_with_an_example_or_moves_forward() {
        let mut random = fastrand::Rng::with_seed(6);
        let fields =
            ["*", "*", "*", "1", "0", "*/7", "1-5", "5-1", "61", "L", "1#5", "é", "*/0", "-"];
        for _ in 0..500 {
            let count = random.usize(4..8);
            let line: Vec<_> = (0..count).map(|_| *random.choice(&fields).unwrap()).collect();
            let after = Timestamp::from_millis(random.u64(1 << 40..1 << 41));
            match repeating(&line.join(" "), time_zone("Australia/Lord_Howe").unwrap()) {
                Ok(schedule) => {
                    assert!(schedule.next(after).is_none_or(|it| it > after), "{line:?}")
                }
                Err(error) => assert_eq!(error.hint.as_deref(), Some(EXAMPLE)),
            }
        }
    }
}
