//! Models, through the real providers, against scripted vendors.

mod dialects;
mod endpoint;
mod failures;
mod history;
mod set_up;
mod spending;
mod streams;
pub(crate) mod vendor;
