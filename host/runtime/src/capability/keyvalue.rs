//! `wasi:keyvalue`: buckets that are private to one plugin in one workspace.

use tenon_types::limits::{ENTRY_OVERHEAD, MIB};
use tenon_types::text::size;
use wasmtime::component::{HasSelf, Linker, Resource};

use self::bindings::wasi::keyvalue::store::{self, Error, KeyResponse};
use self::bindings::wasi::keyvalue::{atomics, batch};
use super::key_pages::{self, Bookmark};
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/wasi-keyvalue",
        interfaces: "
            import wasi:keyvalue/store@0.2.0-draft;
            import wasi:keyvalue/atomics@0.2.0-draft;
            import wasi:keyvalue/batch@0.2.0-draft;
        ",
        imports: { default: async },
        with: { "wasi:keyvalue/store.bucket": super::Bucket },
    });
}

/// Of a key, and of a bucket's name.
const LONGEST_KEY: usize = 512;
const LARGEST_VALUE: u64 = MIB;
/// Keys in one batch. It bounds what a read can make the host hold.
const LARGEST_BATCH: usize = 256;

/// The storage behind one plugin's buckets. A change is durable when it returns.
#[async_trait::async_trait]
pub trait KeyValues: Send + Sync {
    async fn get(&self, bucket: &str, keys: &[String])
    -> tenon_types::Result<Vec<Option<Vec<u8>>>>;

    /// Sets each key, or deletes it where the value is `None`: all of them or none.
    async fn write(
        &self,
        bucket: &str,
        entries: Vec<(String, Option<Vec<u8>>)>,
    ) -> tenon_types::Result<()>;

    async fn increment(&self, bucket: &str, key: &str, delta: u64) -> tenon_types::Result<u64>;

    /// From `first` on, in ascending order.
    async fn keys(
        &self,
        bucket: &str,
        first: &str,
        skip: u64,
        most: usize,
    ) -> tenon_types::Result<Vec<String>>;
}

#[expect(unreachable_pub, reason = "the generated bindings re-export it")]
pub struct Bucket {
    name: String,
    bookmark: Option<Bookmark>,
}

type Result<T> = std::result::Result<T, Error>;

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    store::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    atomics::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    batch::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl From<tenon_types::Error> for Error {
    fn from(error: tenon_types::Error) -> Self {
        Self::Other(error.message)
    }
}

fn check_keys<'a>(mut keys: impl ExactSizeIterator<Item = &'a String>) -> Result<()> {
    if keys.len() > LARGEST_BATCH {
        return Err(Error::Other(format!("a batch may have at most {LARGEST_BATCH} keys")));
    }
    if keys.any(|key| key.len() > LONGEST_KEY) {
        return Err(Error::Other(format!(
            "a key or a bucket's name may be at most {LONGEST_KEY} bytes"
        )));
    }
    Ok(())
}

impl State {
    fn bucket(&mut self, bucket: &Resource<Bucket>) -> Result<(&dyn KeyValues, &str)> {
        let storage =
            self.host.as_ref().and_then(|host| host.key_values()).ok_or(Error::AccessDenied)?;
        Ok((storage, &self.table.get(bucket).map_err(|_| Error::NoSuchStore)?.name))
    }

    /// Deleting takes no room, so that it works in a workspace that is full.
    async fn charge_entry(&mut self, key: &str, value: Option<&[u8]>) -> Result<()> {
        let length = value.map_or(0, <[u8]>::len);
        if length as u64 > LARGEST_VALUE {
            return Err(Error::Other(format!("a value may be at most {}", size(LARGEST_VALUE))));
        }
        let (ledger, bytes) = (&self.ledger, (key.len() + length) as u64 + ENTRY_OVERHEAD);
        let refusal = |cause: &str| Error::Other(cause.into());
        ledger
            .charge_write(bytes)
            .map_err(|_| refusal("the call has reached its limit on writes"))?;
        if value.is_some() {
            let charged = ledger.charge_storage(bytes).await;
            charged.map_err(|_| refusal("the workspace's storage is full"))?;
        }
        Ok(())
    }

