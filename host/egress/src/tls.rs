use std::sync::{Arc, LazyLock};

use rustls::{ClientConfig, RootCertStore};
use url::Url;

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
