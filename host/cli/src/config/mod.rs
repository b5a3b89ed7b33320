//! The host's settings come from a flag, else a variable, else the config file. clap's definition of
//! `serve` is the only list of them, and what the file says joins the command line as flags.

mod blame;
mod file;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};
use tenon_types::Result;

use crate::Arguments;

pub(crate) const VARIABLE: &str = "TENON_CONFIG";
const HOST_COMMANDS: [&str; 2] = ["serve", "doctor"];
/// The flags that `serve` accepts, and that do not describe a host.
const NOT_SETTINGS: [&str; 4] = ["config", "json", "url", "on"];
/// The settings beside `data` that say where a restore goes, and with which key.
const OF_RESTORE: [&str; 4] = ["master-key-file", "database", "nats", "blobs"];

pub(crate) struct CommandLine {
    words: Vec<OsString>,
    /// What it says without the file. Absent where no file can be meant.
    first_look: Option<ArgMatches>,
}

impl CommandLine {
    pub(crate) fn read() -> Self {
        let words: Vec<OsString> = std::env::args_os().collect();
        let may_name_file = named_by_variable().is_some()
            || words.iter().any(|word| word.as_encoded_bytes().starts_with(b"--config"));
        // A flag may need another, which only the file gives.
        let look = || definition().ignore_errors(true).try_get_matches_from(&words).ok();
        Self { first_look: may_name_file.then(look).flatten(), words }
    }

    pub(crate) fn command(&self) -> Option<&str> {
        self.first_look.as_ref()?.subcommand_name()
    }

    pub(crate) fn is_json(&self) -> bool {
        self.words.iter().any(|word| word == "--json")
    }

    /// The error is the file's. A wrong command line ends the process, as clap does.
    pub(crate) fn parse(&self) -> Result<Arguments> {
        let mut words = self.words.clone();
        match self.first_look.as_ref().and_then(ArgMatches::subcommand) {
            Some((name, given)) if HOST_COMMANDS.contains(&name) => {
                let named = given.get_one::<OsString>("config").filter(|it| !it.is_empty());
                if let Some(path) = named {
                    words.extend(flags_from(path.into(), |setting| !is_given(setting, given))?);
                }
            }
            // Other commands find the host through its data folder.
            Some((name, given)) => {
                let (definition, places) = (definition(), ["data", "url", "on"]);
                let names_host = definition
                    .get_arguments()
                    .any(|it| places.contains(&flag(it)) && is_given(it, given));
                if let Some(path) = named_by_variable().filter(|_| !names_host) {
                    if name == "restore" {
                        let is_wanted =
                            |it: &Arg| OF_RESTORE.contains(&flag(it)) && !is_given(it, given);
                        words.extend(flags_from(path.clone(), is_wanted)?);
                    }
                    words.splice(1..1, flags_from(path, |setting| flag(setting) == "data")?);
                }
            }
            None => {}
        }
        let matches = definition().try_get_matches_from(&words);
        let mut matches =
            matches.unwrap_or_else(|error| blame::name_variable(error, &words).exit());
        Ok(Arguments::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit()))
    }
}

pub(crate) fn named_by_variable() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(VARIABLE)?).ok()
}

pub(crate) fn definition() -> Command {
    let with_variables = |command: Command| command.mut_args(with_variable);
    Arguments::command().mut_subcommands(|command| {
        match HOST_COMMANDS.contains(&command.get_name()) {
            true => with_variables(command),
            false => command,
        }
    })
}

/// `--max-calls` gets `TENON_MAX_CALLS`, unless it names a variable of its own.
fn with_variable(setting: Arg) -> Arg {
    // The help would print each value, and an address may hold a password.
    let setting = setting.hide_env_values(true);
    if setting.get_env().is_some() || !is_setting(&setting) {
        return setting;
    }
    // clap keeps only static names.
    let name: &str = format!("TENON_{}", key(&setting).to_uppercase()).leak();
    setting.env(name)
}

fn flags_from(path: PathBuf, is_wanted: impl Fn(&Arg) -> bool) -> Result<Vec<OsString>> {
    let definition = definition();
    let own = definition.find_subcommand("serve").into_iter().flat_map(Command::get_arguments);
    let settings: Vec<&Arg> =
        definition.get_arguments().chain(own).filter(|it| is_setting(it)).collect();
    let entries = file::read(&path, &settings)?.into_iter();
    Ok(entries.filter(|it| is_wanted(it.setting)).flat_map(|it| it.flags).collect())
}

fn is_given(setting: &Arg, given: &ArgMatches) -> bool {
    let value = setting.get_env().and_then(std::env::var_os);
    // An empty variable counts as unset for the global options. Elsewhere its parser judges it.
    value.is_some_and(|value| !(value.is_empty() && setting.is_global_set()))
        || given.value_source(setting.get_id().as_str()) == Some(ValueSource::CommandLine)
}

fn is_setting(argument: &Arg) -> bool {
    !argument.is_hide_set() && argument.get_long().is_some_and(|it| !NOT_SETTINGS.contains(&it))
}

fn flag(setting: &Arg) -> &str {
    setting.get_long().unwrap_or_default()
}

fn key(setting: &Arg) -> String {
    flag(setting).replace('-', "_")
}
