//! Each is a script on the caller's device, so that none can reach a device that another has leased.

use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Context, Media, Reply, Result, anyhow, ensure, invalid, tool};
use tenon_plugin_sandbox::{Command, Transcript};

use crate::scripts::{self, MARK};

const KIND: &str = "android";
/// It is held twice within the call's memory.
const LARGEST_APK_MIB: u64 = 100;

/// Gives the standard output of a command that has to succeed.
fn succeed(command: &Command) -> Result<Vec<u8>> {
    let output = tenon_plugin_sandbox::open(KIND)?.start(command)?.output();
    output.success().map_err(|why| anyhow!(why))
}

fn briefly(script: &str) -> Command {
    Command::new(script).seconds(60)
}

/// Installs an app on the Android device, or replaces it.
#[tool(idempotent)]
fn install(
    /// An APK in the project's folder.
    path: String,
) -> Result<()> {
    let file = Workspace::open()?.resolve_file(&path)?;
    let about =
        file.path().metadata().map_err(|cause| invalid!("cannot read `{path}`: {cause}"))?;
    ensure!(about.len() <= LARGEST_APK_MIB << 20, invalid!("an APK may be {LARGEST_APK_MIB} MiB"));
    let apk = std::fs::read(file.path()).with_context(|| format!("cannot read `{path}`"))?;
    let script = r#"apk="$TMPDIR/$$.apk"; trap 'rm -f "$apk"' EXIT
        cat >"$apk" && pm install -r -t "$apk" >&2"#;
    succeed(&Command::new(script).input(apk).seconds(300)).map(drop)
}

/// Opens an installed app at its first screen.
#[tool]
fn launch(
    /// Such as com.android.settings.
    #[schemars(regex(pattern = r"^[A-Za-z][A-Za-z0-9_.]*$"))]
    package: String,
) -> Result<()> {
    let script = r#"monkey -p "$1" -c android.intent.category.LAUNCHER 1 >&2"#;
    let launched = succeed(&briefly(script).arguments([&package]));
    launched.map(drop).with_context(|| format!("cannot launch {package}"))
}

/// Taps the screen, at pixels from the top left of a screenshot.
#[tool]
fn tap(x: u16, y: u16) -> Result<()> {
    succeed(&briefly(&format!("input tap {x} {y}"))).map(drop)
}

/// Types into the field that has the focus.
#[tool(name = "type")]
fn type_text(
    /// ASCII only. A line break presses Enter, and a tab presses Tab.
    #[schemars(length(max = 4096))]
    text: String,
) -> Result<()> {
    let is_key = |it: char| matches!(it, ' '..='~' | '\n' | '\t');
    let text = text.replace("\r\n", "\n");
    if let Some(other) = text.chars().find(|it| !is_key(*it)) {
        return Err(invalid!("Android's `input` types only ASCII, and so not {other:?}"));
    }
    let mut steps = Vec::new();
    // `input` reads `%s` as a space, so nothing follows a `%` in one step.
    for piece in text.split_inclusive(['\n', '\t', '%']) {
        let typed = piece.trim_end_matches(['\n', '\t']);
        if !typed.is_empty() {
            steps.extend(["text".into(), typed.replace(' ', "%s")]);
        }
        match &piece[typed.len()..] {
            "\n" => steps.extend(["keyevent".into(), "KEYCODE_ENTER".into()]),
            "\t" => steps.extend(["keyevent".into(), "KEYCODE_TAB".into()]),
            _ => {}
        }
    }
    let script = r#"while [ $# -gt 0 ]; do input "$1" "$2" || exit; shift 2; done"#;
    succeed(&Command::new(script).arguments(steps).seconds(300)).map(drop)
}

/// Gives a picture of the screen.
#[tool(read_only)]
fn screenshot() -> Result<Reply> {
    let picture = succeed(&briefly("screencap -p"))?;
    let kind = Media::image_type(&picture).context("the device gave no picture")?;
    Ok(Reply::empty().media(Media::new(kind, picture)))
}

/// Runs a command in the Android device's shell, and waits for its end.
///
/// For example `input swipe 500 1500 500 500`, `input keyevent KEYCODE_BACK` or `logcat -d`. The
/// project's files are not on the device.
#[tool]
fn shell(
    command: String,
    /// Default: 60.
    #[schemars(range(min = 1, max = 590))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Transcript>> {
    let command = Command::new(command).seconds(timeout_seconds.unwrap_or(60));
    let ran = tenon_plugin_sandbox::run(KIND, &command)?;
    ensure!(ran.stopped.is_none(), "{ran}");
    Ok(Reply::displayed(ran))
}

/// Starts afresh: ends the shell's processes, deletes its files, removes the apps that were
/// installed, and shows the home screen.
#[tool(idempotent)]
fn reset() -> Result<()> {
    // Without the mark, or it would be among the processes that it kills.
    let script = format!(r#"unset {MARK}; exec sh -c "$1""#);
    succeed(&Command::new(script).arguments([scripts::prepare()]).seconds(300)).map(drop)
}
