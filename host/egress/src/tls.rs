//! Whom outbound TLS trusts.

use std::sync::{Arc, LazyLock, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ConfigBuilder, DigitallySignedStruct, Error, RootCertStore,
    SignatureScheme, WantsVerifier,
};
use tenon_types::json::without_bom;
use url::Url;

static EXTRA: OnceLock<Vec<CertificateDer<'static>>> = OnceLock::new();

/// Adds a company's own authorities, from PEM or from one DER certificate. It must come before the
/// process's first connection.
pub fn trust_also(file: &[u8]) -> Result<(), &'static str> {
    let in_pem = CertificateDer::pem_slice_iter(without_bom(file)).collect::<Result<Vec<_>, _>>();
    let in_pem = in_pem.ok().filter(|certificates| !certificates.is_empty());
    let certificates = in_pem.unwrap_or_else(|| vec![file.to_vec().into()]);
    if let (_, 1..) = RootCertStore::empty().add_parsable_certificates(certificates.clone()) {
        return Err("it does not hold certificates in PEM or DER");
    }
    EXTRA.set(certificates).map_err(|_| "extra authorities have been given already")
}

/// TLS that trusts the machine's certificates (`SSL_CERT_FILE` is obeyed), or Mozilla's where the
/// machine has none. They are read on first use.
pub(crate) fn client_config() -> ClientConfig {
    static CONFIG: LazyLock<ClientConfig> = LazyLock::new(|| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(system_certificates());
        if roots.is_empty() {
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        roots.add_parsable_certificates(EXTRA.get().cloned().unwrap_or_default());
        let usual = WebPkiServerVerifier::builder_with_provider(
            roots.into(),
            builder().crypto_provider().clone(),
        );
        let verifier = AlsoSelfSigned(usual.build().expect("there is at least one root"));
        builder()
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth()
    });
    CONFIG.clone()
}

/// For a library that sets up its own TLS: the machine's certificates, and the extra ones.
pub fn trusted_certificates() -> [Vec<CertificateDer<'static>>; 2] {
    [system_certificates(), EXTRA.get().cloned().unwrap_or_default()]
}

fn system_certificates() -> Vec<CertificateDer<'static>> {
    let native = rustls_native_certs::load_native_certs();
    for error in &native.errors {
        tracing::warn!("cannot read a system certificate: {error}");
    }
    native.certs
}

/// For a client that speaks only to `url`. Plain HTTP is spared the reading of certificates.
pub fn client_config_for(url: &Url) -> ClientConfig {
    match url.scheme() {
        "https" => client_config(),
        _ => builder().with_root_certificates(RootCertStore::empty()).with_no_client_auth(),
    }
}

fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("aws-lc supports the default TLS versions")
}

/// `openssl req -x509` marks a server's own certificate as an authority, which webpki refuses. This
/// takes one that the operator has named, byte for byte.
#[derive(Debug)]
struct AlsoSelfSigned(Arc<WebPkiServerVerifier>);

impl ServerCertVerifier for AlsoSelfSigned {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.0.verify_server_cert(own, chain, name, ocsp, now) {
            // webpki finds this fault only in a certificate whose dates have passed its check.
            Err(Error::InvalidCertificate(CertificateError::Other(fault)))
                if fault.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
            {
                if !EXTRA.get().into_iter().flatten().any(|named| named == own) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.0.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.0.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_verify_schemes()
    }
}
