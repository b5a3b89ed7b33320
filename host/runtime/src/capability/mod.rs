//! What a guest can import: one module for each capability. Everything is linked for everyone, once,
//! and each function consults the call's [`Bounds`](crate::Bounds).

mod blobs;
mod config;
mod files;
mod host;
mod http;
mod http_client;
mod jobs;
mod key_pages;
mod keyvalue;
mod logging;
mod models;
mod outbound;
mod storage;
mod upload;
mod wasi;

use wasmtime::Engine;
use wasmtime::component::Linker;

pub use self::blobs::{Blob, Kept, Upload};
#[expect(unreachable_pub, reason = "the bindings re-export them")]
pub use self::blobs::{OpenBlob, OpenUpload};
pub(crate) use self::files::Temporaries;
pub use self::host::Host;
#[expect(unreachable_pub, reason = "the bindings re-export them")]
pub use self::jobs::{OpenJob, OpenLease};
pub use self::keyvalue::KeyValues;
pub(crate) use self::outbound::Outbound;
pub use self::outbound::Secrets;
pub use self::storage::Depot;
use crate::instance::State;

pub(crate) fn link_all(engine: &Engine) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    // `files` replaces the file system that `wasi` links.
    linker.allow_shadowing(true);
    for link in [
        wasi::link,
        files::link,
        http::link,
        http_client::link,
        keyvalue::link,
        config::link,
        logging::link,
        host::link,
        models::link,
        jobs::link,
        storage::link,
        blobs::link,
        crate::provider::link,
    ] {
        link(&mut linker)?;
    }
    Ok(linker)
}
