//! Limits, for each address, on what can be done without a token.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use http::HeaderMap;
use ipnet::{IpNet, Ipv6Net};
use parking_lot::Mutex;
use tenon_types::{Allowance, Error, Rate, Result};

/// Past it, new addresses share one allowance until others have rested.
const MOST_ADDRESSES: usize = 100_000;

/// Where a request comes from. For IPv6 it is the /64, since one machine has all of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(pub(crate) IpAddr);

pub(crate) struct Throttle {
    what: &'static str,
    rate: Rate,
    table: Mutex<Table>,
}

struct Table {
    allowances: HashMap<Option<Address>, Allowance>,
    swept: Instant,
}

impl Address {
    /// Each proxy adds the address that it saw, and only those that we trust are believed.
    pub(super) fn of(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> Self {
        let lists = headers.get_all("x-forwarded-for").iter().rev();
        let mut hops =
            lists.flat_map(|list| list.to_str().unwrap_or_default().rsplit(',')).map(str::trim);
        let read =
            |hop: &str| hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip())).ok();
        let mut address = peer.to_canonical();
        while proxies.iter().any(|proxy| proxy.contains(&address))
            && let Some(before) = hops.next().and_then(read)
        {
            address = IpAddr::to_canonical(&before);
        }
        Self(match address {
            IpAddr::V6(v6) => Ipv6Net::new_assert(v6, 64).network().into(),
            v4 => v4,
        })
    }
}

impl Throttle {
    pub(crate) fn new(what: &'static str, rate: Rate) -> Self {
        Self {
            what,
            rate,
            table: Mutex::new(Table { allowances: HashMap::new(), swept: Instant::now() }),
        }
    }

    pub(crate) fn take(&self, address: Address) -> Result<()> {
        let (mut table, now) = (self.table.lock(), Instant::now());
        if now - table.swept > self.rate.period / 10 {
            table.allowances.retain(|_, allowance| !allowance.is_full(now));
            table.swept = now;
        }
        let has_room = table.allowances.len() < MOST_ADDRESSES;
        let key = Some(address).filter(|it| has_room || table.allowances.contains_key(&Some(*it)));
        table.allowances.entry(key).or_default().take(self.rate, 1, now).map_err(|wait| {
            let message =
                format!("too many {} from this address: the limit is {}", self.what, self.rate);
            Error::too_often(message, wait).hint(format!("try again in {} s", wait.as_secs() + 1))
        })
    }

    pub(crate) fn give_back(&self, address: Address) {
        if let Some(allowance) = self.table.lock().allowances.get_mut(&Some(address)) {
            allowance.give_back(self.rate);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, forwarded: &'static str) -> String {
        let headers = [("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())];
        let proxies = ["10.0.0.0/8".parse().unwrap()];
        Address::of(peer.parse().unwrap(), &headers.into_iter().collect(), &proxies).0.to_string()
    }

    #[test]
    fn only_a_trusted_proxy_names_the_client() {
        assert_eq!(client("192.0.2.1", "192.0.2.9"), "192.0.2.1");
        assert_eq!(client("10.0.0.1", "192.0.2.8, 192.0.2.9:4711, 10.0.0.2"), "192.0.2.9");
        assert_eq!(client("10.0.0.1", "unknown"), "10.0.0.1");
        assert_eq!(client("::ffff:10.0.0.1", "2001:db8:1:2:3::4"), "2001:db8:1:2::");
    }
}
