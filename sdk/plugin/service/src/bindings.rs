//! The contracts in wit/service. The hooks' world is generated apart, so that exporting it is a choice.

#![allow(unsafe_code, unreachable_pub, reason = "generated")]

use serde::de::DeserializeOwned;
use tenon_plugin::{Context, Error, Result, anyhow, conflict, invalid};

pub use self::imports::tenon::service::{blobs, context, storage, types};

pub mod imports {
    wit_bindgen::generate!({ path: "../../../wit/service", world: "imports" });
}

pub mod service {
    wit_bindgen::generate!({
        path: "../../../wit/service",
        world: "service",
        pub_export_macro: true,
        with: { "tenon:service/types@0.1.0": crate::bindings::types },
    });
}

/// A cursor, a key or a unique value usually comes from the caller, who is then the one to be told.
pub fn explain(types::Error { code, message }: types::Error) -> Error {
    match &*code {
        "invalid_arguments" => invalid!("{message}"),
        "conflict" => conflict!("{message}"),
        _ => anyhow!(message),
    }
}

pub fn parse<T: DeserializeOwned>(json: &str, name: &str) -> Result<T> {
    serde_json::from_str(json)
        .with_context(|| format!("what is stored at `{name}` is not what was expected"))
}
