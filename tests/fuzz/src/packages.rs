//! What comes with a plugin: its manifest, its file's sections, and a catalog's index.

use bytes::Bytes;
use serde_json::json;
use tenon_registry::catalog::Index;
use tenon_registry::{Package, Signature, SigningKey};
use tenon_types::{Code, Grant, Manifest, Signer};

thread_local! {
    static KEY: SigningKey = SigningKey::generate().expect("a key can be made");
}

/// A manifest, and the grant that it asks for, read back from their stored form.
pub(crate) fn manifest(input: &[u8]) {
    match Manifest::parse(input) {
        Err(error) => assert_eq!(error.code, Code::InvalidComponent),
        Ok(manifest) => {
            let stored: Manifest = serde_json::from_value(json!(manifest)).expect("it reads back");
            assert_eq!(stored, manifest);
            let grant = manifest.requests(&Grant::default());
            let stored: Grant = serde_json::from_value(json!(grant)).expect("its grant reads back");
            assert_eq!(stored, grant);
        }
    }
}

/// Whatever is taken can be signed, which changes nothing but its signer.
pub(crate) fn package(input: &[u8]) {
    let plain = match Package::parse(Bytes::copy_from_slice(input)) {
        Ok(plain) => plain,
        Err(error) => {
            assert_eq!(error.code, Code::InvalidComponent);
            return;
        }
    };
    assert_eq!(plain.signer(), Signer::Nobody);
    let signature = KEY.with(|key| Signature::make(key, input)).expect("anything can be signed");
    let signed = Package::parse(signature.appended_to(input).into()).expect("it is still taken");
    assert_eq!(signed.signer(), signature.signer());
    assert_eq!(signed.manifest, plain.manifest);
    assert_eq!(Signature::covered(&signed.bytes), input);
}

/// An index reads back as it was written, and names nothing outside its folder.
pub(crate) fn catalog(input: &[u8]) {
    let Ok(index) = Index::parse(input) else { return };
    let written = json!(index);
    let again = Index::parse(written.to_string().as_bytes()).expect("it reads back");
    assert_eq!(json!(again), written);
    for part in index.releases().filter_map(|release| release.path_parts().ok()).flatten() {
        assert!(!part.is_empty() && part != ".." && !part.contains('/'), "{part}");
    }
}
