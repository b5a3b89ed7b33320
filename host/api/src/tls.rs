//! TLS for the listener. The files are read again when they change, so a renewal needs no restart.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, RootCertStore, ServerConfig};
use tenon_types::{Error, Result, Timestamp, json};
use tokio_rustls::TlsAcceptor;

#[derive(Clone)]
pub struct Tls(pub TlsAcceptor);

#[derive(Debug)]
struct Files {
    /// The certificate's, and the key's.
    paths: [PathBuf; 2],
    loaded: Mutex<([Option<SystemTime>; 2], Arc<CertifiedKey>)>,
}

impl Tls {
    /// Both are PEM. The certificate's file holds the host's own first, and then its chain.
    pub fn load(certificate: PathBuf, key: PathBuf) -> Result<Self> {
        let paths = [certificate, key];
        let files = Files { loaded: Mutex::new((stamps(&paths), read(&paths)?)), paths };
        let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::internal("set up TLS", cause))?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(files));
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(Self(Arc::new(config).into()))
    }

    /// The first and the last moment of the certificate that [`load`](Self::load) would serve.
    pub fn validity(certificate: PathBuf, key: PathBuf) -> Result<[Timestamp; 2]> {
        let identity = read(&[certificate, key])?;
        let own = identity.end_entity_cert().and_then(ParsedCertificate::try_from);
        let own = own.map_err(|it| Error::invalid(format!("cannot read the certificate: {it}")))?;
        // rustls tells these dates only in its refusal of a moment outside them.
        let bound = |seconds| {
            let (moment, roots) =
                (UnixTime::since_unix_epoch(Duration::from_secs(seconds)), RootCertStore::empty());
            match verify_server_cert_signed_by_trust_anchor(&own, &roots, &[], moment, &[]) {
                Err(rustls::Error::InvalidCertificate(
                    CertificateError::NotValidYetContext { not_before: bound, .. }
                    | CertificateError::ExpiredContext { not_after: bound, .. },
                )) => bound.as_secs(),
                _ => 0,
            }
        };
        Ok([0, u64::MAX].map(|moment| Timestamp::from_millis(bound(moment) * 1000)))
    }
}

impl ResolvesServerCert for Files {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let now = stamps(&self.paths);
        let (seen, identity) = &mut *self.loaded.lock();
        if std::mem::replace(seen, now) != now {
            match read(&self.paths) {
                Ok(renewed) => *identity = renewed,
                Err(error) => tracing::warn!("{error}; the certificate before it stays in use"),
            }
        }
        Some(identity.clone())
    }
}

fn stamps(paths: &[PathBuf; 2]) -> [Option<SystemTime>; 2] {
    paths.each_ref().map(|path| path.metadata().and_then(|it| it.modified()).ok())
}

fn read([certificate, key]: &[PathBuf; 2]) -> Result<Arc<CertifiedKey>> {
    let unusable = |path: &Path, cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot use {} for TLS: {cause}", path.display()))
    };
    let pem = |path| std::fs::read(path).map_err(|cause| unusable(path, &cause));
    let chain: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(json::without_bom(&pem(certificate)?)).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| unusable(certificate, &"it holds no certificate in PEM"))?;
    let private = PrivateKeyDer::from_pem_slice(json::without_bom(&pem(key)?))
        .map_err(|_| unusable(key, &"it holds no private key in PEM, or only an encrypted one"))?;
    match CertifiedKey::from_der(chain, private, &aws_lc_rs::default_provider()) {
        Ok(identity) => Ok(Arc::new(identity)),
        Err(rustls::Error::InconsistentKeys(_)) => {
            Err(unusable(key, &"it is not the certificate's key"))
        }
        Err(cause) => Err(unusable(key, &cause)),
    }
}
