//! Reads the config file into flags. Each value passes its flag's own parser here, where its line is
//! known.

use std::error::Error as _;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use tenon_types::text::{excerpt, nearest, quoted};
use tenon_types::{Error, Result};
use toml::{Table, Value};

use super::{flag, key};
use crate::toml_file::Source;

/// These have no flag, and so no key.
const ONLY_VARIABLES: [&str; 6] =
    ["master_key", "edge_secret", "turn_secret", "oidc_client_secret", "token", "log"];

pub(super) struct Entry<'a> {
    pub(super) setting: &'a Arg,
    pub(super) flags: Vec<OsString>,
}

pub(super) fn read<'a>(path: &Path, settings: &[&'a Arg]) -> Result<Vec<Entry<'a>>> {
    let source = Source::load(&path.to_string_lossy())?;
    let entry = |(name, value): (&String, &Value)| {
        let setting = settings.iter().find(|it| key(it) == *name);
        let setting = *setting.ok_or_else(|| unknown(name, value, settings).at(&[name]))?;
        let flags = flags(setting, value, &source.folder);
        Ok(Entry {
            setting,
            flags: flags.map_err(|it| it.context(format!("`{name}`")).at(&[name]))?,
        })
    };
    source
        .parse::<Table>()?
        .iter()
        .map(entry)
        .collect::<Result<_>>()
        .map_err(|it| source.locate(it))
}

fn unknown(name: &str, value: &Value, settings: &[&Arg]) -> Error {
    let keys: Vec<String> = settings.iter().map(|it| key(it)).collect();
    let spelt = name.to_lowercase().replace('-', "_");
    let spelt = spelt.trim_start_matches('_').trim_start_matches("tenon_");
    let alike =
        || keys.iter().map(String::as_str).find(|it| it.split('_').any(|word| word == spelt));
    let hint = if value.is_table() {
        "write each key at the top, with no [section]; plugins and workspaces belong in the file of `tenon apply`".into()
    } else if ONLY_VARIABLES.contains(&spelt) {
        format!("only the variable TENON_{} sets it", spelt.to_uppercase())
    } else if let Some(meant) = nearest(spelt, keys.iter().map(String::as_str)).or_else(alike) {
        format!("did you mean `{meant}`?")
    } else {
        "the keys are the flags of `tenon help serve`, with `_` for `-`".into()
    };
    Error::invalid(format!("there is no key `{}`", excerpt(name))).hint(hint)
}

fn flags(setting: &Arg, value: &Value, folder: &Path) -> Result<Vec<OsString>> {
    let name = format!("--{}", flag(setting));
    if !setting.get_action().takes_values() {
        let is_on =
            value.as_bool().ok_or_else(|| Error::invalid("write true or false, with no quotes"))?;
        return Ok(Vec::from_iter(is_on.then(|| name.into())));
    }
    let values = match value {
        Value::Array(_) if !matches!(setting.get_action(), ArgAction::Append) => {
            return Err(Error::invalid("it takes one value, and not a list"));
        }
        // No trusted keys would mean that any signer will do.
        Value::Array(items) if items.is_empty() && is_path(setting) => {
            return Err(Error::invalid("it names no file").hint("name one, or leave the key out"));
        }
        Value::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    };
    let flag_for = |value: &Value| {
        let text = text_of(value)?;
        let given = if is_path(setting) { whole_path(&text, folder)?.into() } else { text.into() };
        check(setting, &given)?;
        Ok(OsString::from_iter([format!("{name}=").into(), given]))
    };
    values.iter().map(flag_for).collect()
}

fn text_of(value: &Value) -> Result<String> {
    match value {
        Value::String(text) if text.trim().is_empty() => {
            Err(Error::invalid("it is empty").hint("give it a value, or leave the key out"))
        }
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        _ => Err(Error::invalid("write a text in quotes, or a whole number")),
    }
}

fn is_path(setting: &Arg) -> bool {
    setting.get_value_names().into_iter().flatten().any(|name| *name == "FILE" || *name == "DIR")
}

/// No shell has seen it, so `~` is still there. `env://NAME` stands for a file of keys.
fn whole_path(text: &str, folder: &Path) -> Result<PathBuf> {
    if text.starts_with("env://") {
        return Ok(text.into());
    }
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => {
            dirs::home_dir().ok_or_else(|| Error::invalid("you have no home folder"))?.join(rest)
        }
        Err(_) => folder.join(text),
    };
    std::path::absolute(path).map_err(|cause| Error::invalid(cause.to_string()))
}

/// clap's own message would quote the value, which may hold a password.
fn check(setting: &Arg, value: &OsString) -> Result<()> {
    let alone = Arg::new("value")
        .value_parser(setting.get_value_parser().clone())
        .value_delimiter(setting.get_value_delimiter())
        .ignore_case(setting.is_ignore_case_set());
    let words = [&"".into(), &"--".into(), value];
    let Err(error) = Command::new("").arg(alone).try_get_matches_from(words) else { return Ok(()) };
    let choices = setting.get_possible_values();
    Err(Error::invalid(match error.source() {
        Some(cause) if cause.is::<std::num::ParseIntError>() => {
            "write a whole number, of 0 or more".into()
        }
        Some(cause) => cause.to_string(),
        None => format!("write one of {}", quoted(choices.iter().map(|it| it.get_name()))),
    }))
}
