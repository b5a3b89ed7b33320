//! Runs a skill's script in the sandbox of the calling thread or person.

use tenon_plugin::{Reply, Result, anyhow, ensure};
use tenon_plugin_sandbox::{Command, Lease, Transcript};
use tenon_plugin_service::method;

use crate::skill::Version;

/// `$1` is the skill's folder, within the sandbox and outside the project.
const UNPACK: &str = r#"draft=$(mktemp -d) && tar -xomf - -C "$draft" && mkdir -p "${1%/*}" && { [ -d "$1" ] || mv "$draft" "$1"; }"#;
const INTERPRETERS: [(&str, &str); 6] = [
    (".py", "python3"),
    (".js", "node"),
    (".mjs", "node"),
    (".cjs", "node"),
    (".sh", "sh"),
    (".bash", "bash"),
];
/// The kinds of sandbox that take one script's text, and have none of the skill's other files.
const BARE_KINDS: [(&str, &str); 2] = [(".py", "python"), (".js", "js")];

/// Runs one of a skill's scripts in your sandbox, from the project's folder, and gives what it prints.
#[method]
fn run(
    name: String,
    /// From the skill's folder, as in `scripts/fill.py`.
    script: String,
    #[serde(default)] arguments: Vec<String>,
    /// Its standard input.
    input: Option<String>,
    /// Default: 120.
    #[schemars(range(min = 1, max = 590))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Transcript>> {
    let skill = Version::of(&name, None)?;
    let path = skill.find(&script)?;
    let (lease, command) = match (tenon_plugin_sandbox::open("linux"), ending_in(path, &BARE_KINDS))
    {
        (Ok(lease), _) => {
            let command = in_linux(&lease, &skill, path)?;
            (lease, command)
        }
        (Err(lack), Some(kind)) => {
            let lease = tenon_plugin_sandbox::open(kind).map_err(|_| {
                anyhow!("this needs a sandbox of the kind `linux` or `{kind}`: {lack}")
            })?;
            (lease, Command::new(String::from_utf8(skill.bytes(path)?)?))
        }
        (Err(lack), None) => return Err(lack.into()),
    };
    let arguments = [command.arguments.clone(), arguments].concat();
    let command = command
        .arguments(arguments)
        .input(input.unwrap_or_default())
        .seconds(timeout_seconds.unwrap_or(120));
    let ran = lease.start(&command)?.transcript();
    ensure!(ran.stopped.is_none(), "{ran}");
    Ok(Reply::displayed(ran))
}

/// Puts the skill's files into the sandbox, unless they are there.
fn in_linux(lease: &Lease, skill: &Version, path: &str) -> Result<Command> {
    // A skill that is removed and added again counts its versions anew.
    let folder = format!(
        "/tmp/skills/{}-{}-{}",
        skill.name,
        skill.version,
        skill.added_at.replace(['-', ':'], "")
    );
    let is_there = lease
        .start(&Command::new(r#"[ -d "$1" ]"#).arguments([&folder]))?
        .output()
        .success()
        .is_ok();
    if !is_there {
        let unpacked = lease
            .start(&Command::new(UNPACK).arguments([&folder]).input(archive(skill)?))?
            .output();
        unpacked
            .success()
            .map_err(|cause| anyhow!("cannot put the skill's files into the sandbox: {cause}"))?;
    }
    let names_its_own = skill.bytes(path)?.starts_with(b"#!");
    let interpreter = ending_in(path, &INTERPRETERS).filter(|_| !names_its_own);
    ensure!(interpreter.is_some() || skill.files[path].executable, "`{path}` is not a script");
    let words = interpreter.into_iter().map(Into::into).chain([format!("{folder}/{path}")]);
    Ok(Command {
        environment: vec![("SKILL_DIR".into(), folder.clone())],
        ..Command::new(r#"exec "$@""#).arguments(words)
    })
}

fn archive(skill: &Version) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, file) in &skill.files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.size);
        header.set_mode(if file.executable { 0o755 } else { 0o644 });
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        archive.append_data(&mut header, path, &skill.bytes(path)?[..])?;
    }
    Ok(archive.into_inner()?)
}

fn ending_in(path: &str, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, found)| *found)
}
