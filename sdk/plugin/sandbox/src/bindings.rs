//! The contracts in wit/sandbox. The driver's world is generated apart, so that only a driver exports it.

#![allow(unsafe_code, unreachable_pub, reason = "generated")]

pub use self::imports::tenon::sandbox::{jobs, leases, process};

pub mod imports {
    wit_bindgen::generate!({ path: "../../../wit/sandbox", world: "imports", additional_derives: [PartialEq] });
}

pub mod driver {
    wit_bindgen::generate!({
        path: "../../../wit/sandbox",
        world: "sandbox-driver",
        pub_export_macro: true,
        additional_derives: [PartialEq],
        with: { "tenon:sandbox/jobs@0.1.0": crate::bindings::jobs },
    });
}
