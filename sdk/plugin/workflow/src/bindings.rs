//! The contract in wit/workflow.

#![allow(unsafe_code, unreachable_pub, reason = "generated")]

pub use self::plugin::exports::tenon::workflow::workflow as contract;

pub mod plugin {
    wit_bindgen::generate!({
        path: "../../../wit/workflow",
        world: "plugin",
        pub_export_macro: true,
        additional_derives: [PartialEq],
    });
}
