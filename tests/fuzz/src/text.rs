//! The values that travel as text. Each is stored as it prints, so it has to read back the same.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use tenon_registry::oci::Reference;
use tenon_types::device::DeviceKey;
use tenon_types::{
    AskedHost, CanaryShare, CommandTemplate, Digest, Error, HostPattern, Member, ModelName,
    PluginName, Rate, SecretHost, SecretName, Signer, Timestamp, Wanted, WorkspaceName,
};

/// No pattern reaches this machine or its network unless it is privileged.
pub(crate) fn host_pattern(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    reads_back::<AskedHost>(text);
    reads_back::<SecretHost>(text);
    let Some(pattern) = reads_back::<HostPattern>(text) else { return };
    for private in ["127.0.0.1", "10.0.0.1", "::1", "::ffff:10.0.0.1", "fe80::1"] {
        let address = private.parse().expect("it is an address");
        assert!(pattern.is_privileged() || !pattern.allows_address(address, 80), "{pattern}");
    }
}

/// A name is also safe as a file's, and cannot pass for a flag.
pub(crate) fn values(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let is_name = [
        reads_back::<PluginName>(text).is_some(),
        reads_back::<SecretName>(text).is_some(),
        reads_back::<WorkspaceName>(text).is_some(),
    ];
    if is_name.contains(&true) {
        assert!(!text.is_empty() && !text.starts_with(['.', '-']) && !text.contains(['/', '\\']));
    }
    reads_back::<CanaryShare>(text);
    reads_back::<CommandTemplate>(text);
    reads_back::<DeviceKey>(text);
    reads_back::<Digest>(text);
    reads_back::<Member>(text);
    reads_back::<ModelName>(text);
    reads_back::<Rate>(text);
    reads_back::<Reference>(text);
    reads_back::<Signer>(text);
    reads_back::<Timestamp>(text);
    reads_back::<Wanted>(text);
}

fn reads_back<T>(text: &str) -> Option<T>
where
    T: FromStr<Err = Error> + Display + Debug + PartialEq,
{
    let value = text.parse::<T>().ok()?;
    assert_eq!(value.to_string().parse::<T>().ok().as_ref(), Some(&value), "{text:?}");
    Some(value)
}
