//! The three settings that make a host one node of a cluster.

use clap::Args;
use tenon_kernel::ClusterSettings;
use tenon_types::Result;

use crate::options::is_flag;

// Plain text, since clap would repeat a faulty value with its password.
#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterFlags {
    /// The SurrealDB server that the nodes share, as ws://USER:PASSWORD@HOST:8000/NAMESPACE
    #[arg(long, env = "TENON_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
    /// Their NATS server, as nats://HOST:4222, or several with commas between
    #[arg(long, env = "TENON_NATS", hide_env_values = true, value_name = "URL")]
    nats: Option<String>,
    /// Their bucket, as s3://BUCKET/PREFIX; the AWS_* variables give its endpoint and its keys
    #[arg(long, env = "TENON_BLOBS", value_name = "URL")]
    blobs: Option<String>,
}

impl ClusterFlags {
    pub(crate) fn settings(&self) -> Result<Option<ClusterSettings>> {
        let sources = [
            (&self.database, "--database", "TENON_DATABASE"),
            (&self.nats, "--nats", "TENON_NATS"),
            (&self.blobs, "--blobs", "TENON_BLOBS"),
        ];
        ClusterSettings::parse(self.given()).map_err(|mut error| {
            // It names the flag, wherever the value came from.
            for ((value, flag, variable), given) in sources.into_iter().zip(self.given()) {
                if given.is_some() && !is_flag(value.as_ref(), variable) {
                    error.message = error.message.replace(flag, variable);
                }
            }
            error
        })
    }

    /// An empty variable counts as unset.
    pub(crate) fn given(&self) -> [Option<&str>; 3] {
        [&self.database, &self.nats, &self.blobs]
            .map(|it| it.as_deref().map(str::trim).filter(|it| !it.is_empty()))
    }
}
