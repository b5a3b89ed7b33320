//! The database, the bucket and the mount each hold the cluster's id, so that a node with one wrong
//! setting is refused, and does not scatter data over two clusters.

use surrealdb::types::{SurrealValue, Value};
use tenon_types::{Error, Result, random};

use super::seal::Seal;
use crate::DataFolder;
use crate::blobs::Bucket;
use crate::database::Database;

const OBJECT: &str = "cluster";

/// The first node sets all three, and the database last.
pub(super) async fn check(
    database: &Database,
    bucket: &Bucket,
    folder: &DataFolder,
) -> Result<Seal> {
    let known: Option<String> = database.run("cluster:id.document", Vec::new()).await?;
    let (mount, in_bucket) = (folder.common(), bucket.read(OBJECT).await?);
    let (key, mount) = (folder.cluster_key()?, mount.display());
    let Some(id) = known else {
        if folder.common().join("workspaces").exists() {
            return Err(Error::conflict(format!(
                "{mount} holds a cluster's files, but the database is empty"
            ))
            .hint("check --database; to begin anew or to restore, use an empty mount"));
        }
        if in_bucket.is_some_and(|id| key.as_deref().is_none_or(|it| id != Seal::id_of(it))) {
            return Err(Error::conflict("the bucket belongs to another cluster")
                .hint("give --blobs a prefix that is not in use, or check --database"));
        }
        let key = key.map_or_else(|| random::<32>().map(hex::encode), Ok)?;
        folder.save_cluster_key(&key)?;
        let seal = Seal::new(&key)?;
        bucket.write(OBJECT, seal.id.clone().into()).await?;
        let id = vec![("id", seal.id.clone().into_value())];
        return database
            .run::<Value>("UPSERT cluster:id SET document = $id", id)
            .await
            .map(|_| seal);
    };
    let Some(key) = key.filter(|key| Seal::id_of(key) == id) else {
        return Err(Error::conflict(format!("{mount} is not the folder that this cluster shares"))
            .hint("mount there what the other nodes have as `shared` in their data folders"));
    };
    if in_bucket.is_none_or(|own| own != id) {
        return Err(Error::conflict("--blobs is not where this cluster keeps its blobs")
            .hint("give it the bucket and the prefix that the other nodes have"));
    }
    Seal::new(&key)
}
