//! The contracts under wit/. The linker drops each import that a plugin never calls.

#![allow(unsafe_code, unreachable_pub, reason = "generated")]

wit_bindgen::generate!({
    path: [
        "../../wit/host",
        "../../wit/tool",
        "../../wit/wasi-config",
        "../../wit/wasi-keyvalue",
        "../../wit/wasi-logging",
    ],
    inline: "
        package tenon:sdk;

        world plugin {
            import tenon:host/models@0.1.0;
            import tenon:host/progress@0.1.0;
            import tenon:host/tools@0.1.0;
            import wasi:config/store@0.2.0-rc.1;
            import wasi:keyvalue/atomics@0.2.0-draft;
            import wasi:keyvalue/batch@0.2.0-draft;
            import wasi:keyvalue/store@0.2.0-draft;
            import wasi:logging/logging@0.1.0-draft;
            export tenon:tool/tools@0.1.0;
        }
    ",
    world: "tenon:sdk/plugin",
    generate_all,
});

// Native linkers refuse the names of these exports, and a plugin's unit tests do not need them.
#[cfg(target_family = "wasm")]
const _: () = {
    use crate::registry::Registry;
    export!(Registry);
};
