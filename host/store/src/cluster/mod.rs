//! What the nodes of a cluster share. The database decides everything: who is a member, who holds a
//! claim, and which change comes next. NATS only brings the news sooner, and may lose it.

mod bus;
mod changes;
mod claims;
mod identity;
mod journals;
mod roster;
mod seal;
mod settings;

use std::sync::Arc;

use surrealdb::types::Value;
use tenon_types::Result;

pub use self::bus::{Bus, Inquiry, Unanswered};
pub use self::changes::{Edited, Edits, News};
pub use self::claims::Claim;
use self::claims::Claims;
pub use self::roster::{Membership, Roster};
pub use self::settings::ClusterSettings;
pub(crate) use self::settings::Server;
use crate::blobs::Bucket;
use crate::database::Database;
use crate::{DataFolder, migrations};

/// They hold nothing that outlasts the cluster, so a backup leaves them out.
pub(crate) const TABLES: [&str; 5] = ["cluster", "node", "claim", "change", "tail"];
/// The claim that whoever changes the set-up holds.
pub const TURN: &str = "turn";

pub struct Cluster {
    pub membership: Arc<Membership>,
    pub bus: Bus,
    pub(crate) bucket: Bucket,
    /// It refuses every transaction once this node has been evicted.
    pub(crate) database: Database,
    claims: Arc<Claims>,
}

impl Cluster {
    pub(crate) async fn join(
        settings: &ClusterSettings,
        folder: &DataFolder,
        format: usize,
    ) -> Result<Arc<Self>> {
        // Two back ends are linked in, and so neither library below would choose one.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let (bucket, nats) = (Bucket::at(&settings.blobs)?, bus::connect(&settings.nats).await?);
        let database = Database::connect(&settings.database).await?;
        let define = TABLES.map(|it| format!("DEFINE TABLE IF NOT EXISTS {it} SCHEMALESS;"));
        database.run::<Value>(&define.concat(), Vec::new()).await?;
        let membership = Membership::begin(database.clone()).await?;
        let database = database.guarded_by(&membership.guard());
        let claims = Claims::new(database.clone(), membership.id.clone());
        let joined = async {
            let _turn = claims.take(TURN).await?;
            let seal = identity::check(&database, &bucket, folder).await?;
            migrations::run(&database, format).await.map(|()| seal)
        };
        match joined.await {
            Ok(seal) => {
                let bus = Bus::new(nats, seal, bucket.clone());
                Ok(Arc::new(Self { membership, bus, bucket, database, claims }))
            }
            Err(error) => {
                membership.leave().await;
                Err(error)
            }
        }
    }

    /// Waits until no other node, and nobody on this one, holds it.
    pub async fn claim(&self, name: &str) -> Result<Claim> {
        self.claims.take(name).await
    }

    pub async fn try_claim(&self, name: &str) -> Result<Option<Claim>> {
        self.claims.try_take(name).await
    }

    /// Whether the [`Claim`] that has this token still holds.
    pub async fn is_claimed(&self, name: &str, token: &str) -> Result<bool> {
        self.claims.is_held(name, token).await
    }

    pub(crate) async fn is_claimed_by_any(&self, name: &str) -> Result<bool> {
        self.claims.is_held_by_any(name).await
    }
}

fn new_id() -> Result<String> {
    Ok(hex::encode(tenon_types::random::<8>()?))
}
