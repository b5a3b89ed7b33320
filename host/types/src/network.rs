//! Tells the public internet from everything else.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::{Host, Url};

const fn v4(octets: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::from_octets(octets), prefix)
}

const fn v6(first: u16, second: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix)
}

const SPECIAL_V4: [Ipv4Net; 14] = [
    v4([0, 0, 0, 0], 8),       // "this network", which reaches loopback on Linux
    v4([10, 0, 0, 0], 8),      // private
    v4([100, 64, 0, 0], 10),   // carrier-grade NAT, and many VPNs
    v4([127, 0, 0, 0], 8),     // loopback
    v4([169, 254, 0, 0], 16),  // link-local, home of cloud metadata services
    v4([172, 16, 0, 0], 12),   // private
    v4([192, 0, 0, 0], 24),    // protocol assignments
    v4([192, 0, 2, 0], 24),    // documentation
    v4([192, 88, 99, 0], 24),  // 6to4 relays
    v4([192, 168, 0, 0], 16),  // private
    v4([198, 18, 0, 0], 15),   // benchmarking
    v4([198, 51, 100, 0], 24), // documentation
    v4([203, 0, 113, 0], 24),  // documentation
    v4([224, 0, 0, 0], 3),     // multicast, reserved and broadcast
];

/// Loopback, link-local, unique-local and NAT64 addresses all lie outside this range.
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);

const SPECIAL_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // protocol assignments, among them Teredo, which embeds IPv4
    v6(0x2001, 0xdb8, 32), // documentation
    v6(0x2002, 0, 16),     // 6to4, which embeds IPv4
    v6(0x3fff, 0, 20),     // documentation
];

pub fn is_public(address: IpAddr) -> bool {
    is_all_public(address.to_canonical().into())
}

pub fn is_loopback(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => name.as_ref() == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.to_canonical().is_loopback(),
    }
}

/// Whether what is sent to `url` is encrypted, or never leaves this machine.
pub fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https"
        || url.scheme() == "http" && url.host().is_some_and(|host| is_loopback(&host))
}

/// Whether every address of `range` is on the public internet.
pub fn is_all_public(range: IpNet) -> bool {
    let overlaps = |special: IpNet| special.contains(&range) || range.contains(&special);
    match range {
        IpNet::V4(_) => !SPECIAL_V4.into_iter().map(IpNet::V4).any(overlaps),
        IpNet::V6(v6) => {
            GLOBAL_V6.contains(&v6) && !SPECIAL_V6.into_iter().map(IpNet::V6).any(overlaps)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_addresses_are_not_public() {
        let special = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 169.254.169.254 \
            172.31.0.1 192.0.0.8 192.168.1.1 198.18.0.1 198.19.255.255 224.0.0.1 255.255.255.255 \
            :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 \
            2001::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 ff02::1";
        for address in special.split_whitespace() {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn their_neighbours_are() {
        for address in
            "1.1.1.1 100.128.0.0 172.32.0.0 198.20.0.0 ::ffff:1.1.1.1 2606:4700::1".split(' ')
        {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn a_range_that_holds_a_private_one_is_not_public() {
        assert!(!is_all_public("8.0.0.0/6".parse().unwrap()));
        assert!(is_all_public("8.0.0.0/8".parse().unwrap()));
    }
}
