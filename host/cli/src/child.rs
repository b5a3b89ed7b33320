//! What the host runs its own program for. No person types these, so they are no commands.

use std::process::ExitCode;

use tenon_kernel::{COMPILE_COMMAND, KEEPER_COMMAND, compile_standard_input, keep_sandbox};

use crate::terminal;

/// `None` unless this process is such a child.
pub(crate) fn run() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let outcome = match &*words.next()? {
        COMPILE_COMMAND => compile_standard_input(&words.next()?).map_err(|it| it.to_string()),
        KEEPER_COMMAND => keep_sandbox().map_err(|it| format!("the keeper cannot run: {it}")),
        _ => return None,
    };
    // The host reads standard error as the cause, so it gets no `error:` before it.
    Some(u8::from(outcome.inspect_err(|cause| terminal::remark(cause)).is_err()).into())
}
