//! Turns a call's arguments into its HTTP request.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};
use tenon_plugin::http::{HeaderValue, Request, header};
use tenon_plugin::{Context, Result, ensure, invalid};

use crate::body::BODY;
use crate::credential::Credential;
use crate::operation::{Operation, Parameter, Place};
use crate::path;
use crate::settings::Settings;
use crate::style::{Pair, encode, query_string};

/// Some APIs refuse a request that has none.
pub(crate) const USER_AGENT: &str = concat!("tenon-openapi/", env!("CARGO_PKG_VERSION"));

pub(crate) fn build(
    operation: &Operation,
    arguments: &Map<String, Value>,
    settings: &Settings,
) -> Result<Request<String>> {
    let given = |place| {
        let parameters = operation.parameters.iter().filter(move |it| it.place == place);
        parameters
            .filter_map(|it| Some((it, arguments.get(&it.argument).filter(|it| !it.is_null())?)))
    };
    let credential = settings.auth.as_ref().or(operation.credential.as_ref());

    let path = path::fill(&operation.path, settings.allow_slashes, |name| {
        let found = given(Place::Path).find(|(parameter, _)| parameter.name == name);
        let (parameter, value) = found.ok_or_else(|| invalid!("`{name}` needs a value"))?;
        Ok(parameter.style.text(name, value, encode))
    })?;

    let mut query = Vec::new();
    for (parameter, value) in given(Place::Query) {
        let pairs = parameter.style.pairs(&parameter.name, value);
        check_keys(&pairs, parameter, operation, credential)?;
        query.extend(pairs);
    }

    let mut request = Request::builder()
        .method(operation.method.as_str())
        .header(header::ACCEPT, &operation.accept)
        .header(header::USER_AGENT, USER_AGENT);
    for (Parameter { argument, name, style, .. }, value) in given(Place::Header) {
        let value = HeaderValue::try_from(style.text(name, value, str::to_owned));
        let refusal = |_| invalid!("`{argument}` is a header, and takes only printable ASCII");
        request = request.header(name, value.map_err(refusal)?);
    }

    match credential.zip(settings.key.as_ref()) {
        None => {}
        Some((Credential::Bearer, key)) => {
            request = request.header(header::AUTHORIZATION, format!("Bearer {key}"));
        }
        Some((Credential::Basic, key)) => {
            let login = match &settings.user {
                Some(user) => format!("{user}:{key}"),
                None => format!("{key}:"),
            };
            let login = BASE64_STANDARD.encode(login);
            request = request.header(header::AUTHORIZATION, format!("Basic {login}"));
        }
        Some((Credential::Header(name), key)) => request = request.header(name, key),
        Some((Credential::Query(name), key)) => query.push((name.clone(), encode(key))),
    }

    let mut content = String::new();
    if let Some((body, value)) = operation.body.as_ref().zip(arguments.get(BODY)) {
        let (media_type, written) = body.write(value)?;
        (request, content) = (request.header(header::CONTENT_TYPE, media_type), written);
    }

    let server = settings.base_url.as_ref().or(operation.server.as_ref());
    let server = server.context("the API needs the setting `base_url`")?;
    let mark = if query.is_empty() { "" } else { "?" };
    let request = request.uri(format!("{server}{path}{mark}{}", query_string(&query)));
    request.body(content).map_err(|cause| invalid!("the arguments make no request: {cause}"))
}

/// The keys of an exploded object are the caller's, and must not pass for other parameters.
fn check_keys(
    pairs: &[Pair],
    own: &Parameter,
    operation: &Operation,
    credential: Option<&Credential>,
) -> Result<()> {
    for (key, _) in pairs.iter().filter(|(key, _)| *key != own.name) {
        let is_taken = credential.is_some_and(|it| it.occupies(Place::Query, key))
            || operation.parameters.iter().any(|it| it.place == Place::Query && it.name == *key);
        ensure!(!is_taken, invalid!("`{}` cannot set the parameter `{key}`", own.argument));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin::InvalidArguments;

    use super::*;
    use crate::catalog::Catalog;
    use crate::document::Document;

    fn request(operation: Value, arguments: Value, auth: &str) -> Result<Request<String>> {
        let root = json!({"paths": {"/pets/{id}": {"post": operation}}});
        let settings = Settings {
            base_url: Some("https://example.com/v1".into()),
            auth: auth.parse().ok(),
            user: Some("ada".into()),
            key: Some("KEY".into()),
            ..Settings::default()
        };
        let catalog = Catalog::of(&Document { root, url: None }, &settings).unwrap();
        build(&catalog.tools[0].1, arguments.as_object().unwrap(), &settings)
    }

    fn parameters() -> Value {
        json!({"parameters": [
            {"name": "id", "in": "path"},
            {"name": "id", "in": "query"},
            {"name": "$where", "in": "query", "content": {"application/json": {}}},
            {"name": "more", "in": "query", "schema": {"type": "object"}},
            {"name": "X-Note", "in": "header"},
        ]})
    }

    #[test]
    fn each_argument_goes_to_its_place() {
        let arguments =
            json!({"id": "a b", "id_query": [1, 2], "where": [], "more": null, "X-Note": "a, b"});
        let sent = request(parameters(), arguments, "").unwrap();
        assert_eq!(sent.uri(), "https://example.com/v1/pets/a%20b?id=1&id=2&%24where=%5B%5D");
        assert_eq!(sent.headers()["x-note"], "a, b");
    }

    #[test]
    fn the_key_goes_where_its_scheme_says() {
        let sent = |auth| request(json!({}), json!({"id": 1}), auth).unwrap();
        assert_eq!(sent("bearer").headers()["authorization"], "Bearer KEY");
        assert_eq!(sent("basic").headers()["authorization"], "Basic YWRhOktFWQ==");
        assert_eq!(sent("header:X-Key").headers()["x-key"], "KEY");
        assert_eq!(sent("query:key").uri().query(), Some("key=KEY"));
    }

    #[test]
    fn arguments_stay_data() {
        for arguments in [
            json!({"id": ".."}),
            json!({"id": null}),
            json!({"id": 1, "X-Note": "a\r\nX-Admin: 1"}),
            json!({"id": 1, "more": {"key": "mine"}}),
            json!({"id": 1, "more": {"$where": "1"}}),
        ] {
            let refusal = request(parameters(), arguments, "query:key").unwrap_err();
            assert!(refusal.is::<InvalidArguments>(), "{refusal}");
        }
    }
}
