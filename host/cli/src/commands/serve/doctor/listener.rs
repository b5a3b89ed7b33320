//! The ports, and the certificate.

use std::path::Path;
use std::time::Duration;

use tenon_api::Tls;
use tenon_types::{Error, Result, Timestamp};

use super::folders::{OTHERS_READ, warn_if_open};
use super::report::Report;
use crate::commands::serve::network::Network;
use crate::ports::{self, Certificate};

const RENEW_WITHIN: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const RENEW: &str = "renew it; the host takes new files with no restart";

/// A host that is running has its ports already.
pub(super) fn check(report: &mut Report, network: &Network, is_running: bool) {
    if !is_running {
        report.note("port", bind(network).map(|()| format!("{} is free", network.listen)));
    }
    if let Err(error) = network.peers.turn_secret().and(network.peers.uplinks()) {
        report.fail("peers", error);
    }
    let is_behind_proxy = !network.trusted_proxy.is_empty()
        || network.public_url.as_ref().is_some_and(|url| url.starts_with("https:"));
    match &network.certificate {
        Certificate { tls_cert: Some(chain), tls_key: Some(key) } => check_tls(report, chain, key),
        _ if network.listen.ip().is_loopback() || is_behind_proxy => {}
        _ => report.warn(
            "TLS",
            Error::invalid("other machines can connect, and tokens travel unencrypted")
                .hint("give --tls-cert and --tls-key, or a TLS proxy's address in --public-url"),
        ),
    }
}

fn bind(network: &Network) -> Result<()> {
    let _held = ports::tcp(network.listen, "--listen")?;
    let apart = network.peers.webrtc_listen.filter(|address| *address != network.listen);
    apart.map_or(Ok(()), |address| ports::tcp_and_udp(address, "--webrtc-listen").map(drop))
}

fn check_tls(report: &mut Report, chain: &Path, key: &Path) {
    let [first, last] = match Tls::validity(chain.into(), key.into()) {
        Ok(validity) => validity,
        Err(error) => {
            let hint = "--tls-cert takes the certificate and then its chain, and --tls-key its key";
            return report.fail("TLS", error.hint(hint));
        }
    };
    let (name, end) = (chain.display(), last.to_the_second());
    if last.has_passed() {
        report.fail("TLS", Error::invalid(format!("{name} expired at {end}")).hint(RENEW));
    } else if !first.has_passed() {
        let error = Error::invalid(format!("{name} is not valid until {}", first.to_the_second()));
        report.fail("TLS", error.hint("check this machine's clock"));
    } else if last < Timestamp::now() + RENEW_WITHIN {
        report.warn("TLS", Error::invalid(format!("{name} expires at {end}")).hint(RENEW));
    } else {
        report.pass("TLS", format_args!("{name} is valid until {end}"));
    }
    warn_if_open(report, "TLS", key, OTHERS_READ);
}
