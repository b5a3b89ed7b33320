use std::sync::{Arc, LazyLock, OnceLock};

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tenon_types::json::without_bom;
use url::Url;

static EXTRA_ROOTS: OnceLock<RootCertStore> = OnceLock::new();

/// Adds a company's own authorities, from PEM or from one DER certificate. It must come before the
/// process's first connection.
pub fn trust_also(file: &[u8]) -> Result<(), &'static str> {
    let in_pem = CertificateDer::pem_slice_iter(without_bom(file)).collect::<Result<Vec<_>, _>>();
    let in_pem = in_pem.ok().filter(|certificates| !certificates.is_empty());
    let mut roots = RootCertStore::empty();
    for certificate in in_pem.unwrap_or_else(|| vec![file.into()]) {
        roots.add(certificate).map_err(|_| "it does not hold certificates in PEM or DER")?;
    }
    EXTRA_ROOTS.set(roots).map_err(|_| "extra authorities have been given already")
}

/// TLS that trusts the machine's certificates (`SSL_CERT_FILE` is obeyed), or Mozilla's where the
/// machine has none. They are read on first use.
pub(crate) fn client_config() -> ClientConfig {
    static CONFIG: LazyLock<ClientConfig> = LazyLock::new(|| {
        let native = rustls_native_certs::load_native_certs();
        for error in &native.errors {
            tracing::warn!("cannot read a system certificate: {error}");
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(native.certs);
        if roots.is_empty() {
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        roots.extend(EXTRA_ROOTS.get().into_iter().flat_map(|extra| extra.roots.clone()));
        trusting(roots)
    });
    CONFIG.clone()
}

/// For a client that speaks only to `url`. Plain HTTP is spared the reading of certificates.
pub fn client_config_for(url: &Url) -> ClientConfig {
    if url.scheme() == "https" { client_config() } else { trusting(RootCertStore::empty()) }
}

fn trusting(roots: RootCertStore) -> ClientConfig {
    ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("aws-lc supports the default TLS versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}