    async fn read_entries(
        &mut self,
        bucket: &Resource<Bucket>,
        keys: &[String],
    ) -> Result<Vec<Option<Vec<u8>>>> {
        check_keys(keys.iter())?;
        let (storage, name) = self.bucket(bucket)?;
        Ok(storage.get(name, keys).await?)
    }

    async fn write_entries(
        &mut self,
        bucket: &Resource<Bucket>,
        entries: Vec<(String, Option<Vec<u8>>)>,
    ) -> Result<()> {
        check_keys(entries.iter().map(|(key, _)| key))?;
        for (key, value) in &entries {
            self.charge_entry(key, value.as_deref()).await?;
        }
        let (storage, name) = self.bucket(bucket)?;
        Ok(storage.write(name, entries).await?)
    }
}

impl store::Host for State {
    async fn open(&mut self, name: String) -> Result<Resource<Bucket>> {
        check_keys([&name].into_iter())?;
        let bucket = Bucket { name, bookmark: None };
        self.table.push(bucket).map_err(|_| Error::Other("too many handles are open".into()))
    }
}

impl store::HostBucket for State {
    async fn get(&mut self, bucket: Resource<Bucket>, key: String) -> Result<Option<Vec<u8>>> {
        Ok(self.read_entries(&bucket, &[key]).await?.pop().flatten())
    }

    async fn set(&mut self, bucket: Resource<Bucket>, key: String, value: Vec<u8>) -> Result<()> {
        self.write_entries(&bucket, vec![(key, Some(value))]).await
    }

    async fn delete(&mut self, bucket: Resource<Bucket>, key: String) -> Result<()> {
        self.write_entries(&bucket, vec![(key, None)]).await
    }

    async fn exists(&mut self, bucket: Resource<Bucket>, key: String) -> Result<bool> {
        Ok(self.get(bucket, key).await?.is_some())
    }

    async fn list_keys(
        &mut self,
        bucket: Resource<Bucket>,
        cursor: Option<u64>,
    ) -> Result<KeyResponse> {
        let left = self.table.get(&bucket).map_err(|_| Error::NoSuchStore)?.bookmark.clone();
        let (storage, name) = self.bucket(&bucket)?;
        let (keys, next) = key_pages::read(storage, name, cursor.unwrap_or(0), left).await?;
        let cursor = next.as_ref().map(|next| next.cursor);
        self.table.get_mut(&bucket).map_err(|_| Error::NoSuchStore)?.bookmark = next;
        Ok(KeyResponse { keys, cursor })
    }

    async fn drop(&mut self, bucket: Resource<Bucket>) -> wasmtime::Result<()> {
        self.table.delete(bucket)?;
        Ok(())
    }
}

impl atomics::Host for State {
    async fn increment(
        &mut self,
        bucket: Resource<Bucket>,
        key: String,
        delta: u64,
    ) -> Result<u64> {
        check_keys([&key].into_iter())?;
        self.charge_entry(&key, Some(&[])).await?;
        let (storage, name) = self.bucket(&bucket)?;
        Ok(storage.increment(name, &key, delta).await?)
    }
}

impl batch::Host for State {
    async fn get_many(
        &mut self,
        bucket: Resource<Bucket>,
        keys: Vec<String>,
    ) -> Result<Vec<Option<(String, Vec<u8>)>>> {
        let values = self.read_entries(&bucket, &keys).await?;
        Ok(keys.into_iter().zip(values).map(|(key, value)| Some((key, value?))).collect())
    }

    async fn set_many(
        &mut self,
        bucket: Resource<Bucket>,
        entries: Vec<(String, Vec<u8>)>,
    ) -> Result<()> {
        self.write_entries(
            &bucket,
            entries.into_iter().map(|(key, value)| (key, Some(value))).collect(),
        )
        .await
    }

    async fn delete_many(&mut self, bucket: Resource<Bucket>, keys: Vec<String>) -> Result<()> {
        self.write_entries(&bucket, keys.into_iter().map(|key| (key, None)).collect()).await
    }
}
