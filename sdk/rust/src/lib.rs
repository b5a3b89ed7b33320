//! A client for Tenon, the plugin host for AI agents. It runs on tokio.
//!
//! ```no_run
//! use tenon_client::{Tenon, TryStreamExt, Update};
//!
//! # async fn chat() -> tenon_client::Result<()> {
//! let tenon = Tenon::new("http://127.0.0.1:7878", "tenon_…")?;
//! let thread = tenon.workspace("default").agent("helper").start().await?;
//! let mut run = thread.chat("Hello");
//! while let Some(update) = run.try_next().await? {
//!     if let Update::Delta(delta) = update {
//!         print!("{}", delta.text);
//!     }
//! }
//! # Ok(()) }
//! ```
//!
//! Handles are cheap to clone, and make no request until they are used. [`types`] are the ones from
//! which the host generates its OpenAPI document.

mod agent;
mod client;
mod error;
mod events;
mod files;
mod pages;
pub mod peer;
mod request;
mod retry;
mod service;
mod thread;
mod token;
mod turn;
mod workspace;

pub use futures::TryStreamExt;
pub use reqwest::Method;
pub use tenon_types as types;

pub use crate::agent::Agent;
pub use crate::client::{Builder, Tenon};
pub use crate::error::{Error, Result};
pub use crate::events::Update;
pub use crate::files::Files;
pub use crate::pages::Pages;
pub use crate::request::Request;
pub use crate::service::Service;
pub use crate::thread::Thread;
pub use crate::token::Token;
pub use crate::workspace::{Called, Workspace};

/// It ends at its first error.
pub type Stream<T> = futures::stream::BoxStream<'static, Result<T>>;
