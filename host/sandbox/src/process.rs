//! The `process` capability: a grant's commands, with no shell and a clean environment.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use rustix::process::{Pid, Signal, kill_process_group};
use tenon_types::text::excerpt;
use tenon_types::{CommandTemplate, Error, Hole, Result, Word};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio_util::task::AbortOnDropHandle;

use crate::job::Input;
use crate::output::LARGEST_CHUNK;
use crate::streams::{Streams, feed};
use crate::{Channel, Ending, Job, JobHandle, Site, unavailable};

const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const LONGEST_WORD: usize = 256;

/// A child in a process group of its own, all of which is killed if it is dropped while it runs.
pub(crate) struct Program(pub(crate) Child);

/// The job lasts as long as its handle.
pub async fn run_program(
    template: &CommandTemplate,
    arguments: Vec<String>,
    site: Option<&Site>,
) -> Result<JobHandle> {
    let (job, input) = Job::new(true)?;
    let handle = job.open(true);
    if let CommandTemplate::Socket(path) = template {
        let socket = UnixStream::connect(path).await;
        let socket = socket.map_err(|it| unavailable(format!("cannot connect to {path}: {it}")))?;
        tokio::spawn(async move { job.end(job.supervise(converse(socket, &job, input)).await) });
        return Ok(handle);
    }
    let (streams, [stdin, stdout, stderr]) =
        Streams::new().map_err(|cause| Error::internal("make pipes", cause))?;
    let mut command = fill(template, arguments, site)?;
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    let mut program = Program::start(command, template)?;
    tokio::spawn(async move {
        let ended = async {
            let status = program.0.wait().await;
            status.map_or_else(|it| Ending::Stopped(it.to_string()), |it| Ending::Exited(code(it)))
        };
        let ending = job.supervise(streams.pump(&job, (Vec::new(), input), ended)).await;
        drop(program);
        job.end(ending);
    });
    Ok(handle)
}

async fn converse(socket: UnixStream, job: &Job, input: Input) -> Ending {
    let ((mut from, to), mut buffer) = (socket.into_split(), vec![0; LARGEST_CHUNK]);
    let _feeding = AbortOnDropHandle::new(tokio::spawn(feed(to, Vec::new(), input)));
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        job.print(Channel::Stdout, &buffer[..length]).await;
    }
    Ending::Exited(0)
}

pub(crate) fn fill(
    template: &CommandTemplate,
    arguments: Vec<String>,
    site: Option<&Site>,
) -> Result<Command> {
    let CommandTemplate::Program { program, words } = template else {
        return Err(Error::invalid("that command is a socket, and no program"));
    };
    let (mut command, mut given) = (Command::new(locate(program)), arguments.into_iter());
    for word in words {
        match word {
            Word::Fixed(text) => command.arg(text),
            Word::Hole(Hole::Word) => command.arg(plain_word(given.next())?),
            Word::Hole(Hole::Command | Hole::Any) => command.args(given.by_ref()),
            Word::Hole(hole) => {
                let lacking = || Error::invalid(format!("only a sandbox has {hole}"));
                command.arg(site.ok_or_else(lacking)?.path_for(*hole)?)
            }
        };
    }
    if given.next().is_some() {
        return Err(Error::invalid(format!(
            "`{program}` was given more arguments than it has holes"
        )));
    }
    command.env_clear().env("PATH", USUAL_PATH).current_dir("/").process_group(0);
    Ok(command)
}

fn plain_word(given: Option<String>) -> Result<String> {
    let word = given.ok_or_else(|| Error::invalid("a {word} was given no argument"))?;
    let is_plain = word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-.:@+".contains(it));
    if is_plain && word.len() <= LONGEST_WORD {
        return Ok(word);
    }
    Err(Error::invalid(format!(
        "`{}` is no {{word}}, which is a letter or a digit, and then those and any of _-.:@+",
        excerpt(&word)
    )))
}

/// On the host's own `PATH`, which the program itself does not get.
fn locate(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_else(|| OsString::from(USUAL_PATH));
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|it| it.join(program)).find(|it| it.is_file()).unwrap_or_else(|| program.into())
}

fn code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

impl Program {
    /// Takes `command`, so that the host's copies of the child's streams are closed.
    pub(crate) fn start(mut command: Command, template: &CommandTemplate) -> Result<Self> {
        let program = template.target();
        command.spawn().map(Self).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => {
                unavailable(format!("`{program}` is not installed on the host's machine"))
            }
            _ => unavailable(format!("cannot start `{program}`: {cause}")),
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id as i32)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
