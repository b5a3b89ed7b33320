//! clap blames a flag for a wrong value, even one that came from the flag's variable.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

use super::definition;

pub(super) fn name_variable(mut error: Error, words: &[OsString]) -> Error {
    if let Some(variable) = variable_behind(&error, words) {
        error.insert(ContextKind::InvalidArg, ContextValue::String(variable));
    }
    error
}

fn variable_behind(error: &Error, words: &[OsString]) -> Option<String> {
    if !matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation) {
        return None;
    }
    // As in `--max-calls <N>`.
    let blamed = error.get(ContextKind::InvalidArg)?.to_string();
    let flag = blamed.split(' ').next()?;
    if words.iter().any(|word| word.to_string_lossy().split('=').next() == Some(flag)) {
        return None;
    }
    // `serve` and `edge` each have a variable of their own for `--listen`.
    let all = definition();
    let matches = definition().ignore_errors(true).try_get_matches_from(words).ok()?;
    let (mut command, mut given) = (&all, &matches);
    while let Some((name, inner)) = given.subcommand() {
        (command, given) = (command.find_subcommand(name)?, inner);
    }
    let long = flag.strip_prefix("--")?;
    let setting = command.get_arguments().find(|it| it.get_long() == Some(long))?;
    let variable = setting.get_env().filter(|name| std::env::var_os(name).is_some())?;
    Some(variable.to_string_lossy().into_owned())
}
