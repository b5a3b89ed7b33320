//! What a node needs of its cluster: the three servers, and the folder that all nodes share.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use tenon_kernel::DataFolder;
use tenon_types::{Code, Error, Result};
use tokio::net::TcpStream;
use url::Url;

use super::folders::writable_folder;
use super::report::Report;
use crate::cluster_flags::ClusterFlags;

const PATIENCE: Duration = Duration::from_secs(5);

/// For settings that `serve` would accept.
pub(super) async fn check(report: &mut Report, flags: &ClusterFlags, data: &DataFolder) {
    let [Some(database), Some(nats), Some(blobs)] = flags.given() else { return };
    let (database, nats, blobs) = tokio::join!(
        reach(database, &["ws", "wss"], "--database"),
        join_all(nats.split(',').map(|server| reach(server, &["nats", "tls"], "--nats"))),
        reach_bucket(blobs),
    );
    report.note("database", database);
    nats.into_iter().for_each(|server| report.note("NATS", server));
    report.note("blobs", blobs);
    check_shared(report, data.common());
}

/// No message has the whole address, which may hold a password.
async fn reach(address: &str, schemes: &[&str], setting: &str) -> Result<String> {
    const NATS_PORT: u16 = 4222;
    let url = Url::parse(address).ok().filter(|url| schemes.contains(&url.scheme()));
    let place = url.and_then(|url| {
        Some(format!("{}:{}", url.host_str()?, url.port_or_known_default().unwrap_or(NATS_PORT)))
    });
    let place = place.ok_or_else(|| {
        Error::invalid(format!("{setting} is not a server's address"))
            .hint(format!("write it as {}://HOST:PORT", schemes[0]))
    })?;
    let connected = tokio::time::timeout(PATIENCE, TcpStream::connect(&place)).await;
    match connected.unwrap_or_else(|late| Err(late.into())) {
        Ok(_) => Ok(format!("{place} takes connections")),
        Err(cause) => Err(Error::new(Code::Unavailable, format!("cannot reach {place}: {cause}"))
            .hint(format!("start that server, or name another in {setting}"))),
    }
}

async fn reach_bucket(address: &str) -> Result<String> {
    let url = Url::parse(address).ok().filter(|url| url.scheme() == "s3" && url.has_host());
    let url = url.ok_or_else(|| {
        Error::invalid("--blobs names no bucket").hint("write it as s3://BUCKET/PREFIX")
    })?;
    let Some(endpoint) = variable("AWS_ENDPOINT").or_else(|| variable("AWS_ENDPOINT_URL")) else {
        return Ok(format!("{} is at AWS, which is not asked", url.host_str().unwrap_or_default()));
    };
    if endpoint.starts_with("http:") && variable("AWS_ALLOW_HTTP").is_none() {
        return Err(Error::invalid("AWS_ENDPOINT is plain HTTP")
            .hint("use https, or set AWS_ALLOW_HTTP=true"));
    }
    reach(&endpoint, &["https", "http"], "AWS_ENDPOINT").await
}

/// A folder on the node's own disk may still be shared, by nodes on one machine.
fn check_shared(report: &mut Report, shared: &Path) {
    const CHECK: &str = "shared folder";
    let device = |path: &Path| path.metadata().ok().map(|it| it.dev());
    let is_mount = device(shared).is_some() && device(shared) != shared.parent().and_then(device);
    match writable_folder(shared) {
        Err(error) => report.fail(CHECK, error),
        Ok(()) if is_mount || shared.is_symlink() => report.pass(CHECK, shared.display()),
        Ok(()) => report.warn(
            CHECK,
            Error::invalid(format!("{} is on this node's own disk", shared.display()))
                .hint("unless all nodes have that very folder, mount one there that they share"),
        ),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}
