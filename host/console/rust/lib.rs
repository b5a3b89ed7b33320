//! The console's files, as the build script has made them from `../src` and `sdk/js`.

/// Each file's path and its bytes under gzip, or why the console could not be built.
pub static FILES: Result<&[(&str, &[u8])], &str> = include!(concat!(env!("OUT_DIR"), "/files.rs"));
