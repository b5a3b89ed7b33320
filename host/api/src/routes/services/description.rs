//! A workspace's own OpenAPI document, which follows from what it has enabled.

use axum::Json;
use axum::extract::State;
use http::HeaderMap;
use serde_json::{Map, Value, json};
use tenon_types::ToolSpec;
use utoipa_axum::routes;

use crate::Shared;
use crate::extract::{Path, Who};
use crate::failure::Reply;
use crate::routes::{InWorkspace, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(describe_workspace))
}

/// Describe each of the workspace's tools and service methods as an operation, with its schemas.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/openapi.json", tag = "services", params(InWorkspace),
    responses((status = 200, description = "OpenAPI 3.1", body = Object)),
)]
async fn describe_workspace(
    State(app): Shared,
    Who(who): Who,
    Path(InWorkspace { workspace }): Path<InWorkspace>,
    headers: HeaderMap,
) -> Reply<Json<Value>> {
    let mut document = Document::default();
    let services = app.kernel.services(&who, &workspace).await?;
    for service in &services {
        for method in &service.methods {
            let (service, name) = (&service.name, &method.spec.name);
            let path = format!("/services/{service}/methods/{name}");
            let operation = document.add(path, &format!("{service}_{name}"), service, &method.spec);
            operation["x-tenon-callers"] = json!(method.callers);
        }
    }
    for tool in app.kernel.tools(&who, &workspace).await? {
        let plugin = tool.name.split('_').next().unwrap_or_default();
        if !services.iter().any(|service| *service.name == *plugin) {
            document.add(format!("/tools/{}", tool.name), &tool.name, plugin, &tool);
        }
    }
    let text = json!({ "type": "string" });
    let error =
        object(json!({ "code": text, "message": text, "hint": { "type": ["string", "null"] } }));
    document.schemas.insert("Failure".into(), object(json!({ "error": error })));
    Ok(Json(json!({
        "openapi": "3.1.0",
        "info": { "title": format!("Tenon: {workspace}"), "version": env!("CARGO_PKG_VERSION") },
        "servers": [{ "url": format!("{}/v1/workspaces/{workspace}", app.site(&headers)) }],
        "security": [{ "token": [] }],
        "paths": document.paths,
        "components": {
            "schemas": document.schemas,
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })))
}

#[derive(Default)]
struct Document {
    paths: Map<String, Value>,
    schemas: Map<String, Value>,
}

impl Document {
    fn add(&mut self, path: String, id: &str, tag: &str, spec: &ToolSpec) -> &mut Value {
        let arguments = self.schema(format!("{id}.arguments"), json!(spec.input_schema));
        let result = self.schema(
            format!("{id}.result"),
            spec.output_schema.as_ref().map_or(json!({}), |it| json!(it)),
        );
        let content = |schema: Value| json!({ "application/json": { "schema": schema } });
        let operation = json!({
            "operationId": id,
            "tags": [tag],
            "description": spec.description,
            "requestBody": { "required": true, "content": content(arguments) },
            "responses": {
                "200": { "description": "It succeeded", "content": content(object(json!({ "result": result }))) },
                "default": { "description": "It failed", "content": content(json!({ "$ref": "#/components/schemas/Failure" })) },
            },
        });
        &mut self.paths.entry(path).or_insert(json!({ "post": operation }))["post"]
    }

    /// Gives a reference to it.
    fn schema(&mut self, name: String, mut schema: Value) -> Value {
        let place = format!("#/components/schemas/{name}");
        move_references(&mut schema, &place);
        self.schemas.insert(name, schema);
        json!({ "$ref": place })
    }
}

/// A plugin's schema refers to its own root as `#`, which here would be the document's.
fn move_references(schema: &mut Value, root: &str) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| move_references(item, root)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value.as_str().and_then(|target| target.strip_prefix('#')) {
                    Some(within) if key == "$ref" => *value = format!("{root}{within}").into(),
                    _ => move_references(value, root),
                }
            }
        }
        _ => {}
    }
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({ "type": "object", "required": required, "properties": properties })
}
