//! Reads one operation of the document: what its caller sees, and what its request needs.

use serde_json::Value;
use tenon_plugin::http::HeaderValue;
use tenon_plugin::{Result, ensure};

use crate::arguments::Arguments;
use crate::catalog::Endpoint;
use crate::credential::Credential;
use crate::document::{Document, elements, fields};
use crate::media_type::is_json;
use crate::operation::{Operation, Place};
use crate::settings::Settings;
use crate::{path, server};

const MOST_PARAMETERS: usize = 256;

pub(crate) struct Reading {
    pub(crate) operation: Operation,
    pub(crate) input_schema: Value,
    pub(crate) schema_size: usize,
}

/// The error says why the operation cannot be a tool.
pub(crate) fn read(
    document: &Document,
    endpoint: &Endpoint,
    settings: &Settings,
) -> Result<Reading> {
    let Endpoint { method, path, item, operation, .. } = *endpoint;
    // Documents add a fragment to have two operations of one path and method.
    let path = path.split_once('#').map_or(path, |(sent, _)| sent);
    let server = server::from_document(document, [operation, item, &document.root]);
    ensure!(
        server.is_some() || settings.base_url.is_some(),
        "the document does not say where the API is; give `--config base_url=URL`"
    );
    let credential = match Credential::of(document, operation) {
        Err(_) if settings.auth.is_some() => None,
        found => found?,
    };
    let key = settings.auth.as_ref().or(credential.as_ref());

    let body = document.resolve(&operation["requestBody"])?;
    let has_body = fields(&body["content"]).next().is_some();
    let mut arguments = Arguments::new(document, has_body);
    let mut parameters = Vec::new();
    for declared in declared_parameters(document, endpoint)? {
        parameters.extend(arguments.add_parameter(declared, key)?);
    }
    for name in path::variables(path)? {
        if !parameters.iter().any(|it| it.place == Place::Path && it.name == name) {
            parameters.push(arguments.add_undeclared(name));
        }
    }
    let body = has_body.then(|| arguments.add_body(body)).transpose()?;

    let (input_schema, schema_size) = arguments.into_schema()?;
    if let Some(body) = &body {
        body.refuse_files(&input_schema)?;
    }
    let (method, path, accept) = (method.to_uppercase(), path.into(), accept(document, operation));
    let operation = Operation { method, server, path, parameters, body, credential, accept };
    Ok(Reading { operation, input_schema, schema_size })
}

/// The path's parameters and the operation's, which replace those of the same name and place.
fn declared_parameters<'a>(document: &'a Document, at: &Endpoint<'a>) -> Result<Vec<&'a Value>> {
    let mut all: Vec<&Value> = Vec::new();
    for declared in elements(&at.item["parameters"]).chain(elements(&at.operation["parameters"])) {
        let declared = document.resolve(declared)?;
        all.retain(|other| ["name", "in"].iter().any(|key| other[key] != declared[key]));
        all.push(declared);
        ensure!(all.len() <= MOST_PARAMETERS, "it has more than {MOST_PARAMETERS} parameters");
    }
    // Where names clash, the path's parameter keeps its own.
    all.sort_by_key(|declared| declared["in"] != "path");
    Ok(all)
}

/// Asks for JSON where the operation offers it.
fn accept(document: &Document, operation: &Value) -> String {
    let successes = fields(&operation["responses"]).filter(|(status, _)| status.starts_with('2'));
    let responses = successes.filter_map(|(_, response)| document.resolve(response).ok());
    let mut offered = responses.flat_map(|it| fields(&it["content"])).map(|(kind, _)| kind);
    let json = offered.find(|kind| is_json(kind) && HeaderValue::from_str(kind).is_ok());
    json.map_or_else(|| "*/*".into(), |json| format!("{json}, */*;q=0.5"))
}
