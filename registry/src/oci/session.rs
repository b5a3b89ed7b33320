//! oci-client, logged in to one registry, and with egress as its only way there.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::token_cache::RegistryTokenType;
use oci_client::{Client, RegistryOperation};
use tenon_egress::{Reach, Relay, RelayTerms};
use tenon_types::limits::MIB;
use tenon_types::{Error, Result, network};
use url::Url;

use super::{Reference, credentials, failure};

const PATIENCE: Duration = Duration::from_secs(30);
/// Manifests, tokens, lists of tags and TLS's own bytes, which oci-client reads with no limit.
const OVERHEAD: u64 = 16 * MIB;
const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3);

pub(super) struct Session {
    pub(super) client: Client,
    pub(super) auth: RegistryAuth,
    image: oci_client::Reference,
    relay: Relay,
    /// No token was issued, and the login has not yet been sent unasked.
    may_offer_login: AtomicBool,
}

impl Session {
    pub(super) async fn open(
        reference: &Reference,
        operation: RegistryOperation,
        largest_blob: u64,
    ) -> Result<Self> {
        let registry = reference.image.registry().to_owned();
        let url = Url::parse(&format!("https://{}/v2/", reference.image.resolve_registry()))
            .map_err(|fault| Error::invalid(format!("`{registry}` is not a host: {fault}")))?;
        let named = registry.clone();
        let auth = tokio::task::spawn_blocking(move || credentials::for_registry(&named)).await;
        let auth = auth.map_err(|panic| Error::internal("find the login", panic))??;

        let is_local = url.host().is_some_and(|host| network::is_loopback(&host));
        // As with Docker, a registry on this machine needs no TLS.
        let is_plain = reference.is_plain || is_local && !speaks_tls(&url).await;
        let terms = RelayTerms {
            allowance: largest_blob + OVERHEAD,
            allows_plain_http: is_plain || is_local,
        };
        let relay = Relay::start(tenon_egress::Client::for_registry(&url).await, terms).await;
        let relay = relay.map_err(|cause| Error::internal("listen on loopback", cause))?;
        // Its clock would run through the whole of an upload.
        let patience = if operation == RegistryOperation::Push { 20 * PATIENCE } else { PATIENCE };
        let client = client(&relay, is_plain, patience)?;
        let (image, may_offer_login) = (reference.image.clone(), AtomicBool::new(false));
        let session = Self { client, auth, image, relay, may_offer_login };
        // Later, oci-client would pass over a failed login and go on without one.
        let token = session
            .retrying(|| session.client.auth(&reference.image, &session.auth, operation))
            .await?;
        // It would panic as it made a header of such a one.
        if token.as_deref().is_some_and(|token| http::HeaderValue::from_str(token).is_err()) {
            return Err(Error::invalid(format!("{registry} gives a token that cannot be sent")));
        }
        session.may_offer_login.store(token.is_none(), Relaxed);
        Ok(session)
    }

    /// oci-client looks for a challenge only at `/v2/`, which a registry may leave open to all.
    async fn offer_login(&self) -> bool {
        let RegistryAuth::Basic(user, secret) = &self.auth else { return false };
        if !self.may_offer_login.swap(false, Relaxed) {
            return false;
        }
        for operation in [RegistryOperation::Pull, RegistryOperation::Push] {
            let login = RegistryTokenType::Basic(user.clone(), secret.clone());
            self.client.tokens.insert(&self.image, operation, login).await;
        }
        true
    }

    /// Tries again, for some seconds, where the failure may pass.
    pub(super) async fn retrying<T, F>(&self, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = oci_client::errors::Result<T>>,
    {
        let registry = self.image.registry();
        let explained = || async {
            let mut outcome = attempt().await;
            let is_refused = outcome.as_ref().is_err_and(failure::asks_for_login);
            if is_refused && self.offer_login().await {
                outcome = attempt().await;
            }
            match (outcome, self.relay.take_failure()) {
                (Ok(done), None) => Ok(done),
                (_, Some(cause)) => Err(failure::of_egress(&cause, registry)),
                (Err(fault), None) => Err(failure::explain(&fault, registry, &self.auth)),
            }
        };
        explained.retry(RETRIES).when(failure::may_pass).await
    }
}

async fn speaks_tls(url: &Url) -> bool {
    let Ok(request) = http::Request::get(url.as_str()).body(Bytes::new()) else { return false };
    let answer = tenon_egress::ask(request, Reach::Anywhere).await;
    matches!(answer, Ok(_) | Err(tenon_egress::Error::Certificate(_)))
}

fn client(relay: &Relay, is_plain: bool, patience: Duration) -> Result<Client> {
    let [system, extra] = tenon_egress::trusted_certificates();
    // Without either of these two, oci-client panics.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    if system.is_empty() {
        return Err(Error::invalid("this machine has no certificate authorities")
            .hint("install ca-certificates, or name a file of them in SSL_CERT_FILE"));
    }
    let certificate =
        |der: &_| Certificate { encoding: CertificateEncoding::Der, data: <[u8]>::to_vec(der) };
    let config = ClientConfig {
        protocol: if is_plain { ClientProtocol::Http } else { ClientProtocol::Https },
        // Not every registry takes chunks.
        use_monolithic_push: true,
        extra_root_certificates: extra.iter().map(|der| certificate(der.as_ref())).collect(),
        read_timeout: Some(patience),
        user_agent: tenon_egress::USER_AGENT,
        https_proxy: Some(relay.url()),
        http_proxy: Some(relay.url()),
        ..ClientConfig::default()
    };
    Client::try_from(config).map_err(|cause| Error::internal("set up the registry's client", cause))
}
