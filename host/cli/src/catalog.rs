//! The flag that names a catalog.

use std::path::Path;

use clap::Args;
use tenon_registry::remote::Catalog;
use tenon_types::Result;
use url::Url;

#[derive(Args)]
pub(crate) struct CatalogFlag {
    /// The catalog in which to look up names
    #[arg(long, env = "TENON_CATALOG", value_name = "URL|DIR")]
    catalog: Option<String>,
}

impl CatalogFlag {
    pub(crate) fn url(&self) -> Result<Option<Url>> {
        let given = self.catalog.as_deref().filter(|text| !text.trim().is_empty());
        given.map(|text| Catalog::locate(text, Path::new(""))).transpose()
    }
}
