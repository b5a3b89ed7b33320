//! What can be read from a component's file without compiling it.

use std::collections::HashMap;

use bytes::Bytes;
use serde_json::Value;
use tenon_types::{Code, Digest, Error, Manifest, Result, Signer};
use wasmparser::{Parser, Payload};

use crate::Signature;

const MANIFEST_SECTION: &str = "tenon:manifest";
/// Where wit-component keeps doc comments: a version byte, then JSON.
const DOCS_SECTION: &str = "package-docs";

/// A file that has the outline of a component, and matches its signature if it has one.
#[derive(Clone)]
pub struct Package {
    pub bytes: Bytes,
    pub digest: Digest,
    pub manifest: Option<Manifest>,
    pub signature: Option<Signature>,
    pub docs: Docs,
    pub(crate) imports: Vec<String>,
    pub(crate) exports: Vec<String>,
}

impl Package {
    /// Hashes the whole file, so call it where blocking is allowed.
    pub fn parse(bytes: Bytes) -> Result<Self> {
        check_header(&bytes)?;
        let signature = Signature::of(&bytes)?;
        let (mut imports, mut exports) = (Vec::new(), Vec::new());
        let mut manifest: Option<(usize, &[u8])> = None;
        let mut docs = Docs::default();
        let mut depth = 0;
        for payload in Parser::new(0).parse_all(&bytes) {
            match payload.map_err(|fault| damaged(fault.offset(), fault.message()))? {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                // The parser accepts one of these that is cut off between two of its own sections.
                Payload::ModuleSection { unchecked_range, .. }
                | Payload::ComponentSection { unchecked_range, .. }
                    if unchecked_range.end > bytes.len() =>
                {
                    return Err(damaged(bytes.len(), "it ends within a module"));
                }
                // A composed component holds the manifests of its parts too.
                Payload::CustomSection(section)
                    if section.name() == MANIFEST_SECTION
                        && manifest.is_none_or(|(found, _)| depth < found) =>
                {
                    manifest = Some((depth, section.data()));
                }
                Payload::CustomSection(section) if section.name() == DOCS_SECTION => {
                    docs.read(section.data())
                }
                Payload::ComponentImportSection(section) if depth == 1 => {
                    imports.extend(section.into_iter().flatten().map(|it| it.name.name.to_owned()));
                }
                Payload::ComponentExportSection(section) if depth == 1 => {
                    exports.extend(section.into_iter().flatten().map(|it| it.name.name.to_owned()));
                }
                _ => {}
            }
        }
        let manifest = manifest.map(|(_, text)| Manifest::parse(text)).transpose()?;
        Ok(Self { digest: Digest::of(&bytes), manifest, signature, docs, imports, exports, bytes })
    }

    pub fn signer(&self) -> Signer {
        self.signature.as_ref().map(Signature::signer).unwrap_or_default()
    }
}

fn check_header(bytes: &[u8]) -> Result<()> {
    const BUILD: &str =
        "build for the target wasm32-wasip2, or wrap the module with `wasm-tools component new`";
    let (cause, hint) = match bytes {
        _ if Parser::is_component(bytes) => return Ok(()),
        _ if Parser::is_core_wasm(bytes) => {
            ("this is a core WebAssembly module, not a component", BUILD)
        }
        [] => ("the file is empty", "build or copy it again"),
        _ if bytes.len() < 8 && b"\0asm".starts_with(&bytes[..bytes.len().min(4)]) => {
            ("the file is truncated: it ends within its header", "build or copy it again")
        }
        [0, b'a', b's', b'm', ..] => (
            "this WebAssembly file has a version that Tenon does not know",
            "build it with a current toolchain",
        ),
        _ if bytes.trim_ascii_start().starts_with(b"(") => (
            "this is WebAssembly text, not a binary component",
            "convert it with `wasm-tools parse`",
        ),
        _ => (
            "this is not a WebAssembly file",
            "give a component: a .wasm file built for wasm32-wasip2",
        ),
    };
    Err(Error::new(Code::InvalidComponent, cause).hint(hint))
}

fn damaged(offset: usize, fault: &str) -> Error {
    let message = format!("the file is truncated or damaged at byte {offset}: {fault}");
    Error::new(Code::InvalidComponent, message).hint("build or copy it again")
}

/// WIT doc comments of functions, by interface (empty for the world's own) and function.
#[derive(Clone, Default)]
pub struct Docs(HashMap<(String, String), String>);

impl Docs {
    pub fn of(&self, interface: &str, function: &str) -> Option<&str> {
        self.0.get(&(interface.into(), function.into())).map(|text| text.trim())
    }

    /// Docs are a courtesy, so a section in an unknown format is passed over.
    fn read(&mut self, section: &[u8]) {
        let Ok(package) = serde_json::from_slice(section.get(1..).unwrap_or_default()) else {
            return;
        };
        self.read_interfaces(&package, "interfaces");
        for (_, world) in entries(&package, "worlds") {
            self.read_functions("", world, "funcs");
            self.read_functions("", world, "func_exports");
            self.read_interfaces(world, "interfaces");
            self.read_interfaces(world, "interface_exports");
        }
    }

    fn read_interfaces(&mut self, parent: &Value, key: &str) {
        for (name, interface) in entries(parent, key) {
            self.read_functions(name, interface, "funcs");
        }
    }

    fn read_functions(&mut self, interface: &str, parent: &Value, key: &str) {
        for (name, function) in entries(parent, key) {
            if let Some(text) = function.as_str().or_else(|| function["docs"].as_str()) {
                self.0.insert((interface.into(), name.clone()), text.into());
            }
        }
    }
}

fn entries<'a>(
    parent: &'a Value,
    key: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    parent[key].as_object().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Package> {
        Package::parse(wat::parse_str(text).unwrap().into())
    }

    #[test]
    fn the_outermost_manifest_wins() {
        let package = parse(
            r#"(component
                (core module (@custom "tenon:manifest" "name='inner'\nversion='1.0.0'"))
                (@custom "tenon:manifest" "name='outer'\nversion='1.0.0'"))"#,
        );
        assert_eq!(&*package.unwrap().manifest.unwrap().name, "outer");
    }

    #[test]
    fn doc_comments_are_read_in_both_formats() {
        let docs = r#"{"worlds":{"w":{"funcs":{"a":"Old."}}},"interfaces":{"i":{"funcs":{"b":{"docs":"New."}}}}}"#;
        let package =
            parse(&format!(r#"(component (@custom "package-docs" "\01" {docs:?}))"#)).unwrap();
        assert_eq!(
            (package.docs.of("", "a"), package.docs.of("i", "b")),
            (Some("Old."), Some("New."))
        );
    }

    #[test]
    fn a_cut_or_scrambled_file_is_refused_or_read_but_never_panics() {
        let whole =
            wat::parse_str(r#"(component (core module (memory 1) (func) (data "some bytes")))"#)
                .unwrap();
        for length in (1..whole.len()).filter(|length| *length != 8) {
            let error = Package::parse(whole[..length].to_vec().into()).err().unwrap();
            assert!(error.message.contains("truncated"), "{length}: {error}");
        }
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut scrambled = whole.clone();
            scrambled[random.usize(..whole.len())] = random.u8(..);
            if let Err(error) = Package::parse(scrambled.into()) {
                assert_eq!(error.code, Code::InvalidComponent);
            }
        }
    }
}
