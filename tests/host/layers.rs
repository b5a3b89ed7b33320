//! The rules of docs/architecture.md that can be read off the source.

use std::fs;
use std::path::{Path, PathBuf};

/// A crate may depend only on those before it.
const LAYERS: [&str; 16] = [
    "types", "observe", "link", "edge", "client", "console", "egress", "registry", "store",
    "sandbox", "runtime", "kernel", "agent", "peer", "api", "cli",
];

fn folder(layer: &str) -> PathBuf {
    let place = match layer {
        "registry" => "../registry",
        "client" => "../sdk/rust",
        _ => layer,
    };
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(place)
}

fn dependencies(layer: &str) -> Vec<String> {
    let manifest: toml::Table =
        fs::read_to_string(folder(layer).join("Cargo.toml")).unwrap().parse().unwrap();
    let listed = manifest.get("dependencies").and_then(toml::Value::as_table);
    listed.iter().flat_map(|table| table.keys().cloned()).collect()
}

fn source(folder: &Path) -> String {
    let read = |path: PathBuf| {
        if path.is_dir() { source(&path) } else { fs::read_to_string(path).unwrap() }
    };
    folder.read_dir().unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

fn users_of(library: &str) -> Vec<&'static str> {
    LAYERS
        .into_iter()
        .filter(|layer| dependencies(layer).iter().any(|name| name.starts_with(library)))
        .collect()
}

#[test]
fn dependencies_point_one_way() {
    assert_eq!(folder("cli").parent().unwrap().read_dir().unwrap().count() + 2, LAYERS.len());
    for (rank, layer) in LAYERS.into_iter().enumerate() {
        for ours in dependencies(layer).iter().filter_map(|name| name.strip_prefix("tenon-")) {
            assert!(LAYERS[..rank].contains(&ours), "{layer} depends on {ours}");
        }
    }
}

#[test]
fn each_heavy_library_has_one_user() {
    assert_eq!(users_of("wasmtime"), ["runtime"]);
    assert_eq!(users_of("surrealdb"), ["store"]);
    assert_eq!(users_of("rtc"), ["link"]);
    assert_eq!(users_of("axum"), ["api"]);
    assert_eq!(users_of("oci-client"), ["registry"]);
    assert_eq!(users_of("opentelemetry"), ["observe"]);
}

#[test]
fn only_the_kernel_can_run_a_guest_and_no_transport_reaches_the_database() {
    assert_eq!(users_of("tenon-runtime"), ["kernel"]);
    assert_eq!(users_of("tenon-store"), ["kernel", "agent"]);
    assert_eq!(source(&folder("kernel").join("src")).matches("source.prepare(").count(), 1);
    assert!(!fs::read_to_string(folder("kernel").join("src/call.rs")).unwrap().contains(".store"));
}

#[test]
fn only_egress_opens_connections_for_the_host() {
    assert_eq!(users_of("reqwest"), ["client", "cli"]);
    assert_eq!(users_of("tenon-client"), ["cli"]);
    for layer in ["types", "registry", "store", "runtime", "kernel", "agent", "peer", "api"] {
        let source = source(&folder(layer).join("src"));
        assert!(
            !source.contains("TcpStream::connect") && !source.contains("client::legacy"),
            "{layer}"
        );
    }
}

#[test]
fn no_plugin_is_known_by_name_beneath_the_command_line() {
    for layer in LAYERS.into_iter().filter(|layer| !["console", "cli"].contains(layer)) {
        let source = source(&folder(layer).join("src"));
        assert!(
            ["\"fetch", "\"time\"", "\"time_", "\"files_", "\"plan\"", "\"knowledge", "\"skills"]
                .iter()
                .all(|name| !source.contains(name)),
            "{layer}"
        );
    }
}

/// Of two with one name, the OpenAPI document would silently keep one.
#[test]
fn no_two_schemas_have_the_same_name() {
    let source = ["types", "api"].map(|layer| source(&folder(layer).join("src"))).concat();
    let mut names = std::collections::BTreeSet::new();
    for item in
        source.split("#[derive(").filter(|it| it.lines().next().unwrap().contains("ToSchema"))
    {
        let begins =
            ["schema(as = ", "struct ", "enum "].map(|word| Some(item.find(word)? + word.len()));
        let rest = &item[begins.into_iter().flatten().min().unwrap()..];
        let name = rest.split(|it: char| !it.is_alphanumeric()).next().unwrap();
        assert!(name.is_empty() || names.insert(name), "{name}");
    }
    assert!(names.contains("ThreadEvent") && names.contains("Grant"));
}

#[test]
fn each_promise_of_security_names_tests_that_exist() {
    let root = folder("cli").join("../..");
    let source = ["host", "agents", "fleet", "peers", "sandboxes", "services"]
        .map(|it| source(&root.join("tests").join(it)))
        .concat()
        + &LAYERS.map(|it| source(&folder(it).join("src"))).concat();
    let page = fs::read_to_string(root.join("docs/security.md")).unwrap();
    let promises = page.split("## ").find(|section| section.starts_with("Promises")).unwrap();
    let rows = promises.lines().filter(|line| line.ends_with("` |"));
    let tests: Vec<&str> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    assert!(tests.len() > 30);
    for test in tests {
        assert!(source.contains(&format!("fn {test}()")), "{test}");
    }
}
