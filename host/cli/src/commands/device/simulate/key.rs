//! Its key.

use std::io::ErrorKind;
use std::path::Path;

use aws_lc_rs::signature::KeyPair;
use tenon_client::peer::Device;
use tenon_types::device::DeviceKey;
use tenon_types::{Error, Result};

use crate::seed;

/// The file is made if it is absent.
pub(super) fn device_at(path: &Path) -> Result<Device> {
    if let Err(cause) = seed::create(path)
        && cause.kind() != ErrorKind::AlreadyExists
    {
        return Err(Error::invalid(format!("cannot write {}: {cause}", path.display())));
    }
    let pair = seed::open(path, "a device's key")?;
    let DeviceKey(public) = hex::encode(pair.public_key()).parse()?;
    Ok(Device::new(public, move |text| pair.sign(text).as_ref().into()))
}
