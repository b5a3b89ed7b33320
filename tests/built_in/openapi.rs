//! Against a stand-in that serves a document and the API that it describes.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, Upstream, response};

const PETS: &str = "
openapi: 3.0.3
servers: [{url: /v1}]
security: [{key: []}]
paths:
  /pets/{name}:
    parameters: [{name: name, in: path, schema: {type: string}}]
    get:
      operationId: getPet
      tags: [pets]
      parameters: [{name: with, in: query, schema: {type: array}}]
    put:
      operationId: putPet
      tags: [admin]
      requestBody: {content: {application/json: {}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key}
";

fn enable(upstream: &Upstream, spec: &str) -> String {
    format!("enable openapi --as pets --config spec={spec} --allow-host {}", upstream.address)
}

fn pet_tools(host: &Host) -> Vec<String> {
    host.tool_names().into_iter().filter(|name| name.starts_with("pets_")).collect()
}

#[test]
fn an_operation_is_called_with_the_key_and_its_arguments_stay_data() {
    let (upstream, requests) = Upstream::recording(|request| match request.path.as_str() {
        "/api.yaml" => response(200, &[], PETS),
        "/v1/pets/ghost" => response(404, &[], "no such pet"),
        _ => response(200, &[("content-type", "application/json")], r#"{"legs": 4}"#),
    });
    let host = Host::start();
    host.pipe(&format!("secret set PETS_KEY --host {}", upstream.address), b"key-0123456789").ok();
    let enable = enable(&upstream, &upstream.url("/api.yaml"));
    host.run(&format!("{enable} --secret API_KEY=PETS_KEY")).ok();
    assert_eq!(requests.recv().unwrap().header("x-api-key"), "");

    let got = host.call("pets_getPet", json!({"name": "Rex?", "with": ["a&b", 2]}));
    assert_eq!(got.result(), json!({"status": 200, "body": {"legs": 4}}));
    let sent = requests.recv().unwrap();
    assert_eq!(sent.path, "/v1/pets/Rex%3F?with=a%26b&with=2");
    assert_eq!(sent.header("x-api-key"), "key-0123456789");

    host.call("pets_putPet", json!({"name": "Rex", "body": {"legs": 3}})).result();
    assert_eq!(requests.recv().unwrap().body, br#"{"legs":3}"#);
    host.call("pets_getPet", json!({"name": "ghost"})).fails(422, &["404", "no such pet"]);
    host.call("pets_getPet", json!({"name": ".."})).fails(400, &["change the path"]);
}

#[test]
fn a_document_is_read_again_only_for_a_new_revision() {
    let readings = AtomicUsize::new(0);
    let upstream = Upstream::start(move |_| match readings.fetch_add(1, SeqCst) {
        0 => response(200, &[], PETS),
        1 => response(503, &[], ""),
        _ => response(200, &[], PETS.replace("getPet", "findPet")),
    });
    let mut host = Host::start();
    host.run(&enable(&upstream, &upstream.url("/api.yaml"))).ok();
    host.restart(Signal::TERM, |_| {});
    host.run("enable pets --config methods=get").ok();
    host.run("enable pets --config revision=2").fails(&["503"]);
    assert_eq!(pet_tools(&host), ["pets_getPet"]);

    host.run("enable pets --config revision=2").ok();
    assert_eq!(pet_tools(&host), ["pets_findPet"]);
    assert_eq!(host.call("pets_findPet", json!({"name": "Rex"})).result()["status"], 200);
}

#[test]
fn a_document_is_read_only_within_the_grant() {
    let upstream = Upstream::start(|_| response(200, &[], PETS));
    let host = Host::start();
    host.run(&format!("enable openapi --config spec={}", upstream.url("/api.yaml")))
        .fails(&["--allow-host"]);
    assert_eq!(upstream.connections(), 0);

    host.write("api.yaml", PETS);
    let enable =
        format!("{} --config base_url={}", enable(&upstream, "api.yaml"), upstream.url(""));
    host.run(&enable).fails(&["--allow-files read"]);
    let enable = format!("{enable} --mount . --allow-files read");
    host.run(&format!("{enable} --config tags=cats")).fails(&["`admin`, `pets`"]);
    host.run(&format!("{enable} --config tags=admin")).ok();
    assert_eq!(pet_tools(&host), ["pets_putPet"]);
}
