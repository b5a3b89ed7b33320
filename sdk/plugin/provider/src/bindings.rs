//! The contracts in wit/provider and wit/http. Each world is generated apart, so that each can be exported apart.

#![allow(unsafe_code, unreachable_pub, reason = "generated")]

pub use self::chat::tenon::provider::types;

pub mod client {
    pub use self::tenon::http::client::*;

    wit_bindgen::generate!({ path: "../../../wit/http" });
}

pub mod chat {
    wit_bindgen::generate!({
        path: "../../../wit/provider",
        world: "chat-provider",
        pub_export_macro: true,
        additional_derives: [PartialEq],
    });
}

pub mod embed {
    wit_bindgen::generate!({
        path: "../../../wit/provider",
        world: "embed-provider",
        pub_export_macro: true,
        additional_derives: [PartialEq],
        with: { "tenon:provider/types@0.1.0": crate::bindings::types },
    });
}

pub mod transcribe {
    wit_bindgen::generate!({
        path: "../../../wit/provider",
        world: "transcribe-provider",
        pub_export_macro: true,
        additional_derives: [PartialEq],
        with: { "tenon:provider/types@0.1.0": crate::bindings::types },
    });
}

pub mod speak {
    wit_bindgen::generate!({
        path: "../../../wit/provider",
        world: "speak-provider",
        pub_export_macro: true,
        additional_derives: [PartialEq],
        with: { "tenon:provider/types@0.1.0": crate::bindings::types },
    });
}

impl Default for types::Usage {
    fn default() -> Self {
        Self {
            input_tokens: 0,
            cache_read_tokens: 0,
            cache_write_tokens: 0,
            output_tokens: 0,
            reasoning_tokens: 0,
            seconds: 0.0,
            extra: None,
        }
    }
}
