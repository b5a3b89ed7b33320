//! The two promises to users of a release. See README.md here.

mod data;
mod promise;
mod surface;
