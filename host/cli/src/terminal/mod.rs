//! Data goes to standard output and remarks to standard error. Much of the text comes from plugins,
//! so none of it may reach the terminal as a control sequence.

mod spinner;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use comfy_table::{Table, presets};
use console::{Term, style};
use serde::Serialize;
use tenon_types::{Error, LogLevel, LogLine};

pub(crate) use self::spinner::Spinner;

/// Whether [`words`] has left a terminal's cursor in the middle of a line.
static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

pub(crate) fn tame(text: &str) -> String {
    // These reorder or hide text, so that an approver would read other arguments than the tool gets.
    let deceives = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
    let is_harmless = |c: char| matches!(c, '\n' | '\t') || !c.is_control() && !deceives(c);
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| if is_harmless(c) { c } else { '\u{fffd}' })
        .collect()
}

/// A reader that has left, as `head` does, is no fault of ours.
fn write_line(mut stream: impl Write, line: impl Display) {
    let _ = writeln!(stream, "{line}");
}

pub(crate) fn line(text: impl Display) {
    write_line(io::stdout(), tame(&text.to_string()));
}

/// Like [`line`], for output with no end. Gives `false` once its reader has left.
pub(crate) fn try_line(text: impl Display) -> bool {
    writeln!(io::stdout(), "{}", tame(&text.to_string())).is_ok()
}

/// Like [`try_line`], for text that arrives in pieces.
pub(crate) fn words(piece: &str) -> bool {
    let mut output = io::stdout();
    // A piece may end between the two halves of a line's end.
    let piece = tame(&piece.replace('\r', ""));
    IS_MID_LINE.store(output.is_terminal() && !piece.ends_with('\n'), Ordering::Relaxed);
    output.write_all(piece.as_bytes()).and_then(|()| output.flush()).is_ok()
}

/// Like [`try_line`], for one value of a stream.
pub(crate) fn json_line(value: &serde_json::Value) -> bool {
    if io::stdout().is_terminal() {
        try_line(value)
    } else {
        writeln!(io::stdout(), "{value}").is_ok()
    }
}

pub(crate) fn json(value: &impl Serialize) {
    let value = serde_json::json!(value);
    if io::stdout().is_terminal() { line(format_args!("{value:#}")) } else { document(value) }
}

/// Text that a program will read back, and that is therefore changed only for a terminal.
pub(crate) fn document(text: impl Display) {
    if io::stdout().is_terminal() { line(text) } else { write_line(io::stdout(), text) }
}

pub(crate) fn remark(text: impl Display) {
    write_line(io::stderr(), tame(&text.to_string()));
}

/// A remark on work under way, which stands back from the [`words`] around it.
pub(crate) fn status(text: &str) {
    if IS_MID_LINE.swap(false, Ordering::Relaxed) {
        end_typed_line();
    }
    let width = Term::stderr().size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    let text = tame(text);
    write_line(io::stderr(), style(console::truncate_str(&text, width, "…")).for_stderr().dim());
}

pub(crate) fn prompt(text: &str) {
    let _ = write!(io::stderr(), "{}", tame(text));
}

/// After a prompt that got no answer, or the `^C` that a terminal prints.
pub(crate) fn end_typed_line() {
    aside("");
}

pub(crate) fn warning(text: &str) {
    write_line(
        io::stderr(),
        format_args!("{} {}", style("warning:").for_stderr().yellow().bold(), tame(text)),
    );
}

pub(crate) fn hint(text: &str) {
    write_line(
        io::stderr(),
        format_args!("{} {}", style("hint:").for_stderr().cyan().bold(), tame(text)),
    );
}

pub(crate) fn error(error: &Error) {
    write_line(
        io::stderr(),
        format_args!("{} {}", style("error:").for_stderr().red().bold(), tame(&error.message)),
    );
    error.hint.as_deref().map(hint);
}

pub(crate) fn logs(lines: &[LogLine]) {
    for LogLine { level, message } in lines {
        let label = label(*level);
        write_line(
            io::stderr(),
            format_args!("{} {}", style(label).for_stderr().dim(), tame(message)),
        );
    }
}

pub(crate) fn label(level: LogLevel) -> String {
    format!("[{level:?}]").to_lowercase()
}

/// One line a row. On a terminal, what is too wide is cut.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) {
    wide_table(header.map(String::from), rows);
}

/// Like [`table`], where the number of columns varies.
pub(crate) fn wide_table(
    header: impl IntoIterator<Item = String>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| tame(&cell).replace(['\n', '\t'], " ")));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 1)));
    let width = Term::stdout().size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    for row in table.lines() {
        write_line(io::stdout(), console::truncate_str(row.trim_end(), width, "…"));
    }
}

/// Like [`table`], or with no rows a remark.
pub(crate) fn table_or<const N: usize>(
    none: &str,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    let mut rows = rows.peekable();
    if rows.peek().is_none() { remark(none) } else { table(header, rows) }
}

/// `name: value` under a heading, for each that has a value.
pub(crate) fn fields<const N: usize>(fields: [(&str, Option<String>); N]) {
    for (name, value) in fields {
        value.inspect(|value| line(format!("  {name}: {}", value.replace('\n', "\n    "))));
    }
}

/// A remark that a script has no use for.
pub(crate) fn aside(text: impl Display) {
    if io::stderr().is_terminal() {
        remark(text);
    }
}

/// Goes on unless someone is there to ask, and says no.
pub(crate) fn make_sure(yes: bool, question: &str) -> Result<(), Error> {
    match yes || confirm(question) != Some(false) {
        true => Ok(()),
        false => Err(Error::conflict("nothing was done")),
    }
}

/// `a, b`, or `-` for none.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "-".into() } else { items.join(", ") }
}

/// From the current folder, where it lies in that.
pub(crate) fn path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// `1 tool`, `2 tools`.
pub(crate) fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// Whether there is somebody to ask.
pub(crate) fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` where there is nobody to ask.
pub(crate) fn confirm(question: &str) -> Option<bool> {
    if !is_attended() {
        return None;
    }
    prompt(&format!("{question} [y/N] "));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).ok()?;
    Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_cannot_drive_the_terminal() {
        assert_eq!(tame("a\u{1b}[2J\u{9b}b\rc\r\n\td"), "a\u{fffd}[2J\u{fffd}b\u{fffd}c\n\td");
    }
}
