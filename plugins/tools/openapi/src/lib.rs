//! The built-in `openapi` plugin.
//!
//! Listing reads the document, [pins](pin) it, and stores what each [`Operation`] needs for its
//! request. A call loads that one record, and never sees the document.

mod arguments;
mod body;
mod catalog;
mod credential;
mod document;
mod media_type;
mod operation;
mod path;
mod pin;
mod reader;
mod request;
mod response;
mod schema;
mod server;
mod settings;
mod source;
mod style;

use serde_json::{Map, Value};
use tenon_plugin::{Context, Definition, Reply, Result, Toolset, config, http, log};

use crate::catalog::Catalog;
use crate::document::Document;
use crate::operation::Operation;
use crate::pin::Pin;
use crate::settings::Settings;
use crate::source::Source;

tenon_plugin::manifest!();
tenon_plugin::toolset!(Api);

struct Api;

impl Toolset for Api {
    fn list() -> Result<Vec<Definition>> {
        let settings = Settings::parse(&config::all()?)?;
        let pin = Pin::open(&settings)?;
        let pinned = pin.source()?;
        let is_new = pinned.is_none();
        let source = pinned.map_or_else(|| Source::read(&settings.spec), Ok);
        let source = source.context("cannot read the document")?;
        let catalog = Catalog::of(&Document::parse(&source)?, &settings)?;

        // Only now, so that a document which gave an error is read again at the next try.
        if is_new {
            pin.keep_source(&source)?;
        }
        pin.keep_operations(catalog.tools.iter().map(|(tool, it)| (tool.name.as_str(), it)))?;
        catalog.warnings().for_each(log::warn);
        Ok(catalog.tools.into_iter().map(|(tool, _)| tool).collect())
    }

    fn call(name: &str, arguments: Map<String, Value>) -> Result<Reply<Value>> {
        let settings = Settings::parse(&config::all()?)?;
        let pin = Pin::open(&settings)?;
        let operation: Operation = pin.operation(name)?;
        if let Err(error) = pin.delete_older() {
            log::warn(format_args!("cannot delete an earlier document: {error:#}"));
        }
        let answer = http::send(request::build(&operation, &arguments, &settings)?)?;
        response::reply(answer, settings.key.is_some())
    }
}
