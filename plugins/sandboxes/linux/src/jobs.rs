//! A job is a folder in the sandbox, and the processes of its group or with its mark.

use tenon_plugin_sandbox::Command;
use tenon_plugin_sandbox::driver::{Outlet, Result};

use crate::Machine;
use crate::shell::{Script, quote, quote_all};

const SHELL: &str = r#""$(command -v bash || echo /bin/sh)""#;
const KILL: &str = concat!(include_str!("scripts/reap.sh"), include_str!("scripts/kill.sh"));
const RUN: &str = concat!(include_str!("scripts/reap.sh"), include_str!("scripts/run.sh"));

fn path_of(job: &str) -> String {
    format!("/tmp/.tenon-job-{job}")
}

pub(crate) fn exec<M: Machine>(machine: &M, command: &Command, outlet: &Outlet) -> Result<i32> {
    let (job, start) = (path_of(&outlet.id()), start(command));
    // As a file, since quoting can make it longer than any argument may be.
    let parcel = [start.as_bytes(), &command.input].concat();
    let arguments = [&*job, &start.len().to_string()];
    let prepare = Script::new(include_str!("scripts/prepare.sh"), &arguments).input(&parcel);
    prepare.succeed(machine, "start a job")?;
    outlet.begun();
    let run = String::from(Script::new(RUN, &[&job]).folder::<M>());
    machine.follow(&job, &run, &mut |channel, bytes| outlet.print(channel, bytes))
}

fn start(command: &Command) -> String {
    let input = match command.interactive {
        true => include_str!("scripts/listen.sh"),
        false => r#"exec <"$TENON_JOB/input""#,
    };
    let folder = quote(&format!("./{}", command.folder.as_deref().unwrap_or_default()));
    let variables = command.environment.iter().map(|(name, value)| format!("{name}={value}"));
    format!(
        "echo $$ >\"$TENON_JOB/group\" && cd {folder} || exit\n{input}\nexec env {} {SHELL} -c {} sh {}\n",
        quote_all(variables),
        quote(&command.script),
        quote_all(&command.arguments),
    )
}

/// Input for a job that has just ended is lost, as with any pipe, so the exit code does not matter.
pub(crate) fn send(machine: &impl Machine, job: &str, bytes: &[u8]) -> Result<()> {
    let pipe = if bytes.is_empty() { "end" } else { "sent" };
    let script = Script::new(include_str!("scripts/send.sh"), &[&path_of(job), pipe]);
    script.input(bytes).output(machine).map(drop)
}

pub(crate) fn kill(machine: &impl Machine, job: &str) -> Result<()> {
    Script::new(KILL, &[&path_of(job)]).succeed(machine, "kill a job").map(drop)
}
