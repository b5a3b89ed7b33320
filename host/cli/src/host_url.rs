//! For a command whose `--url` is not the host's.

use clap::Args;

/// With the id of the global `--url`, this takes that option's place and hands it its value. The
/// command's own `--url` needs another id, or it would be taken for the host and sent the token.
#[derive(Args)]
pub(crate) struct HostUrl {
    /// The host to use, as --url or TENON_URL names it for other commands
    #[arg(id = "url", long = "host-url", value_name = "URL", help_heading = "Global options")]
    _url: Option<String>,
}
