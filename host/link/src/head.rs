//! What begins a call, a reply, an event or a note: a line, and then any fields.

use std::fmt::{self, Display};

use tenon_types::{Error, Result};

pub(crate) const LARGEST_HEAD: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// A method, a status, or an event's name.
    pub line: String,
    /// Their names are in lower case.
    pub fields: Vec<(String, String)>,
}

impl Head {
    pub fn new(line: impl Display) -> Self {
        Self { line: line.to_string(), fields: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.fields.push((name.into(), value.to_string()));
        self
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = str::from_utf8(bytes).map_err(|_| Error::invalid("a head is not UTF-8"))?;
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let line = lines.next().ok_or_else(|| Error::invalid("a head is empty"))?.into();
        let field = |line: &str| {
            let (name, value) = line.split_once(':')?;
            Some((name.trim().to_ascii_lowercase(), value.trim().into()))
        };
        let fields = lines.map(field).collect::<Option<_>>();
        Ok(Self {
            line,
            fields: fields.ok_or_else(|| Error::invalid("a head's field has no `:`"))?,
        })
    }

    /// A line break in any part would let that part add fields.
    pub(crate) fn check(&self) -> Result<usize> {
        let text = self.to_string();
        if text.matches('\n').count() != self.fields.len() || self.line.trim().is_empty() {
            return Err(Error::invalid("each part of a head is one line"));
        }
        match text.len() <= LARGEST_HEAD {
            true => Ok(text.len()),
            false => Err(Error::invalid(format!("a head may have {LARGEST_HEAD} bytes"))),
        }
    }
}

impl Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)?;
        self.fields.iter().try_for_each(|(name, value)| write!(f, "\n{name}: {value}"))
    }
}
