//! The built-in `android` plugin: a driver whose sandboxes are devices, and the tools that use one.

mod adb;
mod driver;
mod scripts;
mod tools;

pub use crate::driver::Android;

tenon_plugin::manifest!();
tenon_plugin_sandbox::export_driver!(Android);
