use std::sync::Arc;

use tenon_types::{Digest, Result};

use crate::{Command, Job, Site};

/// What two sides compare to tell whether a file is the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub digest: Digest,
    pub is_executable: bool,
}

/// `tenon:sandbox/driver`, where each function is described.
///
/// An error with the code `invalid_arguments` is the caller's or the operator's, one with
/// `too_many_calls` means that there is no room, and any other is the infrastructure's.
#[async_trait::async_trait]
pub trait Driver: Send + Sync {
    async fn create(
        &self,
        site: &Arc<Site>,
        image: Option<String>,
        taken: Vec<String>,
    ) -> Result<String>;
    async fn attach(&self, site: &Arc<Site>) -> Result<()>;
    async fn exec(&self, site: &Arc<Site>, command: Command, job: Arc<Job>) -> Result<i32>;
    async fn send(&self, site: &Arc<Site>, job: String, bytes: Vec<u8>) -> Result<()>;
    async fn kill(&self, site: &Arc<Site>, job: String) -> Result<()>;
    async fn list_files(&self, site: &Arc<Site>, skip: Vec<String>)
    -> Result<Vec<(String, Stamp)>>;
    async fn read_file(&self, site: &Arc<Site>, path: String) -> Result<Vec<u8>>;
    async fn write_file(
        &self,
        site: &Arc<Site>,
        path: String,
        bytes: Vec<u8>,
        is_executable: bool,
    ) -> Result<()>;
    async fn remove_file(&self, site: &Arc<Site>, path: String) -> Result<()>;
    async fn port(&self, site: &Arc<Site>, port: u16) -> Result<String>;
    async fn sleep(&self, site: &Arc<Site>) -> Result<()>;
    async fn wake(&self, site: &Arc<Site>) -> Result<()>;
    async fn health(&self, site: &Arc<Site>) -> Result<()>;
    async fn reset(&self, site: &Arc<Site>) -> Result<bool>;
    async fn destroy(&self, site: &Arc<Site>) -> Result<()>;
}
