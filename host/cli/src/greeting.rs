//! What `tenon serve` prints once it is ready.

use std::path::Path;

use tenon_kernel::{DataFolder, Kernel};
use tenon_types::Result;
use tenon_types::text::shell_word;

use crate::commands::mcp;
use crate::options::Options;
use crate::{built_ins, terminal};

pub(crate) async fn greet(
    kernel: &Kernel,
    options: &Options,
    data: &DataFolder,
    url: &str,
    sign_in: Option<String>,
) -> Result<()> {
    let entry = mcp::client_entry(options, &[], false)?;
    if options.json {
        terminal::json(
            &serde_json::json!({ "url": url, "data": data.path().to_string_lossy(), "mcp": entry, "sign_in": sign_in }),
        );
        return Ok(());
    }
    let workspace = options.workspace()?;
    let mut text = format!(
        "Tenon {version} is listening on {url}\n\
         Its data and the administrator's token are in {data}\n\n\
         To give an MCP client its tools, paste this into the client's settings:\n\n{entry:#}\n\n\
         Or point the client at {url}/v1/workspaces/{workspace}/mcp\n\
         with a token from `tenon token create --role member{flag}`.\n",
        version = env!("CARGO_PKG_VERSION"),
        data = data.path().display(),
        flag = workspace.flag(),
    );
    text += &match sign_in {
        Some(link) => format!(
            "\nTo open the console, follow this link. It works once, for an hour:\n\n  {link}\n"
        ),
        None => format!(
            "\nThe console is at {url}/console/, and `tenon console` prints a link that signs you in.\n"
        ),
    };
    let (waiting, flags) = built_ins::WAITING;
    let plugins = kernel.plugins(&kernel.administrator()).await?;
    if plugins.iter().any(|plugin| *plugin.name == *waiting && plugin.workspaces.is_empty()) {
        text += &format!(
            "\nThe `{waiting}` tools are off until you grant them a host: `tenon enable {waiting} {flags}`\n"
        );
    }
    let set_up = shell_set_up(options);
    if !set_up.is_empty() {
        text += &format!(
            "\nBefore you use `tenon` in another terminal:\n\n  {}\n",
            set_up.join("\n  ")
        );
    }
    terminal::line(text);
    Ok(())
}

/// What a shell needs for `tenon` to mean this program and this host.
fn shell_set_up(options: &Options) -> Vec<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_on_path = std::env::split_paths(&path).any(|folder| folder.join("tenon").is_file());
    let program = std::env::current_exe().ok().filter(|_| !is_on_path);
    let folder = program.as_ref().and_then(|program| program.parent());
    let quoted = |path: &Path| shell_word(&path.to_string_lossy()).into_owned();
    let path = folder.map(|folder| format!("export PATH={}:\"$PATH\"", quoted(folder)));
    let data =
        options.chosen_data().map(|data| format!("export TENON_DATA={}", quoted(data.path())));
    path.into_iter().chain(data).collect()
}
