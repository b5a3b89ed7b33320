//! Puts scripts together. Whatever varies goes in as a quoted argument, and so stays text.

use tenon_plugin_sandbox::driver::{Failure, Result};
use tenon_plugin_sandbox::{Channel, Ending, Output};

use crate::Machine;

/// The sandbox decides how much its programs print, so memory has to be bounded here.
const MOST_STDOUT: usize = 32 << 20;
const MOST_STDERR: usize = 4096;

pub struct Script<'a> {
    text: String,
    input: &'a [u8],
}

/// As one word of `sh`.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub(crate) fn quote_all(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(words.into_iter().map(|word| quote(word.as_ref()))).join(" ")
}

impl<'a> Script<'a> {
    pub fn new(body: &str, arguments: &[&str]) -> Self {
        Self { text: format!("set -- {}\n{body}", quote_all(arguments)), input: &[] }
    }

    /// It starts in the project's folder, which is made again if a job has deleted it.
    pub(crate) fn folder<M: Machine>(self) -> Self {
        let text = format!("mkdir -p {0} && cd {0} || exit\n{1}", M::FOLDER, self.text);
        Self { text, ..self }
    }

    /// `head` ends the input, and `cat` takes what the script leaves, so no service has to do either.
    pub(crate) fn input(self, input: &'a [u8]) -> Self {
        let (length, text) = (input.len(), self.text);
        let text =
            format!("head -c {length} | {{ (\n{text}\n); code=$?; cat >/dev/null; exit $code; }}");
        Self { text, input }
    }

    pub fn output(&self, machine: &impl Machine) -> Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let code = machine.run(&self.text, self.input, &mut |channel, bytes| {
            let (kept, most) = match channel {
                Channel::Stdout => (&mut stdout, MOST_STDOUT),
                Channel::Stderr => (&mut stderr, MOST_STDERR),
            };
            kept.extend(&bytes[..bytes.len().min(most - kept.len())]);
        })?;
        let ending = match stdout.len() {
            MOST_STDOUT => Ending::Stopped("it printed too much".into()),
            _ => Ending::Exited(code),
        };
        Ok(Output { stdout, stderr, ending })
    }

    /// Gives its standard output.
    pub fn succeed(&self, machine: &impl Machine, action: &str) -> Result<Vec<u8>> {
        success(self.output(machine)?, action)
    }
}

pub fn success(output: Output, action: &str) -> Result<Vec<u8>> {
    output.success().map_err(|why| Failure::unavailable(format!("cannot {action}: {why}")))
}

impl From<Script<'_>> for String {
    fn from(script: Script) -> Self {
        script.text
    }
}
