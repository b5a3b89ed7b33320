//! What a device should install next.

use sha2::{Digest, Sha256};

use crate::device::{Attempt, Device};
use crate::release::{Release, Rollback, Status};

/// `releases` are those of its model, newest first. It is older than what the device runs only by a rollback.
pub(crate) fn choose<'a>(
    releases: &'a [Release],
    device: &Device,
) -> Option<(&'a Release, Option<&'a Rollback>)> {
    let running = device.version?;
    let is_due = |it: &&Release| it.status == Status::Rolling && reaches(it, device);
    let upgrades = releases.iter().take_while(|it| it.version > running).filter(is_due);
    let rollback = || {
        let order = releases.iter().find(|it| it.version == running)?.rollback.as_ref()?;
        Some((releases.iter().find(|it| it.version == order.to)?, Some(order)))
    };
    let mut choices = upgrades.map(|release| (release, None)).chain(rollback());
    choices.find(|(release, order)| !device.has_failed(&Attempt::at(release, *order)))
}

/// A stage on a later channel keeps all who were on the earlier ones.
fn reaches(release: &Release, device: &Device) -> bool {
    let stage = release.stage;
    device.channel > stage.channel
        || device.channel == stage.channel && place(release, &device.id) < stage.percent
}

/// From 0 to 99. It differs between releases, so that the same devices do not always go first.
fn place(release: &Release, device: &str) -> u8 {
    let digest = Sha256::digest(format!("{}/{device}", release.key()));
    (u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]) % 100) as u8
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release::{Channel, Stage};

    fn release(version: &str, percent: u8) -> Release {
        let [model, sha256, signature, notes, published_at] = Default::default();
        let (version, stage) =
            (version.parse().unwrap(), Stage { channel: Channel::Stable, percent, ..Stage::FIRST });
        let (size, round, installed, failed, rollback, status) =
            (1, 0, 0, 0, None, Status::Rolling);
        Release {
            model,
            version,
            size,
            sha256,
            signature,
            notes,
            published_at,
            status,
            stage,
            round,
            installed,
            failed,
            rollback,
        }
    }

    fn reached(version: &str, percent: u8) -> Vec<u32> {
        let device = |n| Device {
            id: format!("device:{n}"),
            version: "1.0.0".parse().ok(),
            ..Device::default()
        };
        (0..2000).filter(|n| choose(&[release(version, percent)], &device(*n)).is_some()).collect()
    }

    #[test]
    fn a_wider_stage_keeps_the_devices_of_a_narrower_one() {
        let [none, few, half, all] = [0, 10, 50, 100].map(|percent| reached("2.0.0", percent));
        assert!(none.is_empty() && (160..240).contains(&few.len()) && all.len() == 2000);
        assert!((920..1080).contains(&half.len()) && few.iter().all(|it| half.contains(it)));
        assert_ne!(few, reached("2.0.1", 10));
        assert!(reached("0.9.0", 100).is_empty() && reached("1.0.0", 100).is_empty());
    }
}
