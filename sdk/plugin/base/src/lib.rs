//! What the SDKs for tools, providers and workflows share.
//!
//! They are separate because whatever links `tenon-plugin` exports `tenon:tool`. A feature could
//! not prevent that, since cargo unites the features of all plugins in one build.

pub mod http;
pub mod sse;

/// Embeds the `plugin.toml` beside the crate's `Cargo.toml` in the component.
#[macro_export]
macro_rules! manifest {
    () => {
        const _: () = {
            const SOURCE: &[u8] =
                include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin.toml"));

            #[cfg_attr(target_family = "wasm", unsafe(link_section = "tenon:manifest"))]
            static MANIFEST: [u8; SOURCE.len()] = *SOURCE.first_chunk().unwrap();
        };
    };
}
