use std::ops::Range;
use std::time::Duration;

use tenon_plugin::Result;

use crate::bindings::{explain, storage};
use crate::{Moment, Point, Window};

/// Numbers over time, for any number of keys, under a name that the manifest declares.
#[derive(Clone, Copy)]
pub struct Series(pub(crate) &'static str);

impl Series {
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// The earliest `limit`, up to 100,000.
    pub fn points(self, key: &str, moments: Range<Moment>, limit: u32) -> Result<Vec<Point>> {
        storage::points(&self.span(key, moments), limit).map_err(explain)
    }

    /// Only the windows that have a point.
    pub fn windows(
        self,
        key: &str,
        moments: Range<Moment>,
        width: Duration,
    ) -> Result<Vec<Window>> {
        storage::aggregate(&self.span(key, moments), width.as_millis() as u64).map_err(explain)
    }

    fn span(self, key: &str, moments: Range<Moment>) -> storage::Span {
        storage::Span {
            series: self.0.into(),
            key: key.into(),
            from: moments.start,
            below: moments.end,
            extra: None,
        }
    }
}

impl Window {
    pub fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }
}
