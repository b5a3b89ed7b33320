use serde_json::{Map, json};

use super::*;
use crate::request;
use crate::source::Source;

fn pets() -> Document {
    Document::parse(&Source { bytes: include_bytes!("pets.yaml").into(), url: None }).unwrap()
}

/// The names of the tools, or the error.
fn names(document: &Document, tags: &str, methods: &str) -> String {
    let config = [("spec", "pets.yaml"), ("tags", tags), ("methods", methods)];
    let settings = Settings::parse(&config.map(|(key, it)| (key.into(), it.into())).into());
    match Catalog::of(document, &settings.unwrap()) {
        Ok(Catalog { tools, .. }) => {
            tools.into_iter().map(|(tool, _)| tool.name).collect::<Vec<_>>().join(" ")
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn an_operation_describes_itself() {
    let catalog = Catalog::of(&pets(), &Settings::default()).unwrap();
    let [(list, _), (add, _), (remove, _)] = &catalog.tools[..] else { panic!("three tools") };
    assert_eq!(list.description, "Lists the pets of the café.\n\nGET /pets");
    assert_eq!(list.input_schema["properties"], json!({}));
    assert_eq!(add.input_schema["required"], json!(["body"]));
    let arguments = json!({
        "id": {"type": "integer", "description": "Its number."},
        "reason": {"type": ["string", "null"]},
    });
    assert_eq!(remove.input_schema["properties"], arguments);
    assert_eq!(remove.input_schema["required"], json!(["id"]));
    assert_eq!(
        [list, add, remove].map(|tool| (tool.read_only, tool.idempotent)),
        [(true, true), (false, false), (false, true)]
    );
    assert_eq!(
        catalog.warnings().collect::<Vec<_>>(),
        ["`put_pets_id_photo` is left out: uploading a file is not supported"]
    );
}

#[test]
fn a_filter_chooses_tools_and_renames_none() {
    assert_eq!(names(&pets(), "", ""), "listPets post_pets pets_remove");
    assert_eq!(names(&pets(), "pets", "POST,delete"), "post_pets");
}

#[test]
fn a_filter_that_matches_nothing_names_the_tags() {
    for (tags, methods) in [("pets,amdin", ""), ("admin", "get")] {
        assert!(names(&pets(), tags, methods).ends_with("the tags are `Pets`, `admin`"));
    }
}

#[test]
fn a_document_that_gives_no_tools_or_too_many_says_why() {
    let with_paths = |count| {
        let paths: Map<_, _> = (0..count).map(|n| (format!("/{n}"), json!({"get": {}}))).collect();
        names(&Document { root: json!({"paths": paths}), url: None }, "", "")
    };
    assert_eq!(with_paths(0), "the document has no operations");
    assert!(with_paths(1).ends_with("give `--config base_url=URL`"));
    assert!(with_paths(1001).contains("more than the 1000 tools"));
}

/// To `value` and to all that is within it.
fn pointers(value: &Value, own: &str) -> Vec<String> {
    let keyed = fields(value).map(|(key, field)| (key.replace('/', "~1"), field));
    let numbered = elements(value).enumerate().map(|(index, item)| (index.to_string(), item));
    let within =
        keyed.chain(numbered).flat_map(|(step, it)| pointers(it, &format!("{own}/{step}")));
    within.chain([own.into()]).collect()
}

#[test]
fn damage_anywhere_gives_an_error_or_requests_to_the_same_server() {
    let (mut random, sound) = (fastrand::Rng::with_seed(5), pets().root);
    let junk = [json!(null), json!(7), json!("{é"), json!([[]]), json!({"$ref": "#"}), json!({})];
    let settings = Settings { base_url: Some("https://example.com".into()), ..Settings::default() };
    let arguments = Map::from_iter([("id".into(), json!(1)), ("body".into(), json!({}))]);
    let spots = pointers(&sound, "");
    for _ in 0..2000 {
        let mut root = sound.clone();
        *root.pointer_mut(random.choice(&spots).unwrap()).unwrap() =
            random.choice(&junk).unwrap().clone();
        let Ok(catalog) = Catalog::of(&Document { root, url: None }, &settings) else { continue };
        for (tool, operation) in catalog.tools {
            assert_eq!(tool.input_schema["type"], "object");
            let request = request::build(&operation, &arguments, &settings).unwrap();
            assert_eq!(request.uri().host(), Some("example.com"));
        }
    }
}
