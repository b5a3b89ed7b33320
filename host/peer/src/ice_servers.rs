//! The STUN and TURN servers that peers are told of. The host itself uses none.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use tenon_types::peer::IceServer;
use tenon_types::{Concealed, Timestamp};

/// A server may check it again at each refresh, so it has to outlast a long connection.
const CREDENTIAL_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct IceServers {
    pub urls: Vec<String>,
    pub user: Option<String>,
    /// That user's password. With no user, the secret from which the server derives passwords.
    pub secret: Option<Concealed>,
}

impl IceServers {
    pub fn for_a_peer(&self) -> Vec<IceServer> {
        let server = |url: &String| {
            let (username, credential) =
                self.credentials().filter(|_| url.starts_with("turn")).unzip();
            IceServer { urls: url.clone(), username, credential }
        };
        self.urls.iter().map(server).collect()
    }

    fn credentials(&self) -> Option<(String, String)> {
        let secret = self.secret.as_ref()?.reveal();
        if let Some(user) = &self.user {
            return Some((user.clone(), secret.into()));
        }
        let user = format!("{}:tenon", (Timestamp::now() + CREDENTIAL_LIFE).millis() / 1000);
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes());
        let password = BASE64_STANDARD.encode(hmac::sign(&key, user.as_bytes()));
        Some((user, password))
    }
}
