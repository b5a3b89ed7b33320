//! What the device's shell is told. It uses only what toybox has, from Android 7 on.

use tenon_plugin_sandbox::Command;

/// All the files of a lease.
pub(crate) const ROOT: &str = "/data/local/tmp/tenon";
/// The apps that the device had before the lease, which cleaning leaves alone.
const OWN_APPS: &str = "/data/local/tmp/tenon.apps";
/// Every process of a job inherits it, and is found by it.
pub(crate) const MARK: &str = "TENON_JOB";

/// adb joins its arguments as they are, so they travel as one line with each in quotes.
pub(crate) fn job(id: &str, command: &Command) -> String {
    let folder = quote(&format!("{ROOT}/home/{}", command.folder.as_deref().unwrap_or_default()));
    let given = command.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let words = ([format!("HOME={ROOT}/home"), format!("TMPDIR={ROOT}/tmp")].into_iter())
        .chain(given)
        .chain([format!("{MARK}={id}")])
        .chain(["/system/bin/sh", "-c", &command.script, "sh"].map(String::from))
        .chain(command.arguments.iter().cloned());
    format!("cd {folder} && exec env {}", Vec::from_iter(words.map(|it| quote(&it))).join(" "))
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Of the job `id`, or with an empty one of every job. It looks again, since they may be forking.
pub(crate) fn kill(id: &str) -> String {
    format!(
        r#"tries=0
        while found=$(grep -lsz '^{MARK}={id}' /proc/[0-9]*/environ | cut -d/ -f3); [ "$found" ]; do
            [ $((tries += 1)) -le 50 ] || {{ echo 'its processes do not end' >&2; exit 1; }}
            kill -9 $found 2>/dev/null
        done
        "#
    )
}

/// Undoes a lease, also one that a crash has cut short. A device that has had none loses nothing.
pub(crate) fn clean() -> String {
    let kill = kill("");
    format!(
        r#"{kill}
        cd /
        if [ -f {OWN_APPS} ]; then
            apps=$(pm list packages -3) || exit
            for app in $apps; do
                grep -qxF "$app" {OWN_APPS} || pm uninstall "${{app#package:}}" >&2 || exit
            done
        fi
        chmod -R u+rwx {ROOT} 2>/dev/null
        rm -rf {ROOT} {OWN_APPS} || exit
        "#
    )
}

/// Cleans it, and makes it ready for a lease.
pub(crate) fn prepare() -> String {
    let clean = clean();
    // Half a list would have the owner's apps removed, so it gets its name only when it is whole.
    format!(
        "{clean}
        mkdir -p {ROOT}/home {ROOT}/tmp && pm list packages -3 >{ROOT}/apps &&
            mv {ROOT}/apps {OWN_APPS} && input keyevent KEYCODE_HOME"
    )
}
